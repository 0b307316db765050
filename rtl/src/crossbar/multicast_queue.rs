use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::registers::Memory;

use super::PlaneSize;
use super::multicast_bundles::{MULTICAST_PACKETS, MulticastIn, MulticastRequests};
use crate::common::{Fifo, count_width};
use crate::fields::{Flit, HeaderFields, Stamp};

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
    stamp: Reg<Stamp>,
    finished: Signal<Local, Bit>,
    _ports: usize,
}

impl MulticastQueue {
    pub fn new(size: PlaneSize) -> Self {
        let pointer = Word::index_width(size.input_flits) + 1;
        let protection = size.protection(Memory::Queues);
        Self {
            packets: MulticastIn::new(size.ports),
            scheduler: MulticastRequests::new(size.ports),
            stored_pointer: word(pointer),
            pointer: word(pointer),
            pointers: Fifo::of_words(
                MULTICAST_PACKETS,
                pointer,
                protection.part("multicast-heads").with_vote(),
            ),
            masks: Fifo::of_words(
                MULTICAST_PACKETS,
                size.ports,
                protection.part("multicast-outputs"),
            ),
            stamps: Fifo::new(MULTICAST_PACKETS, protection.part("multicast-stamps")),
            remaining: Reg::zeroed(size.ports),
            stamp: Reg::without_reset(Stamp::default()),
            _ports: size.ports,
            ..Self::default()
        }
    }
}

/// An input's multicast packets, and the outputs that the first of them is still owed to.
#[exportable]
impl Logic for MulticastQueue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_ticket, remaining, started, keeping, dropping);
        dff_setup!(self, clock, stamping, stamp);
        clock!(self, clock, pointers, masks, stamps);
        self.pointers.upset.next = self.upset.val();
        self.masks.upset.next = self.upset.val();
        self.stamps.upset.next = self.upset.val();
        self.health.next =
            self.pointers.health.val() | self.masks.health.val() | self.stamps.health.val();
        self.pointers.push.next = self.stored.val() & self.packets.divert.val();
        self.pointers.tail.next = self.stored_pointer.val();
        self.packets.level.next = self.pointers.level.val();
        if self.halted.val() {
            self.packets.level.next = bit_cast_to(0, count_width(MULTICAST_PACKETS));
        }
        self.masks.push.next = self.packets.ticket.val();
        self.masks.tail.next = self.packets.outputs.val();
        self.stamps.push.next = self.packets.ticket.val();
        self.stamps.tail.next = self.packets.stamp.val();

        self.scheduler.owed.next = self.remaining.q.val();
        if self.halted.val() {
            self.scheduler.owed.next = bit_cast_to(0, self._ports);
        }
        self.scheduler.withdrawn.next = self.has_ticket.q.val()
            & !self.halted.val()
            & !self.remaining.q.val().any()
            & !self.started.q.val()
            & !self.dropping.q.val();
        self.dropping.d.next = self.dropping.q.val() & self.busy.val();
        if self.scheduler.withdrawn.val() & !self.busy.val() {
            self.dropping.d.next = true;
        }
        self.started.d.next =
            self.scheduler.served.val().any() | (self.scheduler.withdrawn.val() & !self.busy.val());
        self.remaining.d.next = self.remaining.q.val() & !self.scheduler.served.val();

        self.starting.next = self.started.q.val();
        self.pointer.next = self.pointers.head.val();
        self.finished.next = self.started.q.val() & !self.remaining.q.val().any();
        self.packets.leaves.next = self.finished.val();
        self.pointers.ready.next = self.finished.val();
        self.stamps.ready.next = self.finished.val();
        self.masks.ready.next = self.finished.val() | !self.has_ticket.q.val();
        if self.masks.ready.next {
            self.has_ticket.d.next = self.masks.valid.val();
            if self.masks.valid.val() {
                self.remaining.d.next = self.masks.head.val();
            }
        }
        self.keep.next = self.keeping.q.val() | (self.started.q.val() & !self.finished.val());
        self.keeping.d.next = self.keep.val() & self.busy.val();

        self.stamping.d.next = self.started.q.val();
        self.stamp.d.next = self.stamps.head.val();
        self.stamped.next = self.flit.val();
        if self.stamping.q.val() {
            self.stamped.next.set_value_request_stamp(self.stamp.q.val().high);
            self.stamped.next.set_value_tag(self.stamp.q.val().sequence);
        }
    }
}
