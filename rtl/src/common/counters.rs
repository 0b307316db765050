use crate::prelude::*;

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
    /// Element *n* has bit *n* of every count.
    pub bits: Vec<Signal<Out, Word>>,
    planes: Vec<Reg<Word>>,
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
            bits: many(width, || word(counts)),
            planes: many(width, || Reg::zeroed(counts)),
            ..Self::default()
        }
    }
}

/// Counters that are stored by bit and not by count, so that each operation is as wide as the row.
#[exportable("{}x{}", self.load.width(), self.planes.len())]
impl Logic for Counters {
    fn update(&mut self) {
        let load = self.load.val();
        self.positive.next = gather!(planes.q);
        for (n, plane) in self.planes.iter_mut().enumerate() {
            self.bits[n].next = plane.q.val();
            plane.d.next = if self.value.val().get_bit(n) {
                plane.q.val() | load
            } else {
                plane.q.val() & !load
            };
        }
        let mut may_fall = self.up.val();
        for plane in &self.planes {
            may_fall |= plane.d.next;
        }
        let falls = self.down.val() & may_fall;
        let mut flips = self.up.val() ^ falls;
        for plane in &mut self.planes {
            let loaded = plane.d.next;
            plane.d.next = loaded ^ flips;
            // A carry passes a one, and a borrow passes a zero.
            flips &= loaded ^ falls;
        }
    }
}
