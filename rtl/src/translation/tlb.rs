use flitforge_spec::pages::PageSize;

use super::bank::Bank;
use super::head_start::HeadStart;
use super::records::{Frame, INDEX_BITS, Invalidation, Key, WalkerClient};
use super::walk::Walk;
use crate::prelude::*;

// The banks, in the order of `PageSize::ALL`.
const SMALL: usize = 0;
const LARGE: usize = 1;

/// Asks for a tenant's network page, and for these rights on it.
#[bundle]
pub struct Lookup {
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub tenant: Signal<In, Tenant>,
    pub page: Signal<In, Page>,
    pub needs: Signal<In, Rights>,
}

/// The physical page, unless there is a fault. An invalidation may withdraw it for a while.
#[bundle]
pub struct LookupResult {
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub page: Signal<Out, Page>,
    pub fault: Signal<Out, CauseCode>,
}

/// Removes mappings. No result after the edge that takes it comes from one of them.
#[bundle]
pub struct Invalidate {
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub tenant: Signal<In, Tenant>,
    pub page: Signal<In, Page>,
    pub all_pages: Signal<In, Bit>,
    pub all_tenants: Signal<In, Bit>,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    /// The banks show the lookup's sets.
    Comparing,
    Walking,
    /// The sets must be read again, after a fill or a sweep.
    Repeating,
}

/// Translates one page after another: a hit in the cycle after its lookup, and one in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Tlb {
    pub clock: Signal<In, ClockReset>,
    pub directory: Signal<In, Frame>,
    pub lookup: Lookup,
    pub result: LookupResult,
    pub invalidate: Invalidate,
    /// An invalidation is removing entries.
    pub sweeping: Signal<Out, Bit>,
    pub walker: WalkerClient,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    banks: Vec<Bank>,
    walk: Walk,
    step: Reg<Step>,
    key: DataReg<Key>,
    needs: DataReg<Rights>,
    invalidation: Reg<Invalidation>,
    /// Since the walk began, another page of its gibibyte was invalidated. That names the directory's
    /// entry too, if the walk ends there.
    doubts_large: Reg<Bit>,
    head_start: HeadStart,
}

impl Tlb {
    pub fn new(config: &Config) -> Self {
        let everything = Invalidation { all_pages: true, all_tenants: true, ..Default::default() };
        Self {
            banks: PageSize::ALL.iter().map(|&size| Bank::new(config, size)).collect(),
            invalidation: Reg::new(everything),
            ..Self::default()
        }
    }
}

/// A TLB for two page sizes. A walk only fills it, and the lookup is then repeated, so every good
/// result comes from an entry that an invalidation would have removed.
#[exportable]
impl Logic for Tlb {
    fn update(&mut self) {
        share!(upset, health, sweeping => banks);
        let step = self.step.q.val();
        let key = self.key.q.val();
        let sweeping = self.sweeping.val();
        let hit = gather!(banks.hit);
        let (small, large) = (&self.banks[SMALL], &self.banks[LARGE]);
        let page = if small.hit.val() { small.page.val() } else { large.page.val() };
        let rights = if small.hit.val() { small.rights.val() } else { large.rights.val() };

        let entry = self.walk.entry.val();
        let walked = (step == Step::Walking) & self.walk.ended.val();
        let discards = walked
            & self.walk.is_large.val()
            & self.doubts_large.q.val()
            & (entry.cause != cause::WALK_TIMEOUT);
        if step == Step::Comparing {
            let is_denied = (self.needs.q.val() & !rights).any();
            self.result.valid.next = hit;
            self.result.page.next = page;
            self.result.fault.next =
                if is_denied { cause::PAGE_PERMISSION.into() } else { cause::NONE.into() };
        } else {
            self.result.valid.next = walked & !discards & entry.cause.any();
            self.result.page.next = 0.into();
            self.result.fault.next = entry.cause;
        }
        let has_result = self.result.valid.val();
        let fills = walked & !has_result & !discards & !sweeping;
        if has_result {
            if self.result.ready.val() {
                self.step.d.next = Step::Idle;
            }
        } else if step == Step::Comparing {
            self.step.d.next = Step::Walking;
        } else if fills | discards {
            self.step.d.next = Step::Repeating;
        }

        self.lookup.ready.next =
            !sweeping & ((step == Step::Idle) | (has_result & self.result.ready.val()));
        let looks_up = self.lookup.valid.val() & self.lookup.ready.val();
        let probes = looks_up | ((step == Step::Repeating) & !sweeping);
        if looks_up {
            self.key.d.next =
                Key { page: self.lookup.page.val(), tenant: self.lookup.tenant.val() };
            self.needs.d.next = self.lookup.needs.val();
        }
        if probes {
            self.step.d.next = Step::Comparing;
        }

        self.invalidate.ready.next = !sweeping & !self.head_start.lasts.val();
        let invalidates = self.invalidate.valid.val() & self.invalidate.ready.val();
        let order = Invalidation {
            page: self.invalidate.page.val(),
            tenant: self.invalidate.tenant.val(),
            all_pages: self.invalidate.all_pages.val(),
            all_tenants: self.invalidate.all_tenants.val(),
        };
        if invalidates {
            self.invalidation.d.next = order;
        }
        let names_tenant = order.all_tenants | (order.tenant == key.tenant);
        let names_page = order.all_pages | (order.page == key.page);
        let names_gibibyte = order.page.get_bits::<INDEX_BITS>(INDEX_BITS)
            == key.page.get_bits::<INDEX_BITS>(INDEX_BITS);
        // A walk may have read what software has since changed. One for another page goes on.
        let meets_walk = invalidates & (self.step.d.next == Step::Walking) & names_tenant;
        let restarts =
            (invalidates & (self.step.d.next == Step::Comparing)) | (meets_walk & names_page);
        let doubts = meets_walk & names_gibibyte;
        if restarts {
            self.step.d.next = Step::Repeating;
        }
        let goes_on_walking = self.step.d.next == Step::Walking;
        self.doubts_large.d.next = goes_on_walking & (self.doubts_large.q.val() | doubts);
        self.head_start.set_back.next = restarts | discards;
        self.head_start.threatened.next = restarts | doubts;
        share!(sweeping, has_result = has_result => head_start);

        share!(directory, head_start.starves, key = key => walk);
        self.walk.is_settled.next = has_result;
        self.walk.wanted.next = goes_on_walking;
        connect!(self.walk.walker => self.walker);

        for bank in &mut self.banks {
            bank.probe.next = probes;
            bank.probed_page.next = self.key.d.next.page;
            bank.key.next = key;
            bank.missed.next = (step == Step::Comparing) & !hit;
            bank.new_page.next = entry.frame.get_bits::<PAGE_BITS>(INDEX_BITS);
            bank.new_rights.next = entry.rights;
            bank.invalidate.next = invalidates;
            bank.invalidation.next = self.invalidation.q.val();
        }
        self.banks[SMALL].fill.next = fills & !self.walk.is_large.val();
        self.banks[LARGE].fill.next = fills & self.walk.is_large.val();
    }
}
