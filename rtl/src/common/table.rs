use flitforge_hdl::prelude::*;

/// A [`Ram`] whose read sees a write on the same edge, whatever the macro inside would give.
#[derive(Default, LogicBlock, Simulate)]
pub struct Table<T: Value> {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, T>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, T>,
    words: Ram<T>,
    collided: Reg<Bit>,
    written: Reg<T>,
    _depth: usize,
}

impl<T: Value> Table<T> {
    pub fn new(depth: usize, shape: T) -> Self {
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            words: Ram::new(depth, shape),
            collided: Reg::without_reset(false),
            written: Reg::without_reset(shape),
            _depth: depth,
            ..Self::default()
        }
    }
}

/// A RAM with a bypass, so that a read sees a write on the same edge.
#[exportable("{}x{}", self._depth, self.read_data.val().bits())]
impl<T: Value> Logic for Table<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, collided, written);
        clock!(self, clock, words);
        self.words.write.next = self.write.val();
        self.words.write_address.next = self.write_address.val();
        self.words.write_data.next = self.write_data.val();
        self.words.read.next = self.read.val();
        self.words.read_address.next = self.read_address.val();
        if self.read.val() {
            self.collided.d.next =
                self.write.val() & (self.write_address.val() == self.read_address.val());
            self.written.d.next = self.write_data.val();
        }
        self.read_data.next = self.words.read_data.val();
        if self.collided.q.val() {
            self.read_data.next = self.written.q.val();
        }
    }
}
