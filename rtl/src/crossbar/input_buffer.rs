use super::enqueue::{EnqueueIn, EnqueueOut};
use super::free_list::FreeList;
use super::multicast_bundles::{MulticastIn, MulticastOut, MulticastRequests};
use super::multicast_queue::MulticastQueue;
use super::packet_queues::PacketQueues;
use super::records::{FLITS_BITS, Flits, QueuesOut};
use super::size::PlaneSize;
use crate::memory::{PointerRam, Staged};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct StoredFlit {
    flit: Flit,
    poison: Bit,
}

/// One input's virtual output queues, which share one RAM and hold only whole packets.
///
/// A packet that is taken in cycle t is read from t + 1 on, a flit a cycle, and each flit is on `flit`
/// three cycles after its read. The next can be taken in the cycle of the last read.
///
/// A flit that cannot be corrected is zero and has `poison`. After such a pointer every flit is, and the
/// buffer has `halted`: the pointer could have led to any other packet. It then seems empty and
/// swallows what comes, so that nothing waits for it.
#[derive(Default, LogicBlock, Simulate)]
pub struct InputBuffer {
    pub clock: Signal<In, ClockReset>,
    pub enqueue: EnqueueIn,
    pub queues: QueuesOut,
    pub multicast: Option<MulticastIn>,
    pub multicast_requests: Option<MulticastRequests>,
    /// The flit that is being read is not its packet's last.
    pub busy: Signal<In, Bit>,
    /// If two more follow it: so does a third.
    pub goes_on: Signal<Out, Bit>,
    /// Makes it halt.
    pub halts: Signal<In, Bit>,
    pub halted: Signal<Out, Bit>,
    pub flit: Signal<Out, Flit>,
    pub poison: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    flits: Staged<StoredFlit>,
    /// By slot: the packet's next slot, or after its last the next packet.
    links: PointerRam,
    slots: FreeList,
    packets: PacketQueues,
    multicast_queue: Option<MulticastQueue>,
    mid_packet: Reg<Bit>,
    /// Of the packet that is entering, or has just entered.
    written: DataReg<Flits>,
    has_written: Reg<Bit>,
    first_written: DataReg<Word>,
    last_written: DataReg<Word>,
    /// That slot follows this one.
    linking: Reg<Bit>,
    linked_to: DataReg<Word>,
    /// The last cycle's `chains`, `chained_to` and `chained`, which a read on the same edge has missed.
    has_chained: Reg<Bit>,
    last_chained_to: DataReg<Word>,
    last_chained: DataReg<Word>,
    continuing: Reg<Bit>,
    /// The flits from the one that was last read on.
    remaining: DataReg<Flits>,
    has_read: Reg<Bit>,
    last_read: DataReg<Word>,
    frees: Reg<Bit>,
    has_flit: Reg<Bit>,
    leaving: DataReg<StoredFlit>,
    is_leaving: Reg<Bit>,
    has_halted: Reg<Bit>,
    _ecc: bool,
}

impl InputBuffer {
    pub fn new(size: PlaneSize) -> Self {
        let (slots, pointers) = (size.input_flits, size.protection(Memory::Queues));
        let slot = Word::index_width(slots);
        let packet = Word::zero(slot + FLITS_BITS);
        Self {
            enqueue: EnqueueOut::new(size).into(),
            queues: QueuesOut::new(size.ports),
            multicast: size.multicast.then(|| MulticastOut::new(size.ports).into()),
            multicast_requests: size.multicast.then(|| MulticastRequests::new(size.ports)),
            flits: Staged::new(slots, StoredFlit::default(), size.protection(Memory::Inputs)),
            links: PointerRam::new(slots, packet.width(), pointers.part("next-flits")),
            slots: FreeList::new(slots, pointers.part("free-slots")),
            packets: PacketQueues::new(size.ports, slots, pointers),
            multicast_queue: size.multicast.then(|| MulticastQueue::new(size)),
            first_written: DataReg::data(slot),
            last_written: DataReg::data(slot),
            linked_to: DataReg::data(slot),
            last_chained_to: DataReg::data(slot),
            last_chained: DataReg::without_reset(packet),
            last_read: DataReg::data(slot),
            _ecc: size.ecc(),
            ..Self::default()
        }
    }
}

