use crate::ecc::{Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;

use crate::common::Table;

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
    unpopped: Reg<Word>,

    linking: Reg<Bit>,
    link_queue: Reg<Word>,
    link_packet: Reg<Word>,
    popping: Reg<Bit>,
    popping_queue: Reg<Word>,
    /// That queue is `unpopped`, and it is the one that is advancing. Both are found a cycle ahead,
    /// since the scheduler waits for the packet.
    popping_first: Reg<Bit>,
    popping_again: Reg<Bit>,
    advancing: Reg<Bit>,
    has_successor: Reg<Bit>,
    advance_queue: Reg<Word>,
    /// The queues of the pop and of the push that are in their second cycle, as sets.
    popping_from: Signal<Local, Word>,
    linking_to: Signal<Local, Word>,
    popped_slot: Signal<Local, Word>,
    link_slot: Signal<Local, Word>,
    starts_queue: Signal<Local, Bit>,
    _queues: usize,
    _slot_width: usize,
}

impl PacketQueues {
    pub fn new(queues: usize, slots: usize, protection: Protection) -> Self {
        let (queue, slot) = (Word::index_width(queues), Word::index_width(slots));
        let pointer = slot + 1;
        Self {
            push_queue: word(queue),
            pushed: word(pointer),
            occupied: word(queues),
            was_occupied: word(queues),
            pop_queue: word(queue),
            pop_set: word(queues),
            popped: word(pointer),
            successors: Protected::new(
                slots,
                Word::zero(pointer),
                protection.part("next-packets").with_vote(),
            ),
            tails_for_push: Table::new(queues, Word::zero(slot), protection.part("tails-for-push")),
            tails_for_pop: Table::new(queues, Word::zero(slot), protection.part("tails-for-pop")),
            first_heads: Protected::new(
                queues,
                Word::zero(pointer),
                protection.part("first-heads").with_vote(),
            ),
            later_heads: Table::new(
                queues,
                Word::zero(pointer),
                protection.part("later-heads").with_vote(),
            ),
            nonempty: Reg::zeroed(queues),
            unpopped: Reg::data(queues),
            link_queue: Reg::data(queue),
            link_packet: Reg::data(pointer),
            popping_queue: Reg::data(queue),
            popping_first: Reg::without_reset(false),
            popping_again: Reg::without_reset(false),
            advance_queue: Reg::data(queue),
            _queues: queues,
            _slot_width: slot,
            ..Self::default()
        }
    }
}

