//! What is asked of the runs of two circuits, and what the answer can be.

use flitforge_eda::Deadline;

use crate::Error;
use crate::equiv::counterexample::Counterexample;
use crate::equiv::model::{Matching, Miter, Pin, Reset, Setting, Start};
use crate::logic::{Lit, Machine, Trace, Words};
use crate::netlist::Circuit;
use crate::solve::{Abc, Answer, Engine, simulate};

pub enum Finding {
    Equal(Equality),
    Different(Box<Counterexample>),
    /// A limit was reached.
    OutOfReach(String),
    /// No more time would help.
    Undecided(String),
}

#[derive(Clone, Default)]
pub struct Equality {
    /// The clock and its edge, if the first cycle was taken to be a reset.
    pub reset_edge: Option<(Pin, bool)>,
    /// Whether it holds for a part of a design. A part's inputs may change along with its clocks.
    pub holds_within: bool,
    /// Whether X may reach a gold output also after the first cycles.
    pub keeps_unknowns: bool,
    /// The outputs with bits that both sides tie to X.
    pub undefined: Vec<String>,
}

/// What the registers without initial values hold at first.
#[derive(Clone, Copy, PartialEq)]
pub enum PowerUp {
    /// X on the gold side, unless they can never lose it.
    Usual,
    /// 0 or 1, and twins the same.
    Alike,
    /// X on the gold side, but for the address that a RAM's contract watches.
    Watching,
    UnknownInGold,
    UnknownInBoth,
}

pub struct Runs<'a> {
    pub abc: &'a Abc,
    pub circuits: &'a [Circuit; 2],
    /// Only if both circuits have it.
    pub reset: Option<&'a Reset>,
    pub counts_reset_cycle: bool,
    pub power_up: PowerUp,
    /// Whether each output must be compared at some time.
    pub refuses_vacuity: bool,
    /// Whether the logic between matched registers is known to agree. That is a proof, but one in
    /// which an X of the gate side counts as 0 or 1 once it is stored.
    pub is_agreed: bool,
    pub deadline: Deadline,
}

/// A miter, with how it starts.
pub(super) struct Question<'a> {
    pub miter: Miter,
    pub start: Start<'a>,
    /// Any output differs.
    pub goal: Lit,
}

impl<'a> Question<'a> {
    pub fn new(setting: Setting, start: Start<'a>) -> Self {
        let mut miter = Miter::of_runs(setting, start);
        let goal = miter.machine.graph.any(&miter.mismatches.concat());
        Self { miter, start, goal }
    }

    /// For the gold register of each pair: when it is 0 or 1.
    pub fn known(&self, pairs: &Matching) -> Vec<Lit> {
        pairs.0.iter().map(|&[gold, _]| !self.miter.shown[0][gold].unknown).collect()
    }

    pub fn is_reached_by(&self, trace: &Trace) -> bool {
        self.miter.machine.replay(trace, &[self.goal]).last().is_some_and(|last| last[0])
    }

    pub fn difference(&self, setting: Setting, trace: &Trace) -> Finding {
        Finding::Different(Counterexample::new(setting, self.start, &self.miter, trace).into())
    }
}

/// One solver after another.
pub(super) fn search(
    abc: &Abc,
    machine: &Machine,
    goals: &[Lit],
    deadline: Deadline,
) -> Result<Answer, Error> {
    if machine.cone(goals).0.latches.is_empty() {
        return abc.compare(machine, goals, Engine::Parities, deadline);
    }
    for (engine, parts) in [(Engine::Sequential, 3), (Engine::Bounded, 2), (Engine::Pdr, 1)] {
        match abc.solve(machine, goals, engine, deadline.within(deadline.remaining() / parts))? {
            Answer::Unknown => {}
            answer => return Ok(answer),
        }
    }
    Ok(Answer::Unknown)
}

impl Runs<'_> {
    /// Random runs of these lengths, for one in `parts` of the time.
    pub(super) fn simulate(
        &self,
        question: &Question,
        lengths: &[usize],
        parts: u32,
    ) -> Option<Trace> {
        let (machine, deadline) = (&question.miter.machine, self.share(parts));
        let mut runs = lengths.iter().map(|&cycles| cycles.min(64 * (machine.latches.len() + 1)));
        runs.find_map(|cycles| simulate(machine, question.goal, cycles, cycles as u64, deadline))
    }

    pub(super) fn share(&self, parts: u32) -> Deadline {
        self.deadline.within(self.deadline.remaining() / parts)
    }
}
