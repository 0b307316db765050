//! Says what may become of a request at an output that translates.
//!
//! A TLB knows only what memory has told it. So an address or a fault is allowed if a walk of
//! that port, for that tenant and page, has found it, and no complete invalidation has removed it.

use flitforge_spec::pages::{PageSize, STARVED_TIMEOUT};
use flitforge_spec::registers::fields::{ENABLED, INVALIDATING};
use flitforge_spec::registers::{
    Cause, DIRECTORY, INVALIDATE, PORT_STATUS, Register, STATUS, TLB_MISSES, TRANSLATION,
    WALK_TIMEOUT, Window,
};
use flitforge_spec::{Config, latency};

use super::axi::Read;
use super::delays::Delays;
use super::mappings::Mappings;
use super::setting::Setting;
use super::walks::Walks;
use super::{Lookup, Reply, Traffic, Violation};
use crate::FailureKind::WrongWalk;

/// The judge of every port's TLB, from a reset on.
pub struct Oracle {
    /// By port. A chip without translation has none.
    tlbs: Vec<Tlb>,
    timeout: Setting<u32>,
    /// The most cycles for which an invalidation pauses lookups.
    pause: u64,
}

struct Tlb {
    enabled: Setting<bool>,
    walks: Walks,
    mappings: Mappings,
    delays: Delays,
    /// Whether memory has taken a read and has yet to answer.
    awaits_reply: bool,
    /// The cycle of the latest invalidation.
    invalidated: u64,
}

impl Oracle {
    /// For a chip that has just been reset.
    pub fn new(config: &Config) -> Self {
        let tlb = |_| Tlb {
            enabled: Setting::new(TRANSLATION.reset.of(config) != 0),
            walks: Walks::new(DIRECTORY.reset.of(config)),
            mappings: Mappings::default(),
            delays: Delays::default(),
            awaits_reply: false,
            invalidated: 0,
        };
        let ports = if TRANSLATION.entries(config) > 0 { config.ports() } else { 0 };
        let sets: usize = PageSize::ALL.into_iter().map(|size| config.tlb_sets(size)).sum();
        Self {
            tlbs: (0..ports).map(tlb).collect(),
            timeout: Setting::new(WALK_TIMEOUT.reset.of(config)),
            pause: sets as u64 + latency::WALK_STEP,
        }
    }

    /// Takes in one cycle of the page-table port. `due` gives the requests and copies in the chip
    /// that may yet leave by a port.
    pub fn watch<Due: IntoIterator<Item = Lookup>>(
        &mut self,
        traffic: &Traffic,
        cycle: u64,
        due: impl FnOnce(usize) -> Due,
    ) -> Result<(), Violation> {
        for tlb in &mut self.tlbs {
            if tlb.awaits_reply || traffic.offered.is_some() {
                tlb.delays.add(cycle..cycle + latency::WALK_STEP);
            }
        }
        if let Some(Reply { port, entry, .. }) = traffic.reply {
            self.reply(port, entry, cycle);
        }
        let Some((read, is_new)) = traffic.offered else { return Ok(()) };
        let tlb = &mut self.tlbs[read.port()];
        if is_new {
            let translated = |lookup: &Lookup| tlb.enabled.since(lookup.began).any(|on| on);
            let due = due(read.port()).into_iter().filter(translated);
            tlb.walks.offer(read, cycle, due).map_err(|implied| needless(read, implied))?;
        }
        if traffic.accepted {
            tlb.walks.accept(read, cycle);
            tlb.awaits_reply = true;
        }
        Ok(())
    }

    /// Whether `port` may translate a request whose header came in at cycle `began`.
    pub fn is_translating(&self, port: usize, began: u64) -> bool {
        self.tlbs.get(port).is_some_and(|tlb| tlb.enabled.since(began).any(|on| on))
    }