/// One input's virtual output queues. Each packet is a linked list of flits. Its length is counted down,
/// so the scheduler learns of its end in time to leave no idle cycle.
#[exportable]
impl Logic for InputBuffer {
    fn update(&mut self) {
        share!(upset => flits, links, slots, packets, multicast_queue);
        connect!(self.packets.queues => self.queues);
        let (slot_width, packet_width) = (self.last_read.width(), self.last_chained.width());
        let halted = self._ecc && self.has_halted.q.val();
        self.halted.next = halted;

        let write = self.enqueue.valid.val() & !self.enqueue.discard.val();
        let last = self.enqueue.last.val();
        let slot = self.slots.slot.val();
        let mid_packet = self.mid_packet.q.val();
        self.enqueue.free.next = self.slots.free.val();
        self.slots.take.next = write;
        self.slots.keep.next = last;
        self.slots.undo.next = self.enqueue.valid.val() & self.enqueue.discard.val();
        self.slots.seems_empty.next = halted;
        self.flits.write_if(
            write,
            slot,
            StoredFlit { flit: self.enqueue.flit.val(), poison: self.enqueue.poison.val() & last },
        );
        self.linking.d.next = write & mid_packet;
        self.linked_to.d.next = self.last_written.q.val();
        if self.enqueue.valid.val() {
            self.mid_packet.d.next = write & !last;
            self.written.d.next = self.written.q.val().only_if(mid_packet) + 1;
            self.last_written.d.next = slot;
        }
        if !mid_packet {
            self.first_written.d.next = slot;
        }

        let entered = (bit_cast_to(self.first_written.q.val(), packet_width) << FLITS_BITS)
            | bit_cast_to(self.written.q.val(), packet_width);
        let awaits_ticket = self.multicast.is_some() && self.enqueue.awaits_ticket.val();
        self.packets.push.next = write & last & !awaits_ticket;
        self.packets.push_queue.next = self.enqueue.output.val();
        self.packets.pushed.next = entered;
        self.packets.pushed_end.next = self.last_written.q.val();
        // A packet is chained in the cycle in which the next one's header needs no link.
        let chains = self.packets.chains.val();
        if chains {
            self.links.write_if(true, self.packets.chained_to.val(), self.packets.chained.val());
        } else {
            let next_slot = bit_cast_to(self.last_written.q.val(), packet_width) << FLITS_BITS;
            self.links.write_if(self.linking.q.val(), self.linked_to.q.val(), next_slot);
        }
        self.has_chained.d.next = chains;
        self.last_chained_to.d.next = self.packets.chained_to.val();
        self.last_chained.d.next = self.packets.chained.val();

        let continuing = self.continuing.q.val();
        let read = continuing | self.packets.pops.val() | gather!(multicast_queue.starting);
        let mut started = self.packets.popped.val().only_if(self.packets.pops.val());
        if let Some(queue) = &self.multicast_queue {
            started |= queue.packet.val().only_if(queue.starting.val());
        }
        let link = self.links.read_data.val();
        let read_slot = bit_cast_to((started | link.only_if(continuing)) >> FLITS_BITS, slot_width);
        share!(read = read, read_address = read_slot => flits, links);
        self.continuing.d.next = self.busy.val();
        self.remaining.d.next =
            started.get_bits::<FLITS_BITS>(0) | (self.remaining.q.val() - 1).only_if(continuing);
        let is_long = started.get_bits::<FLITS_BITS>(0) > 3;
        self.goes_on.next = !halted & (is_long | (continuing & (self.remaining.q.val() > 4)));
        self.has_read.d.next = read;
        self.last_read.d.next = read_slot;
        self.frees.d.next = read & !gather!(multicast_queue.keep);

        let has_read = self.has_read.q.val();
        let is_missed =
            self.has_chained.q.val() & (self.last_chained_to.q.val() == self.last_read.q.val());
        self.packets.has_ended.next = has_read & !continuing;
        self.packets.successor.next = if is_missed { self.last_chained.q.val() } else { link };
        self.links.in_use.next = continuing | (self.packets.needs_successor.val() & !is_missed);
        self.slots.give.next = self.frees.q.val();
        self.slots.returned.next = self.last_read.q.val();
        self.flits.load_if(has_read);
        self.has_flit.d.next = has_read;

        let stored = self.flits.read_data.val();
        let mut flit = stored.flit.only_if(!halted);
        self.flits.in_use.next = self.has_flit.q.val() & !halted;
        if let Some(queue) = &mut self.multicast_queue {
            connect!(self.multicast => queue.packets);
            connect!(queue.scheduler => self.multicast_requests);
            queue.stored.next = write & last & awaits_ticket;
            queue.stored_packet.next = entered;
            queue.busy.next = self.busy.val();
            queue.halted.next = halted;
            queue.flit.next = flit;
            flit = queue.stamped.val();
        }
        if self.has_flit.q.val() {
            let poison = stored.poison | self.flits.failed.val() | halted;
            self.leaving.d.next = StoredFlit { flit, poison };
        }
        self.flit.next = self.leaving.q.val().flit;
        self.poison.next = self.leaving.q.val().poison;

        let of_pointers =
            gather!(links.health, slots.health, packets.health, multicast_queue.health);
        self.has_halted.d.next =
            halted | (of_pointers & FAILED).any() | gather!(multicast.halted) | self.halts.val();
        self.health.next =
            if halted { HALTED.into() } else { of_pointers | self.flits.health.val() };

        self.has_written.d.next = write;
        self.is_leaving.d.next = self.has_flit.q.val();
        self.written.matters_if(mid_packet | self.has_written.q.val());
        self.first_written.matters_if(mid_packet | self.has_written.q.val());
        self.last_written.matters_if(mid_packet | self.has_written.q.val());
        self.linked_to.matters_if(self.linking.q.val());
        self.last_chained_to.matters_if(self.has_chained.q.val());
        self.last_chained.matters_if(self.has_chained.q.val());
        self.remaining.matters_if(continuing);
        self.last_read.matters_if(has_read);
        self.leaving.matters_if(self.is_leaving.q.val());
    }
}
