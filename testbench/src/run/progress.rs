//! Counts the work done, tells the caller, and enforces the time limit.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Instant;

use super::exhibit::Exhibit;
use crate::coverage::{Event, Events};
use crate::verdict::{Checked, FirstStop, Stop};

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is under way: `building`, a test's name, `measuring` or `tracing`.
    pub stage: &'a str,
    /// How much of this stage is done, from 0 to 1, if that is known.
    pub fraction: Option<f64>,
    /// Packets checked in this stage.
    pub packets: u64,
    /// Cycles simulated in this stage.
    pub cycles: u64,
}

impl Progress<'_> {
    pub(super) const BUILDING: Self =
        Self { stage: "building", fraction: None, packets: 0, cycles: 0 };
    pub(super) const TRACING: Self = Self { stage: "tracing", ..Self::BUILDING };
}

/// What a stage is expected to reach.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Nothing that is known beforehand.
    Unknown,
    /// So many checked packets.
    Packets(u64),
    /// So many cycles.
    Cycles(u64),
}

/// By a register's name: the highest count that was read from it, or the longest limit in it that ran out.
pub type Reached = BTreeMap<&'static str, u32>;

/// The counts of one stage, over all the chips that it powers up.
pub struct Meter<'a> {
    stage: &'a str,
    goal: Goal,
    deadline: Option<Instant>,
    report: &'a dyn Fn(&Progress),
    packets: Cell<u64>,
    cycles: Cell<u64>,
    replays: Cell<u64>,
    events: RefCell<Events>,
    reached: RefCell<Reached>,
    chips: Cell<u64>,
    exhibit: RefCell<Option<Exhibit>>,
    /// Of any of its chips.
    pub(crate) first_stop: FirstStop,
}

impl<'a> Meter<'a> {
    const CYCLES_PER_REPORT: u64 = 64;

    /// One that calls `report` now and then, and stops the stage at `deadline`.
    pub fn new(
        stage: &'a str,
        goal: Goal,
        deadline: Option<Instant>,
        report: &'a dyn Fn(&Progress),
    ) -> Self {
        let (packets, cycles, replays, events, reached, chips, exhibit, first_stop) =
            Default::default();
        Self {
            stage,
            goal,
            deadline,
            report,
            packets,
            cycles,
            replays,
            events,
            reached,
            chips,
            exhibit,
            first_stop,
        }
    }

    /// The packets that have been checked.
    pub fn packets(&self) -> u64 {
        self.packets.get()
    }

    /// The cycles that have been simulated.
    pub fn cycles(&self) -> u64 {
        self.cycles.get()
    }

    /// How often either end of a link has gone back.
    pub fn replays(&self) -> u64 {
        self.replays.get()
    }

    /// The records of the chip that is to be shown.
    pub fn take_exhibit(&self) -> Option<Exhibit> {
        self.exhibit.take()
    }

    pub(crate) fn reach(&self, register: &'static str, value: u32) {
        let mut reached = self.reached.borrow_mut();
        let most = reached.entry(register).or_default();
        *most = value.max(*most);
    }

    pub(crate) fn take_reached(&self) -> Reached {
        self.reached.take()
    }

    pub(crate) fn offer(&self, exhibit: Exhibit) {
        let mut kept = self.exhibit.borrow_mut();
        if kept.as_ref().is_none_or(|kept| exhibit.outranks(kept)) {
            *kept = Some(exhibit);
        }
    }

    /// Returns how many there were before this one.
    pub(crate) fn count_chip(&self) -> u64 {
        self.chips.replace(self.chips.get() + 1)
    }

    pub(crate) fn cover(&self, events: impl IntoIterator<Item = Event>) {
        self.events.borrow_mut().extend(events);
    }

    pub(crate) fn take_events(&self) -> Events {
        self.events.take()
    }

    pub(crate) fn count_replays(&self, replays: u64) {
        self.replays.set(self.replays() + replays);
    }

    /// Counts a cycle in which `packets` were checked. It fails once the time is up.
    pub fn count_cycle(&self, packets: u64) -> Checked {
        self.packets.set(self.packets() + packets);
        self.cycles.set(self.cycles() + 1);
        if self.cycles().is_multiple_of(Self::CYCLES_PER_REPORT) { self.report() } else { Ok(()) }
    }

    /// For work that takes no cycles.
    pub fn count_packets(&self, packets: u64) -> Checked {
        self.packets.set(self.packets() + packets);
        self.report()
    }

    /// Tells the caller how far the stage is, and stops it if its time is up.
    pub fn report(&self) -> Checked {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stop::TIME_UP);
        }
        let (packets, cycles) = (self.packets(), self.cycles());
        let share = |done: u64, goal: u64| Some((done as f64 / goal as f64).min(1.0));
        let fraction = match self.goal {
            Goal::Unknown => None,
            Goal::Packets(goal) => share(packets, goal),
            Goal::Cycles(goal) => share(cycles, goal),
        };
        (self.report)(&Progress { stage: self.stage, fraction, packets, cycles });
        Ok(())
    }
}
