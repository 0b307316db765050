use crate::ecc::{FAILED, HALTED, Health, Protected, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::registers::Memory;

use super::PlaneSize;
use super::enqueue::EnqueueIn;
use super::free_list::FreeList;
use super::multicast_bundles::{MulticastIn, MulticastRequests};
use super::multicast_queue::MulticastQueue;
use super::packet_queues::PacketQueues;
use crate::common::count_width;
use crate::fields::Flit;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct StoredFlit {
    flit: Flit,
    poison: Bit,
}

/// One input's virtual output queues, which share one RAM and hold only whole packets.
///
/// A packet that is started in cycle t is read from t + 1 on, a flit a cycle, and each flit is on
/// `flit` a cycle after its read. The next can be started in the cycle of the last read.
///
/// A flit that cannot be corrected is zero and has `poison`. After such a pointer every flit is, and no
/// packet is offered again: the pointer could have led to any other packet. The input then seems
/// empty and swallows what comes, so that nothing waits for it.
#[derive(Default, LogicBlock, Simulate)]
pub struct InputBuffer {
    pub clock: Signal<In, ClockReset>,
    pub enqueue: EnqueueIn,
    /// The outputs for which a packet waits.
    pub occupied: Signal<Out, Word>,
    /// The same, but it shows a start a cycle later, and is empty after a halt.
    pub wanted: Signal<Out, Word>,
    /// A flit is being read that is not its packet's last.
    pub busy: Signal<Out, Bit>,
    /// Starts the first packet of `start_queue`. Not while `busy`.
    pub start: Signal<In, Bit>,
    pub start_queue: Signal<In, Word>,
    /// The same queue, as a set.
    pub start_set: Signal<In, Word>,
    pub flit: Signal<Out, Flit>,
    pub poison: Signal<Out, Bit>,
    // One of each, if the plane has multicast:
    pub multicast: Vec<MulticastIn>,
    pub multicast_requests: Vec<MulticastRequests>,

    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    flits: Protected<StoredFlit>,
    /// By slot: a pointer to the packet's next flit.
    links: Protected<Word>,
    slots: FreeList,
    queues: PacketQueues,
    multicast_queue: Vec<MulticastQueue>,
    mid_packet: Reg<Bit>,
    first_written: Reg<Word>,
    last_written: Reg<Word>,
    starting: Reg<Bit>,
    continuing: Reg<Bit>,
    has_flit: Reg<Bit>,
    has_halted: Reg<Bit>,
    halted: Signal<Local, Bit>,
    write: Signal<Local, Bit>,
    write_pointer: Signal<Local, Word>,
    read: Signal<Local, Bit>,
    read_pointer: Signal<Local, Word>,
    read_slot: Signal<Local, Word>,
    _flits: usize,
    _slot_width: usize,
    _multicast: usize,
    _ports: usize,
    _ecc: bool,
}

impl InputBuffer {
    pub fn new(size: PlaneSize) -> Self {
        let slot_width = Word::index_width(size.input_flits);
        let pointers = size.protection(Memory::Queues);
        Self {
            enqueue: EnqueueIn::new(size),
            occupied: word(size.ports),
            wanted: word(size.ports),
            start_queue: word(size.port_width()),
            start_set: word(size.ports),
            flits: Protected::new(
                size.input_flits,
                StoredFlit::default(),
                size.protection(Memory::Inputs),
            ),
            links: Protected::new(
                size.input_flits,
                Word::zero(slot_width + 1),
                pointers.part("next-flits").with_vote(),
            ),
            slots: FreeList::new(size.input_flits, pointers.part("free-slots")),
            queues: PacketQueues::new(size.ports, size.input_flits, pointers),
            first_written: Reg::data(slot_width + 1),
            last_written: Reg::data(slot_width),
            multicast: many(size.multicast.into(), || MulticastIn::new(size.ports)),
            multicast_requests: many(size.multicast.into(), || MulticastRequests::new(size.ports)),
            multicast_queue: many(size.multicast.into(), || MulticastQueue::new(size)),
            _flits: size.input_flits,
            _slot_width: slot_width,
            _ports: size.ports,
            _ecc: size.ecc,
            _multicast: size.multicast.into(),
            ..Self::default()
        }
    }
}

/// One input's virtual output queues. Each packet is a linked list of flits. A pointer says whether
/// its flit is the last, so the scheduler learns of a packet's end in time to leave no idle cycle.
#[exportable]
impl Logic for InputBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_packet, first_written, last_written, starting, continuing);
        dff_setup!(self, clock, has_flit, has_halted);
        clock!(self, clock, flits, links, slots, queues);
        self.flits.upset.next = self.upset.val();
        self.links.upset.next = self.upset.val();
        self.slots.upset.next = self.upset.val();
        self.queues.upset.next = self.upset.val();
        self.health.next =
            self.links.health.val() | self.slots.health.val() | self.queues.health.val();
        self.halted.next = self._ecc && self.has_halted.q.val();

        self.write.next = self.enqueue.valid.val() & !self.enqueue.discard.val();
        self.write_pointer.next = bit_cast_to(self.slots.slot.val(), self._slot_width + 1)
            .replace_bit(self._slot_width, self.enqueue.last.val());
        self.enqueue.free.next = self.slots.free.val();
        if self.halted.val() {
            self.enqueue.free.next = bit_cast_to(self._flits, count_width(self._flits));
        }
        self.slots.take.next = self.write.val();
        self.slots.keep.next = self.enqueue.last.val();
        self.slots.undo.next = self.enqueue.valid.val() & self.enqueue.discard.val();
        self.flits.write.next = self.write.val();
        self.flits.write_address.next = self.slots.slot.val();
        self.flits.write_data.next.flit = self.enqueue.flit.val();
        self.flits.write_data.next.poison = self.enqueue.poison.val() & self.enqueue.last.val();
        self.links.write.next = self.write.val() & self.mid_packet.q.val();
        self.links.write_address.next = self.last_written.q.val();
        self.links.write_data.next = self.write_pointer.val();

        self.queues.push.next = self.write.val() & self.enqueue.last.val();
        self.queues.push_queue.next = self.enqueue.output.val();
        self.queues.pushed.next = self.write_pointer.val();
        if self.mid_packet.q.val() {
            self.queues.pushed.next = self.first_written.q.val();
        }
        if self.enqueue.valid.val() {
            self.mid_packet.d.next = !(self.enqueue.last.val() | self.enqueue.discard.val());
            self.first_written.d.next = self.queues.pushed.next;
            self.last_written.d.next = self.slots.slot.val();
        }

        self.occupied.next = self.queues.occupied.val();
        self.wanted.next = self.queues.was_occupied.val();
        if self.halted.val() {
            self.wanted.next = bit_cast_to(0, self._ports);
        }
        self.queues.pop.next = self.start.val();
        self.queues.pop_queue.next = self.start_queue.val();
        self.queues.pop_set.next = self.start_set.val();
        self.starting.d.next = self.start.val();

        self.read.next = self.starting.q.val() | self.continuing.q.val();
        self.read_pointer.next = self.links.read_data.val();
        if self.starting.q.val() {
            self.read_pointer.next = self.queues.popped.val();
        }
        for m in 0..self._multicast {
            if self.multicast_queue[m].starting.val() {
                self.read.next = true;
                self.read_pointer.next = self.multicast_queue[m].pointer.val();
            }
        }
        self.read_slot.next = bit_cast_to(self.read_pointer.val(), self._slot_width);
        self.busy.next = self.read.val()
            & !self.halted.val()
            & !self.read_pointer.val().get_bit(self._slot_width);
        self.continuing.d.next = self.busy.val();
        self.flits.read.next = self.read.val();
        self.flits.read_address.next = self.read_slot.val();
        self.links.read.next = self.read.val();
        self.links.read_address.next = self.read_slot.val();
        self.slots.give.next = self.read.val();
        self.slots.returned.next = self.read_slot.val();
        self.flit.next = self.flits.read_data.val().flit;
        if self.halted.val() {
            self.flit.next = 0.into();
        }
        self.has_flit.d.next = self.read.val();
        self.flits.needed.next = self.has_flit.q.val();
        self.flits.in_use.next = self.has_flit.q.val() & !self.halted.val();
        self.links.needed.next = self.continuing.q.val();
        self.links.in_use.next = self.continuing.q.val();
        self.poison.next =
            self.flits.read_data.val().poison | self.flits.failed.val() | self.halted.val();

        for m in 0..self._multicast {
            self.multicast_queue[m].clock.next = self.clock.val();
            MulticastIn::link(&mut self.multicast[m], &mut self.multicast_queue[m].packets);
            MulticastRequests::link(
                &mut self.multicast_requests[m],
                &mut self.multicast_queue[m].scheduler,
            );
            self.multicast_queue[m].stored.next = self.queues.push.next;
            self.multicast_queue[m].stored_pointer.next = self.queues.pushed.next;
            self.queues.push.next = self.queues.push.next & !self.multicast[m].divert.val();
            self.multicast_queue[m].busy.next = self.busy.val();
            self.slots.give.next = self.read.val() & !self.multicast_queue[m].keep.val();
            self.multicast_queue[m].flit.next = self.flit.val();
            self.flit.next = self.multicast_queue[m].stamped.val();
            self.multicast_queue[m].halted.next = self.halted.val();
            self.multicast_queue[m].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.multicast_queue[m].health.val();
        }

        self.has_halted.d.next = self.halted.val() | (self.health.val() & FAILED).any();
        for m in 0..self._multicast {
            self.has_halted.d.next = self.has_halted.d.next | self.multicast[m].halted.val();
        }
        self.health.next = self.health.val() | self.flits.health.val();
        if self.halted.val() {
            self.health.next = HALTED.into();
        }
    }
}
