//! The arithmetic of reductions.
//!
//! | cycle | an operand |
//! | --- | --- |
//! | 0, 1 | waits while its position's total is read |
//! | 2 | is widened to `f32` if it is narrower, while that total is corrected |
//! | 3 | is aligned with the total, if this is a float add |
//! | 4 | is added; or else is combined with the total |
//! | 5, 6 | is normalised, and rounded |
//! | 7 | is stored as the new total, or narrowed if it is the last |
//! | 8 | is on `result` |
//!
//! Each unit has an `enable`, so that those that a type does not need use no power, and no time in a
//! simulation.

mod control;
mod elementwise;
mod float;
mod half;
mod totals;

pub use control::{DataTypeCode, OperationCode, Position};
pub use float::{FloatAdder, Format, PipelinedAdder};

use self::control::{Control, HALF_BITS, STORING, WIDENING};
use self::half::Half;
use crate::prelude::*;

/// The cycles from an operand to its result, and to the next operand for the same position.
pub const LATENCY: usize = STORING + 1;
/// The cycles from an operand until its total may be found to have failed.
pub const CHECKING: usize = WIDENING;

/// Folds flits element by element, with a running total for each of 16 positions. It takes an
/// operand in every cycle, but one for the same position only every [`LATENCY`] cycles.
#[derive(Default, LogicBlock, Simulate)]
pub struct Alu {
    pub clock: Signal<In, ClockReset>,
    pub valid: Signal<In, Bit>,
    pub operand: Signal<In, Flit>,
    pub operation: Signal<In, OperationCode>,
    pub data_type: Signal<In, DataTypeCode>,
    pub position: Signal<In, Position>,
    /// Starts a fold.
    pub first: Signal<In, Bit>,
    /// Gives the fold's result, and leaves the total as it was.
    pub last: Signal<In, Bit>,
    pub result_valid: Signal<Out, Bit>,
    pub result: Signal<Out, Flit>,
    // If the totals have ECC or a self-test. `FAILED` is about the operand of [`CHECKING`] cycles ago.
    pub upset: Option<Signal<In, Upset>>,
    pub health: Option<Signal<Out, Health>>,
    low: Half,
    high: Half,
    /// Of the stages after the first.
    controls: Vec<Reg<Control>>,
    done: Reg<Bit>,
}

impl Alu {
    pub fn new(fp8: bool) -> Self {
        Self::with_protection(fp8, Protection::NONE)
    }

    pub fn with_protection(fp8: bool, protection: Protection) -> Self {
        let reports = protection.is_on() || protection.has_self_test;
        Self {
            upset: reports.then(Signal::default),
            health: reports.then(Signal::default),
            controls: many(STORING, Reg::default),
            low: Half::new(fp8, protection),
            high: Half::new(fp8, protection),
            ..Self::default()
        }
    }
}

/// The reduction ALU: two halves, since no element is wider than 64 bits.
#[exportable]
impl Logic for Alu {
    fn update(&mut self) {
        let entering = Control {
            valid: self.valid.val(),
            first: self.first.val(),
            last: self.last.val(),
            position: self.position.val(),
            operation: self.operation.val(),
            data_type: self.data_type.val(),
        };
        self.controls[0].d.next = entering;
        for stage in 1..STORING {
            self.controls[stage].d.next = self.controls[stage - 1].q.val();
        }
        let storing = self.controls[STORING - 1].q.val();
        self.done.d.next = storing.valid & storing.last;

        for half in [&mut self.low, &mut self.high] {
            half.controls[0].next = entering;
            for (stage, control) in self.controls.iter().enumerate() {
                half.controls[stage + 1].next = control.q.val();
            }
            half.upset.next = gather!(upset);
        }
        self.low.operand.next = bit_cast_to(self.operand.val(), HALF_BITS);
        self.high.operand.next = self.operand.val().get_bits::<HALF_BITS>(HALF_BITS).into();
        if let Some(health) = &mut self.health {
            health.next = gather!(low.health, high.health);
        }

        self.result_valid.next = self.done.q.val();
        let high = bit_cast_to(self.high.result.val(), FLIT_BITS) << HALF_BITS;
        self.result.next = (bit_cast_to(self.low.result.val(), FLIT_BITS) | high).into();
    }
}
