use flitforge_hdl::prelude::*;
use flitforge_spec::pages::{
    ADDRESS_BITS, ENTRY_BYTES, FRAME_BYTES, MEMORY_ADDRESS_BITS, PageSize, entry,
};

use super::records::{Entry, EntryPlace, Frame, INDEX_BITS, WalkerServer};
use crate::common::Arbiter;
use crate::fields::{
    EntryFields, InnerFields, PORT_BITS, PortNumber, ReadIdFields, TENANT_BITS, cause,
};

const ENTRY_SHIFT: u64 = clog2(ENTRY_BYTES) as u64;
const FRAME_SHIFT: u64 = clog2(FRAME_BYTES) as u64;
const INCREMENTING_BURST: u64 = 1;
const PRIVILEGED_SECURE_DATA: u64 = 1;

/// The bits of `frame` that may be set in a leaf of this size.
const fn leaf_bits(size: PageSize) -> u64 {
    ((1 << ADDRESS_BITS) - (1 << size.offset_bits())) >> FRAME_SHIFT
}
const NOT_IN_SMALL_LEAF: u64 = entry::FRAME.max() ^ leaf_bits(PageSize::Small);
const NOT_IN_LARGE_LEAF: u64 = entry::FRAME.max() ^ leaf_bits(PageSize::Large);

/// The read channels of an AXI4 manager.
#[derive(Default, LogicInterface, Pins)]
pub struct AxiRead {
    pub arvalid: Signal<Out, Bit>,
    pub arready: Signal<In, Bit>,
    pub araddr: Signal<Out, Bits<MEMORY_ADDRESS_BITS>>,
    pub arid: Signal<Out, Bits<8>>,
    pub arlen: Signal<Out, Bits<8>>,
    pub arsize: Signal<Out, Bits<3>>,
    pub arburst: Signal<Out, Bits<2>>,
    pub arprot: Signal<Out, Bits<3>>,
    pub rvalid: Signal<In, Bit>,
    pub rready: Signal<Out, Bit>,
    pub rid: Signal<In, Bits<8>>,
    pub rdata: Signal<In, Bits<64>>,
    pub rresp: Signal<In, Bits<2>>,
    pub rlast: Signal<In, Bit>,
}

/// Reads and checks page-table entries for its clients, in turn, one in every cycle. All that it must
/// know of a read travels in the ID, so it keeps nothing and no client waits for another's reply.
#[derive(Default, LogicBlock, Simulate)]
pub struct PageWalker {
    pub clock: Signal<In, ClockReset>,
    pub timeout: Signal<In, Bits<32>>,
    pub clients: Vec<WalkerServer>,
    pub axi: AxiRead,
    arbiter: Arbiter,
    places: Selector<EntryPlace>,
    reading: Reg<Bit>,
    read_place: Reg<EntryPlace>,
    reader: Reg<PortNumber>,
    answering: Reg<Bit>,
    answer: Reg<Entry>,
    answered_client: Reg<PortNumber>,
    frame: Signal<Local, Frame>,
    is_second: Signal<Local, Bit>,
    is_ill_formed: Signal<Local, Bit>,
    _clients: usize,
}

impl PageWalker {
    pub fn new(clients: usize) -> Self {
        Self {
            clients: many(clients, WalkerServer::default),
            arbiter: Arbiter::new(clients),
            places: Selector::new(clients, 1, EntryPlace::default()),
            read_place: Reg::without_reset(EntryPlace::default()),
            reader: Reg::without_reset(PortNumber::default()),
            answer: Reg::without_reset(Entry::default()),
            answered_client: Reg::without_reset(PortNumber::default()),
            _clients: clients,
            ..Self::default()
        }
    }
}

/// The walker that all TLBs share.
#[exportable]
impl Logic for PageWalker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reading, read_place, reader, answering, answer, answered_client);
        clock!(self, clock, arbiter);
        self.arbiter.ready.next = !self.reading.q.val() | self.axi.arready.val();
        self.arbiter.req.next = bit_cast_to(0, self._clients);
        for c in 0..self._clients {
            self.arbiter.req.next =
                self.arbiter.req.next.replace_bit(c, self.clients[c].asks.val());
            self.places.entries[c].next = self.clients[c].place.val();
            self.clients[c].granted.next =
                self.arbiter.ready.next & self.arbiter.grant.val().get_bit(c);
            self.clients[c].answered.next =
                self.answering.q.val() & (self.answered_client.q.val().index() == c);
            self.clients[c].entry.next = self.answer.q.val();
            self.clients[c].timeout.next = self.timeout.val();
        }
        self.places.index[0].next = self.arbiter.index.val();
        if self.arbiter.ready.next {
            self.reading.d.next = self.arbiter.valid.val();
            self.read_place.d.next = self.places.selected[0].val();
            self.reader.d.next = self.arbiter.index.val().get_bits::<PORT_BITS>(0);
        }

        self.frame.next = self.read_place.q.val().frame
            + bit_cast::<{ entry::FRAME.width }, TENANT_BITS>(self.read_place.q.val().offset);
        self.axi.arvalid.next = self.reading.q.val();
        self.axi.araddr.next =
            (bit_cast::<MEMORY_ADDRESS_BITS, { entry::FRAME.width }>(self.frame.val())
                << FRAME_SHIFT)
                | (bit_cast::<MEMORY_ADDRESS_BITS, INDEX_BITS>(self.read_place.q.val().index)
                    << ENTRY_SHIFT);
        self.axi.arid.next = 0.into();
        self.axi.arid.next.set_value_read_port(self.reader.q.val());
        self.axi.arid.next.set_value_read_level(self.read_place.q.val().is_second.into());
        self.axi.arlen.next = 0.into();
        self.axi.arsize.next = ENTRY_SHIFT.into();
        self.axi.arburst.next = INCREMENTING_BURST.into();
        self.axi.arprot.next = PRIVILEGED_SECURE_DATA.into();

        self.axi.rready.next = true;
        self.answering.d.next = self.axi.rvalid.val();
        self.is_second.next = self.axi.rid.val().get_value_read_level().any();
        if !self.axi.rdata.val().get_value_entry_leaf().any() {
            self.is_ill_formed.next = self.is_second.val();
        } else if self.is_second.val() {
            self.is_ill_formed.next =
                (self.axi.rdata.val().get_value_entry_frame() & NOT_IN_SMALL_LEAF).any();
        } else {
            self.is_ill_formed.next =
                (self.axi.rdata.val().get_value_entry_frame() & NOT_IN_LARGE_LEAF).any();
        }
        if self.axi.rvalid.val() {
            self.answered_client.d.next = self.axi.rid.val().get_value_read_port();
            self.answer.d.next.frame = self.axi.rdata.val().get_value_entry_frame();
            self.answer.d.next.rights = self.axi.rdata.val().get_value_page_rights();
            self.answer.d.next.is_leaf = self.axi.rdata.val().get_value_entry_leaf().any();
            if self.axi.rresp.val().any() {
                self.answer.d.next.cause = cause::WALK_ERROR.into();
            } else if !self.axi.rdata.val().get_value_entry_valid().any() {
                self.answer.d.next.cause = cause::UNMAPPED.into();
            } else if self.is_ill_formed.val()
                | self.axi.rdata.val().get_value_entry_reserved().any()
            {
                self.answer.d.next.cause = cause::BAD_ENTRY.into();
            } else {
                self.answer.d.next.cause = cause::NONE.into();
            }
        }
    }
}
