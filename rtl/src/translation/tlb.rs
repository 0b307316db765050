use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::pages::PageSize;

use super::bank::Bank;
use super::head_start::HeadStart;
use super::records::{Frame, INDEX_BITS, Invalidation, Key, WalkerClient};
use super::walk::Walk;
use crate::fields::{CauseCode, PAGE_BITS, Page, Rights, Tenant, cause};

const BANKS: usize = PageSize::ALL.len();

/// Asks for a tenant's network page, and for these rights on it.
#[derive(Default, LogicInterface, Pins)]
pub struct Lookup {
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub tenant: Signal<In, Tenant>,
    pub page: Signal<In, Page>,
    pub needs: Signal<In, Rights>,
}

/// The physical page, unless there is a fault. An invalidation may withdraw it for a while.
#[derive(Default, LogicInterface, Pins)]
pub struct LookupResult {
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub page: Signal<Out, Page>,
    pub fault: Signal<Out, CauseCode>,
}

/// Removes mappings. No result after the edge that takes it comes from one of them.
#[derive(Default, LogicInterface, Pins)]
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
    /// In the order of [`PageSize::ALL`].
    banks: Vec<Bank>,
    walk: Walk,
    step: Reg<Step>,
    key: Reg<Key>,
    needs: Reg<Rights>,
    invalidation: Reg<Invalidation>,
    /// Since the walk began, another page of its gibibyte was invalidated. That names the directory's
    /// entry too, if the walk ends there.
    doubts_large: Reg<Bit>,
    head_start: HeadStart,
    discards: Signal<Local, Bit>,
    names_tenant: Signal<Local, Bit>,
    restarts: Signal<Local, Bit>,
    doubts: Signal<Local, Bit>,
    hit: Signal<Local, Bit>,
    rights: Signal<Local, Rights>,
    walked: Signal<Local, Bit>,
    fills: Signal<Local, Bit>,
    probes: Signal<Local, Bit>,
    invalidates: Signal<Local, Bit>,
    probed_page: Signal<Local, Page>,
    new_page: Signal<Local, Page>,
    new_rights: Signal<Local, Rights>,
}

impl Tlb {
    pub fn new(config: &Config) -> Self {
        let everything = Invalidation { all_pages: true, all_tenants: true, ..Default::default() };
        Self {
            banks: PageSize::ALL.iter().map(|&size| Bank::new(config, size)).collect(),
            walk: Walk::new(),
            key: Reg::without_reset(Key::default()),
            needs: Reg::without_reset(Rights::default()),
            invalidation: Reg::new(everything),
            ..Self::default()
        }
    }
}

