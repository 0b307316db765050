use flitforge_hdl::prelude::*;

use super::count_width;

/// A row of counts, any number of which can step in one cycle. Each signal has a bit for each count.
/// A count is loaded first, then goes up, and then goes down unless it is zero.
#[derive(Default, LogicBlock, Simulate)]
pub struct Counters {
    pub clock: Signal<In, ClockReset>,
    pub load: Signal<In, Word>,
    /// One number, for all that are loaded.
    pub value: Signal<In, Word>,
    pub up: Signal<In, Word>,
    pub down: Signal<In, Word>,
    /// The counts that are above zero.
    pub positive: Signal<Out, Word>,
    /// Plane *n* holds bit *n* of every count.
    planes: Vec<Reg<Word>>,
    may_fall: Signal<Local, Word>,
    falls: Signal<Local, Word>,
    flips: Signal<Local, Word>,
    plane: Signal<Local, Word>,
    _counts: usize,
    _width: usize,
}

impl Counters {
    /// No count may be taken above `most`.
    pub fn new(counts: usize, most: usize) -> Self {
        let width = count_width(most);
        Self {
            load: word(counts),
            value: word(width),
            up: word(counts),
            down: word(counts),
            positive: word(counts),
            planes: many(width, || Reg::zeroed(counts)),
            _counts: counts,
            _width: width,
            ..Self::default()
        }
    }
}

/// Counters that are stored by bit and not by count, so that each operation is as wide as the row.
#[exportable("{}x{}", self._counts, self._width)]
impl Logic for Counters {
    #[hdl_gen]
    fn update(&mut self) {
        self.positive.next = bit_cast_to(0, self._counts);
        self.may_fall.next = self.up.val();
        for n in 0..self._width {
            self.planes[n].clock.next = self.clock.val();
            self.positive.next = self.positive.val() | self.planes[n].q.val();
            self.planes[n].d.next = self.planes[n].q.val() & !self.load.val();
            if self.value.val().get_bit(n) {
                self.planes[n].d.next = self.planes[n].q.val() | self.load.val();
            }
            self.may_fall.next = self.may_fall.val() | self.planes[n].d.next;
        }
        self.falls.next = self.down.val() & self.may_fall.val();
        self.flips.next = self.up.val() ^ self.falls.val();
        for n in 0..self._width {
            self.plane.next = self.planes[n].d.next;
            self.planes[n].d.next = self.plane.val() ^ self.flips.val();
            // A carry passes a one, and a borrow passes a zero.
            self.flips.next = self.flips.val() & (self.plane.val() ^ self.falls.val());
        }
    }
}
