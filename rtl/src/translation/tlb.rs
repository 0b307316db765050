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

/// A lookup on its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Sought {
    key: Key,
    needs: Rights,
}

// The stages after a lookup's own cycle, in which the banks read its sets. The first loads those.
const COMPARING: usize = 1;
const ANSWERING: usize = 2;
/// The cycles from a lookup that hits to its result.
pub const STAGES: usize = 3;

/// Translates pages in their order: a hit [`STAGES`] cycles after its lookup, and one in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Tlb {
    pub clock: Signal<In, ClockReset>,
    pub directory: Signal<In, Frame>,
    pub timeout: Signal<In, Bits<32>>,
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
    /// The stages that have a lookup.
    occupied: Reg<Bits<STAGES>>,
    stages: Vec<DataReg<Sought>>,
    /// What the banks had for the last stage's.
    hit: DataReg<Bit>,
    page: DataReg<Page>,
    is_denied: DataReg<Bit>,
    walking: Reg<Bit>,
    /// The entries have changed since the lookups read theirs. So all go round the stages once more,
    /// which takes so many further steps.
    is_stale: Reg<Bit>,
    rotations: Reg<Bits<{ clog2(STAGES) }>>,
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
            walk: Walk::new(),
            stages: many(STAGES, DataReg::default),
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
        let sweeping = self.sweeping.val();
        let occupied = self.occupied.q.val();
        let walking = self.walking.q.val();
        let is_rotating = self.rotations.q.val().any();
        let is_current = !self.is_stale.q.val() & !is_rotating;
        let oldest = self.stages[ANSWERING].q.val();
        let key = oldest.key;

        let entry = self.walk.entry.val();
        let walked = walking & self.walk.ended.val();
        let discards = walked
            & self.walk.is_large.val()
            & self.doubts_large.q.val()
            & (entry.cause != cause::WALK_TIMEOUT);
        let is_judged = occupied.get_bit(ANSWERING) & is_current & !walking;
        let hits = is_judged & self.hit.q.val();
        let fails = walked & !discards & entry.cause.any();
        let has_result = hits | fails;
        self.result.valid.next = has_result;
        self.result.page.next = self.page.q.val().only_if(!walking);
        self.result.fault.next = if walking {
            entry.cause
        } else if self.is_denied.q.val() {
            cause::PAGE_PERMISSION.into()
        } else {
            cause::NONE.into()
        };

        let fills = walked & !fails & !discards & !sweeping;
        let rotates = !sweeping & !walking & !is_current;
        let has_room = is_current & !sweeping & !occupied.get_bit(ANSWERING);
        self.lookup.ready.next = has_room | (hits & self.result.ready.val());
        let advances = rotates | self.lookup.ready.val();
        let entering = if is_current {
            let key = Key { page: self.lookup.page.val(), tenant: self.lookup.tenant.val() };
            Sought { key, needs: self.lookup.needs.val() }
        } else {
            oldest
        };
        let enters = if is_current { self.lookup.valid.val() } else { occupied.get_bit(ANSWERING) };
        let (small, large) = (&self.banks[SMALL], &self.banks[LARGE]);
        let rights = if small.hit.val() { small.rights.val() } else { large.rights.val() };
        let is_denied = (self.stages[COMPARING].q.val().needs & !rights).any();
        if advances {
            self.occupied.d.next = (occupied << 1).replace_bit(0, enters);
            self.stages[0].d.next = entering;
            for stage in 1..STAGES {
                self.stages[stage].d.next = self.stages[stage - 1].q.val();
            }
            self.hit.d.next = small.hit.val() | large.hit.val();
            self.page.d.next = if small.hit.val() { small.page.val() } else { large.page.val() };
            self.is_denied.d.next = is_denied;
        }
        if rotates & is_rotating {
            self.rotations.d.next -= 1;
        } else if rotates {
            self.rotations.d.next = (STAGES - 1).to_bits();
            self.is_stale.d.next = false;
        }
        if is_judged & !hits {
            self.walking.d.next = true;
        } else if fills | discards {
            self.walking.d.next = false;
            self.is_stale.d.next = true;
        } else if fails & self.result.ready.val() {
            self.walking.d.next = false;
            self.occupied.d.next = occupied.replace_bit(ANSWERING, false);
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
        let meets_walk = invalidates & self.walking.d.next & names_tenant;
        let outdates = invalidates & self.occupied.d.next.any();
        let restarts = (outdates & !self.walking.d.next) | (meets_walk & names_page);
        let doubts = meets_walk & names_gibibyte;
        self.is_stale.d.next |= outdates;
        self.walking.d.next &= !(meets_walk & names_page);
        self.doubts_large.d.next = self.walking.d.next & (self.doubts_large.q.val() | doubts);

        self.head_start.set_back.next = restarts | discards;
        self.head_start.threatened.next = restarts | doubts;
        share!(sweeping, has_result = has_result => head_start);
        share!(directory, timeout, head_start.starves, key = key => walk);
        self.walk.is_settled.next = has_result;
        self.walk.wanted.next = self.walking.d.next;
        connect!(self.walk.walker => self.walker);

        for bank in &mut self.banks {
            bank.advance.next = advances;
            bank.probe.next = enters;
            bank.probed_page.next = entering.key.page;
            bank.key.next = self.stages[COMPARING].q.val().key;
            bank.new_key.next = key;
            bank.new_page.next = entry.frame.get_bits::<PAGE_BITS>(INDEX_BITS);
            bank.new_rights.next = entry.rights;
            bank.invalidate.next = invalidates;
            bank.invalidation.next = self.invalidation.q.val();
        }
        self.banks[SMALL].fill.next = fills & !self.walk.is_large.val();
        self.banks[LARGE].fill.next = fills & self.walk.is_large.val();

        for (stage, sought) in self.stages.iter().enumerate() {
            sought.matters_if(occupied.get_bit(stage));
        }
        self.hit.matters_if(occupied.get_bit(ANSWERING));
        self.page.matters_if(occupied.get_bit(ANSWERING));
        self.is_denied.matters_if(occupied.get_bit(ANSWERING));
    }
}