/// A TLB for two page sizes. A walk only fills it, and the lookup is then repeated, so every good
/// result comes from an entry that an invalidation would have removed.
#[exportable]
impl Logic for Tlb {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, key, needs, invalidation, doubts_large);
        clock!(self, clock, walk, head_start);
        self.sweeping.next = self.banks[0].sweeping.val() | self.banks[1].sweeping.val();
        self.hit.next = self.banks[0].hit.val() | self.banks[1].hit.val();
        self.result.page.next = self.banks[1].page.val();
        self.rights.next = self.banks[1].rights.val();
        if self.banks[0].hit.val() {
            self.result.page.next = self.banks[0].page.val();
            self.rights.next = self.banks[0].rights.val();
        }

        self.walked.next = (self.step.q.val() == Step::Walking) & self.walk.ended.val();
        self.discards.next = self.walked.val()
            & self.walk.is_large.val()
            & self.doubts_large.q.val()
            & (self.walk.entry.val().cause != cause::WALK_TIMEOUT);
        self.result.fault.next = cause::NONE.into();
        if self.step.q.val() == Step::Comparing {
            self.result.valid.next = self.hit.val();
            if (self.needs.q.val() & !self.rights.val()).any() {
                self.result.fault.next = cause::PAGE_PERMISSION.into();
            }
        } else {
            self.result.valid.next =
                self.walked.val() & !self.discards.val() & self.walk.entry.val().cause.any();
            self.result.page.next = 0.into();
            self.result.fault.next = self.walk.entry.val().cause;
        }

        self.fills.next = self.walked.val()
            & !self.result.valid.val()
            & !self.discards.val()
            & !self.sweeping.val();
        if self.result.valid.val() {
            if self.result.ready.val() {
                self.step.d.next = Step::Idle;
            }
        } else if self.step.q.val() == Step::Comparing {
            self.step.d.next = Step::Walking;
        } else if self.fills.val() | self.discards.val() {
            self.step.d.next = Step::Repeating;
        }
        self.lookup.ready.next = !self.sweeping.val()
            & ((self.step.q.val() == Step::Idle)
                | (self.result.valid.val() & self.result.ready.val()));
        self.probes.next = (self.step.q.val() == Step::Repeating) & !self.sweeping.val();
        self.probed_page.next = self.key.q.val().page;
        if self.lookup.valid.val() & self.lookup.ready.val() {
            self.key.d.next.tenant = self.lookup.tenant.val();
            self.key.d.next.page = self.lookup.page.val();
            self.needs.d.next = self.lookup.needs.val();
            self.probes.next = true;
            self.probed_page.next = self.lookup.page.val();
        }
        if self.probes.val() {
            self.step.d.next = Step::Comparing;
        }

        // A walk may have read what software has since changed. One for another page goes on.
        self.invalidate.ready.next = !self.sweeping.val() & !self.head_start.lasts.val();
        self.invalidates.next = self.invalidate.valid.val() & self.invalidate.ready.val();
        self.names_tenant.next = self.invalidate.all_tenants.val()
            | (self.invalidate.tenant.val() == self.key.q.val().tenant);
        self.restarts.next = false;
        self.doubts.next = false;
        if self.invalidates.val() {
            self.invalidation.d.next.tenant = self.invalidate.tenant.val();
            self.invalidation.d.next.page = self.invalidate.page.val();
            self.invalidation.d.next.all_pages = self.invalidate.all_pages.val();
            self.invalidation.d.next.all_tenants = self.invalidate.all_tenants.val();
            self.restarts.next = self.step.d.next == Step::Comparing;
            if (self.step.d.next == Step::Walking) & self.names_tenant.val() {
                self.restarts.next = self.invalidate.all_pages.val()
                    | (self.invalidate.page.val() == self.key.q.val().page);
                self.doubts.next = self.invalidate.page.val().get_bits::<INDEX_BITS>(INDEX_BITS)
                    == self.key.q.val().page.get_bits::<INDEX_BITS>(INDEX_BITS);
            }
        }
        if self.restarts.val() {
            self.step.d.next = Step::Repeating;
        }
        self.doubts_large.d.next =
            (self.step.d.next == Step::Walking) & (self.doubts_large.q.val() | self.doubts.val());
        self.head_start.set_back.next = self.restarts.val() | self.discards.val();
        self.head_start.threatened.next = self.restarts.val() | self.doubts.val();
        self.head_start.has_result.next = self.result.valid.val();
        self.head_start.sweeping.next = self.sweeping.val();

        self.walk.starves.next = self.head_start.starves.val();
        self.walk.is_settled.next = self.result.valid.val();
        self.walk.directory.next = self.directory.val();
        self.walk.wanted.next = self.step.d.next == Step::Walking;
        self.walk.key.next = self.key.q.val();
        WalkerClient::link(&mut self.walker, &mut self.walk.walker);

        self.new_page.next = self.walk.entry.val().frame.get_bits::<PAGE_BITS>(INDEX_BITS);
        self.new_rights.next = self.walk.entry.val().rights;
        for b in 0..BANKS {
            self.banks[b].clock.next = self.clock.val();
            self.banks[b].upset.next = self.upset.val();
            self.banks[b].probe.next = self.probes.val();
            self.banks[b].probed_page.next = self.probed_page.val();
            self.banks[b].key.next = self.key.q.val();
            self.banks[b].missed.next = (self.step.q.val() == Step::Comparing) & !self.hit.val();
            self.banks[b].new_page.next = self.new_page.val();
            self.banks[b].new_rights.next = self.new_rights.val();
            self.banks[b].invalidate.next = self.invalidates.val();
            self.banks[b].invalidation.next = self.invalidation.q.val();
        }
        self.health.next = self.banks[0].health.val() | self.banks[1].health.val();
        self.banks[0].fill.next = self.fills.val() & !self.walk.is_large.val();
        self.banks[1].fill.next = self.fills.val() & self.walk.is_large.val();
    }
}
