use crate::prelude::*;

/// A position in a ring of any size, which starts at 0.
#[derive(Default, LogicBlock, Simulate)]
pub struct RingPosition {
    pub clock: Signal<In, ClockReset>,
    pub advance: Signal<In, Bit>,
    pub position: Signal<Out, Word>,
    current: Reg<Word>,
    _size: usize,
}

impl RingPosition {
    pub fn new(size: usize) -> Self {
        let width = Word::index_width(size);
        Self { position: word(width), current: Reg::zeroed(width), _size: size, ..Self::default() }
    }
}

#[exportable(inline)]
impl Logic for RingPosition {
    fn update(&mut self) {
        let current = self.current.q.val();
        self.position.next = current;
        if self.advance.val() {
            self.current.d.next = (current + 1).only_if(current != self._size - 1);
        }
    }
}
