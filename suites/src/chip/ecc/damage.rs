//! A double error may lose packets, which the scoreboard would not allow. So this test judges for itself:
//! whatever leaves is right or marked, and whatever is not right comes with the interrupt.

use flitforge_models::{
    Outcome, Packet, Reduction, Rights, Stamp, answer_to, is_group_request, program_range,
};
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::header::{LINE, STATUS, TAG};
use flitforge_spec::packet::{
    Class, DataType, FLIT_BYTES, Flit, Header, LINE_FLITS, Operation, Status,
};
use flitforge_spec::pages::{ADDRESS_BITS, FRAME_BYTES, PageSize};
use flitforge_spec::registers::fields::CUT_OFF;
use flitforge_spec::registers::{
    Cause, ECC_FAILURES, GROUP_TIMEOUT, INTERRUPT_ENABLE, LINK_TRIES, Memory, PORT_STATUS, Window,
};
use flitforge_testbench::FailureKind::SilentError;
use flitforge_testbench::pins::set_bits;
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, group_packets, open_group, packets, program_tenancy,
    set_group,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::seq::{IndexedRandom, index};
use rand::{Rng, SeedableRng};

use super::{ANY_PART, Upset, describe, halt, picks, rewrite_entry};
use crate::allowance;

const MOST_TRIALS: usize = 30;
/// Their words are often overwritten or passed by, as are the queues', so no trial is sure to hit them.
const OFTEN_UNREAD: [&str; 3] = ["totals", "tallies", "oldest-tally"];
const FEW_TRIALS: usize = 4;
const PACKETS_PER_STREAM: usize = 12;
const CYCLES: u64 = 1500;
const GROUP_TIMEOUT_CYCLES: u32 = 1200;
/// Ranges start here, in lines, and some requests are for line 0.
const FIRST_LINE: u64 = 16;
const LINE_IN_LARGE_PAGE: u64 =
    (1 << PageSize::Large.offset_bits()) / (LINE_FLITS * FLIT_BYTES) as u64;
const REDUCED_FLITS: usize = 4;

/// Where a trial puts its error, and what it sends to have that read.
#[derive(Clone, Copy)]
struct Aim {
    memory: Memory,
    part: usize,
    classes: &'static [Class],
}

pub fn double_errors(bench: &mut Bench, random: &mut Random) -> Checked {
    for memory in Memory::all_in(bench.config) {
        // The classes have RAMs of their own, with the same names.
        let by_class = [Memory::Inputs, Memory::Queues, Memory::Outputs, Memory::Received];
        let second = by_class.contains(&memory).then_some(&[Class::Response][..]);
        for classes in [&Class::ALL[..]].into_iter().chain(second) {
            insist(bench, random, Aim { memory, part: ANY_PART, classes })?;
        }
        let parts = memory.parts_in(bench.config).iter().copied();
        for (part, name) in bench.share_of(parts).filter(|_| memory.parts().len() > 1) {
            let aim = Aim { memory, part, classes: &Class::ALL };
            if name == picks::NAME {
                picks::two_errors_halt(bench, random)?;
                bench.reset(1)?;
                bench.await_links()?;
            } else if memory == Memory::Queues || OFTEN_UNREAD.contains(&name) {
                hit(bench, random, aim, FEW_TRIALS)?;
            } else {
                insist(bench, random, aim)?;
            }
        }
    }
    Ok(())
}

fn insist(bench: &mut Bench, random: &mut Random, aim: Aim) -> Checked {
    if hit(bench, random, aim, MOST_TRIALS)? {
        return Ok(());
    }
    let place = describe(aim.memory, aim.part);
    let expected = format!("ECC_FAILURES to count double errors in {place}");
    let actual = format!("none in {MOST_TRIALS} trials");
    Err(bench.fail(SilentError, Place::Apb(None), expected, actual))
}

