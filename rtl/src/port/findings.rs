use crate::memory::{DEFECT_BIT, PARTITIONS};
use crate::prelude::*;

/// Shows software which of a port's partitions have had an upset, or have a defect.
#[derive(Default, LogicBlock, Simulate)]
pub struct Findings {
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// In the order of the registers' bits.
    pub healths: Vec<Signal<In, Health>>,
    pub chip_is_upset: Signal<In, Bit>,
}

impl Findings {
    pub fn new(partitions: usize) -> Self {
        Self { healths: many(partitions, Signal::default), ..Self::default() }
    }
}

#[exportable]
impl Logic for Findings {
    fn update(&mut self) {
        let mut defects = Word::zero(PARTITIONS);
        let mut upsets = defects.replace_bit(PARTITIONS - 1, self.chip_is_upset.val());
        for (partition, health) in self.healths.iter().enumerate() {
            upsets = upsets.replace_bit(partition, health.val().get_bit(UPSET_BIT));
            defects = defects.replace_bit(partition, health.val().get_bit(DEFECT_BIT));
        }
        let access = self.access.val();
        self.reply.next =
            access.reply(number::UPSETS, upsets) | access.reply(number::DEFECTS, defects);
    }
}
