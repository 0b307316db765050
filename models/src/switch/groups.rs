//! What a port does with a group request: `docs/sharp.md`, without the clock.

use flitforge_spec::packet::header::{
    GROUP, LENGTH, REQUEST_STAMP, RESPONSE_STAMP, SOURCE, STAMPED, STATUS,
};
use flitforge_spec::packet::{Flit, Header, Kind, Status};
use flitforge_spec::registers::{self, Cause, FP8, MEMBER};

use super::admission::Input;
use super::registers::Registers;
use super::routing;
use crate::faults::status_of;
use crate::{Neighbour, Packet, Reduction, response_to};

/// A group request at its home, from the moment that it takes its members to its response.
///
/// Sets of members and of ports have bit `n` for number `n`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Service {
    home: usize,
    /// The response's header, but for its status and length.
    response: Header,
    plan: Result<Plan, Cause>,
    answered: u128,
    /// The highest status code that an answer has counted as.
    worst: u64,
    /// The answers' data, in ascending order of their members.
    operands: Vec<Flit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Plan {
    members: u128,
    outputs: u128,
    /// `None` for a multicast.
    reduction: Option<Reduction>,
    /// The data flits of a good answer, and of the good response.
    length: usize,
}

impl Service {
    pub(super) fn begin(registers: &Registers, home: usize, request: Header) -> Self {
        let response = group_response(registers, home, request, Status::Ok);
        let plan = Plan::make(registers, home, request);
        Self { home, response, plan, answered: 0, worst: Status::Ok.code(), operands: Vec::new() }
    }

    /// The port where the request came in, and by which its response leaves.
    pub fn home(&self) -> usize {
        self.home
    }

    /// Why the request is refused, if it is. It then has no members and no copies.
    pub fn refusal(&self) -> Option<Status> {
        self.plan.err().map(status_of)
    }

    /// What the home logs for that refusal.
    pub fn cause(&self) -> Option<Cause> {
        self.plan.err().filter(|_| !self.is_shunned())
    }

    /// What becomes of the request instead, if any of its members is among `suspects`: it is
    /// refused, as `timeout`.
    pub fn shunned_for(&self, suspects: u128) -> Option<Self> {
        (self.members() & suspects != 0).then(|| Self {
            plan: Err(Cause::SilentMember),
            answered: 0,
            worst: Status::Ok.code(),
            operands: Vec::new(),
            ..*self
        })
    }

    /// Whether it is refused for a suspect.
    pub fn is_shunned(&self) -> bool {
        self.plan == Err(Cause::SilentMember)
    }

    /// The members that are asked.
    pub fn members(&self) -> u128 {
        self.plan.map_or(0, |plan| plan.members)
    }

    /// The members whose answers are still to come.
    pub fn unanswered(&self) -> u128 {
        self.members() & !self.answered
    }

    /// The ports by which a copy leaves.
    pub fn outputs(&self) -> u128 {
        self.plan.map_or(0, |plan| plan.outputs)
    }

    /// The lines that it reserves: one for each member of a load-reduce.
    pub fn lines(&self) -> usize {
        match self.plan {
            Ok(Plan { members, reduction: Some(_), .. }) => members.count_ones() as usize,
            _ => 0,
        }
    }

    /// Takes in an answer that has this request's stamp. Returns `false` if it is a stray: `member`
    /// was not asked, or has answered before.
    #[must_use]
    pub fn take_answer(&mut self, member: usize, answer: &Packet) -> bool {
        let bit = if member < u128::BITS as usize { 1 << member } else { 0 };
        let (Ok(Plan { members, length, .. }), true) = (self.plan, self.unanswered() & bit != 0)
        else {
            return false;
        };
        self.answered |= bit;
        self.worst = self.worst.max(counts_as(answer, length));
        if self.worst == Status::Ok.code() {
            let rank = (members & (bit - 1)).count_ones() as usize;
            self.operands.resize(self.lines() * length, 0);
            self.operands[rank * length..][..length].copy_from_slice(answer.body());
        }
        true
    }

    /// The response, unless a member has yet to answer.
    pub fn response(&self) -> Option<Packet> {
        match self.plan {
            Err(cause) => Some(self.without_data(status_of(cause).code())),
            Ok(_) if self.unanswered() != 0 => None,
            Ok(Plan { reduction: Some(reduction), length, .. })
                if self.worst == Status::Ok.code() =>
            {
                let column = |flit| self.operands.iter().skip(flit).step_by(length).copied();
                let data = (0..length).map(|flit| reduction.fold_flits(column(flit)));
                let header = self.response.with(LENGTH, length as u64);
                Some(Packet::new(header, data.collect::<Option<_>>()?))
            }
            Ok(_) => Some(self.without_data(self.worst)),
        }
    }

    /// The response if time runs out first.
    pub fn timeout_response(&self) -> Packet {
        self.without_data(Status::Timeout.code())
    }

    fn without_data(&self, status: u64) -> Packet {
        Packet::new(self.response.with(STATUS, status), Vec::new())
    }
}

impl Plan {
    fn make(registers: &Registers, home: usize, request: Header) -> Result<Self, Cause> {
        let (reduction, length) = if request.kind() == Some(Kind::LoadReduce) {
            let chip_has = |wanted: &Reduction| !wanted.needs_fp8() || registers.chip(&FP8) == 1;
            let reduction = Reduction::of(request).filter(chip_has).ok_or(Cause::Unsupported)?;
            (Some(reduction), request.get(LENGTH) as usize)
        } else {
            (None, 0)
        };

        let mut members =
            registers.set(home, &registers::GROUP, request.get(GROUP)).ok_or(Cause::NoRoute)?;
        if let Some(Neighbour::Switch(sender)) = registers.neighbour(home) {
            members &= !(1 << sender);
        }
        if members == 0 {
            return Err(Cause::NoRoute);
        }

        let mut outputs = 0;
        for member in (0..registers.ports() as u64).filter(|member| members >> member & 1 == 1) {
            let link = routing::pick(registers, home, &MEMBER, member, request);
            outputs |= 1 << link.ok_or(Cause::NoRoute)?;
        }
        if outputs & !(Input { registers, port: home }).partition_of(request) != 0 {
            return Err(Cause::Partition);
        }
        Ok(Self { members, outputs, reduction, length })
    }
}

/// The header of the response to a group request that came in at `home`, if it has no data.
pub(super) fn group_response(
    registers: &Registers,
    home: usize,
    request: Header,
    status: Status,
) -> Header {
    let response = response_to(request, status).with(SOURCE, request.get(SOURCE));
    match registers.neighbour(home) {
        Some(Neighbour::Switch(_)) => {
            response.with(STAMPED, 1).with(RESPONSE_STAMP, request.get(REQUEST_STAMP))
        }
        _ => response,
    }
}

/// The status code that `answer` counts as, if `length` data flits were asked for.
fn counts_as(answer: &Packet, length: usize) -> u64 {
    let own = answer.header().get(STATUS);
    if answer.is_poisoned() {
        Status::Poisoned.code()
    } else if own == Status::Ok.code() && answer.body().len() != length {
        Status::TargetError.code()
    } else {
        own
    }
}
