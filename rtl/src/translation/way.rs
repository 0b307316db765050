use crate::ecc::{Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;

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
    _tenant: usize,
    _tag: usize,
    _mapping: usize,
    _width: usize,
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
            _tenant: shape.tenant,
            _tag: shape.tag,
            _mapping: shape.mapping,
            _width: width,
            ..Self::default()
        }
    }
}

/// One way of a TLB.
#[exportable]
impl Logic for Way {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, entries);
        self.entries.upset.next = self.upset.val();
        self.health.next = self.entries.health.val();
        self.entries.read.next = self.read.val();
        self.entries.read_address.next = self.read_set.val();
        self.entries.needed.next = true;
        self.entries.in_use.next = self.in_use.val();
        self.is_valid.next = self.entries.read_data.val().get_bit(0);
        self.has_tenant.next =
            bit_cast_to(self.entries.read_data.val() >> 1, self._tenant) == self.tenant.val();
        self.has_tag.next =
            bit_cast_to(self.entries.read_data.val() >> (1 + self._tenant), self._tag)
                == self.tag.val();
        self.found.next = bit_cast_to(
            self.entries.read_data.val() >> (self._width - self._mapping),
            self._mapping,
        );

        self.entries.write.next = self.fill.val() | self.erase.val();
        self.entries.write_address.next = self.write_set.val();
        self.entries.write_data.next = bit_cast_to(0, self._width);
        if self.fill.val() {
            self.entries.write_data.next = bit_cast_to(1, self._width)
                | (bit_cast_to(self.tenant.val(), self._width) << 1)
                | (bit_cast_to(self.tag.val(), self._width) << (1 + self._tenant))
                | (bit_cast_to(self.mapping.val(), self._width) << (self._width - self._mapping));
        }
    }
}
