//! The arithmetic of reductions.
//!
//! | cycle | an operand |
//! | --- | --- |
//! | 0 | is widened to `f32` if it is narrower, while its position's total is read |
//! | 1 | is aligned with that total, if this is a float add |
//! | 2 | is added, and the sum normalised; or else is combined with the total |
//! | 3 | is rounded |
//! | 4 | is stored as the new total, or narrowed if it is the last |
//! | 5 | is on `result` |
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

use flitforge_hdl::prelude::*;
use flitforge_spec::packet::FLIT_BITS;

use self::control::Control;
use self::half::{HALF_BITS, Half};
use crate::ecc::{Health, Protection, UPSET_BITS, Upset};
use crate::fields::Flit;

/// The cycles from an operand to its result, and to the next operand for the same position.
pub const LATENCY: usize = 5;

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
    // One of each, if the totals have ECC. `FAILED` is about the last cycle's operand.
    pub upset: Vec<Signal<In, Upset>>,
    pub health: Vec<Signal<Out, Health>>,
    low: Half,
    high: Half,
    entering: Signal<Local, Control>,
    aligning: Reg<Control>,
    adding: Reg<Control>,
    rounding: Reg<Control>,
    storing: Reg<Control>,
    done: Reg<Bit>,
    _ecc: bool,
}

impl Alu {
    pub fn new(fp8: bool) -> Self {
        Self::with_protection(fp8, Protection::NONE)
    }

    pub fn with_protection(fp8: bool, protection: Protection) -> Self {
        let ecc = protection.is_on();
        Self {
            upset: many(ecc.into(), Signal::default),
            health: many(ecc.into(), Signal::default),
            low: Half::new(fp8, protection),
            high: Half::new(fp8, protection),
            _ecc: ecc,
            ..Self::default()
        }
    }
}

/// The reduction ALU: two halves, since no element is wider than 64 bits.
#[exportable]
impl Logic for Alu {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, aligning, adding, rounding, storing, done);
        clock!(self, clock, low, high);
        self.entering.next.valid = self.valid.val();
        self.entering.next.first = self.first.val();
        self.entering.next.last = self.last.val();
        self.entering.next.position = self.position.val();
        self.entering.next.operation = self.operation.val();
        self.entering.next.data_type = self.data_type.val();
        self.aligning.d.next = self.entering.val();
        self.adding.d.next = self.aligning.q.val();
        self.rounding.d.next = self.adding.q.val();
        self.storing.d.next = self.rounding.q.val();
        self.done.d.next = self.storing.q.val().valid & self.storing.q.val().last;

        self.low.operand.next = bit_cast_to(self.operand.val(), HALF_BITS);
        self.low.entering.next = self.entering.val();
        self.low.aligning.next = self.aligning.q.val();
        self.low.adding.next = self.adding.q.val();
        self.low.storing.next = self.storing.q.val();
        self.high.operand.next = self.operand.val().get_bits::<HALF_BITS>(HALF_BITS).into();
        self.high.entering.next = self.entering.val();
        self.high.aligning.next = self.aligning.q.val();
        self.high.adding.next = self.adding.q.val();
        self.high.storing.next = self.storing.q.val();

        self.low.upset.next = bit_cast_to(0, UPSET_BITS).into();
        if self._ecc {
            self.low.upset.next = self.upset[0].val();
            self.health[0].next = self.low.health.val() | self.high.health.val();
        }
        self.high.upset.next = self.low.upset.next;

        self.result_valid.next = self.done.q.val();
        self.result.next = (bit_cast_to(self.low.result.val(), FLIT_BITS)
            | (bit_cast_to(self.high.result.val(), FLIT_BITS) << HALF_BITS))
            .get_bits::<FLIT_BITS>(0);
    }
}
