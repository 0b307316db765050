use flitforge_hdl::prelude::*;

use super::Encoder;

/// Finds the lowest set bit, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Lowest {
    pub bits: Signal<In, Word>,
    /// Zero if no bit is set, as is `index`.
    pub one_hot: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    /// Every position above it.
    pub above: Signal<Out, Word>,
    up_to_lowest: Signal<Local, Word>,
    encoder: Encoder,
}

impl Lowest {
    pub fn new(width: usize) -> Self {
        Self {
            bits: word(width),
            one_hot: word(width),
            index: word(Word::index_width(width)),
            above: word(width),
            encoder: Encoder::new(width),
            ..Self::default()
        }
    }
}

/// Finds the lowest set bit. Subtracting one flips every bit up to that one.
#[exportable]
impl Logic for Lowest {
    #[hdl_gen]
    fn update(&mut self) {
        self.up_to_lowest.next = self.bits.val() ^ (self.bits.val() - 1);
        self.one_hot.next = self.bits.val() & self.up_to_lowest.val();
        self.above.next = !self.up_to_lowest.val();
        self.encoder.one_hot.next = self.one_hot.val();
        self.index.next = self.encoder.index.val();
    }
}
