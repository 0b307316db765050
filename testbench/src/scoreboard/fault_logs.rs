//! What the ports' fault logs may hold.
//!
//! No pin shows the cycle of a fault, only a span that it lies in. A log may hold any fault that
//! can have come before every sure one was over. Each read of it narrows that down.

use std::ops::RangeInclusive;

use flitforge_spec::registers::fields::{CAUSE, PORT, VALID};

use crate::pins::{has_bit, set_bits};
use crate::verdict::{Checked, Stop};

/// The values of `FAULT`, `FAULT_ADDRESS_LOW` and `FAULT_ADDRESS_HIGH`.
type Entry = [u32; 3];

pub(super) struct FaultLogs {
    ports: Vec<Log>,
    /// The ports that `FIRST_FAULT` may name, if that no longer follows from the faults' times.
    named: Option<u128>,
}

#[derive(Clone, Default)]
struct Log {
    /// Of each of these sets of bits, `FAULT_CAUSES` has at least one.
    sure_causes: Vec<u32>,
    possible_causes: u32,
    /// Each with the first cycle in which it can have happened.
    candidates: Vec<(u64, Entry)>,
    /// The cycle by which the log surely holds a fault.
    full_by: Option<u64>,
    /// When the first packet began that is sure to give a fault, in a cycle that is not yet known.
    awaited: Option<u64>,
}

fn cause_bit(entry: &Entry) -> u32 {
    1 << CAUSE.get(entry[0].into())
}

impl FaultLogs {
    pub fn new(ports: usize) -> Self {
        Self { ports: vec![Log::default(); ports], named: None }
    }

    /// One of `entries` happened within `span`, or else may have.
    pub fn report(
        &mut self,
        port: usize,
        entries: impl Iterator<Item = Entry>,
        span: RangeInclusive<u64>,
        is_sure: bool,
    ) {
        let (log, mut causes) = (&mut self.ports[port], 0);
        for entry in entries {
            causes |= cause_bit(&entry);
            if log.full_by.is_none_or(|full| *span.start() <= full) {
                log.candidates.push((*span.start(), entry));
            }
        }
        log.possible_causes |= causes;
        if is_sure && *span.end() == u64::MAX {
            log.awaited.get_or_insert(*span.start());
        }
        if is_sure && !log.sure_causes.contains(&causes) {
            log.sure_causes.push(causes);
        }
        if is_sure && log.full_by.is_none_or(|full| *span.end() < full) {
            log.full_by = Some(*span.end());
            log.candidates.retain(|(earliest, _)| earliest <= span.end());
        }
    }

    /// Whether a sure fault of `port`'s has yet to be [closed](Self::close).
    pub fn awaits(&self, port: usize) -> bool {
        self.ports[port].awaited.is_some()
    }

    /// The packets from `port` that began before `unjudged` have had their faults by `cycle`.
    pub fn close(&mut self, port: usize, unjudged: Option<u64>, cycle: u64) {
        let log = &mut self.ports[port];
        if log.awaited.take_if(|began| unjudged.is_none_or(|oldest| *began < oldest)).is_some() {
            log.full_by = log.full_by.map(|full| full.min(cycle));
        }
    }

    /// What `FAULT_CAUSES` should read: `actual`, if it may.
    pub fn read_causes(&mut self, port: usize, actual: u32) -> u32 {
        let log = &mut self.ports[port];
        let missing = log.sure_causes.iter().filter(|&set| set & actual == 0);
        let due = missing.fold(actual & log.possible_causes, |due, set| due | set);
        log.sure_causes = Vec::from_iter(set_bits(due.into()).map(|bit| 1 << bit));
        log.possible_causes = due;
        due
    }

    /// What word `word` of the log should read in `cycle`: `actual`, if it may.
    pub fn read_entry(&mut self, port: usize, word: usize, actual: u32, cycle: u64) -> u32 {
        let log = &mut self.ports[port];
        let fits = |(_, entry): &(u64, Entry)| entry[word] == actual;
        if (actual != 0 || log.full_by.is_some()) && !log.candidates.iter().any(fits) {
            return log.candidates.first().map_or(0, |(_, entry)| entry[word]);
        }
        log.candidates.retain(fits);
        if actual != 0 {
            log.full_by.get_or_insert(cycle);
        }
        actual
    }

    /// What `FIRST_FAULT` should read: `actual`, if it may.
    pub fn read_first(&mut self, actual: u32) -> u32 {
        let naming = |port: usize| VALID.set(PORT.set(0, port as u64), 1) as u32;
        let ports = self.nameable();
        if let Some(port) = set_bits(ports).find(|&port| naming(port) == actual) {
            self.named = Some(1 << port);
            actual
        } else if self.ports.iter().all(|log| log.full_by.is_none()) && actual == 0 {
            0
        } else {
            set_bits(ports).next().map_or(0, naming)
        }
    }

    /// Whether `port` may have a cause of `mask`, and whether it must.
    pub fn has_any(&self, port: usize, mask: u32) -> (bool, bool) {
        let log = &self.ports[port];
        (log.possible_causes & mask != 0, log.sure_causes.iter().any(|set| set & !mask == 0))
    }

    /// Software has written `bits` to `FAULT_CAUSES`, while no fault was on its way.
    pub fn clear(&mut self, port: usize, bits: u32) -> Checked {
        let mut named = self.nameable();
        let log = &mut self.ports[port];
        log.possible_causes &= !bits;
        log.sure_causes.retain(|set| set & bits == 0);
        match log.candidates.iter().filter(|(_, entry)| cause_bit(entry) & bits != 0).count() {
            0 => return Ok(()),
            all if all == log.candidates.len() => {
                (log.candidates, log.full_by) = (Vec::new(), None)
            }
            _ => return Err(Stop::Inconclusive("a write may or may not have emptied a fault log")),
        }
        if has_bit(named, port) {
            named &= !(1 << port);
            for (next, log) in self.ports.iter().enumerate() {
                named |= u128::from(!log.candidates.is_empty()) << next;
                if log.full_by.is_some() {
                    break;
                }
            }
        }
        // If all logs may be empty, then the next fault may be the first.
        let is_any_full = self.ports.iter().any(|log| log.full_by.is_some());
        self.named = Some(named).filter(|&ports| ports != 0 && is_any_full);
        Ok(())
    }

    fn nameable(&self) -> u128 {
        self.named.unwrap_or_else(|| {
            let first_full = self.ports.iter().filter_map(|log| log.full_by).min();
            let may_be_first = |log: &Log| {
                (log.candidates.iter()).any(|(at, _)| first_full.is_none_or(|full| *at <= full))
            };
            let ports = self.ports.iter().enumerate();
            ports.fold(0, |set, (port, log)| set | u128::from(may_be_first(log)) << port)
        })
    }
}
