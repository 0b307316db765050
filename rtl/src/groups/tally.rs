use super::records::Slot;
use crate::memory::Staged;
use crate::prelude::*;

const STATUS_BITS: usize = header::STATUS.width;
/// The cycles from a lookup until its view shows the slot.
pub const LOOKUP_CYCLES: usize = 3;

/// What a lookup knows of its slot, while the RAM is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Lookup {
    valid: Bit,
    waits: Bit,
    /// The RAM has its entry; or a newer one has been written since.
    is_stored: Bit,
    is_overtaken: Bit,
}

/// For each slot: whether it waits for answers, who has answered, and the worst status so far. It
/// has one view for the slot of an incoming answer, and one for the oldest slot.
#[derive(Default, LogicBlock, Simulate)]
pub struct Tally {
    pub clock: Signal<In, ClockReset>,
    /// `opened_slot` starts to wait, with no answers.
    pub open: Signal<In, Bit>,
    pub opened_slot: Signal<In, Slot>,
    /// Points the first view at `looked_up_slot`, [`LOOKUP_CYCLES`] later.
    pub lookup: Signal<In, Bit>,
    pub looked_up_slot: Signal<In, Slot>,
    /// A cycle before that: the slot was waiting at the lookup.
    pub was_waiting: Signal<Out, Bit>,
    pub waits: Signal<Out, Bit>,
    pub answered: Signal<Out, Word>,
    /// Adds an answer to that slot.
    pub record: Signal<In, Bit>,
    pub member: Signal<In, Word>,
    pub status: Signal<In, StatusCode>,
    /// Has the second view show all answers to the oldest slot, [`LOOKUP_CYCLES`] later. Until then it may lack some.
    pub fetch: Signal<In, Bit>,
    pub oldest_answered: Signal<Out, Word>,
    pub oldest_status: Signal<Out, StatusCode>,
    /// That slot has an answer which does not show yet.
    pub oldest_gains: Signal<Out, Bit>,
    /// The oldest slot stops waiting, in this very cycle.
    pub close: Signal<In, Bit>,
    /// The next slot becomes the oldest.
    pub advance: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    for_answers: Staged<Word>,
    for_oldest: Staged<Word>,
    waiting: Reg<Word>,
    /// The slots whose entry has been written since they were opened.
    has_entry: Reg<Word>,
    // For each stage of a lookup, of which the last is the view:
    lookups: Vec<Reg<Lookup>>,
    slots: Vec<DataReg<Word>>,
    entries: Vec<DataReg<Word>>,
    has_view: Reg<Bit>,
    /// The entry that is being written.
    recording: Reg<Bit>,
    recorded_slot: DataReg<Word>,
    recorded: DataReg<Word>,
    oldest: Reg<Word>,
    /// For each of the last cycles: the oldest entry was read.
    fetching: Reg<Bits<2>>,
    oldest_entry: Reg<Word>,
}

impl Tally {
    pub fn new(ports: usize, slots: usize, protection: Protection) -> Self {
        let (slot_width, width) = (Word::index_width(slots), ports + STATUS_BITS);
        let table = |part| Staged::new(slots, Word::zero(width), protection.part(part));
        Self {
            answered: word(ports),
            member: word(ports),
            oldest_answered: word(ports),
            for_answers: table("tallies"),
            for_oldest: table("oldest-tally"),
            waiting: Reg::zeroed(slots),
            has_entry: Reg::zeroed(slots),
            lookups: many(LOOKUP_CYCLES - 1, Reg::default),
            slots: many(LOOKUP_CYCLES, || DataReg::data(slot_width)),
            entries: many(LOOKUP_CYCLES, || DataReg::data(width)),
            recorded_slot: DataReg::data(slot_width),
            recorded: DataReg::data(width),
            oldest: Reg::zeroed(slot_width),
            oldest_entry: Reg::zeroed(width),
            ..Self::default()
        }
    }
}