    /// The byte addresses with which a header may leave by `port`, if it was first offered in
    /// cycle `offered`, and was taken in cycle `taken`.
    pub fn addresses(
        &self,
        port: usize,
        &lookup: &Lookup,
        offered: u64,
        taken: u64,
    ) -> impl Iterator<Item = u64> + use<'_> {
        let tlb = self.tlbs.get(port);
        let may_be_off = tlb.is_none_or(|tlb| tlb.enabled.since(lookup.began).any(|on| !on));
        let translating = tlb.filter(|_| self.is_translating(port, lookup.began)).into_iter();
        (translating.flat_map(move |tlb| tlb.mappings.pages(lookup, offered, taken)))
            .filter_map(move |page| page.translate(lookup.address, lookup.needs).ok())
            .chain(may_be_off.then_some(lookup.address))
    }

    /// The faults of translation for which `port` may have returned a request by cycle `now`.
    pub fn causes(&self, port: usize, &lookup: &Lookup, now: u64) -> Vec<Cause> {
        if !self.is_translating(port, lookup.began) {
            return Vec::new();
        }
        let Tlb { mappings, delays, invalidated, .. } = &self.tlbs[port];
        let denied = (mappings.pages(lookup, now, lookup.began))
            .filter_map(|page| page.translate(lookup.address, lookup.needs).err());
        let waited =
            (delays.within(lookup.began..now) + latency::WALK_STEP).min(now - lookup.began);
        let may_starve = *invalidated > lookup.began;
        let limit = |set| if set == 0 && may_starve { STARVED_TIMEOUT } else { set };
        let is_late = self
            .timeout
            .since(lookup.began)
            .any(|set| (1..=waited).contains(&u64::from(limit(set))));
        let mut causes = Vec::from_iter(denied.chain(mappings.faults(lookup, now)));
        causes.extend(is_late.then_some(Cause::WalkTimeout));
        causes.sort_by_key(|cause| cause.code());
        causes.dedup();
        causes
    }

    /// A write that the chip accepts begins after `cycle`.
    pub fn begin_write(&mut self, address: u32, value: u32, cycle: u64) {
        if address == WALK_TIMEOUT.address(Window::Chip, 0) {
            self.timeout.begin_write(value);
        }
        for (port, tlb) in self.tlbs.iter_mut().enumerate() {
            let windows = [Window::Port(port as u8), Window::AllPorts];
            let reaches = |to: Register| windows.iter().any(|&at| to.address(at, 0) == address);
            if reaches(TRANSLATION) {
                tlb.enabled.begin_write(ENABLED.get(value.into()) == 1);
            } else if reaches(DIRECTORY) {
                tlb.walks.directory.begin_write(value);
            } else if reaches(INVALIDATE) {
                tlb.mappings.invalidate(value, cycle);
                tlb.invalidated = cycle;
                // It may have to wait for the pause of the one before.
                tlb.delays.add(cycle..cycle + 2 * self.pause);
            }
        }
    }

    /// That write has ended in `cycle`.
    pub fn end_write(&mut self, cycle: u64) {
        self.timeout.end_write(cycle);
        for tlb in &mut self.tlbs {
            tlb.enabled.end_write(cycle);
            tlb.walks.directory.end_write(cycle);
        }
    }

    /// A read of `address` has given `actual` in `cycle`. Returns `expected`, the value in an
    /// untimed model, with the misses and the `invalidating` bit that are due.
    pub fn reconcile(&mut self, address: u32, expected: u32, actual: u32, cycle: u64) -> u32 {
        let (mut expected, invalidating) = (expected, INVALIDATING.mask() as u32);
        for (port, tlb) in self.tlbs.iter_mut().enumerate() {
            let window = Window::Port(port as u8);
            if address == TLB_MISSES.address(window, 0) {
                return tlb.walks.begun;
            }
            if [STATUS.address(Window::Chip, 0), PORT_STATUS.address(window, 0)].contains(&address)
            {
                if actual & invalidating == 0 {
                    tlb.mappings.complete(cycle);
                } else if tlb.mappings.may_be_invalidating() {
                    expected |= invalidating;
                }
            }
        }
        expected
    }

    fn reply(&mut self, port: usize, entry: Option<u64>, cycle: u64) {
        let tlb = &mut self.tlbs[port];
        tlb.awaits_reply = false;
        let is_late = |asked: u64| {
            let waited = (cycle - asked).saturating_sub(latency::WALK_RACE);
            self.timeout.since(asked).all(|limit| (1..=waited).contains(&u64::from(limit)))
        };
        if tlb.walks.asked().is_some_and(is_late) {
            tlb.walks.abandon();
        }
        if let Some(finding) = tlb.walks.reply(entry, cycle) {
            tlb.mappings.add(finding);
        }
    }
}

fn needless(read: Read, mut implied: Vec<u64>) -> Violation {
    let level = if read.is_second() { "second" } else { "first" };
    implied.sort_unstable();
    implied.dedup();
    let addresses = Vec::from_iter(implied.iter().take(8).map(|address| format!("{address:#x}")));
    let expected = match addresses.join(", ") {
        list if list.is_empty() => format!("no {level} read, since no request needs one"),
        list => format!("a {level} read that a request needs, such as of {list}"),
    };
    Violation::new(WrongWalk, Some(read.port()), expected, read)
}
