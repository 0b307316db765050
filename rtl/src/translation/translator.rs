use super::records::{Translated, WalkerClient};
use super::tlb::{STAGES, Tlb};
use crate::common::Needs;
use crate::prelude::*;
use crate::registers::{Counter, Setting};

/// Passes a port's outgoing requests on unchanged, at a flit a cycle and four cycles later if they hit,
/// each header with its translation beside it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Translator {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub walk_timeout: Signal<In, Bits<32>>,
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
    /// For each stage beside the TLB's: it has a flit; that is a header which has asked; and the flit.
    occupied: Reg<Bits<STAGES>>,
    asked: Reg<Bits<STAGES>>,
    waiting: Vec<DataReg<Beat>>,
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
            waiting: many(STAGES, DataReg::default),
            ..Self::default()
        }
    }
}

/// The TLB of one output. Flits go through as many stages as a lookup, and are offered from one more.
#[exportable]
impl Logic for Translator {
    fn update(&mut self) {
        share!(upset, health, directory = self.directory.value.val() => tlb);
        self.tlb.timeout.next = self.walk_timeout.val();
        share!(access, reply => enabled, directory, misses);
        connect!(self.tlb.walker => self.walker);
        self.misses.events.next = self.walker.granted.val() & !self.walker.place.val().is_second;

        self.out.offer(self.offered_valid.q.val(), self.offered.q.val());
        self.translated.next = self.offered_translation.q.val();
        let may_offer = !self.out.stalls();
        let occupied = self.occupied.q.val();
        let was_asked = self.asked.q.val().get_bit(STAGES - 1);
        let oldest = self.waiting[STAGES - 1].q.val();
        self.tlb.result.ready.next = may_offer & was_asked;
        let is_ready = occupied.get_bit(STAGES - 1) & (self.tlb.result.valid.val() | !was_asked);
        let advances = is_ready & may_offer;
        if may_offer {
            self.offered_valid.d.next = advances;
            self.offered_asked.d.next = advances & was_asked;
            self.offered_is_old.d.next = false;
            self.offered.d.next = oldest;
            self.offered_translation.d.next = if was_asked {
                Translated { page: self.tlb.result.page.val(), cause: self.tlb.result.fault.val() }
            } else {
                Translated { page: oldest.flit.address_page(), cause: cause::NONE.into() }
            };
        }

        let header = self.from_plane.tdata.val();
        let asks = self.enabled.value.val().enabled().any() & !self.mid_packet.q.val();
        let may_take = !occupied.get_bit(STAGES - 1) | advances;
        self.needs.kind.next = header.kind();
        self.tlb.lookup.valid.next = self.from_plane.tvalid.val() & asks & may_take;
        self.tlb.lookup.tenant.next = header.admitted_tenant();
        self.tlb.lookup.page.next = header.address_page();
        self.tlb.lookup.needs.next = self.needs.rights.val();
        self.from_plane.tready.next = may_take & (self.tlb.lookup.ready.val() | !asks);
        let takes = self.from_plane.moves();
        if takes {
            self.mid_packet.d.next = !self.from_plane.tlast.val();
        }
        if may_take {
            self.occupied.d.next = (occupied << 1).replace_bit(0, takes);
            self.asked.d.next = (self.asked.q.val() << 1).replace_bit(0, takes & asks);
            self.waiting[0].d.next = self.from_plane.beat();
            for stage in 1..STAGES {
                self.waiting[stage].d.next = self.waiting[stage - 1].q.val();
            }
        }
        self.is_empty.next = !occupied.any() & !self.offered_valid.q.val();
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

        for (stage, beat) in self.waiting.iter().enumerate() {
            beat.matters_if(occupied.get_bit(stage));
        }
        self.offered.matters_if(self.offered_valid.q.val());
        self.offered_translation.matters_if(self.offered_valid.q.val());
    }
}
