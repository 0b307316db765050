use super::records::{Translated, WalkerClient};
use super::tlb::Tlb;
use crate::common::Needs;
use crate::prelude::*;
use crate::registers::{Counter, Setting};

/// Passes a port's outgoing requests on unchanged, at a flit a cycle and two cycles later if they hit,
/// each header with its translation beside it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Translator {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub walker: WalkerClient,
    pub from_plane: StreamIn,
    pub out: StreamOut,
    pub translated: Signal<Out, Translated>,
    /// A flit waits, here or in the plane.
    pub is_stuck: Signal<Out, Bit>,
    pub is_empty: Signal<Out, Bit>,
    /// `INVALIDATE` must not be written.
    pub refuses_invalidation: Signal<Out, Bit>,
    pub invalidating: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    enabled: Setting,
    directory: Setting,
    misses: Counter,
    needs: Needs,
    tlb: Tlb,
    mid_packet: Reg<Bit>,
    waiting_valid: Reg<Bit>,
    waiting: DataReg<Beat>,
    waiting_asked: Reg<Bit>,
    offered_valid: Reg<Bit>,
    offered: DataReg<Beat>,
    offered_asked: Reg<Bit>,
    offered_translation: Reg<Translated>,
    /// The offered header was translated before the last invalidation.
    offered_is_old: Reg<Bit>,
    awaits_sweep: Reg<Bit>,
}

impl Translator {
    pub fn new(config: &Config) -> Self {
        Self {
            enabled: Setting::new(config, number::TRANSLATION),
            directory: Setting::new(config, number::DIRECTORY),
            misses: Counter::new(number::TLB_MISSES),
            tlb: Tlb::new(config),
            ..Self::default()
        }
    }
}

/// The TLB of one output. A flit waits in one register for its lookup, and is offered from another.
#[exportable]
impl Logic for Translator {
    fn update(&mut self) {
        share!(upset, health, directory = self.directory.value.val() => tlb);
        share!(access, reply => enabled, directory, misses);
        connect!(self.tlb.walker => self.walker);
        self.misses.events.next = self.walker.granted.val() & !self.walker.place.val().is_second;

        self.out.offer(self.offered_valid.q.val(), self.offered.q.val());
        self.translated.next = self.offered_translation.q.val();
        let may_offer = !self.out.stalls();
        let was_asked = self.waiting_asked.q.val();
        self.tlb.result.ready.next = may_offer;
        let advances =
            self.waiting_valid.q.val() & may_offer & (self.tlb.result.valid.val() | !was_asked);
        if may_offer {
            self.offered_valid.d.next = advances;
            self.offered_asked.d.next = advances & was_asked;
            self.offered_is_old.d.next = false;
        }
        if advances {
            self.offered.d.next = self.waiting.q.val();
            self.offered_translation.d.next = if was_asked {
                Translated { page: self.tlb.result.page.val(), cause: self.tlb.result.fault.val() }
            } else {
                Translated {
                    page: self.waiting.q.val().flit.address_page(),
                    cause: cause::NONE.into(),
                }
            };
        }

        let header = self.from_plane.tdata.val();
        let asks = self.enabled.value.val().enabled().any() & !self.mid_packet.q.val();
        let may_take = !self.waiting_valid.q.val() | advances;
        self.needs.kind.next = header.kind();
        self.tlb.lookup.valid.next = self.from_plane.tvalid.val() & asks & may_take;
        self.tlb.lookup.tenant.next = header.admitted_tenant();
        self.tlb.lookup.page.next = header.address_page();
        self.tlb.lookup.needs.next = self.needs.rights.val();
        self.from_plane.tready.next = may_take & (self.tlb.lookup.ready.val() | !asks);
        self.waiting_valid.d.next = !may_take | self.from_plane.moves();
        if self.from_plane.moves() {
            self.mid_packet.d.next = !self.from_plane.tlast.val();
            self.waiting_asked.d.next = asks;
            self.waiting.d.next = self.from_plane.beat();
        }
        self.is_empty.next = !self.waiting_valid.q.val() & !self.offered_valid.q.val();
        self.is_stuck.next = !may_offer | !self.from_plane.tready.val();

        let order = self.access.val().data;
        let invalidates = self.access.val().writes(number::INVALIDATE);
        self.tlb.invalidate.valid.next = invalidates;
        self.tlb.invalidate.tenant.next = order.tenant();
        self.tlb.invalidate.page.next = order.page();
        self.tlb.invalidate.all_pages.next = order.all_pages().any();
        self.tlb.invalidate.all_tenants.next = order.all_tenants().any();
        self.refuses_invalidation.next = !self.tlb.invalidate.ready.val();
        self.awaits_sweep.d.next =
            invalidates | (self.awaits_sweep.q.val() & self.tlb.sweeping.val());
        if invalidates {
            self.offered_is_old.d.next = self.offered_asked.d.next;
        }
        self.invalidating.next = self.awaits_sweep.q.val() | self.offered_is_old.q.val();
    }
}
