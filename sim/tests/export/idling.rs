//! A block whose outputs all hang on one condition is printed as an `if`.

use flitforge_hdl::export;
use flitforge_hdl::prelude::*;

use crate::first_difference;
use flitforge_sim::testing::assert_accepted;

#[derive(Default, LogicBlock, Simulate)]
struct Mixer {
    pub a: Signal<In, Bits<70>>,
    pub b: Signal<In, Bits<70>>,
    pub s: Signal<In, Bits<3>>,
    pub mixed: Signal<Out, Bits<70>>,
    pub picked: Signal<Out, Bit>,
    /// Both branches and the condition need it.
    shared: Signal<Local, Bits<70>>,
    sum: Signal<Local, Bits<70>>,
    _picks_when_idle: bool,
}

#[exportable]
impl Logic for Mixer {
    #[hdl_gen]
    fn update(&mut self) {
        self.shared.next = self.a.val() ^ self.b.val();
        self.sum.next = self.shared.val() + (self.b.val() >> 3);
        self.mixed.next = (self.sum.val() & (self.sum.val() << 1)) - !self.shared.val();
        self.picked.next = self.sum.val().get_bits::<8>(9).get_bit(self.s.val().index());
        if self.shared.val().get_bit(69) {
            self.mixed.next = self.shared.val();
            if !self._picks_when_idle {
                self.picked.next = false;
            }
        }
    }
}

#[test]
fn a_block_that_can_idle_agrees() {
    for picks_when_idle in [false, true] {
        let mixer = || Mixer { _picks_when_idle: picks_when_idle, ..Mixer::default() };
        let design = export(&mixer(), "t_").unwrap();
        assert_eq!(design.files[0].text.contains("always @*"), !picks_when_idle);
        assert_accepted(&design);
        assert_eq!(first_difference(mixer(), &design, 2000), None);
    }
}
