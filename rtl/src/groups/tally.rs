use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::header;

use super::records::Slot;
use crate::common::Table;
use crate::fields::StatusCode;

const STATUS_BITS: usize = header::STATUS.width;

/// For each slot: whether it waits for answers, who has answered, and the worst status so far. It
/// has one view for the slot of an incoming answer, and one for the oldest slot.
#[derive(Default, LogicBlock, Simulate)]
pub struct Tally {
    pub clock: Signal<In, ClockReset>,
    /// `opened_slot` starts to wait, with no answers.
    pub open: Signal<In, Bit>,
    pub opened_slot: Signal<In, Slot>,

    /// Points the first view at `looked_up_slot`, from the next cycle on.
    pub lookup: Signal<In, Bit>,
    pub looked_up_slot: Signal<In, Slot>,
    pub waits: Signal<Out, Bit>,
    pub answered: Signal<Out, Word>,
    /// Adds an answer to that slot.
    pub record: Signal<In, Bit>,
    pub member: Signal<In, Word>,
    pub status: Signal<In, StatusCode>,

    pub oldest_answered: Signal<Out, Word>,
    pub oldest_status: Signal<Out, StatusCode>,
    /// That slot gets an answer, which shows in the next cycle.
    pub oldest_gains: Signal<Out, Bit>,
    /// The oldest slot stops waiting, in this very cycle.
    pub close: Signal<In, Bit>,
    /// The next slot becomes the oldest.
    pub advance: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    for_answers: Table<Word>,
    for_oldest: Table<Word>,
    waiting: Reg<Word>,
    /// The slots in use whose entry has been written.
    has_entry: Reg<Word>,
    viewed: Reg<Word>,
    looked_up: Reg<Bit>,
    oldest: Reg<Word>,
    entry: Signal<Local, Word>,
    oldest_entry: Signal<Local, Word>,
    worst: Signal<Local, StatusCode>,
    _ports: usize,
    _slot_width: usize,
}

impl Tally {
    pub fn new(ports: usize, slots: usize, protection: Protection) -> Self {
        let slot_width = Word::index_width(slots);
        let table =
            |part| Table::new(slots, Word::zero(ports + STATUS_BITS), protection.part(part));
        Self {
            answered: word(ports),
            member: word(Word::index_width(ports)),
            oldest_answered: word(ports),
            for_answers: table("tallies"),
            for_oldest: table("oldest-tally"),
            waiting: Reg::zeroed(slots),
            has_entry: Reg::zeroed(slots),
            viewed: Reg::zeroed(slot_width),
            oldest: Reg::zeroed(slot_width),
            _ports: ports,
            _slot_width: slot_width,
            ..Self::default()
        }
    }
}

/// Who has answered each request, and with what. Only answers write the RAMs; freeing a slot just
/// marks its entry as stale.
#[exportable]
impl Logic for Tally {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, waiting, has_entry, viewed, looked_up, oldest);
        clock!(self, clock, for_answers, for_oldest);
        self.for_answers.upset.next = self.upset.val();
        self.for_oldest.upset.next = self.upset.val();
        self.health.next = self.for_answers.health.val() | self.for_oldest.health.val();

        self.oldest_entry.next = bit_cast_to(0, self._ports + STATUS_BITS);
        self.for_oldest.in_use.next = self.has_entry.q.val().get_bit(self.oldest.q.val().index());
        self.for_oldest.needed.next = self.has_entry.q.val().any();
        if self.for_oldest.in_use.next {
            self.oldest_entry.next = self.for_oldest.read_data.val();
        }
        self.oldest_answered.next = bit_cast_to(self.oldest_entry.val(), self._ports);
        self.oldest_status.next = self.oldest_entry.val().get_bits::<STATUS_BITS>(self._ports);
        if self.close.val() {
            self.waiting.d.next =
                self.waiting.q.val().replace_bit(self.oldest.q.val().index(), false);
        }
        if self.advance.val() {
            self.oldest.d.next = self.oldest.q.val() + 1;
            self.has_entry.d.next =
                self.has_entry.q.val().replace_bit(self.oldest.q.val().index(), false);
        }
        // Each read counts an error anew, so it reads only what has changed.
        self.oldest_gains.next = self.record.val() & (self.viewed.q.val() == self.oldest.q.val());
        self.for_oldest.read.next = self.advance.val() | self.oldest_gains.val();
        self.for_oldest.read_address.next = self.oldest.d.next;

        self.for_answers.read.next = self.lookup.val();
        self.for_answers.read_address.next =
            bit_cast_to(self.looked_up_slot.val(), self._slot_width);
        if self.lookup.val() {
            self.viewed.d.next = self.for_answers.read_address.next;
        }
        self.waits.next = self.waiting.q.val().get_bit(self.viewed.q.val().index())
            & !(self.close.val() & (self.viewed.q.val() == self.oldest.q.val()));
        self.entry.next = bit_cast_to(0, self._ports + STATUS_BITS);
        self.looked_up.d.next = self.lookup.val();
        self.for_answers.in_use.next = false;
        self.for_answers.needed.next = self.has_entry.q.val().any();
        if self.has_entry.q.val().get_bit(self.viewed.q.val().index()) {
            self.for_answers.in_use.next = self.looked_up.q.val();
            self.entry.next = self.for_answers.read_data.val();
        }
        self.answered.next = bit_cast_to(self.entry.val(), self._ports);
        self.worst.next = self.entry.val().get_bits::<STATUS_BITS>(self._ports);
        if self.status.val() > self.worst.val() {
            self.worst.next = self.status.val();
        }

        self.for_answers.write.next = self.record.val();
        self.for_answers.write_address.next = self.viewed.q.val();
        self.for_answers.write_data.next =
            bit_cast_to(
                self.answered.val().replace_bit(self.member.val().index(), true),
                self._ports + STATUS_BITS,
            ) | (bit_cast_to(self.worst.val(), self._ports + STATUS_BITS) << self._ports);
        self.for_oldest.write.next = self.for_answers.write.next;
        self.for_oldest.write_address.next = self.for_answers.write_address.next;
        self.for_oldest.write_data.next = self.for_answers.write_data.next;
        if self.record.val() {
            self.has_entry.d.next =
                self.has_entry.d.next.replace_bit(self.viewed.q.val().index(), true);
        }
        if self.open.val() {
            self.waiting.d.next =
                self.waiting.d.next.replace_bit(self.opened_slot.val().index(), true);
        }
    }
}
