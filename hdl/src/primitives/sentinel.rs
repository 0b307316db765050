//! The sentinel, which learns of flipped flip-flops.

use rust_hdl::core::prelude::*;

use crate::Simulate;
use crate::lower::{Primitive, announce};

/// Has the export add check bits to every register of its block, and of all parts of that. Natively no
/// flip-flop flips, so they are not needed.
///
/// A register without a reset must say when it [matters](crate::Reg::matters_if).
#[derive(Default, LogicBlock, Simulate)]
pub struct Sentinel {
    /// The export adds to this that some check bits do not fit.
    pub mismatch: Signal<In, Bit>,
    /// The same within the cycle, but never X. It is junk in the first cycle after a reset.
    pub alarm: Signal<Out, Bit>,
}

impl Logic for Sentinel {
    fn update(&mut self) {
        self.alarm.next = self.mismatch.val();
    }

    fn connect(&mut self) {
        self.alarm.connect();
    }

    fn hdl(&self) -> Verilog {
        announce(Primitive::Sentinel)
    }
}
