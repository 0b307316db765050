use flitforge_spec::pages::{
    ADDRESS_BITS, ENTRY_BYTES, FRAME_BYTES, MEMORY_ADDRESS_BITS, PageSize, entry,
};

use super::records::{Entry, EntryPlace, INDEX_BITS, WalkerServer};
use crate::common::Arbiter;
use crate::prelude::*;

const FRAME_BITS: usize = entry::FRAME.width;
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
#[bundle]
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
    read_place: DataReg<EntryPlace>,
    reader: DataReg<PortNumber>,
    answering: Reg<Bit>,
    answer: DataReg<Entry>,
    answered_client: DataReg<PortNumber>,
}

impl PageWalker {
    pub fn new(clients: usize) -> Self {
        Self {
            clients: many(clients, WalkerServer::default),
            arbiter: Arbiter::new(clients),
            places: Selector::new(clients, 1, EntryPlace::default()),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for PageWalker {
    fn update(&mut self) {
        let may_read = !self.reading.q.val() | self.axi.arready.val();
        self.arbiter.ready.next = may_read;
        self.arbiter.req.next = Word::zero(self.clients.len());
        for (c, client) in self.clients.iter_mut().enumerate() {
            self.arbiter.req.next = self.arbiter.req.next.replace_bit(c, client.asks.val());
            self.places.entries[c].next = client.place.val();
            client.timeout.next = self.timeout.val();
            client.entry.next = self.answer.q.val();
            client.granted.next = may_read & self.arbiter.grant.val().get_bit(c);
            client.answered.next =
                self.answering.q.val() & (self.answered_client.q.val().index() == c);
        }
        self.places.index[0].next = self.arbiter.index.val();
        if may_read {
            self.reading.d.next = self.arbiter.valid.val();
            self.read_place.d.next = self.places.selected[0].val();
            self.reader.d.next = self.arbiter.index.val().get_bits::<PORT_BITS>(0);
        }

        let place = self.read_place.q.val();
        let frame = place.frame + bit_cast::<FRAME_BITS, TENANT_BITS>(place.offset);
        self.axi.arvalid.next = self.reading.q.val();
        self.axi.araddr.next = (bit_cast::<MEMORY_ADDRESS_BITS, FRAME_BITS>(frame) << FRAME_SHIFT)
            | (bit_cast::<MEMORY_ADDRESS_BITS, INDEX_BITS>(place.index) << ENTRY_SHIFT);
        self.axi.arid.next = 0.into();
        self.axi.arid.next.set_read_port(self.reader.q.val());
        self.axi.arid.next.set_read_level(place.is_second.into());
        self.axi.arlen.next = 0.into();
        self.axi.arsize.next = ENTRY_SHIFT.into();
        self.axi.arburst.next = INCREMENTING_BURST.into();
        self.axi.arprot.next = PRIVILEGED_SECURE_DATA.into();

        self.axi.rready.next = true;
        self.answering.d.next = self.axi.rvalid.val();
        if self.axi.rvalid.val() {
            let read = self.axi.rdata.val();
            let is_second = self.axi.rid.val().read_level().any();
            let is_leaf = read.entry_leaf().any();
            let is_ill_formed = if !is_leaf {
                is_second
            } else if is_second {
                (read.entry_frame() & NOT_IN_SMALL_LEAF).any()
            } else {
                (read.entry_frame() & NOT_IN_LARGE_LEAF).any()
            };
            let cause: CauseCode = if self.axi.rresp.val().any() {
                cause::WALK_ERROR.into()
            } else if !read.entry_valid().any() {
                cause::UNMAPPED.into()
            } else if is_ill_formed | read.entry_reserved().any() {
                cause::BAD_ENTRY.into()
            } else {
                cause::NONE.into()
            };
            self.answered_client.d.next = self.axi.rid.val().read_port();
            self.answer.d.next =
                Entry { cause, frame: read.entry_frame(), rights: read.page_rights(), is_leaf };
        }
    }
}
