//! A cell: its ports, and what it does.

use super::Function;
use super::function::Pin;

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub ports: Vec<Port>,
    pub behaviour: Behaviour,
}

/// A bus is one port, and each member of a bundle is one. An internal pin is none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    pub name: String,
    pub role: Role,
    /// Of a bus: `bit_from` and `bit_to`.
    pub range: Option<[i64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Input,
    Output,
    Inout,
    Power,
    Ground,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    /// A tap, fill, diode or decap cell has neither outputs nor stores.
    Known { outputs: Vec<Output>, stores: Vec<Store> },
    /// No output has a function, as in an SRAM.
    Macro,
    /// What is not understood, as a noun phrase, with its file and line. Ports may then be missing.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub pin: Pin,
    pub value: Function,
    /// When the pin is not driven.
    pub floats: Option<Function>,
}

/// One bit of state.
#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub kind: StoreKind,
    pub clear: Function,
    pub preset: Function,
    /// Each of the two variables, while `clear` and `preset` are both active.
    pub both: [Level; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub enum StoreKind {
    /// Takes `next` when `clock` rises.
    FlipFlop { clock: Function, next: Function },
    /// Follows `data` while `enable` is high.
    Latch { enable: Function, data: Function },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Low,
    High,
    Unchanged,
    Unknown,
}

impl Store {
    /// Without a clear or a preset.
    pub(super) fn latch(enable: Function, data: Function) -> Self {
        Self {
            kind: StoreKind::Latch { enable, data },
            clear: Function::Constant(false),
            preset: Function::Constant(false),
            both: [Level::Unknown; 2],
        }
    }
}
