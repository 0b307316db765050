//! The export makes one module of blocks that differ only in constants, and of no others.

use flitforge_hdl::export;
use flitforge_hdl::prelude::*;

use crate::first_difference;

/// Each setting reaches the netlist in another way, and none shows in a signal.
#[derive(Default, LogicBlock, Simulate)]
struct Part {
    pub a: Signal<In, Bits<8>>,
    pub y: Signal<Out, Bits<8>>,
    _width: usize,
    _steps: usize,
    _addend: u64,
}

#[exportable]
impl Logic for Part {
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = bit_cast_to(self.a.val(), self._width).get_bits::<8>(0);
        for _step in 0..self._steps {
            self.y.next = (self.y.val() << 1) + self._addend;
        }
    }
}

const SETTINGS: [(usize, usize, u64); 5] = [(4, 1, 1), (4, 1, 1), (5, 1, 1), (4, 2, 1), (4, 1, 2)];
const PARTS: usize = SETTINGS.len();

#[derive(LogicBlock, Simulate)]
struct Parts {
    pub a: Signal<In, Bits<8>>,
    pub y: Vec<Signal<Out, Bits<8>>>,
    parts: Vec<Part>,
}

#[exportable]
impl Logic for Parts {
    #[hdl_gen]
    fn update(&mut self) {
        for p in 0..PARTS {
            self.parts[p].a.next = self.a.val();
            self.y[p].next = self.parts[p].y.val();
        }
    }
}

#[test]
fn blocks_that_differ_only_in_a_setting_agree() {
    let part = |(_width, _steps, _addend)| Part { _width, _steps, _addend, ..Part::default() };
    let parts = || Parts {
        a: Signal::default(),
        y: many(PARTS, Signal::default),
        parts: SETTINGS.map(part).into(),
    };
    let design = export(&parts(), "t_").unwrap();
    assert_eq!(design.files.len(), 1 + 3, "the addend is a parameter");
    assert_eq!(first_difference(parts(), &design, 500), None);
}
