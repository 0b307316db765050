//! What a port lets in, and what it logs about the rest.

use std::collections::HashSet;

use flitforge_models::{Outcome, Packet, program_partition, program_route};
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{Class, Kind, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{CAUSE, OPEN, VALID};
use flitforge_spec::registers::{
    Cause, FAULT, FAULT_ADDRESS_HIGH, FAULT_ADDRESS_LOW, FAULT_CAUSES, FIRST_FAULT, GROUP_LIMIT,
    GROUP_TIMEOUT, IDENTITY, INTERRUPT_ENABLE, INTERRUPTING_PORTS, PARTITION, RANGE_LIMIT, TENANT,
    Window,
};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::stimulus::{Addressing, group_packets, link_member, packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stop, Stream};
use rand::Rng;
use rand::seq::index;

use super::policy::Policy;
use crate::allowance;
use crate::chip::access::set;

const FEWEST_POLICIES: usize = 8;
const MOST_POLICIES: usize = 400;

/// The causes that the model has given the packets so far; `None` for one that goes on.
#[derive(Default)]
struct Provoked(HashSet<Option<Cause>>);

impl Provoked {
    fn send(&mut self, bench: &mut Bench, input: Stream, packet: Packet) {
        let (model, port) = (bench.model(), input.port);
        self.0.insert(match model.decide(port, input.class, &packet) {
            Outcome::Serve => model.serve(port, model.identify(port, packet.header())).cause(),
            _ => model.cause(port, input.class, &packet),
        });
        bench.send(input, packet);
    }

    /// Runs `round` under one policy after another, until every cause of an input has come up.
    fn exhaust(
        bench: &mut Bench,
        random: &mut Random,
        mut round: impl FnMut(&mut Bench, &mut Random, &mut Policy, &mut Self) -> Checked,
    ) -> Checked {
        let of_inputs = Cause::ALL.iter().filter(|cause| cause.code() <= Cause::Partition.code());
        let wanted = HashSet::from_iter(of_inputs.copied().map(Some).chain([None]));
        let (mut policy, mut provoked) = (Policy::new(bench, random)?, Self::default());
        for policies in 1..=MOST_POLICIES {
            policy.change(bench, random)?;
            round(bench, random, &mut policy, &mut provoked)?;
            bench.drain()?;
            if policies >= FEWEST_POLICIES && provoked.0 == wanted {
                return Ok(());
            }
        }
        Err(Stop::Inconclusive("some cause never came up"))
    }
}

pub fn every_rule(bench: &mut Bench, random: &mut Random) -> Checked {
    Provoked::exhaust(bench, random, |bench, random, policy, provoked| {
        for input in bench.streams() {
            (0..32).for_each(|_| provoked.send(bench, input, policy.probe(random, input)));
        }
        Ok(())
    })
}

/// Most causes give the same status, so only the log tells which rule came first.
pub fn fault_log(bench: &mut Bench, random: &mut Random) -> Checked {
    Provoked::exhaust(bench, random, |bench, random, policy, provoked| {
        let ports = index::sample(random, bench.ports(), bench.ports().min(3));
        for _ in 0..4 {
            for port in ports.iter() {
                let input = Stream { class: Class::ALL[random.random_range(0..2)], port };
                provoked.send(bench, input, policy.probe(random, input));
                bench.run(allowance::LOGGING)?;
                set(bench, port, INTERRUPT_ENABLE, random.random())?;
            }
            bench.drain()?;
            for port in ports.iter() {
                read_log(bench, port)?;
                let cleared = if random.random_ratio(2, 3) { u32::MAX } else { random.random() };
                set(bench, port, FAULT_CAUSES, cleared)?;
                read_log(bench, port)?;
            }
        }
        Ok(())
    })
}

/// A fault comes before, with and after the write that clears one like it. No pin shows which, but the
/// log and its causes must agree.
pub fn clearing_races(bench: &mut Bench, random: &mut Random) -> Checked {
    let (addressing, port) = (Addressing::program(bench, random)?, bench.focus());
    let window = Window::Port(port as u8);
    bench.stop_judging();
    for delay in 0..allowance::LOGGING {
        // The second is long, so that the write can also come first on a stream.
        for (flits, wait) in [(1, allowance::LOGGING), (MAX_PACKET_FLITS / 2, delay)] {
            let input = Stream::response(port);
            bench.send(input, packets::sized(random, input.class, addressing.id(port), flits));
            let nowhere = addressing.unrouted_id(random);
            bench.send(input, packets::sized(random, input.class, nowhere, 1));
            bench.run(wait)?;
        }
        set(bench, port, FAULT_CAUSES, u32::MAX)?;
        bench.drain()?;
        let (causes, logged) = (bench.read(window, FAULT_CAUSES)?, bench.read(window, FAULT)?);
        if causes != 1 << CAUSE.get(logged.into()) && (causes, logged) != (0, 0) {
            let expected = format!("FAULT to have the cause of FAULT_CAUSES={causes:#x}");
            return Err(bench.fail(Register, Place::Apb(Some(port)), expected, logged));
        }
        set(bench, port, FAULT_CAUSES, u32::MAX)?;
    }
    bench.reset(1)?;
    bench.await_links()
}

pub fn read_log(bench: &mut Bench, port: usize) -> Checked {
    for register in [FAULT, FAULT_ADDRESS_LOW, FAULT_ADDRESS_HIGH, FAULT_CAUSES] {
        bench.read_at(register.address(Window::Port(port as u8), 0))?;
    }
    bench.read_at(FIRST_FAULT.address(Window::Chip, 0))?;
    bench.read_at(INTERRUPTING_PORTS.address(Window::Chip, port / 32))
}

/// With all tables written, packets pass. After a reset, each table that is left out stops them.
pub fn denial_by_default(bench: &mut Bench, random: &mut Random) -> Checked {
    let (id, tenant) = (bench.config.endpoints() - 1, bench.config.tenants() - 1);
    let group = bench.config.groups().checked_sub(1);
    for omitted in
        [None, Some(IDENTITY), Some(TENANT), Some(PARTITION), Some(RANGE_LIMIT), Some(GROUP_LIMIT)]
    {
        bench.program(|bus| program_route(bus, Window::AllPorts, id, 0, &[0]))?;
        let mut writes = vec![
            (IDENTITY, 0, OPEN.set(id as u128, 1)),
            (TENANT, id, VALID.set(tenant as u128, 1)),
            (RANGE_LIMIT, id, RANGE_LIMIT.mask().into()),
        ];
        if let Some(group) = group {
            link_member(bench, 0, 0, &[0])?;
            set_group(bench, group, 1)?;
            bench.write(Window::AllPorts, GROUP_TIMEOUT, 1)?;
            writes.push((GROUP_LIMIT, group, GROUP_LIMIT.mask().into()));
        }
        for (table, index, value) in writes.into_iter().filter(|write| Some(write.0) != omitted) {
            bench.write_at(table.address(Window::AllPorts, index), value as u32)?;
        }
        if omitted != Some(PARTITION) {
            let ports = bench.every_port();
            bench.program(|bus| program_partition(bus, Window::AllPorts, tenant, ports))?;
        }
        for input in bench.streams() {
            let packet = packets::sized(random, input.class, id, 2);
            let header = packet.header().with(SOURCE, id as u64);
            bench.send(input, packet.with_header(header));
            if let (Some(group), Class::Request) = (group, input.class) {
                bench.send(input, group_packets::sized(random, Kind::MulticastWrite, group, 0));
            }
        }
        bench.drain()?;
        bench.check_counters()?;
        bench.reset(1)?;
    }
    Ok(())
}
