use super::collar::Collar;
use super::flop_ram::FlopRam;
use super::march::{MARCH, March};
use crate::prelude::*;

/// A [`Ram`] as the configuration wants it built: a macro or flip-flops, with or without a self-test.
#[derive(Default, LogicBlock, Simulate)]
pub struct Store {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, Word>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, Word>,
    pub health: Signal<Out, Health>,

    // One of the two:
    ram: Option<Ram<Word>>,
    flops: Option<FlopRam>,
    march: Option<Listener<March>>,
    collar: Option<Collar>,
}

impl Store {
    pub fn new(depth: usize, width: usize, protection: Protection) -> Self {
        let is_small = depth < protection.smallest_ram_words;
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: word(width),
            read_address: word(Word::index_width(depth)),
            read_data: word(width),
            ram: (!is_small).then(|| Ram::new(depth, Word::zero(width))),
            flops: is_small.then(|| FlopRam::new(depth, width)),
            march: protection.has_self_test.then(|| Listener::new(MARCH)),
            collar: protection.has_self_test.then(|| Collar::new(depth, width)),
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl Logic for Store {
    fn update(&mut self) {
        share!(write, write_address, write_data, read, read_address => ram, flops);
        share!(read_data => ram, flops);
        self.health.next = gather!(collar.health);
        if let (Some(collar), Some(march)) = (&mut self.collar, &self.march) {
            collar.march.next = march.value.val();
            collar.read_data.next = self.read_data.val();
            if collar.tests.val() {
                let address = collar.address.val();
                share!(write = collar.write.val(), read = collar.read.val() => ram, flops);
                share!(write_address = address, read_address = address => ram, flops);
                share!(write_data = collar.write_data.val() => ram, flops);
            }
        }
    }
}
