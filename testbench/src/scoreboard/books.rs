//! The model's counters and the fault logs, with what the pins leave open about them.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use flitforge_models::{Outcome, Packet, Switch, logged, returned};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, Header};
use flitforge_spec::registers::{
    Cause, REFUSED_RESPONSES, Register, UNDELIVERED_REQUESTS, UNDELIVERED_RESPONSES, Window,
};

use super::Expected;
use super::exits::Exits;
use super::fault_logs::FaultLogs;
use super::rerouting::Rerouting;

pub(super) struct Books {
    pub model: Switch,
    pub rerouting: Rerouting,
    pub exits: Exits,
    pub logs: FaultLogs,
    /// By address: a counter, its port, and how much more than the model it may have counted.
    doubts: HashMap<u32, (Register, usize, u32)>,
    open: HashSet<u32>,
    has_logs: bool,
    /// By address: what a counter last read while it was moving.
    pub last_counts: HashMap<u32, u32>,
    /// The most packets of one port that can have come in, and not have been counted.
    pub most_waiting: usize,
}

/// One thing that may have become of a returned request.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fate {
    pub cause: Cause,
    request: Header,
    /// As its port has admitted it.
    pub answer: Header,
    pub outcome: Outcome,
    refusal: Option<Cause>,
}

impl Books {
    pub fn new(config: &Config, model: Switch) -> Self {
        let has_logs = config.has(Feature::Supervision);
        Self {
            model,
            rerouting: Rerouting::default(),
            exits: Exits::new(config),
            logs: FaultLogs::new(if has_logs { config.ports() } else { 0 }),
            doubts: HashMap::new(),
            open: HashSet::new(),
            has_logs,
            last_counts: HashMap::new(),
            most_waiting: config.link_buffer_flits() + config.input_buffer_flits(Class::Response),
        }
    }

    /// Counts an event that surely happened, or else may have.
    pub fn count(&mut self, port: usize, counter: &Register, is_sure: bool) {
        if is_sure {
            self.model.count(port, counter);
        } else {
            let address = counter.address(Window::Port(port as u8), 0);
            self.doubts.entry(address).or_insert((*counter, port, 0)).2 += 1;
        }
    }

    /// How much more than the model the counter at `address` may have counted.
    pub fn doubt(&self, address: u32) -> u32 {
        self.doubts.get(&address).map_or(0, |doubt| doubt.2)
    }

    /// From now on, `counter` may read anything.
    pub fn leave_open(&mut self, port: usize, counter: &Register) {
        self.open.insert(counter.address(Window::Port(port as u8), 0));
    }

    /// If doubts explain that the register at `address` exceeds the model's by `excess`, counts
    /// that much and says so. Either way they are settled.
    pub fn explain_excess(&mut self, address: u32, excess: u32) -> bool {
        if self.open.contains(&address) {
            return true;
        }
        let Some((counter, port, most)) = self.doubts.remove(&address) else { return false };
        if excess <= most {
            (0..excess).for_each(|_| self.model.count(port, &counter));
        }
        excess <= most
    }

    /// One of `faults` happened at `port` within `span`, or else may have.
    pub fn log(
        &mut self,
        port: usize,
        faults: impl IntoIterator<Item = (Cause, Header)>,
        span: RangeInclusive<u64>,
        is_sure: bool,
    ) {
        if self.has_logs {
            let entries = faults.into_iter().map(|(cause, header)| logged(cause, header));
            self.logs.report(port, entries, span, is_sure);
        }
    }

    /// All that may have followed if `port` has returned `request`, which had one of `headers` there.
    pub fn fates(
        &self,
        port: usize,
        request: &Expected,
        headers: &[Header],
        now: u64,
    ) -> Vec<Fate> {
        let mut fates = Vec::new();
        for cause in self.exits.causes(port, request, now) {
            for model in self.rerouting.earlier_models(request.began).chain([&self.model]) {
                for &header in headers {
                    let answer = model.identify(port, returned(header, cause));
                    let packet = Packet::new(answer, Vec::new());
                    let outcome = model.decide(port, Class::Response, &packet);
                    let refusal = model.cause(port, Class::Response, &packet);
                    let fate = Fate { cause, request: header, answer, outcome, refusal };
                    if !fates.contains(&fate) {
                        fates.push(fate);
                    }
                }
            }
        }
        fates
    }

    /// Counts and logs a return by `port` that had one of `fates`, up to its answer's admission.
    pub fn record_return(
        &mut self,
        port: usize,
        fates: &[Fate],
        span: RangeInclusive<u64>,
        is_sure: bool,
    ) {
        self.count(port, &UNDELIVERED_REQUESTS, is_sure);
        self.log(port, fates.iter().map(|fate| (fate.cause, fate.request)), span.clone(), is_sure);
        let refusals = fates.iter().filter_map(|fate| Some((fate.refusal?, fate.answer)));
        if let refused @ 1.. = refusals.clone().count() {
            let is_sure = is_sure && refused == fates.len();
            self.count(port, &REFUSED_RESPONSES, is_sure);
            self.log(port, refusals, span, is_sure);
        }
    }

    /// Counts the answer that had one of `fates` where a cut-off may have dropped it.
    pub fn record_dropped_answer(&mut self, fates: &[Fate]) {
        let is_sure = fates.iter().all(|fate| fate.outcome == fates[0].outcome);
        let mut outputs = Vec::from_iter(fates.iter().filter_map(Fate::output));
        outputs.sort_unstable();
        outputs.dedup();
        outputs.into_iter().for_each(|port| self.count(port, &UNDELIVERED_RESPONSES, is_sure));
    }
}

impl Fate {
    /// The port by which the answer is to leave.
    pub fn output(&self) -> Option<usize> {
        if let Outcome::Forward(port) = self.outcome { Some(port) } else { None }
    }
}
