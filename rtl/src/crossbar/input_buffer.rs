use super::enqueue::{EnqueueIn, EnqueueOut};
use super::free_list::FreeList;
use super::multicast_bundles::{MulticastIn, MulticastOut, MulticastRequests};
use super::multicast_queue::MulticastQueue;
use super::packet_queues::PacketQueues;
use super::size::PlaneSize;
use crate::memory::Protected;
use crate::prelude::*;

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
    pub multicast: Option<MulticastIn>,
    pub multicast_requests: Option<MulticastRequests>,

    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    flits: Protected<StoredFlit>,
    /// By slot: a pointer to the packet's next flit.
    links: Protected<Word>,
    slots: FreeList,
    queues: PacketQueues,
    multicast_queue: Option<MulticastQueue>,
    mid_packet: Reg<Bit>,
    first_written: DataReg<Word>,
    last_written: DataReg<Word>,
    starting: Reg<Bit>,
    continuing: Reg<Bit>,
    has_flit: Reg<Bit>,
    has_halted: Reg<Bit>,
    _flits: usize,
    _ecc: bool,
}

impl InputBuffer {
    pub fn new(size: PlaneSize) -> Self {
        let (slots, pointers) = (size.input_flits, size.protection(Memory::Queues));
        let (slot_width, next_flits) =
            (Word::index_width(slots), pointers.part("next-flits").with_vote());
        Self {
            enqueue: EnqueueOut::new(size).into(),
            occupied: word(size.ports),
            wanted: word(size.ports),
            start_queue: word(size.port_width()),
            start_set: word(size.ports),
            flits: Protected::new(slots, StoredFlit::default(), size.protection(Memory::Inputs)),
            links: Protected::new(slots, Word::zero(slot_width + 1), next_flits),
            slots: FreeList::new(slots, pointers.part("free-slots")),
            queues: PacketQueues::new(size.ports, slots, pointers),
            first_written: DataReg::data(slot_width + 1),
            last_written: DataReg::data(slot_width),
            multicast: size.multicast.then(|| MulticastOut::new(size.ports).into()),
            multicast_requests: size.multicast.then(|| MulticastRequests::new(size.ports)),
            multicast_queue: size.multicast.then(|| MulticastQueue::new(size)),
            _flits: slots,
            _ecc: size.ecc,
            ..Self::default()
        }
    }
}

/// One input's virtual output queues. Each packet is a linked list of flits. A pointer says whether
/// its flit is the last, so the scheduler learns of a packet's end in time to leave no idle cycle.
#[exportable]
impl Logic for InputBuffer {
    fn update(&mut self) {
        share!(upset => flits, links, slots, queues, multicast_queue);
        let slot_width = self.last_written.width();
        let halted = self._ecc && self.has_halted.q.val();

        let write = self.enqueue.valid.val() & !self.enqueue.discard.val();
        let last = self.enqueue.last.val();
        let slot = self.slots.slot.val();
        let write_pointer = bit_cast_to(slot, slot_width + 1).replace_bit(slot_width, last);
        self.enqueue.free.next = self.slots.free.val();
        if halted {
            self.enqueue.free.next = bit_cast_to(self._flits, self.enqueue.free.width());
        }
        self.slots.take.next = write;
        self.slots.keep.next = last;
        self.slots.undo.next = self.enqueue.valid.val() & self.enqueue.discard.val();
        self.flits.write_if(
            write,
            slot,
            StoredFlit { flit: self.enqueue.flit.val(), poison: self.enqueue.poison.val() & last },
        );
        self.links.write_if(
            write & self.mid_packet.q.val(),
            self.last_written.q.val(),
            write_pointer,
        );

        let packet =
            if self.mid_packet.q.val() { self.first_written.q.val() } else { write_pointer };
        self.queues.push.next = write & last & !gather!(multicast.divert);
        self.queues.push_queue.next = self.enqueue.output.val();
        self.queues.pushed.next = packet;
        if self.enqueue.valid.val() {
            self.mid_packet.d.next = !(last | self.enqueue.discard.val());
            self.first_written.d.next = packet;
            self.last_written.d.next = slot;
        }

        self.occupied.next = self.queues.occupied.val();
        self.wanted.next = self.queues.was_occupied.val().only_if(!halted);
        self.queues.pop.next = self.start.val();
        self.queues.pop_queue.next = self.start_queue.val();
        self.queues.pop_set.next = self.start_set.val();
        self.starting.d.next = self.start.val();

        let read =
            self.starting.q.val() | self.continuing.q.val() | gather!(multicast_queue.starting);
        let mut read_pointer = if self.starting.q.val() {
            self.queues.popped.val()
        } else {
            self.links.read_data.val()
        };
        if let Some(queue) = &self.multicast_queue
            && queue.starting.val()
        {
            read_pointer = queue.pointer.val();
        }
        let read_slot = bit_cast_to(read_pointer, slot_width);
        share!(read = read, read_address = read_slot => flits, links);
        self.busy.next = read & !halted & !read_pointer.get_bit(slot_width);
        self.continuing.d.next = self.busy.val();
        self.slots.give.next = read & !gather!(multicast_queue.keep);
        self.slots.returned.next = read_slot;
        self.has_flit.d.next = read;

        let stored = self.flits.read_data.val();
        self.flit.next = stored.flit.only_if(!halted);
        self.poison.next = stored.poison | self.flits.failed.val() | halted;
        self.flits.needed.next = self.has_flit.q.val();
        self.flits.in_use.next = self.has_flit.q.val() & !halted;
        self.links.use_if(self.continuing.q.val());

        if let Some(queue) = &mut self.multicast_queue {
            connect!(self.multicast => queue.packets);
            connect!(queue.scheduler => self.multicast_requests);
            queue.stored.next = write & last;
            queue.stored_pointer.next = packet;
            queue.busy.next = self.busy.val();
            queue.halted.next = halted;
            queue.flit.next = self.flit.val();
            self.flit.next = queue.stamped.val();
        }

        let of_pointers =
            gather!(links.health, slots.health, queues.health, multicast_queue.health);
        self.has_halted.d.next = halted | (of_pointers & FAILED).any() | gather!(multicast.halted);
        self.health.next =
            if halted { HALTED.into() } else { of_pointers | self.flits.health.val() };
    }
}
