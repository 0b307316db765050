//! Collectives, run by an endpoint at every port, as `docs/sharp.md` describes them.
//!
//! A collective moves its buffer in chunks of one packet's data. Each chunk has an owner, who
//! starts it in one of its own lines of the buffer. When the chunk ends, that line is checked in
//! the members' memories and used again, so a run of any length needs the same room.

mod deployment;
mod link;
mod member;
mod program;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};

use flitforge_spec::packet::{Class, Flit};
use flitforge_testbench::FailureKind::WrongResponse;
use flitforge_testbench::stimulus::{Membership, open_group, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

pub(crate) use self::deployment::Deployment;
use self::member::{Line, Member};
pub(crate) use self::program::{Algorithm, Program};

/// By member, what it puts into a chunk.
type Inputs = Vec<Vec<Flit>>;

/// A collective under way.
pub(crate) struct Collective<'a> {
    /// The most cycles for which a member sits on an answer.
    pub longest_delay: u64,
    program: Program,
    inputs: Box<dyn FnMut(Line) -> Inputs + 'a>,
    members: Vec<Member>,
    owners: Vec<Owner>,
    /// What each line that has been used must hold when its latest chunk has ended.
    results: BTreeMap<Line, Vec<Flit>>,
    progress: f64,
}

struct Owner {
    free_lines: VecDeque<Line>,
    started: u64,
}

impl<'a> Collective<'a> {
    /// Programs the group, if `program` needs one.
    pub fn new(
        bench: &mut Bench,
        deployment: &Deployment,
        program: Program,
        inputs: impl FnMut(Line) -> Inputs + 'a,
    ) -> Checked<Self> {
        if program.algorithm.needs_groups() {
            Membership::program_in_order(bench, &deployment.addressing)?;
            open_group(bench, program::GROUP)?;
            set_group(bench, program::GROUP, program.group().map(|member| 1 << member).sum())?;
        }
        let member = |port| Member::new(bench, port, deployment.first_line(port), program.flits);
        let owner = |owner| Owner { free_lines: Line::all_of(owner).collect(), started: 0 };
        Ok(Self {
            longest_delay: 0,
            program,
            inputs: Box::new(inputs),
            members: (0..bench.ports()).map(member).collect(),
            owners: program.owners().map(owner).collect(),
            results: BTreeMap::new(),
            progress: 0.0,
        })
    }

    /// The chunks that have ended, and the parts of those under way that have arrived.
    pub fn progress(&self) -> f64 {
        self.progress
    }

    /// Runs a cycle, in which an owner that has started fewer than `rounds` chunks may start one.
    pub fn step(&mut self, bench: &mut Bench, random: &mut Random, rounds: u64) -> Checked {
        for owner in 0..self.owners.len() {
            let Owner { free_lines, started } = &self.owners[owner];
            let under_way = Line::PER_OWNER - free_lines.len();
            if *started < rounds && self.program.may_start(&self.members[owner], under_way) {
                self.start_chunk(owner);
            }
        }
        self.members.iter_mut().for_each(|member| member.drive(bench));
        bench.step()?;

        for delivery in bench.deliveries() {
            let (packet, member) = (&delivery.packet, &mut self.members[delivery.output.port]);
            let advance = match delivery.output.class {
                Class::Request => {
                    let delay = random.random_range(0..=self.longest_delay);
                    member.serve(packet, bench.cycle() + delay);
                    self.program.after_serving(member, packet.header())
                }
                Class::Response => {
                    let request = member.take_response(packet).map_err(|expected| {
                        bench.fail(WrongResponse, Place::Output(delivery.output), expected, packet)
                    })?;
                    self.program.after_response(member, request, packet.body())
                }
            };
            self.progress += advance.share;
            if let Some(line) = advance.ended {
                self.check(bench, line)?;
                self.owners[line.owner()].free_lines.push_back(line);
            }
        }
        Ok(())
    }

    /// Runs until every owner has done `rounds` chunks or more, and checks the whole buffer.
    pub fn finish(&mut self, bench: &mut Bench, random: &mut Random, rounds: u64) -> Checked {
        let is_done =
            |owner: &Owner| owner.started >= rounds && owner.free_lines.len() == Line::PER_OWNER;
        while !(self.owners.iter().all(is_done) && self.members.iter().all(Member::is_idle)) {
            self.step(bench, random, rounds)?;
        }
        let lines = Vec::from_iter(self.results.keys().copied());
        lines.into_iter().try_for_each(|line| self.check(bench, line))
    }

    fn start_chunk(&mut self, owner: usize) {
        let Owner { free_lines, started } = &mut self.owners[owner];
        let line = free_lines.pop_front().expect("a window is no more than an owner's lines");
        *started += 1;
        let inputs = (self.inputs)(line);
        self.results.insert(line, self.program.result(owner, &inputs));
        for (member, input) in self.members.iter_mut().zip(inputs) {
            member.store(line, input);
        }
        self.program.start(&mut self.members[owner], line);
    }

    fn check(&mut self, bench: &Bench, line: Line) -> Checked {
        let result = &self.results[&line];
        for port in self.program.receivers(line.owner()) {
            let held = self.members[port].load(line);
            if held != *result {
                let expected = format!("{line} of member {port} to end as {result:x?}");
                let place = Place::Output(Stream::request(port));
                return Err(bench.fail(WrongResponse, place, expected, format!("{held:x?}")));
            }
        }
        Ok(())
    }
}
