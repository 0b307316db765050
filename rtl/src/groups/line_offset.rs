use super::records::{LINE_BITS, Line, MemberCount};
use crate::prelude::*;

/// The line that lies `offset` after `first` in the ring of lines, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct LineOffset {
    pub first: Signal<In, Line>,
    /// At most the size of the ring.
    pub offset: Signal<In, MemberCount>,
    pub line: Signal<Out, Line>,
    _lines: usize,
}

impl LineOffset {
    pub fn new(lines: usize) -> Self {
        Self { _lines: lines, ..Self::default() }
    }
}

#[exportable(inline)]
impl Logic for LineOffset {
    fn update(&mut self) {
        let sum = bit_cast_to(self.first.val(), LINE_BITS + 1)
            + bit_cast_to(self.offset.val(), LINE_BITS + 1);
        let wrapped = if sum >= self._lines { sum - self._lines } else { sum };
        self.line.next = wrapped.get_bits::<LINE_BITS>(0);
    }
}
