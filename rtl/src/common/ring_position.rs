use flitforge_hdl::prelude::*;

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

/// Counts the cycles in which `advance` is high, modulo the size of a ring.
#[exportable("{}", self._size)]
impl Logic for RingPosition {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, current);
        self.position.next = self.current.q.val();
        if self.advance.val() {
            self.current.d.next = self.current.q.val() + 1;
            if self.current.q.val() == self._size - 1 {
                self.current.d.next = bit_cast_to(0, Word::index_width(self._size));
            }
        }
    }
}