/// Says whether the error was read in any of the `trials`.
fn hit(bench: &mut Bench, random: &mut Random, aim: Aim, trials: usize) -> Checked<bool> {
    for _ in 0..trials {
        let mut trial = Trial::program(bench, random)?;
        let has_failed = trial.run(bench, random, aim)?;
        if has_failed {
            trial.check_any_halt(bench, random, aim)?;
        }
        bench.reset(1)?;
        bench.await_links()?;
        if has_failed {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Up to three ports of one tenant, which send to each other, and to the other tenant that has the rest.
struct Trial {
    addressing: Addressing,
    ports: Vec<usize>,
    spaces: AddressSpaces,
    has_group: bool,
    /// What a chip without errors would give out, with no stamp on a copy.
    due: Vec<(Stream, Packet)>,
    /// The requests that have had no response from the chip, each with its port and tag.
    unanswered: Vec<(usize, u64)>,
    tag: u64,
}

impl Trial {
    fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let addressing = Addressing::program(bench, random)?;
        let others =
            index::sample(random, bench.ports() - 1, (bench.ports() - 2).min(2)).into_iter();
        let others = others.map(|step| (bench.focus() + 1 + step) % bench.ports());
        let ports = Vec::from_iter([bench.focus()].into_iter().chain(others));
        // What a lost header costs must show within a trial.
        bench.hasten_links(LINK_TRIES.reset.of(bench.config))?;
        let own = ports.iter().map(|port| 1 << port).sum();
        program_tenancy(bench, &addressing, 0, own, 0)?;
        if bench.config.tenants() > 1 {
            program_tenancy(bench, &addressing, 1, bench.every_port() & !own, 0)?;
        }
        for &port in ports.iter().filter(|_| bench.config.has(Feature::Isolation)) {
            let bytes = FRAME_BYTES as u64..=(1 << ADDRESS_BITS) - 1;
            bench.program(|bus| {
                program_range(bus, Window::AllPorts, addressing.id(port), bytes, Rights::ALL)
            })?;
        }
        let has_group = bench.config.has(Feature::Groups);
        if has_group {
            let members = Membership::program(bench, random, &addressing)?.members_at(own);
            set_group(bench, 0, members)?;
            open_group(bench, 0)?;
            bench.write(Window::AllPorts, GROUP_TIMEOUT, GROUP_TIMEOUT_CYCLES)?;
        }
        bench.write(Window::AllPorts, INTERRUPT_ENABLE, 1 << Cause::Uncorrectable.code())?;
        let spaces = AddressSpaces::program(bench, own)?;
        Ok(Self {
            addressing,
            ports,
            spaces,
            has_group,
            due: Vec::new(),
            unanswered: Vec::new(),
            tag: 0,
        })
    }

    /// Says whether the error was ever read.
    fn run(&mut self, bench: &mut Bench, random: &mut Random, aim: Aim) -> Checked<bool> {
        bench.stop_judging();
        let (Aim { memory, part, classes }, port) = (aim, self.ports[0]);
        let writes = match memory {
            Memory::Tables | Memory::Tlb | Memory::Refusals => 1,
            _ if part != ANY_PART => 4,
            Memory::Answers => 8,
            Memory::Records => 16,
            _ => 60,
        };
        Upset::double(random, memory, part, writes).inject(bench, Window::Port(port as u8))?;
        match memory {
            Memory::Tables => {
                let target = *self.ports.choose(random).expect("there is one");
                rewrite_entry(bench, random, Window::Port(port as u8), &self.addressing, target)?;
            }
            Memory::Replay => {
                let (mut losses, mut words) = (Random::from_rng(random), 0..300);
                let lossy = move |word| {
                    (words.next().is_none() || !losses.random_ratio(1, 30)).then_some(word)
                };
                bench.lines[port].tamper_from_chip = Some(Box::new(lossy));
            }
            _ => {}
        }
        for &class in classes.iter().cycle().take(2 * PACKETS_PER_STREAM) {
            self.ports
                .clone()
                .into_iter()
                .for_each(|port| self.send(bench, random, Stream { class, port }));
        }

        let (mut is_marked, mut end) = (false, bench.cycle() + CYCLES);
        while bench.cycle() < end {
            if self.due.is_empty() {
                end = end.min(bench.cycle() + allowance::AFTERMATH);
            }
            bench.step()?;
            for at in 0..bench.deliveries().len() {
                let (output, packet) =
                    (bench.deliveries()[at].output, bench.deliveries()[at].packet.clone());
                is_marked |= self.judge(bench, output, &packet)?;
            }
        }
        let has_failed = bench.read(Window::Port(port as u8), ECC_FAILURES)? > 0;
        let is_harmed = is_marked || !self.due.is_empty();
        bench.run(latency::MEMORY_ERROR)?;
        if (has_failed || is_harmed) && !bench.interrupts() {
            let actual = format!("irq=0, with {} packets missing", self.due.len());
            return Err(bench.fail(
                SilentError,
                Place::Interrupt,
                format!("irq=1 for a double error in {}", describe(memory, part)),
                actual,
            ));
        }
        Ok(has_failed)
    }

    fn check_any_halt(&self, bench: &mut Bench, random: &mut Random, aim: Aim) -> Checked {
        let (port, must_halt) =
            (self.ports[0], matches!(aim.memory, Memory::Queues | Memory::Records));
        let status = bench.read(Window::Port(port as u8), PORT_STATUS)?;
        let cut_off = CUT_OFF.get(status.into());
        if cut_off != u64::from(must_halt) {
            let place = describe(aim.memory, aim.part);
            let expected = format!("cut_off={} after a double error in {place}", 1 - cut_off);
            return Err(bench.fail(SilentError, Place::Apb(Some(port)), expected, "the opposite"));
        }
        match self.ports.get(1) {
            // This takes a flood of packets, so it is not done for each part.
            Some(&other) if must_halt && aim.part == ANY_PART => {
                halt::is_harmless(bench, random, &self.addressing, [port, other])
            }
            _ => Ok(()),
        }
    }

    fn send(&mut self, bench: &mut Bench, random: &mut Random, input: Stream) {
        let target = match random.random_ratio(1, 6) {
            true => self.addressing.any_id(random),
            false => self.addressing.id(*self.ports.choose(random).expect("there is one")),
        };
        let packet = match random.random_range(0..8) {
            0 | 1 if self.has_group && input.class == Class::Request => {
                group_packets::load_reduce(random, xor(), 0, REDUCED_FLITS)
            }
            2 => {
                let nowhere = self.addressing.unrouted_id(random);
                packets::unicast(random, input.class, nowhere)
            }
            _ => packets::unicast(random, input.class, target),
        };
        self.tag += 1;
        let mut header = packet.header().with(TAG, self.tag);
        if input.class == Class::Request {
            let other = if is_group_request(header) { FIRST_LINE } else { LINE_IN_LARGE_PAGE };
            header =
                header.with(LINE, [0, FIRST_LINE, FIRST_LINE, other][random.random_range(0..4)]);
        }
        let packet = packets::sent_by(
            self.addressing.id(input.port),
            packet.with_header(header).with_poison(false),
        );

        let (header, response) = (packet.header(), Stream::response(input.port));
        let outputs = match bench.model().decide(input.port, input.class, &packet) {
            Outcome::Forward(port) => 1 << port,
            Outcome::Refuse(refusal) => {
                self.due.push((response, Packet::new(refusal, Vec::new())));
                0
            }
            Outcome::Serve => {
                let mut service = bench.model().serve(input.port, header);
                for (member, port) in set_bits(service.members()).zip(set_bits(service.outputs())) {
                    let _ = service.take_answer(member, &answer(header, port));
                }
                self.due.push((response, service.response().expect("every member has answered")));
                service.outputs()
            }
            _ => 0,
        };
        for port in set_bits(outputs) {
            let header = match input.class {
                Class::Request => self.spaces.translate(bench, random, 0, port, header),
                Class::Response => header,
            };
            self.due.push((input.at(port), packet.clone().with_header(unstamped(header))));
        }
        self.unanswered.extend((input.class == Class::Request).then_some((input.port, self.tag)));
        bench.send(input, packet);
    }

    /// Fails unless `packet` may leave by `output`. Says whether it is marked, and not what was due.
    fn judge(&mut self, bench: &mut Bench, output: Stream, packet: &Packet) -> Checked<bool> {
        let header = packet.header();
        if output.class == Class::Request && is_group_request(header) {
            bench.send(Stream::response(output.port), answer(header, output.port));
        }
        let is_own_response = |&(port, tag): &(usize, u64)| {
            output == Stream::response(port) && tag == header.get(TAG)
        };
        let request = self
            .unanswered
            .iter()
            .position(is_own_response)
            .map(|at| self.unanswered.swap_remove(at));
        let due = self
            .due
            .iter()
            .position(|(stream, due)| *stream == output && due.header() == unstamped(header));
        let is_zeroed = |due: &Packet| {
            let flits = due.body().iter().zip(packet.body());
            due.flits() == packet.flits()
                && (request.is_some()
                    || flits.into_iter().all(|(due, flit)| flit == due || *flit == 0))
        };
        match due.map(|at| self.due.swap_remove(at).1) {
            Some(due) if !packet.is_poisoned() && due.body() == packet.body() => Ok(false),
            Some(due) if packet.is_poisoned() && is_zeroed(&due) => Ok(true),
            None if request.is_some()
                && header.get(STATUS) != Status::Ok.code()
                && packet.body().is_empty() =>
            {
                Ok(true)
            }
            _ => {
                let expected = "a packet that is due here, right or else poisoned; or a refusal";
                Err(bench.fail(
                    SilentError,
                    Place::Output(output),
                    expected,
                    format!("{packet} with data {:x?}", packet.body()),
                ))
            }
        }
    }
}

fn xor() -> Reduction {
    Reduction::new(Operation::Xor, DataType::U64).expect("integers have it")
}

/// What the member at `port` holds. The order of the members does not matter to [`xor`].
fn answer(copy: Header, port: usize) -> Packet {
    answer_to(
        copy,
        Status::Ok,
        vec![(Flit::MAX / 0xff).rotate_left(port as u32 % 8) ^ 1 << port; REDUCED_FLITS],
    )
}

/// A copy keeps only its source and address to be told by.
fn unstamped(header: Header) -> Header {
    if is_group_request(header) { Stamp::new(0, 0, 0).on(header) } else { header }
}
