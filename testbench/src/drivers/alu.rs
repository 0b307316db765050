//! The pins of the `alu` block, as `docs/integration.md` gives them.

use flitforge_models::Reduction;
use flitforge_spec::latency;
use flitforge_spec::packet::{FLIT_BITS, Flit};

use crate::sim::{SimError, Simulator};

/// What the ALU is given in one cycle.
#[derive(Clone, Copy, Debug)]
pub struct AluInputs {
    /// Without it, the rest mean nothing.
    pub valid: bool,
    /// An element for each lane.
    pub operand: Flit,
    /// The operation and the type.
    pub reduction: Reduction,
    /// Which fold the operand is for.
    pub position: usize,
    /// Starts the fold.
    pub first: bool,
    /// Asks for the result, and leaves the position as it was.
    pub last: bool,
}

/// Why an [`Alu`] cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AluError {
    /// `result_valid` was not as the operands imply.
    #[error(
        "the ALU's result_valid is {} in cycle {cycle}, but must be 1 just {} cycles after each last operand",
        u8::from(*valid),
        Alu::LATENCY
    )]
    #[non_exhaustive]
    Timing {
        /// From the end of the reset.
        cycle: u64,
        /// What it was.
        valid: bool,
    },

    /// The design is not an ALU.
    #[error("the design has no pin `{0}` of the ALU's width")]
    MissingPin(&'static str),

    /// The simulation stopped.
    #[error(transparent)]
    Simulator(#[from] SimError),
}

/// A running ALU, whose `result_valid` is checked in every cycle.
pub struct Alu {
    simulator: Box<dyn Simulator>,
    pins: Pins,
    cycle: u64,
    /// Bit *n* is set if a result is due in *n* cycles.
    due: u32,
}

struct Pins {
    valid: usize,
    operand: usize,
    operation: usize,
    data_type: usize,
    position: usize,
    first: usize,
    last: usize,
    result_valid: usize,
    result: usize,
}

impl Alu {
    /// The folds that it keeps under way.
    pub const POSITIONS: usize = 16;
    /// Cycles from a last operand to its result.
    pub const LATENCY: u64 = latency::ALU;
    /// The fewest cycles from an operand that is not last to the next for its position.
    pub const SPACING: u64 = latency::ALU;

    /// Takes an ALU that has just powered up, and gives it one edge of reset.
    pub fn new(mut simulator: Box<dyn Simulator>) -> Result<Self, AluError> {
        let pin = |name, width| {
            let mut ports = simulator.ports().iter();
            let found = ports.position(|port| port.name == name && port.width == width);
            found.ok_or(AluError::MissingPin(name))
        };
        let pins = Pins {
            valid: pin("valid", 1)?,
            operand: pin("operand", FLIT_BITS)?,
            operation: pin("operation", 4)?,
            data_type: pin("data_type", 4)?,
            position: pin("position", 4)?,
            first: pin("first", 1)?,
            last: pin("last", 1)?,
            result_valid: pin("result_valid", 1)?,
            result: pin("result", FLIT_BITS)?,
        };
        simulator.step(true)?;
        Ok(Self { simulator, pins, cycle: 0, due: 0 })
    }

    /// Runs a cycle, and returns the result that came out in it, if one was due.
    pub fn step(&mut self, inputs: AluInputs) -> Result<Option<Flit>, AluError> {
        let Self { simulator, pins, .. } = self;
        for (pin, value) in [
            (pins.valid, inputs.valid.into()),
            (pins.operation, inputs.reduction.operation().code() as u32),
            (pins.data_type, inputs.reduction.data_type().code() as u32),
            (pins.position, inputs.position as u32),
            (pins.first, inputs.first.into()),
            (pins.last, inputs.last.into()),
        ] {
            simulator.value_mut(pin)[0] = value;
        }
        let words = [0, 32, 64, 96].map(|at| (inputs.operand >> at) as u32);
        simulator.value_mut(pins.operand).copy_from_slice(&words);
        self.due |= u32::from(inputs.valid && inputs.last) << Self::LATENCY;
        self.clock()
    }

    /// As [`step`](Self::step), without an operand.
    pub fn idle(&mut self) -> Result<Option<Flit>, AluError> {
        self.simulator.value_mut(self.pins.valid)[0] = 0;
        self.clock()
    }

    fn clock(&mut self) -> Result<Option<Flit>, AluError> {
        self.simulator.step(false)?;
        let valid = self.simulator.value(self.pins.result_valid) == [1];
        if valid != (self.due & 1 == 1) {
            return Err(AluError::Timing { cycle: self.cycle, valid });
        }
        self.cycle += 1;
        self.due >>= 1;
        let words = self.simulator.value(self.pins.result).iter();
        Ok(valid.then(|| words.rfold(0, |flit, &word| flit << 32 | Flit::from(word))))
    }
}
