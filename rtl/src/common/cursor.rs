use crate::prelude::*;

/// Like a [`RingPosition`](super::RingPosition) that can also jump.
#[derive(Default, LogicBlock, Simulate)]
pub struct Cursor {
    pub clock: Signal<In, ClockReset>,
    pub advance: Signal<In, Bit>,
    /// Goes to `target`, whatever `advance` says.
    pub jump: Signal<In, Bit>,
    pub target: Signal<In, Word>,
    pub position: Signal<Out, Word>,
    current: Reg<Word>,
    _size: usize,
}

impl Cursor {
    pub fn new(size: usize) -> Self {
        let width = Word::index_width(size);
        let (target, position, current) = (word(width), word(width), Reg::zeroed(width));
        Self { target, position, current, _size: size, ..Self::default() }
    }
}

#[exportable]
impl Logic for Cursor {
    fn update(&mut self) {
        let current = self.current.q.val();
        if self.jump.val() {
            self.current.d.next = self.target.val();
        } else if self.advance.val() {
            self.current.d.next = (current + 1).only_if(current != self._size - 1);
        }
        self.position.next = current;
    }
}
