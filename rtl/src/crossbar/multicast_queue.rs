use super::multicast_bundles::{MULTICAST_PACKETS, MulticastIn, MulticastOut, MulticastRequests};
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
    /// A packet's last flit is being stored, and this points to its first.
    pub stored: Signal<In, Bit>,
    pub stored_pointer: Signal<In, Word>,
    pub busy: Signal<In, Bit>,
    /// Nothing more may be started, and the queue never fills.
    pub halted: Signal<In, Bit>,
    /// The buffer must read the packet at `pointer`, from this cycle on.
    pub starting: Signal<Out, Bit>,
    pub pointer: Signal<Out, Word>,
    /// The flit that is being read will be needed again.
    pub keep: Signal<Out, Bit>,
    /// The flit that was read, and the same with the stamp if it is a copy's header.
    pub flit: Signal<In, Flit>,
    pub stamped: Signal<Out, Flit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    pointers: Fifo<Word>,
    masks: Fifo<Word>,
    stamps: Fifo<Stamp>,
    /// The first packet's ticket has left `masks`, and these outputs are still owed a copy.
    has_ticket: Reg<Bit>,
    remaining: Reg<Word>,
    started: Reg<Bit>,
    keeping: Reg<Bit>,
    /// Leaves the scheduler the cycle in which a dropped packet ends, or drops could starve the input.
    dropping: Reg<Bit>,
    stamping: Reg<Bit>,
    stamp: DataReg<Stamp>,
}

impl MulticastQueue {
    pub fn new(size: PlaneSize) -> Self {
        let pointer = Word::index_width(size.input_flits) + 1;
        let protection = size.protection(Memory::Queues);
        let words = |width, protection| Fifo::of_words(MULTICAST_PACKETS, width, protection);
        Self {
            packets: MulticastOut::new(size.ports).into(),
            scheduler: MulticastRequests::new(size.ports),
            stored_pointer: word(pointer),
            pointer: word(pointer),
            pointers: words(pointer, protection.part("multicast-heads").with_vote()),
            masks: words(size.ports, protection.part("multicast-outputs")),
            stamps: Fifo::new(MULTICAST_PACKETS, protection.part("multicast-stamps")),
            remaining: Reg::zeroed(size.ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for MulticastQueue {
    fn update(&mut self) {
        share!(upset, health => pointers, masks, stamps);
        let halted = self.halted.val();
        let remaining = self.remaining.q.val();
        let started = self.started.q.val();
        self.pointers
            .push_if(self.stored.val() & self.packets.divert.val(), self.stored_pointer.val());
        self.packets.level.next = self.pointers.level.val().only_if(!halted);
        share!(push = self.packets.ticket.val() => masks, stamps);
        self.masks.tail.next = self.packets.outputs.val();
        self.stamps.tail.next = self.packets.stamp.val();

        self.scheduler.owed.next = remaining.only_if(!halted);
        self.scheduler.withdrawn.next = self.has_ticket.q.val()
            & !halted
            & !remaining.any()
            & !started
            & !self.dropping.q.val();
        let drops = self.scheduler.withdrawn.val() & !self.busy.val();
        self.dropping.d.next = drops | (self.dropping.q.val() & self.busy.val());
        self.started.d.next = self.scheduler.served.val().any() | drops;
        self.remaining.d.next &= !self.scheduler.served.val();

        self.starting.next = started;
        self.pointer.next = self.pointers.head.val();
        let finished = started & !remaining.any();
        self.packets.leaves.next = finished;
        share!(ready = finished => pointers, stamps);
        self.masks.ready.next = finished | !self.has_ticket.q.val();
        if self.masks.ready.next {
            self.has_ticket.d.next = self.masks.valid.val();
            if self.masks.valid.val() {
                self.remaining.d.next = self.masks.head.val();
            }
        }
        self.keep.next = self.keeping.q.val() | (started & !finished);
        self.keeping.d.next = self.keep.val() & self.busy.val();

        self.stamping.d.next = started;
        self.stamp.d.next = self.stamps.head.val();
        self.stamped.next = self.flit.val();
        if self.stamping.q.val() {
            self.stamped.next.set_request_stamp(self.stamp.q.val().high);
            self.stamped.next.set_tag(self.stamp.q.val().sequence);
        }
    }
}
