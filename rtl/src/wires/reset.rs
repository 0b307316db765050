use crate::prelude::*;

/// Delays the reset. The self-test can hold all partitions in it but the manager's.
#[derive(Default, LogicBlock, Simulate)]
pub struct ResetStages {
    pub clock: Signal<In, ClockReset>,
    pub holds: Signal<In, Bit>,
    pub for_manager: Signal<Out, Bit>,
    pub for_others: Signal<Out, Bit>,

    /// Each has the manager's reset in bit 0, and the others' in bit 1.
    first: Reg<Bits<2>>,
    later: Vec<DataReg<Bits<2>>>,
}

impl ResetStages {
    pub fn new(stages: usize) -> Self {
        Self {
            first: Reg::new(0b11.into()),
            later: many(stages - 1, DataReg::default),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for ResetStages {
    fn update(&mut self) {
        let mut resets = self.first.q.val();
        let mut is_coming = resets.get_bit(0);
        for stage in &mut self.later {
            stage.d.next = resets;
            resets = stage.q.val();
            is_coming |= resets.get_bit(0);
        }
        // Until the manager has been reset, `holds` is junk.
        self.first.d.next = bits::<2>(0).replace_bit(1, self.holds.val() & !is_coming);
        self.for_manager.next = resets.get_bit(0);
        self.for_others.next = resets.get_bit(1);
    }
}