/// A linked list of packets for each output. A RAM has one write and one read port, so the heads,
/// which a push and a pop both write, are in two RAMs, and so are the tails, which both read.
#[exportable]
impl Logic for PacketQueues {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, nonempty, unpopped, linking, link_queue, link_packet);
        dff_setup!(self, clock, popping, popping_queue, advancing, advance_queue);
        dff_setup!(self, clock, popping_first, popping_again, has_successor);
        clock!(self, clock, successors, tails_for_push, tails_for_pop, first_heads, later_heads);
        self.successors.upset.next = self.upset.val();
        self.tails_for_push.upset.next = self.upset.val();
        self.tails_for_pop.upset.next = self.upset.val();
        self.first_heads.upset.next = self.upset.val();
        self.later_heads.upset.next = self.upset.val();
        self.health.next = self.successors.health.val()
            | self.tails_for_push.health.val()
            | self.tails_for_pop.health.val()
            | self.first_heads.health.val()
            | self.later_heads.health.val();

        // A pop's first cycle looks up both ends of the queue.
        self.first_heads.read.next = self.pop.val();
        self.first_heads.read_address.next = self.pop_queue.val();
        self.later_heads.read.next = self.pop.val();
        self.later_heads.read_address.next = self.pop_queue.val();
        self.tails_for_pop.read.next = self.pop.val();
        self.tails_for_pop.read_address.next = self.pop_queue.val();
        self.popping.d.next = self.pop.val();
        self.popping_queue.d.next = self.pop_queue.val();

        // Its second has the packet, sees whether that was the only one, and looks up the successor.
        self.popping_from.next = bit_cast_to(0, self._queues);
        if self.popping.q.val() {
            self.popping_from.next = bit_cast_to(1, self._queues) << self.popping_queue.q.val();
        }
        self.unpopped.d.next = self.unpopped.q.val() & !self.popping_from.val();
        self.popping_first.d.next = (self.unpopped.d.next & self.pop_set.val()).any();
        self.popping_again.d.next = (self.popping_from.val() & self.pop_set.val()).any();
        self.first_heads.needed.next = self.popping.q.val();
        self.later_heads.needed.next = self.popping.q.val();
        self.tails_for_pop.needed.next = self.popping.q.val();
        self.successors.needed.next = self.advancing.q.val();
        self.first_heads.in_use.next = self.popping.q.val() & self.popping_first.q.val();
        self.tails_for_pop.in_use.next = self.popping.q.val();
        self.later_heads.in_use.next = false;
        if self.popping_first.q.val() {
            self.popped.next = self.first_heads.read_data.val();
        } else if self.popping_again.q.val() {
            self.popped.next = self.successors.read_data.val();
        } else {
            self.popped.next = self.later_heads.read_data.val();
            self.later_heads.in_use.next = self.popping.q.val();
        }
        self.popped_slot.next = bit_cast_to(self.popped.val(), self._slot_width);
        self.occupied.next = self.nonempty.q.val();
        self.has_successor.d.next =
            self.popping.q.val() & (self.popped_slot.val() != self.tails_for_pop.read_data.val());
        if !self.has_successor.d.next {
            self.occupied.next = self.nonempty.q.val() & !self.popping_from.val();
        }
        self.was_occupied.next = self.nonempty.q.val();
        self.successors.read.next = self.popping.q.val();
        self.successors.read_address.next = self.popped_slot.val();
        self.advancing.d.next = self.popping.q.val();
        self.advance_queue.d.next = self.popping_queue.q.val();

        // Its third makes the successor the head.
        self.successors.in_use.next = self.has_successor.q.val();
        self.later_heads.write.next = self.advancing.q.val();
        self.later_heads.write_address.next = self.advance_queue.q.val();
        self.later_heads.write_data.next = self.successors.read_data.val();

        // A push's first cycle looks up the tail.
        self.tails_for_push.read.next = self.push.val();
        self.tails_for_push.read_address.next = self.push_queue.val();
        self.linking.d.next = self.push.val();
        if self.push.val() {
            self.link_queue.d.next = self.push_queue.val();
            self.link_packet.d.next = self.pushed.val();
        }

        // Its second puts the packet behind the tail, or at the head of an empty queue.
        self.linking_to.next = bit_cast_to(0, self._queues);
        if self.linking.q.val() {
            self.linking_to.next = bit_cast_to(1, self._queues) << self.link_queue.q.val();
        }
        self.starts_queue.next = (self.linking_to.val() & !self.nonempty.q.val()).any()
            | ((self.linking_to.val() & self.popping_from.val()).any()
                & !self.has_successor.d.next);
        self.successors.write.next = self.linking.q.val() & !self.starts_queue.val();
        self.tails_for_push.needed.next = self.linking.q.val();
        self.tails_for_push.in_use.next = self.successors.write.next;
        self.successors.write_address.next = self.tails_for_push.read_data.val();
        self.successors.write_data.next = self.link_packet.q.val();
        self.first_heads.write.next = self.starts_queue.val();
        self.first_heads.write_address.next = self.link_queue.q.val();
        self.first_heads.write_data.next = self.link_packet.q.val();
        self.nonempty.d.next = self.occupied.val() | self.linking_to.val();
        self.unpopped.d.next =
            self.unpopped.d.next | (self.linking_to.val() & !self.occupied.val());
        self.link_slot.next = bit_cast_to(self.link_packet.q.val(), self._slot_width);
        self.tails_for_push.write.next = self.linking.q.val();
        self.tails_for_push.write_address.next = self.link_queue.q.val();
        self.tails_for_push.write_data.next = self.link_slot.val();
        self.tails_for_pop.write.next = self.linking.q.val();
        self.tails_for_pop.write_address.next = self.link_queue.q.val();
        self.tails_for_pop.write_data.next = self.link_slot.val();
    }
}
