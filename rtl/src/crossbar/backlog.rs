use super::records::{LISTS, QueuesOut, Span, TURN_BITS};
use crate::common::Counters;
use crate::prelude::*;

/// The packet that becomes the first of its list.
#[bundle]
pub struct NewHead {
    pub valid: Signal<In, Bit>,
    pub list: Signal<In, Word>,
    pub span: Signal<In, Span>,
}

/// What is known of each queue without a RAM: how many packets it has, which list's turn it is, and the
/// [`Span`] of each list's first packet. So it can give a packet in every cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Backlog {
    pub clock: Signal<In, ClockReset>,
    pub queues: QueuesOut,
    /// The list of the `chosen` queue's first packet.
    pub chosen_list: Signal<Out, Word>,
    /// A packet will join `entered_queue` in the next cycle, on this list.
    pub enters: Signal<In, Bit>,
    pub entered_queue: Signal<In, Word>,
    pub entered_list: Signal<Out, Word>,
    /// That packet. It is a head only if it `finds_empty` its list.
    pub joining: NewHead,
    pub finds_empty: Signal<Out, Bit>,
    /// The packet behind one that was taken, at the latest three cycles before it is due.
    pub advancing: NewHead,
    // In the cycle after a packet is taken:
    pub taken_list: Signal<In, Word>,
    pub had_joined_as_head: Signal<Out, Bit>,
    pub has_successor: Signal<Out, Bit>,
    /// Of packets, with that one.
    counts: Counters,
    was_taken: Reg<Word>,
    // By bit, and then by queue:
    entry_turns: Vec<Reg<Word>>,
    exit_turns: Vec<Reg<Word>>,
    // By turn, and then by queue:
    spans_low: Vec<Reg<Word>>,
    spans_high: Vec<Reg<Word>>,
    joined_as_head: Vec<Reg<Word>>,
}

impl Backlog {
    pub fn new(queues: usize, slots: usize) -> Self {
        let list = Word::index_width(queues) + TURN_BITS;
        let head = || NewHead { list: word(list), ..NewHead::default() };
        Self {
            queues: QueuesOut::new(queues),
            chosen_list: word(list),
            entered_queue: word(Word::index_width(queues)),
            entered_list: word(list),
            joining: head(),
            advancing: head(),
            taken_list: word(list),
            counts: Counters::new(queues, slots.max(LISTS + 1)),
            was_taken: Reg::zeroed(queues),
            entry_turns: many(TURN_BITS, || Reg::zeroed(queues)),
            exit_turns: many(TURN_BITS, || Reg::zeroed(queues)),
            spans_low: many(LISTS, || Reg::zeroed(queues)),
            spans_high: many(LISTS, || Reg::zeroed(queues)),
            joined_as_head: many(LISTS, || Reg::zeroed(queues)),
            ..Self::default()
        }
    }
}

/// Keeps each fact as a word with a bit for every queue, so that no choice of a queue need be decoded.
#[exportable]
impl Logic for Backlog {
    fn update(&mut self) {
        let (queues, list_width) = (self.was_taken.width(), self.taken_list.width());
        let taken = self.queues.taken.val();
        let was_taken = self.was_taken.q.val();
        self.was_taken.d.next = taken;

        let entered = Word::new(1, queues) << self.entered_queue.val();
        self.entered_list.next = bit_cast_to(self.entered_queue.val(), list_width) << TURN_BITS;
        let mut carries = entered.only_if(self.enters.val());
        for (bit, turns) in self.entry_turns.iter_mut().enumerate() {
            self.entered_list.next =
                self.entered_list.val().replace_bit(bit, (turns.q.val() & entered).any());
            turns.d.next ^= carries;
            carries &= turns.q.val();
        }
        self.chosen_list.next =
            bit_cast_to(self.queues.chosen_number.val(), list_width) << TURN_BITS;
        carries = taken;
        for (bit, turns) in self.exit_turns.iter_mut().enumerate() {
            let is_set = (turns.q.val() & self.queues.chosen.val()).any();
            self.chosen_list.next = self.chosen_list.val().replace_bit(bit, is_set);
            turns.d.next ^= carries;
            carries &= turns.q.val();
        }

        // The queues with a packet on every list, and those with a second one on some list.
        let mut full = Word::zero(queues);
        let mut overfull = Word::zero(queues);
        let mut has_odd_ones = Word::zero(queues);
        for (bit, plane) in self.counts.bits.iter().enumerate() {
            if bit < TURN_BITS {
                has_odd_ones |= plane.val();
            } else if bit == TURN_BITS {
                full = plane.val();
            } else {
                overfull |= plane.val();
            }
        }
        overfull |= full & has_odd_ones;
        let joined = (Word::new(1, queues) << (self.joining.list.val() >> TURN_BITS))
            .only_if(self.joining.valid.val());
        let headed = joined & !overfull & (!full | was_taken);
        self.finds_empty.next = headed.any();
        self.has_successor.next = (overfull & was_taken).any();
        share!(up = joined, down = was_taken, load = Word::zero(queues) => counts);
        self.counts.value.next = Word::zero(self.counts.value.width());

        let advanced = (Word::new(1, queues) << (self.advancing.list.val() >> TURN_BITS))
            .only_if(self.advancing.valid.val());
        let exit_low = self.exit_turns[0].q.val();
        let exit_high = self.exit_turns[1].q.val();
        // The spans of the packets that are first and second.
        let mut first_low = Word::zero(queues);
        let mut first_high = Word::zero(queues);
        let mut second_low = Word::zero(queues);
        let mut second_high = Word::zero(queues);
        self.had_joined_as_head.next = false;
        for turn in 0..LISTS {
            let emptied = was_taken.only_if(bit_cast_to(self.taken_list.val(), TURN_BITS) == turn);
            let by_joining =
                headed.only_if(bit_cast_to(self.joining.list.val(), TURN_BITS) == turn);
            let by_advancing =
                advanced.only_if(bit_cast_to(self.advancing.list.val(), TURN_BITS) == turn);
            let low = (self.spans_low[turn].q.val() & !emptied)
                | by_joining.only_if(self.joining.span.val().get_bit(0))
                | by_advancing.only_if(self.advancing.span.val().get_bit(0));
            let high = (self.spans_high[turn].q.val() & !emptied)
                | by_joining.only_if(self.joining.span.val().get_bit(1))
                | by_advancing.only_if(self.advancing.span.val().get_bit(1));
            self.spans_low[turn].d.next = low;
            self.spans_high[turn].d.next = high;
            let joined_as_head = self.joined_as_head[turn].q.val();
            self.had_joined_as_head.next |= (joined_as_head & emptied).any();
            self.joined_as_head[turn].d.next = (joined_as_head | by_joining) & !by_advancing;

            let is_first = if turn & 1 == 1 { exit_low } else { !exit_low }
                & if turn & 2 == 2 { exit_high } else { !exit_high };
            let is_second = if turn & 1 == 1 { !exit_low } else { exit_low }
                & if (turn + LISTS - 1) & 2 == 2 { exit_high } else { !exit_high };
            first_low |= low & is_first;
            first_high |= high & is_first;
            second_low |= low & is_second;
            second_high |= high & is_second;
        }
        self.queues.span_low.next = (first_low & !taken) | (second_low & taken);
        self.queues.span_high.next = (first_high & !taken) | (second_high & taken);
    }
}
