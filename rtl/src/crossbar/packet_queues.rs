use crate::memory::{Protected, Table};
use crate::prelude::*;

/// A queue of packets for each output. It can push one packet and pop one in every cycle, on the
/// same queue too.
///
/// A packet is known by a pointer to its first flit: the flit's slot, and above that a bit that says
/// whether it is also the last.
#[derive(Default, LogicBlock, Simulate)]
pub struct PacketQueues {
    pub clock: Signal<In, ClockReset>,
    pub push: Signal<In, Bit>,
    pub push_queue: Signal<In, Word>,
    pub pushed: Signal<In, Word>,
    /// The queues that hold a packet. It shows a push after two cycles, and a pop after one.
    pub occupied: Signal<Out, Word>,
    /// The same straight from a register, which shows a pop after two cycles.
    pub was_occupied: Signal<Out, Word>,
    /// Only for a queue that is occupied.
    pub pop: Signal<In, Bit>,
    pub pop_queue: Signal<In, Word>,
    /// The same queue, as a set.
    pub pop_set: Signal<In, Word>,
    /// The packet, in the cycle after its pop.
    pub popped: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    /// By the slot of a packet: the packet behind it.
    successors: Protected<Word>,
    tails_for_push: Table<Word>,
    tails_for_pop: Table<Word>,
    /// By queue: the packet that found it empty.
    first_heads: Protected<Word>,
    /// By queue: the successor of the packet that was last popped.
    later_heads: Table<Word>,
    nonempty: Reg<Word>,
    /// The queues whose head is in `first_heads`.
    unpopped: DataReg<Word>,

    linking: Reg<Bit>,
    link_queue: DataReg<Word>,
    link_packet: DataReg<Word>,
    popping: Reg<Bit>,
    popping_queue: DataReg<Word>,
    /// That queue is `unpopped`, and it is the one that is advancing. Both are found a cycle ahead,
    /// since the scheduler waits for the packet.
    popping_first: DataReg<Bit>,
    popping_again: DataReg<Bit>,
    advancing: Reg<Bit>,
    has_successor: Reg<Bit>,
    advance_queue: DataReg<Word>,
}

impl PacketQueues {
    pub fn new(queues: usize, slots: usize, protection: Protection) -> Self {
        let (queue, slot) = (Word::index_width(queues), Word::index_width(slots));
        let (pointer, voted) = (slot + 1, |part| protection.part(part).with_vote());
        Self {
            push_queue: word(queue),
            pushed: word(pointer),
            occupied: word(queues),
            was_occupied: word(queues),
            pop_queue: word(queue),
            pop_set: word(queues),
            popped: word(pointer),
            successors: Protected::new(slots, Word::zero(pointer), voted("next-packets")),
            tails_for_push: Table::new(queues, Word::zero(slot), protection.part("tails-for-push")),
            tails_for_pop: Table::new(queues, Word::zero(slot), protection.part("tails-for-pop")),
            first_heads: Protected::new(queues, Word::zero(pointer), voted("first-heads")),
            later_heads: Table::new(queues, Word::zero(pointer), voted("later-heads")),
            nonempty: Reg::zeroed(queues),
            unpopped: DataReg::data(queues),
            link_queue: DataReg::data(queue),
            link_packet: DataReg::data(pointer),
            popping_queue: DataReg::data(queue),
            advance_queue: DataReg::data(queue),
            ..Self::default()
        }
    }
}

/// A linked list of packets for each output. A RAM has one write and one read port, so the heads,
/// which a push and a pop both write, are in two RAMs, and so are the tails, which both read.
#[exportable]
impl Logic for PacketQueues {
    fn update(&mut self) {
        share!(upset, health => successors, tails_for_push, tails_for_pop, first_heads, later_heads);
        let (queues, slot_width) = (self.occupied.width(), self.popped.width() - 1);

        // A pop's first cycle looks up both ends of the queue.
        share!(read = self.pop.val() => first_heads, later_heads, tails_for_pop);
        share!(read_address = self.pop_queue.val() => first_heads, later_heads, tails_for_pop);
        self.popping.d.next = self.pop.val();
        self.popping_queue.d.next = self.pop_queue.val();

        // Its second has the packet, sees whether that was the only one, and looks up the successor.
        let popping = self.popping.q.val();
        let popping_from = (Word::new(1, queues) << self.popping_queue.q.val()).only_if(popping);
        let still_unpopped = self.unpopped.q.val() & !popping_from;
        self.popping_first.d.next = (still_unpopped & self.pop_set.val()).any();
        self.popping_again.d.next = (popping_from & self.pop_set.val()).any();
        share!(needed = popping => first_heads, later_heads, tails_for_pop);
        self.first_heads.in_use.next = popping & self.popping_first.q.val();
        self.tails_for_pop.in_use.next = popping;
        self.later_heads.in_use.next = false;
        if self.popping_first.q.val() {
            self.popped.next = self.first_heads.read_data.val();
        } else if self.popping_again.q.val() {
            self.popped.next = self.successors.read_data.val();
        } else {
            self.popped.next = self.later_heads.read_data.val();
            self.later_heads.in_use.next = popping;
        }
        let popped_slot = bit_cast_to(self.popped.val(), slot_width);
        let goes_on = popping & (popped_slot != self.tails_for_pop.read_data.val());
        let nonempty = self.nonempty.q.val();
        self.has_successor.d.next = goes_on;
        self.occupied.next = if goes_on { nonempty } else { nonempty & !popping_from };
        self.was_occupied.next = nonempty;
        self.successors.read_if(popping, popped_slot);
        self.advancing.d.next = popping;
        self.advance_queue.d.next = self.popping_queue.q.val();

        // Its third makes the successor the head.
        self.later_heads.write_if(
            self.advancing.q.val(),
            self.advance_queue.q.val(),
            self.successors.read_data.val(),
        );
        self.successors.needed.next = self.advancing.q.val();
        self.successors.in_use.next = self.has_successor.q.val();

        // A push's first cycle looks up the tail.
        self.tails_for_push.read_if(self.push.val(), self.push_queue.val());
        self.linking.d.next = self.push.val();
        if self.push.val() {
            self.link_queue.d.next = self.push_queue.val();
            self.link_packet.d.next = self.pushed.val();
        }

        // Its second puts the packet behind the tail, or at the head of an empty queue.
        let linking_to =
            (Word::new(1, queues) << self.link_queue.q.val()).only_if(self.linking.q.val());
        let starts_queue =
            (linking_to & !nonempty).any() | ((linking_to & popping_from).any() & !goes_on);
        self.successors.write.next = self.linking.q.val() & !starts_queue;
        self.successors.write_address.next = self.tails_for_push.read_data.val();
        self.tails_for_push.needed.next = self.linking.q.val();
        self.tails_for_push.in_use.next = self.successors.write.next;
        self.first_heads.write.next = starts_queue;
        share!(write_data = self.link_packet.q.val() => successors, first_heads);
        share!(write_address = self.link_queue.q.val() => first_heads, tails_for_push, tails_for_pop);
        let link_slot = bit_cast_to(self.link_packet.q.val(), slot_width);
        share!(write = self.linking.q.val(), write_data = link_slot => tails_for_push, tails_for_pop);
        self.nonempty.d.next = self.occupied.val() | linking_to;
        self.unpopped.d.next = still_unpopped | (linking_to & !self.occupied.val());
    }
}
