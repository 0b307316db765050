//! What is known of one group request.

use flitforge_models::{Service, Stamp, Switch};
use flitforge_spec::packet::header::{DESTINATION, SOURCE, TAG};

use crate::pins::has_bit;
use crate::scoreboard::books::Fate;
use crate::scoreboard::{Expected, Seen};
use crate::verdict::{Checked, Stop};

pub(super) struct Request {
    pub asked: Expected,
    /// One for each membership that it may have taken and that no copy has ruled out. Never empty.
    pub services: Vec<Service>,
    /// The first cycle in which it could have had its slot, once that has come.
    pub earliest_start: Option<u64>,
    /// The first cycle in which it could have lacked only the answers of suspects.
    pub may_fail_from: Option<u64>,
    pub defiance: Option<Defiance>,
    /// The stamp of its first copy, and the cycle in which that was offered.
    pub first_copy: Option<(Stamp, u64)>,
    /// The cycle in which its latest copy was offered.
    pub latest_copy: u64,
    /// The ports by which a copy has left, or that have returned one.
    pub copied: u128,
    /// For each returned copy whose answer may reach the home: what may have become of it.
    pub returned: Vec<Vec<Fate>>,
    pub answers: Answers,
    pub response: Option<Response>,
}

/// The answers that came in with a request's stamp before its response left.
#[derive(Default)]
pub(super) struct Answers {
    pub count: u32,
    /// The members that sent them, and the ports that they came by.
    pub members: u128,
    links: u128,
    /// The members whose answers surely arrived before time could run out.
    pub in_time: u128,
    /// The cycle in which the latest came in that was no stray.
    pub latest: u64,
    /// The share of [`Transit`](super::transit::Transit)'s work that a merged response confirms.
    pub work: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Response {
    pub offered: u64,
    pub ending: Ending,
}

/// What a response shows of how its request ended at the home.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Merged,
    TimedOut,
    /// An answer that says `timeout` raced the home's own time-out, and both give the same bits.
    Raced,
    /// A cut-off dropped the response.
    Unseen,
}

impl Request {
    pub fn new(asked: Expected) -> Self {
        Self {
            asked,
            services: Vec::new(),
            earliest_start: None,
            may_fail_from: None,
            defiance: None,
            first_copy: None,
            latest_copy: 0,
            copied: 0,
            returned: Vec::new(),
            answers: Answers::default(),
            response: None,
        }
    }

    /// Allows for the members that `model` gives it, unless it has shown that it has taken its own.
    pub fn may_see(&mut self, model: &Switch) -> Checked {
        if self.copied != 0 || self.response.is_some() {
            return Ok(());
        }
        let service = model.serve(self.asked.input.port, self.asked.packet.header());
        if self.services.contains(&service) {
            return Ok(());
        }
        // Only a group changes in one step. Links may be picked one by one.
        let mut others = self.services.iter().filter(|other| !other.is_shunned());
        if others.any(|other| other.members() == service.members()) {
            return Err(Stop::Inconclusive("a member's links changed under a group request"));
        }
        self.services.push(service);
        Ok(())
    }

    pub fn stamp(&self) -> Option<Stamp> {
        self.first_copy.map(|(stamp, _)| stamp)
    }

    /// The ports that may still be owed a copy.
    pub fn may_owe(&self) -> u128 {
        self.services.iter().fold(0, |ports, service| ports | service.outputs()) & !self.copied
    }

    /// The ports that are owed one, whichever members it has taken.
    pub fn must_owe(&self) -> u128 {
        self.services.iter().fold(!self.copied, |ports, service| ports & service.outputs())
    }

    /// Whether it may need no more answers.
    pub fn may_be_complete(&self) -> bool {
        self.services.iter().any(|service| service.unanswered() == 0)
    }

    pub fn needs_slot(&self) -> bool {
        self.services.iter().all(|service| service.refusal().is_none())
    }

    pub fn fewest_lines(&self) -> usize {
        self.services.iter().map(Service::lines).min().unwrap_or(0)
    }

    /// Those of its lines that no folding can have freed. Members are folded in order, and only the oldest's.
    pub fn lines_held(&self, is_oldest: bool) -> usize {
        let held = |service: &Service| {
            let from_first_missing = service.unanswered() | service.unanswered().wrapping_neg();
            let unfolded = (service.members() & from_first_missing).count_ones() as usize;
            if is_oldest { unfolded.min(service.lines()) } else { service.lines() }
        };
        self.services.iter().map(held).min().unwrap_or(0)
    }

    /// Whether `seen` is this request but for the stamp.
    pub fn is_original_of(&self, seen: &Seen) -> bool {
        let packet = &self.asked.packet;
        Stamp::of(seen.header).on(packet.header()) == seen.header
            && seen.poisoned == packet.is_poisoned()
            && seen.body == packet.body()
    }

    /// Whether the response `seen` names this request.
    pub fn is_named_by(&self, seen: &Seen) -> bool {
        let request = self.asked.packet.header();
        seen.header.get(TAG) == request.get(TAG)
            && seen.header.get(DESTINATION) == request.get(SOURCE)
    }

    /// Keeps the memberships that give `port` a copy, or those that do not.
    pub fn learn_of_copy(&mut self, port: usize, is_copied: bool) {
        self.services.retain(|service| has_bit(service.outputs(), port) == is_copied);
        self.copied |= u128::from(is_copied) << port;
    }

    /// Says whether the answer may be no stray.
    pub fn take_answer(&mut self, member: usize, answer: &Expected, work: u64) -> Checked<bool> {
        let (answers, link) = (&mut self.answers, answer.input.port);
        if has_bit(answers.members & !answers.in_time, member) && !has_bit(answers.links, link) {
            return Err(Stop::Inconclusive("two answers of one member raced on different links"));
        }
        answers.count += 1;
        answers.members |= 1 << member;
        answers.links |= 1 << link;
        let takers = self.services.iter_mut().map(|each| each.take_answer(member, &answer.packet));
        let is_taken = takers.filter(|&took| took).count() > 0;
        if is_taken {
            answers.latest = answer.entered;
            answers.work += work;
        }
        Ok(is_taken)
    }
}

/// A member that was surely suspect all the while that a request waited for its first copy, unless
/// a port was cut off after `began`.
#[derive(Clone, Copy)]
pub(super) struct Defiance {
    pub member: usize,
    pub began: u64,
}
