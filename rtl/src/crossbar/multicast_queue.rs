use super::multicast_bundles::{
    MULTICAST_LEVEL_BITS, MulticastIn, MulticastOut, MulticastRequests,
};
use super::records::{FLITS_BITS, SEVERAL};
use super::size::PlaneSize;
use crate::memory::Fifo;
use crate::prelude::*;

/// Has an [`InputBuffer`](super::input_buffer::InputBuffer) read its first multicast packet for
/// whichever outputs are granted, and again for the rest. It never holds one output while it waits
/// for another, so two such packets cannot deadlock.
#[derive(Default, LogicBlock, Simulate)]
pub struct MulticastQueue {
    pub clock: Signal<In, ClockReset>,
    pub packets: MulticastIn,
    pub scheduler: MulticastRequests,
    /// A packet's last flit is being stored; and a cycle later, that packet.
    pub stored: Signal<In, Bit>,
    pub stored_packet: Signal<In, Word>,
    pub busy: Signal<In, Bit>,
    /// Nothing more may be started, and the queue never fills.
    pub halted: Signal<In, Bit>,
    /// The buffer must read `packet`, from this cycle on.
    pub starting: Signal<Out, Bit>,
    pub packet: Signal<Out, Word>,
    /// The flit that is being read will be needed again.
    pub keep: Signal<Out, Bit>,
    /// The flit that was read two cycles ago, and the same with the stamp if it is a copy's header.
    pub flit: Signal<In, Flit>,
    pub stamped: Signal<Out, Flit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    heads: Fifo<Word>,
    masks: Fifo<Word>,
    stamps: Fifo<Stamp>,
    has_stored: Reg<Bit>,
    level: Reg<Word>,
    has_left: Reg<Bit>,
    /// The first packet and its ticket have left the FIFOs, and these outputs are still owed a copy.
    has_ticket: Reg<Bit>,
    first: DataReg<Word>,
    stamp: DataReg<Stamp>,
    remaining: Reg<Word>,
    started: Reg<Bit>,
    keeping: Reg<Bit>,
    /// Leaves the scheduler the cycle in which a dropped packet ends, or drops could starve the input.
    dropping: Reg<Bit>,
    /// For each of the last two cycles: a header was read.
    stamping: Reg<Bits<2>>,
    started_stamp: DataReg<Stamp>,
}

impl MulticastQueue {
    pub fn new(size: PlaneSize) -> Self {
        let packet = Word::index_width(size.input_flits) + FLITS_BITS;
        let protection = size.protection(Memory::Queues);
        let depth = size.multicast_packets();
        let words = |width, part| Fifo::of_words(depth, width, protection.part(part));
        Self {
            packets: MulticastOut::new(size.ports).into(),
            scheduler: MulticastRequests::new(size.ports),
            stored_packet: word(packet),
            packet: word(packet),
            heads: words(packet, "multicast-heads"),
            masks: words(size.ports, "multicast-outputs"),
            stamps: Fifo::new(depth, protection.part("multicast-stamps")),
            level: Reg::zeroed(MULTICAST_LEVEL_BITS),
            first: DataReg::data(packet),
            remaining: Reg::zeroed(size.ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for MulticastQueue {
    fn update(&mut self) {
        share!(upset, health => heads, masks, stamps);
        let halted = self.halted.val();
        let remaining = self.remaining.q.val();
        let started = self.started.q.val();
        let finished = started & !remaining.any();

        self.has_stored.d.next = self.stored.val();
        self.heads.push_if(self.has_stored.q.val(), self.stored_packet.val());
        self.masks.push_if(self.packets.ticket.val(), self.packets.outputs.val());
        self.stamps.push_if(self.packets.ticket.val(), self.packets.stamp.val());
        self.level.d.next =
            (self.level.q.val() + self.has_stored.d.next - finished).only_if(!halted);
        self.packets.level.next = self.level.q.val();
        self.has_left.d.next = finished;
        self.packets.leaves.next = self.has_left.q.val();

        let may_load = finished | !self.has_ticket.q.val();
        let loads = may_load & self.masks.valid.val();
        share!(ready = loads => heads, masks, stamps);
        self.has_ticket.d.next = loads | !may_load;
        self.remaining.d.next =
            (remaining & !self.scheduler.served.val()) | self.masks.head.val().only_if(loads);
        if loads {
            self.first.d.next = self.heads.head.val();
            self.stamp.d.next = self.stamps.head.val();
        }
        let flits = self.first.d.next.get_bits::<FLITS_BITS>(0);
        let tickets = self.masks.level.val();
        let is_latest =
            !self.packets.ticket.val() & if loads { tickets == 1 } else { !tickets.any() };
        self.scheduler.owed.next =
            self.remaining.d.next & !self.packets.held_back.val().only_if(is_latest);
        self.scheduler.span.next =
            if flits > SEVERAL { SEVERAL.into() } else { flits.get_bits::<2>(0) };

        self.scheduler.withdrawn.next = self.has_ticket.q.val()
            & !halted
            & !remaining.any()
            & !started
            & !self.dropping.q.val();
        let drops = self.scheduler.withdrawn.val() & !self.busy.val();
        self.dropping.d.next = drops | (self.dropping.q.val() & self.busy.val());
        self.started.d.next = self.scheduler.takes.val();
        self.starting.next = started;
        self.packet.next = self.first.q.val();
        self.keep.next = self.keeping.q.val() | (started & !finished);
        self.keeping.d.next = self.keep.val() & self.busy.val();

        self.stamping.d.next = (self.stamping.q.val() << 1).replace_bit(0, started);
        if started {
            self.started_stamp.d.next = self.stamp.q.val();
        }
        self.stamped.next = self.flit.val();
        if self.stamping.q.val().get_bit(1) {
            self.stamped.next.set_request_stamp(self.started_stamp.q.val().high);
            self.stamped.next.set_tag(self.started_stamp.q.val().sequence);
        }

        self.first.matters_if(self.has_ticket.q.val());
        self.stamp.matters_if(self.has_ticket.q.val());
        self.started_stamp.matters_if(self.stamping.q.val().any());
    }
}
