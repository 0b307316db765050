use crate::memory::Staged;
use crate::prelude::*;

/// The number of sets, and the bits in each part of an entry.
#[derive(Clone, Copy)]
pub struct WayShape {
    pub sets: usize,
    pub tenant: usize,
    pub tag: usize,
    pub mapping: usize,
}

/// One entry of each set. Its outputs are about the entry that was last loaded. One that cannot be
/// corrected is not valid.
#[derive(Default, LogicBlock, Simulate)]
pub struct Way {
    pub clock: Signal<In, ClockReset>,
    pub read: Signal<In, Bit>,
    pub read_set: Signal<In, Word>,
    pub load: Signal<In, Bit>,
    /// The entry was read for a lookup. A sweep also reads those that were never written.
    pub in_use: Signal<In, Bit>,
    /// What the entry is compared with.
    pub tenant: Signal<In, Word>,
    pub tag: Signal<In, Word>,
    pub is_valid: Signal<Out, Bit>,
    pub has_tenant: Signal<Out, Bit>,
    pub has_tag: Signal<Out, Bit>,
    pub found: Signal<Out, Word>,
    pub fill: Signal<In, Bit>,
    /// This takes effect in the next cycle.
    pub erase: Signal<In, Bit>,
    pub write_set: Signal<In, Word>,
    pub new_tenant: Signal<In, Word>,
    pub new_tag: Signal<In, Word>,
    pub mapping: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    /// From bit 0: valid, tenant, tag and mapping.
    entries: Staged<Word>,
    erasing: Reg<Bit>,
}

impl Way {
    pub fn new(shape: WayShape, protection: Protection) -> Self {
        let width = 1 + shape.tenant + shape.tag + shape.mapping;
        Self {
            read_set: word(Word::index_width(shape.sets)),
            tenant: word(shape.tenant),
            tag: word(shape.tag),
            found: word(shape.mapping),
            write_set: word(Word::index_width(shape.sets)),
            new_tenant: word(shape.tenant),
            new_tag: word(shape.tag),
            mapping: word(shape.mapping),
            entries: Staged::new(shape.sets, Word::zero(width), protection),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Way {
    fn update(&mut self) {
        share!(upset, health, read, load, in_use, needed = true => entries);
        let (tag_at, width) = (1 + self.tenant.width(), self.entries.write_data.width());
        let mapping_at = tag_at + self.tag.width();
        let entry = self.entries.read_data.val();
        let entry_tenant = bit_cast_to(entry >> 1, self.tenant.width());
        let entry_tag = bit_cast_to(entry >> tag_at, self.tag.width());
        self.entries.read_address.next = self.read_set.val();
        self.is_valid.next = entry.get_bit(0);
        self.has_tenant.next = entry_tenant == self.tenant.val();
        self.has_tag.next = entry_tag == self.tag.val();
        self.found.next = bit_cast_to(entry >> mapping_at, self.found.width());

        let filled = Word::new(1, width)
            | (bit_cast_to(self.new_tenant.val(), width) << 1)
            | (bit_cast_to(self.new_tag.val(), width) << tag_at)
            | (bit_cast_to(self.mapping.val(), width) << mapping_at);
        self.erasing.d.next = self.erase.val();
        self.entries.write_if(
            self.fill.val() | self.erasing.q.val(),
            self.write_set.val(),
            filled.only_if(!self.erasing.q.val()),
        );
    }
}
