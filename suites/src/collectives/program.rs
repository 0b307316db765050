//! What each member does in each collective, and what must come of it.

use std::ops::Range;

use flitforge_models::Reduction;
use flitforge_spec::Config;
use flitforge_spec::packet::header::{DESTINATION, OPERATION, TYPE};
use flitforge_spec::packet::{Flit, Header, Kind};

use super::member::{Line, Member};
use crate::allowance;

/// The group whose window starts at address 0, so that a line has one address for all requests.
pub(super) const GROUP: usize = 0;
/// Chunks that keep an owner busy while its packets wait behind those of the others.
const LEAST_WINDOW: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Algorithm {
    /// Each owner load-reduces its chunks, and multicasts the results.
    AllReduce,
    /// Each owner load-reduces its chunks, and keeps the results.
    ReduceScatter,
    /// Each owner multicasts its chunks.
    AllGather,
    /// Member 0 owns every chunk, and multicasts it to the others.
    Broadcast,
    /// A chunk goes round the members by unicast writes, once to be summed and once to be kept.
    RingAllReduce,
}

impl Algorithm {
    pub fn needs_groups(self) -> bool {
        self != Self::RingAllReduce
    }
}

/// An algorithm, fitted to a chip whose ports are all members.
#[derive(Clone, Copy)]
pub(crate) struct Program {
    pub algorithm: Algorithm,
    /// The data flits in a chunk.
    pub flits: usize,
    reduction: Reduction,
    members: usize,
    owners: usize,
    /// The most chunks that an owner has under way.
    window: usize,
    /// The most of them that wait for a load-reduce.
    load_reduces: usize,
}

/// What the arrival of a packet did for its chunk.
#[derive(Default)]
pub(super) struct Advance {
    /// The shares of a chunk's packets add up to 1.
    pub share: f64,
    pub ended: Option<Line>,
}

impl Program {
    pub fn new(config: &Config, algorithm: Algorithm, reduction: Reduction, flits: usize) -> Self {
        let members = config.ports();
        // One more can be on its way to the home while the first frees its lines, unless it would hold up a write.
        let spare = usize::from(algorithm != Algorithm::AllReduce);
        let load_reduces = config.reduction_lines().div_ceil(members) + spare;
        let owners = if algorithm == Algorithm::Broadcast { 1 } else { members };
        let in_transit = allowance::EXCHANGE as usize / (owners * (1 + flits));
        let window = (LEAST_WINDOW.max(2 * load_reduces) + in_transit).min(Line::PER_OWNER);
        Self { algorithm, flits, reduction, members, owners, window, load_reduces }
    }

    pub fn owners(self) -> Range<usize> {
        0..self.owners
    }

    pub(super) fn group(self) -> Range<usize> {
        if self.algorithm == Algorithm::Broadcast { 1..self.members } else { 0..self.members }
    }

    /// The members that must end with the result of `owner`'s chunks.
    pub(super) fn receivers(self, owner: usize) -> Range<usize> {
        if self.algorithm == Algorithm::ReduceScatter { owner..owner + 1 } else { 0..self.members }
    }

    /// What a chunk of `owner`'s must come to, given each member's input.
    pub(super) fn result(self, owner: usize, inputs: &[Vec<Flit>]) -> Vec<Flit> {
        match self.algorithm {
            Algorithm::AllReduce | Algorithm::ReduceScatter => self.fold(inputs),
            Algorithm::AllGather | Algorithm::Broadcast => inputs[owner].clone(),
            Algorithm::RingAllReduce => {
                let others = inputs[owner + 1..].iter().chain(&inputs[..owner]);
                others.fold(inputs[owner].clone(), |sum, input| self.fold(&[sum, input.clone()]))
            }
        }
    }

    pub(super) fn may_start(self, owner: &Member, under_way: usize) -> bool {
        let reduces = matches!(self.algorithm, Algorithm::AllReduce | Algorithm::ReduceScatter);
        under_way < self.window && !(reduces && owner.load_reduces() >= self.load_reduces)
    }

    pub(super) fn start(self, owner: &mut Member, line: Line) {
        match self.algorithm {
            Algorithm::AllReduce | Algorithm::ReduceScatter => {
                let header = (owner.header(Kind::LoadReduce, line))
                    .with(OPERATION, self.reduction.operation().code())
                    .with(TYPE, self.reduction.data_type().code());
                owner.request(header, Vec::new());
            }
            Algorithm::AllGather | Algorithm::Broadcast => {
                let input = owner.load(line);
                owner.request(owner.header(Kind::MulticastWrite, line), input);
            }
            Algorithm::RingAllReduce => {
                let input = owner.load(line);
                self.pass_on(owner, line.in_scratch(), input);
            }
        }
    }

    /// `member` has carried out another's `request`.
    pub(super) fn after_serving(self, member: &mut Member, request: Header) -> Advance {
        match request.kind() {
            Some(Kind::Write) => Advance {
                share: 1.0 / (2 * (self.members - 1)) as f64,
                ended: self.continue_ring(member, Line::of(request)),
            },
            Some(Kind::MulticastWrite) => {
                Advance { share: 1.0 / self.group().len() as f64, ended: None }
            }
            _ => Advance::default(),
        }
    }

    /// `member`'s own `request` has been answered with `data`.
    pub(super) fn after_response(
        self,
        member: &mut Member,
        request: Header,
        data: &[Flit],
    ) -> Advance {
        let line = Line::of(request);
        match request.kind() {
            Some(Kind::LoadReduce) if self.algorithm == Algorithm::ReduceScatter => {
                member.store(line, data.to_vec());
                Advance { share: 1.0, ended: Some(line) }
            }
            Some(Kind::LoadReduce) => {
                member.request(member.header(Kind::MulticastWrite, line), data.to_vec());
                Advance::default()
            }
            Some(Kind::MulticastWrite) => Advance { share: 0.0, ended: Some(line) },
            _ => Advance::default(),
        }
    }

    /// The member before this one has written `written`. Returns the line, if its chunk has ended.
    fn continue_ring(self, member: &mut Member, written: Line) -> Option<Line> {
        let (line, data) = (written.in_buffer(), member.load(written));
        let is_before_owner = |hops| (member.port() + hops) % self.members == line.owner();
        let (last_to_add, last_to_keep) = (is_before_owner(1), is_before_owner(2));
        if written != line {
            let sum = self.fold(&[data, member.load(line)]);
            if last_to_add {
                member.store(line, sum.clone());
            }
            self.pass_on(member, if last_to_add { line } else { written }, sum);
        } else if last_to_keep {
            return Some(line);
        } else {
            self.pass_on(member, line, data);
        }
        None
    }

    fn pass_on(self, member: &mut Member, line: Line, data: Vec<Flit>) {
        let next = (member.port() + 1) % self.members;
        member.request(member.header(Kind::Write, line).with(DESTINATION, next as u64), data);
    }

    fn fold(self, chunks: &[Vec<Flit>]) -> Vec<Flit> {
        let fold = |flit| self.reduction.fold_flits(chunks.iter().map(move |chunk| chunk[flit]));
        (0..self.flits).map(|flit| fold(flit).expect("there are members")).collect()
    }
}
