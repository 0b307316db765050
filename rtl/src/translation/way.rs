use crate::memory::Protected;
use crate::prelude::*;

/// The number of sets, and the bits in each part of an entry.
#[derive(Clone, Copy)]
pub struct WayShape {
    pub sets: usize,
    pub tenant: usize,
    pub tag: usize,
    pub mapping: usize,
}

/// One entry of each set. Its outputs are about the entry that was last read. One that cannot be
/// corrected is not valid.
#[derive(Default, LogicBlock, Simulate)]
pub struct Way {
    pub clock: Signal<In, ClockReset>,
    pub read: Signal<In, Bit>,
    pub read_set: Signal<In, Word>,
    /// The entry was read for a lookup. A sweep also reads those that were never written.
    pub in_use: Signal<In, Bit>,
    /// What the entry is compared with, and what a fill stores.
    pub tenant: Signal<In, Word>,
    pub tag: Signal<In, Word>,
    pub is_valid: Signal<Out, Bit>,
    pub has_tenant: Signal<Out, Bit>,
    pub has_tag: Signal<Out, Bit>,
    pub found: Signal<Out, Word>,
    pub fill: Signal<In, Bit>,
    pub erase: Signal<In, Bit>,
    pub write_set: Signal<In, Word>,
    pub mapping: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    /// From bit 0: valid, tenant, tag and mapping.
    entries: Protected<Word>,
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
            mapping: word(shape.mapping),
            entries: Protected::new(shape.sets, Word::zero(width), protection),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Way {
    fn update(&mut self) {
        share!(upset, health, read, in_use, needed = true => entries);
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
            | (bit_cast_to(self.tenant.val(), width) << 1)
            | (bit_cast_to(self.tag.val(), width) << tag_at)
            | (bit_cast_to(self.mapping.val(), width) << mapping_at);
        self.entries.write_if(
            self.fill.val() | self.erase.val(),
            self.write_set.val(),
            filled.only_if(self.fill.val()),
        );
    }
}
