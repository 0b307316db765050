use flitforge_hdl::prelude::*;

use super::records::{LINE_BITS, Line, MemberCount};

/// The line that lies `offset` after `first` in the ring of lines, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct LineOffset {
    pub first: Signal<In, Line>,
    /// At most the size of the ring.
    pub offset: Signal<In, MemberCount>,
    pub line: Signal<Out, Line>,
    sum: Signal<Local, Word>,
    _lines: usize,
}

impl LineOffset {
    pub fn new(lines: usize) -> Self {
        Self { _lines: lines, ..Self::default() }
    }
}

/// Adds, modulo the number of lines.
#[exportable]
impl Logic for LineOffset {
    #[hdl_gen]
    fn update(&mut self) {
        self.sum.next = bit_cast_to(self.first.val(), LINE_BITS + 1)
            + bit_cast_to(self.offset.val(), LINE_BITS + 1);
        if self.sum.val() >= self._lines {
            self.sum.next = self.sum.val() - self._lines;
        }
        self.line.next = self.sum.val().get_bits::<LINE_BITS>(0);
    }
}
