use super::encoder::Encoder;
use crate::prelude::*;

/// Finds the lowest set bit, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Lowest {
    pub bits: Signal<In, Word>,
    /// Zero if no bit is set, as is `index`.
    pub one_hot: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    /// Every position above it.
    pub above: Signal<Out, Word>,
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
        }
    }
}

/// Finds the lowest set bit. Subtracting one flips every bit up to that one.
#[exportable(inline)]
impl Logic for Lowest {
    fn update(&mut self) {
        let up_to_lowest = self.bits.val() ^ (self.bits.val() - 1);
        self.one_hot.next = self.bits.val() & up_to_lowest;
        self.above.next = !up_to_lowest;
        self.encoder.one_hot.next = self.one_hot.val();
        self.index.next = self.encoder.index.val();
    }
}