/// Who has answered each request, and with what. Only answers write the RAMs. An entry that is written
/// while a lookup is under way takes the place of what that has read.
#[exportable]
impl Logic for Tally {
    fn update(&mut self) {
        share!(upset, health => for_answers, for_oldest);
        let (ports, width) = (self.answered.width(), self.recorded.width());
        let waiting = self.waiting.q.val();
        let has_entry = self.has_entry.q.val();
        let oldest = self.oldest.q.val();
        let recording = self.recording.q.val();
        let recorded_slot = self.recorded_slot.q.val();
        let recorded = self.recorded.q.val();
        share!(write = recording, write_address = recorded_slot => for_answers, for_oldest);
        share!(write_data = recorded => for_answers, for_oldest);

        let asked = bit_cast_to(self.looked_up_slot.val(), self.oldest.width());
        self.for_answers.read_if(self.lookup.val(), asked);
        self.lookups[0].d.next = Lookup {
            valid: self.lookup.val(),
            waits: waiting.get_bit(asked.index()),
            is_stored: has_entry.get_bit(asked.index()),
            is_overtaken: recording & (recorded_slot == asked),
        }
        .only_if(self.lookup.val());
        self.slots[0].d.next = asked;
        self.entries[0].d.next = recorded;

        let loading = self.lookups[0].q.val();
        let meets_loading = loading.valid & recording & (recorded_slot == self.slots[0].q.val());
        self.for_answers.load_if(loading.valid);
        self.lookups[1].d.next =
            Lookup { is_overtaken: loading.is_overtaken | meets_loading, ..loading };
        self.slots[1].d.next = self.slots[0].q.val();
        self.entries[1].d.next = if meets_loading { recorded } else { self.entries[0].q.val() };

        let arriving = self.lookups[1].q.val();
        let viewed = self.slots[2].q.val();
        let entry =
            if recording & (recorded_slot == viewed) { recorded } else { self.entries[2].q.val() };
        self.was_waiting.next = arriving.waits;
        self.for_answers.in_use.next =
            arriving.valid & arriving.waits & arriving.is_stored & !arriving.is_overtaken;
        self.entries[2].d.next = if !arriving.valid {
            entry
        } else if recording & (recorded_slot == self.slots[1].q.val()) {
            recorded
        } else if arriving.is_overtaken {
            self.entries[1].q.val()
        } else {
            self.for_answers.read_data.val().only_if(arriving.is_stored)
        };
        if arriving.valid {
            self.slots[2].d.next = self.slots[1].q.val();
        }

        self.waits.next =
            waiting.get_bit(viewed.index()) & !(self.close.val() & (viewed == oldest));
        self.answered.next = bit_cast_to(entry, ports);
        let earlier = entry.get_bits::<STATUS_BITS>(ports);
        let worst = if self.status.val() > earlier { self.status.val() } else { earlier };
        self.recording.d.next = self.record.val();
        self.recorded_slot.d.next = viewed;
        self.recorded.d.next = bit_cast_to(self.answered.val() | self.member.val(), width)
            | (bit_cast_to(worst, width) << ports);

        let is_for_oldest = recording & (recorded_slot == oldest);
        let fetching = self.fetching.q.val();
        let reads = self.fetch.val() & has_entry.get_bit(oldest.index());
        self.for_oldest.read_if(self.fetch.val(), oldest);
        self.fetching.d.next = (fetching << 1).replace_bit(0, reads).only_if(!is_for_oldest);
        self.for_oldest.load_if(fetching.get_bit(0));
        self.for_oldest.in_use.next = fetching.get_bit(1);
        if self.advance.val() {
            self.oldest.d.next = oldest + 1;
            self.oldest_entry.d.next = Word::zero(width);
        } else if is_for_oldest {
            self.oldest_entry.d.next = recorded;
        } else if fetching.get_bit(1) {
            self.oldest_entry.d.next = self.for_oldest.read_data.val();
        }
        self.oldest_answered.next = bit_cast_to(self.oldest_entry.q.val(), ports);
        self.oldest_status.next = self.oldest_entry.q.val().get_bits::<STATUS_BITS>(ports);
        self.oldest_gains.next = is_for_oldest | (self.record.val() & (viewed == oldest));

        if recording {
            self.has_entry.d.next = has_entry.replace_bit(recorded_slot.index(), true);
        }
        if self.close.val() {
            self.waiting.d.next = waiting.replace_bit(oldest.index(), false);
        }
        if self.open.val() {
            let opened = self.opened_slot.val();
            self.waiting.d.next = self.waiting.d.next.replace_bit(opened.index(), true);
            self.has_entry.d.next = self.has_entry.d.next.replace_bit(opened.index(), false);
        }

        self.has_view.d.next |= arriving.valid;
        self.slots[0].matters_if(loading.valid);
        self.slots[1].matters_if(arriving.valid);
        self.slots[2].matters_if(self.has_view.q.val());
        self.entries[0].matters_if(loading.is_overtaken);
        self.entries[1].matters_if(arriving.is_overtaken);
        self.entries[2].matters_if(self.has_view.q.val());
        self.recorded_slot.matters_if(recording);
        self.recorded.matters_if(recording);
    }
}
