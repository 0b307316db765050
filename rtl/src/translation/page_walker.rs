use flitforge_spec::pages::{
    ADDRESS_BITS, ENTRY_BYTES, FRAME_BYTES, MEMORY_ADDRESS_BITS, PageSize, entry,
};

use super::records::{Entry, EntryPlace, FRAME_BITS, INDEX_BITS};
use crate::common::Arbiter;
use crate::prelude::*;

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
    // By client, as in its `WalkerClient`:
    pub asks: Vec<Signal<In, Bit>>,
    pub place: Vec<Signal<In, EntryPlace>>,
    pub is_granted: Vec<Signal<Out, Bit>>,
    pub is_answered: Vec<Signal<Out, Bit>>,
    /// One bus for all of them.
    pub entry: Signal<Out, Entry>,
    pub axi: AxiRead,
    pub is_upset: Signal<Out, Bit>,
    arbiter: Arbiter,
    places: Selector<EntryPlace>,
    granted: Reg<Word>,
    /// The client whose read is next, if it still asks then; and its number.
    chosen: Reg<Word>,
    chosen_number: DataReg<Word>,
    reading: Reg<Bit>,
    read_place: DataReg<EntryPlace>,
    reader: DataReg<PortNumber>,
    answered: Reg<Word>,
    answer: DataReg<Entry>,
    lookout: Option<Lookout>,
}

impl PageWalker {
    pub fn new(clients: usize, lookout: Option<Lookout>) -> Self {
        Self {
            lookout,
            asks: many(clients, Signal::default),
            place: many(clients, Signal::default),
            is_granted: many(clients, Signal::default),
            is_answered: many(clients, Signal::default),
            arbiter: Arbiter::new(clients),
            places: Selector::new(clients, 1, EntryPlace::default()),
            granted: Reg::zeroed(clients),
            chosen: Reg::zeroed(clients),
            chosen_number: DataReg::data(Word::index_width(clients)),
            answered: Reg::zeroed(clients),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for PageWalker {
    fn update(&mut self) {
        let may_read = !self.reading.q.val() | self.axi.arready.val();
        let mut asking = Word::zero(self.asks.len());
        for (c, asks) in self.asks.iter().enumerate() {
            asking = asking.replace_bit(c, asks.val());
            self.places.entries[c].next = self.place[c].val();
            self.is_granted[c].next = self.granted.q.val().get_bit(c);
            self.is_answered[c].next = self.answered.q.val().get_bit(c);
        }
        self.entry.next = self.answer.q.val();
        let chosen = self.chosen.q.val();
        let may_choose = may_read | !chosen.any();
        self.arbiter.req.next = asking & !chosen & !self.granted.q.val();
        self.arbiter.ready.next = may_choose;
        if may_choose {
            self.chosen.d.next = self.arbiter.grant.val();
            self.chosen_number.d.next = self.arbiter.index.val();
        }
        self.granted.d.next = (chosen & asking).only_if(may_read);
        self.places.index[0].next = self.chosen_number.q.val();
        if may_read {
            self.reading.d.next = (chosen & asking).any();
            self.read_place.d.next = self.places.selected[0].val();
            self.reader.d.next = self.chosen_number.q.val().get_bits::<PORT_BITS>(0);
        }

        let place = self.read_place.q.val();
        self.axi.arvalid.next = self.reading.q.val();
        self.axi.araddr.next = (bit_cast::<MEMORY_ADDRESS_BITS, FRAME_BITS>(place.frame)
            << FRAME_SHIFT)
            | (bit_cast::<MEMORY_ADDRESS_BITS, INDEX_BITS>(place.index) << ENTRY_SHIFT);
        self.axi.arid.next = 0.into();
        self.axi.arid.next.set_read_port(self.reader.q.val());
        self.axi.arid.next.set_read_level(place.is_second.into());
        self.axi.arlen.next = 0.into();
        self.axi.arsize.next = ENTRY_SHIFT.into();
        self.axi.arburst.next = INCREMENTING_BURST.into();
        self.axi.arprot.next = PRIVILEGED_SECURE_DATA.into();

        self.axi.rready.next = true;
        self.answered.d.next = Word::zero(self.asks.len());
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
            let client = bit_cast_to(self.axi.rid.val().read_port(), PORT_BITS);
            self.answered.d.next = Word::new(1, self.asks.len()) << client;
            self.answer.d.next =
                Entry { cause, frame: read.entry_frame(), rights: read.page_rights(), is_leaf };
        }

        share!(provoked = false, is_upset => lookout);
        self.chosen_number.matters_if(chosen.any());
        self.read_place.matters_if(self.reading.q.val());
        self.reader.matters_if(self.reading.q.val());
        self.answer.matters_if(self.answered.q.val().any());
    }
}
