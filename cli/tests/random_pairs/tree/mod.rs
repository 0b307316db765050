//! A small design as a typed tree.

mod constructs;
mod driver;
mod ids;
mod logic;
mod other_reading;

pub use self::ids::{CLOCK, ENABLE, FIRST_DATA_INPUT, Id, RESET, SECOND_CLOCK};
pub use constructs::Construct;
pub use logic::{Case, Expression, Guard, Hiding, Pragma, Slice, Statement};

#[derive(Clone, PartialEq)]
pub struct Design {
    pub signals: Vec<Signal>,
    pub reset_is_low: bool,
}

#[derive(Clone, PartialEq)]
pub struct Signal {
    pub name: String,
    pub width: u32,
    pub signed: bool,
    pub driver: Driver,
    pub in_submodule: bool,
}

#[derive(Clone, PartialEq)]
pub enum Driver {
    Input,
    Output(Expression),
    Wire(Expression),
    Undriven,
    TwoConstants([u32; 2]),
    /// Starts by assigning an input, as an `always @*` that reads none would never run.
    Block {
        first: Id,
        body: Statement,
    },
    /// A `case` on an input with no default, which holds its value in a simulator.
    OpenCase(Case),
    /// Reads the first two data inputs, and lists the second only if `complete`.
    ListedBlock {
        value: Expression,
        complete: bool,
    },
    /// Assigns `value` to a temporary, and adds that to the first data input.
    Temporary {
        value: Expression,
        read_first: bool,
    },
    FlipFlop(FlipFlop),
    Latch(Latch),
    /// The signal is its read data.
    Ram(Ram),
}

#[derive(Clone, PartialEq)]
pub struct FlipFlop {
    pub clock: Clock,
    pub falling: bool,
    pub reset: Option<Reset>,
    pub initial: Option<u32>,
    pub enable: Option<Expression>,
    pub body: Statement,
    pub encoding: Encoding,
}

#[derive(Clone, PartialEq)]
pub enum Clock {
    Main,
    Second,
    Inverted,
    TiedOff,
    Divided {
        initial: Option<u32>,
    },
    LatchAndGate {
        enable: Expression,
        open_in_reset: bool,
    },
    /// The clock and the enable input, with no latch.
    BareAnd,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Reset {
    pub asynchronous: bool,
    pub tied_off: bool,
    pub value: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Binary,
    Inverted,
    OneHot,
}

#[derive(Clone, PartialEq)]
pub struct Latch {
    /// An input, so that the latch has closed before its data can change.
    pub control: Id,
    pub open_when_high: bool,
    pub initial: Option<u32>,
    pub data: Expression,
}

#[derive(Clone, PartialEq)]
pub struct Ram {
    pub words: u32,
    pub initial: Option<u32>,
    pub read_address: Slice,
    pub writers: Vec<Writer>,
    /// Each writer has a block of its own.
    pub racing: bool,
}

#[derive(Clone, PartialEq)]
pub struct Writer {
    pub enable: Slice,
    pub address: Slice,
    pub data: Expression,
}

impl Design {
    pub fn ids(&self, wanted: impl Fn(&Driver) -> bool) -> Vec<Id> {
        (0..self.signals.len()).filter(|&id| wanted(&self.signals[id].driver)).collect()
    }
}

impl Clock {
    /// A clock that settles from X to 0 has a falling edge in a simulator, and none in hardware.
    pub fn may_fall(&self) -> bool {
        !matches!(self, Self::TiedOff | Self::Divided { .. })
    }
}
