//! Why a packet that has reached its output may yet not leave.

use std::ops::RangeInclusive;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Cause;

use super::Expected;
use crate::stream::Stream;
use crate::translation::Oracle;

pub(super) struct Exits {
    pub oracle: Oracle,
    /// By port: the cycles of its latest cut-off, or in which its link was not up.
    cut_offs: Vec<Option<RangeInclusive<u64>>>,
}

impl Exits {
    pub fn new(config: &Config) -> Self {
        // A link is down after reset.
        let at_first = config.has(Feature::Links).then_some(0..=u64::MAX);
        Self { oracle: Oracle::new(config), cut_offs: vec![at_first; config.ports()] }
    }

    /// `port` is cut off from some cycle on that is no later than `cycle`.
    pub fn cut_off(&mut self, port: usize, cycle: u64) {
        self.cut_offs[port] = Some(cycle..=u64::MAX);
    }

    pub fn connect(&mut self, port: usize, cycle: u64) {
        self.cut_offs[port] = self.cut_offs[port].as_ref().map(|span| *span.start()..=cycle);
    }

    pub fn was_cut_off(&self, port: usize, since: u64) -> bool {
        self.cut_offs[port].as_ref().is_some_and(|span| since <= *span.end())
    }

    pub fn was_any_cut_off(&self, since: u64) -> bool {
        (0..self.cut_offs.len()).any(|port| self.was_cut_off(port, since))
    }

    /// Whether `port` may return any request that began to come in at `began` or later.
    pub fn may_return(&self, port: usize, began: u64) -> bool {
        self.was_cut_off(port, began) || self.oracle.is_translating(port, began)
    }

    /// For what `port` may have returned `request`, or a copy of it, by cycle `now`.
    pub fn causes(&self, port: usize, request: &Expected, now: u64) -> Vec<Cause> {
        let covers =
            |span: &RangeInclusive<u64>| span.contains(&request.entered) && span.contains(&now);
        if self.cut_offs[port].as_ref().is_some_and(covers) {
            return vec![Cause::CutOff];
        }
        let mut causes = self.oracle.causes(port, &request.lookup(), now);
        causes.extend(self.was_cut_off(port, request.entered).then_some(Cause::CutOff));
        causes
    }

    /// Whether `output` may have returned or dropped `packet` by cycle `now`.
    pub fn may_swallow(&self, output: Stream, packet: &Expected, now: u64) -> bool {
        match output.class {
            Class::Request => !self.causes(output.port, packet, now).is_empty(),
            Class::Response => self.was_cut_off(output.port, packet.entered),
        }
    }
}
