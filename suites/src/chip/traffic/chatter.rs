//! Traffic of every kind that waits for no response, and so does not mind losing packets.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::registers::{GROUP_TIMEOUT, Window};
use flitforge_testbench::stimulus::{Addressing, Groups, Membership, group_packets, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

const GROUP_TIMEOUT_CYCLES: u32 = 200;

pub struct Chatter {
    pub addressing: Addressing,
    pub groups: Option<Groups>,
    /// It runs on, which keeps apart the answers to returned requests. They carry little else.
    tag: u64,
}

impl Chatter {
    pub fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let (addressing, mut groups) = (Addressing::program(bench, random)?, None);
        if bench.config.groups() > 0 {
            let membership = Membership::program(bench, random, &addressing)?;
            groups = Some(Groups::program(bench, random, &membership)?);
            bench.write(Window::AllPorts, GROUP_TIMEOUT, GROUP_TIMEOUT_CYCLES)?;
            bench.copies = Some(VecDeque::new());
        }
        Ok(Self { addressing, groups, tag: 0 })
    }

    /// Answers copies, begins a packet on an idle input now and then, and runs one cycle.
    pub fn step(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        while let Some((port, copy)) = bench.copies.as_mut().and_then(VecDeque::pop_front) {
            if !bench.is_cut_off(port) {
                bench.send(
                    Stream::response(port),
                    group_packets::good_answer(random, copy.header()),
                );
            }
        }
        for input in bench.streams() {
            if bench.sources[input].backlog() > 0
                || !random.random_ratio(1, if bench.has_links() { 24 } else { 8 })
            {
                continue;
            }
            let is_for_group =
                input.class == Class::Request && random.random_ratio(1, 2 * bench.ports() as u32);
            let packet = match self
                .groups
                .as_ref()
                .filter(|_| is_for_group)
                .map(|groups| groups.any(random))
            {
                Some(group) => group_packets::any(random, group),
                None => {
                    let destination = self.addressing.any_id(random);
                    packets::unicast(random, input.class, destination)
                }
            };
            self.send(bench, input, packet);
        }
        bench.step()
    }

    pub fn send(&mut self, bench: &mut Bench, input: Stream, packet: Packet) {
        self.tag += 1;
        let header = packet.header().with(TAG, self.tag);
        bench.send(
            input,
            packets::sent_by(self.addressing.id(input.port), packet.with_header(header)),
        );
    }

    /// Drains the chip, and answers none of the copies that are left.
    pub fn finish(&mut self, bench: &mut Bench) -> Checked {
        bench.drain()?;
        bench.copies.iter_mut().for_each(VecDeque::clear);
        Ok(())
    }
}
