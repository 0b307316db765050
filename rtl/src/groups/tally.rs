use super::records::Slot;
use crate::memory::Table;
use crate::prelude::*;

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
            ..Self::default()
        }
    }
}

/// Who has answered each request, and with what. Only answers write the RAMs; freeing a slot just
/// marks its entry as stale.
#[exportable]
impl Logic for Tally {
    fn update(&mut self) {
        share!(upset, health => for_answers, for_oldest);
        let ports = self.answered.width();
        let has_entry = self.has_entry.q.val();
        let oldest = self.oldest.q.val();
        let viewed = self.viewed.q.val();
        share!(needed = has_entry.any() => for_answers, for_oldest);

        self.for_oldest.in_use.next = has_entry.get_bit(oldest.index());
        let oldest_entry = self.for_oldest.read_data.val().only_if(self.for_oldest.in_use.next);
        self.oldest_answered.next = bit_cast_to(oldest_entry, ports);
        self.oldest_status.next = oldest_entry.get_bits::<STATUS_BITS>(ports);
        if self.close.val() {
            self.waiting.d.next = self.waiting.q.val().replace_bit(oldest.index(), false);
        }
        if self.advance.val() {
            self.oldest.d.next = oldest + 1;
            self.has_entry.d.next = has_entry.replace_bit(oldest.index(), false);
        }
        self.oldest_gains.next = self.record.val() & (viewed == oldest);
        // Each read counts an error anew, so it reads only what has changed.
        self.for_oldest.read_if(self.advance.val() | self.oldest_gains.val(), self.oldest.d.next);

        self.for_answers.read_if(
            self.lookup.val(),
            bit_cast_to(self.looked_up_slot.val(), self.viewed.width()),
        );
        self.looked_up.d.next = self.lookup.val();
        if self.lookup.val() {
            self.viewed.d.next = self.for_answers.read_address.next;
        }
        self.waits.next =
            self.waiting.q.val().get_bit(viewed.index()) & !(self.close.val() & (viewed == oldest));
        let is_written = has_entry.get_bit(viewed.index());
        self.for_answers.in_use.next = is_written & self.looked_up.q.val();
        let entry = self.for_answers.read_data.val().only_if(is_written);
        self.answered.next = bit_cast_to(entry, ports);

        let earlier = entry.get_bits::<STATUS_BITS>(ports);
        let worst = if self.status.val() > earlier { self.status.val() } else { earlier };
        let members = self.answered.val().replace_bit(self.member.val().index(), true);
        let updated = bit_cast_to(members, ports + STATUS_BITS)
            | (bit_cast_to(worst, ports + STATUS_BITS) << ports);
        share!(write = self.record.val(), write_address = viewed => for_answers, for_oldest);
        share!(write_data = updated => for_answers, for_oldest);
        if self.record.val() {
            self.has_entry.d.next = self.has_entry.d.next.replace_bit(viewed.index(), true);
        }
        if self.open.val() {
            self.waiting.d.next =
                self.waiting.d.next.replace_bit(self.opened_slot.val().index(), true);
        }
    }
}
