use flitforge_hdl::prelude::*;

/// Like a [`RingPosition`](super::RingPosition) that can also jump.
#[derive(Default, LogicBlock, Simulate)]
pub struct Cursor {
    pub clock: Signal<In, ClockReset>,
    pub advance: Signal<In, Bit>,
    /// Goes to `target`, whatever `advance` says.
    pub jump: Signal<In, Bit>,
    pub target: Signal<In, Word>,
    pub position: Signal<Out, Word>,
    /// What `position` will be in the next cycle.
    pub coming: Signal<Out, Word>,
    current: Reg<Word>,
    _size: usize,
}

impl Cursor {
    pub fn new(size: usize) -> Self {
        let width = Word::index_width(size);
        let (target, position, coming) = (word(width), word(width), word(width));
        Self {
            target,
            position,
            coming,
            current: Reg::zeroed(width),
            _size: size,
            ..Self::default()
        }
    }
}

/// A position in a ring, which steps or jumps.
#[exportable("{}", self._size)]
impl Logic for Cursor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, current);
        if self.jump.val() {
            self.current.d.next = self.target.val();
        } else if self.advance.val() {
            self.current.d.next = self.current.q.val() + 1;
            if self.current.q.val() == self._size - 1 {
                self.current.d.next = bit_cast_to(0, Word::index_width(self._size));
            }
        }
        self.position.next = self.current.q.val();
        self.coming.next = self.current.d.next;
    }
}
