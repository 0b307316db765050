use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use super::records::{Translated, WalkerClient};
use super::tlb::Tlb;
use crate::common::{Beat, StreamIn, StreamOut};
use crate::fields::{HeaderFields, InnerFields, TableFields, cause};
use crate::isolation::Needs;
use crate::management::{Access, Counter, Reply, Setting, number};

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
    waiting: Reg<Beat>,
    waiting_asked: Reg<Bit>,
    offered_valid: Reg<Bit>,
    offered: Reg<Beat>,
    offered_asked: Reg<Bit>,
    offered_translation: Reg<Translated>,
    /// The offered header was translated before the last invalidation.
    offered_is_old: Reg<Bit>,
    awaits_sweep: Reg<Bit>,
    asks: Signal<Local, Bit>,
    may_offer: Signal<Local, Bit>,
    advances: Signal<Local, Bit>,
    may_take: Signal<Local, Bit>,
}

impl Translator {
    pub fn new(config: &Config) -> Self {
        Self {
            enabled: Setting::new(config, number::TRANSLATION),
            directory: Setting::new(config, number::DIRECTORY),
            misses: Counter::new(number::TLB_MISSES, 1),
            tlb: Tlb::new(config),
            waiting: Reg::without_reset(Beat::default()),
            offered: Reg::without_reset(Beat::default()),
            ..Self::default()
        }
    }
}

/// The TLB of one output. A flit waits in one register for its lookup, and is offered from another.
#[exportable]
impl Logic for Translator {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_packet, waiting_valid, waiting, waiting_asked, awaits_sweep);
        dff_setup!(self, clock, offered_valid, offered, offered_asked);
        dff_setup!(self, clock, offered_translation, offered_is_old);
        clock!(self, clock, enabled, directory, misses, tlb);
        self.tlb.upset.next = self.upset.val();
        self.health.next = self.tlb.health.val();
        self.enabled.access.next = self.access.val();
        self.directory.access.next = self.access.val();
        self.misses.access.next = self.access.val();
        self.reply.next =
            self.enabled.reply.val() | self.directory.reply.val() | self.misses.reply.val();
        self.tlb.directory.next = self.directory.value.val();
        WalkerClient::link(&mut self.walker, &mut self.tlb.walker);
        self.misses.events[0].next = self.walker.granted.val() & !self.walker.place.val().is_second;

        self.out.tvalid.next = self.offered_valid.q.val();
        self.out.tdata.next = self.offered.q.val().flit;
        self.out.tlast.next = self.offered.q.val().last;
        self.out.tuser.next = self.offered.q.val().poison;
        self.translated.next = self.offered_translation.q.val();
        self.may_offer.next = !self.offered_valid.q.val() | self.out.tready.val();
        self.tlb.result.ready.next = self.may_offer.val();
        self.advances.next = self.waiting_valid.q.val()
            & self.may_offer.val()
            & (self.tlb.result.valid.val() | !self.waiting_asked.q.val());
        if self.may_offer.val() {
            self.offered_valid.d.next = self.advances.val();
            self.offered_asked.d.next = self.advances.val() & self.waiting_asked.q.val();
            self.offered_is_old.d.next = false;
        }
        if self.advances.val() {
            self.offered.d.next = self.waiting.q.val();
            self.offered_translation.d.next.page =
                self.waiting.q.val().flit.get_value_address_page();
            self.offered_translation.d.next.cause = cause::NONE.into();
            if self.waiting_asked.q.val() {
                self.offered_translation.d.next.page = self.tlb.result.page.val();
                self.offered_translation.d.next.cause = self.tlb.result.fault.val();
            }
        }

        self.asks.next =
            self.enabled.value.val().get_value_enabled().any() & !self.mid_packet.q.val();
        self.may_take.next = !self.waiting_valid.q.val() | self.advances.val();
        self.needs.kind.next = self.from_plane.tdata.val().get_value_kind();
        self.tlb.lookup.valid.next =
            self.from_plane.tvalid.val() & self.asks.val() & self.may_take.val();
        self.tlb.lookup.tenant.next = self.from_plane.tdata.val().get_value_admitted_tenant();
        self.tlb.lookup.page.next = self.from_plane.tdata.val().get_value_address_page();
        self.tlb.lookup.needs.next = self.needs.rights.val();
        self.from_plane.tready.next =
            self.may_take.val() & (self.tlb.lookup.ready.val() | !self.asks.val());
        self.waiting_valid.d.next = !self.may_take.val();
        if self.from_plane.tvalid.val() & self.from_plane.tready.val() {
            self.mid_packet.d.next = !self.from_plane.tlast.val();
            self.waiting_valid.d.next = true;
            self.waiting_asked.d.next = self.asks.val();
            self.waiting.d.next.flit = self.from_plane.tdata.val();
            self.waiting.d.next.last = self.from_plane.tlast.val();
            self.waiting.d.next.poison = self.from_plane.tuser.val();
        }
        self.is_empty.next = !self.waiting_valid.q.val() & !self.offered_valid.q.val();
        self.is_stuck.next = !self.may_offer.val() | !self.from_plane.tready.val();

        self.tlb.invalidate.valid.next =
            self.access.val().write & (self.access.val().register.index() == number::INVALIDATE);
        self.tlb.invalidate.tenant.next = self.access.val().data.get_value_tenant();
        self.tlb.invalidate.page.next = self.access.val().data.get_value_page();
        self.tlb.invalidate.all_pages.next = self.access.val().data.get_value_all_pages().any();
        self.tlb.invalidate.all_tenants.next = self.access.val().data.get_value_all_tenants().any();
        self.refuses_invalidation.next = !self.tlb.invalidate.ready.val();
        self.awaits_sweep.d.next = self.awaits_sweep.q.val() & self.tlb.sweeping.val();
        if self.tlb.invalidate.valid.next {
            self.awaits_sweep.d.next = true;
            self.offered_is_old.d.next = self.offered_asked.d.next;
        }
        self.invalidating.next = self.awaits_sweep.q.val() | self.offered_is_old.q.val();
    }
}
