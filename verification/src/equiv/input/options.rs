//! The choices of `equiv`.

use std::path::PathBuf;
use std::time::Duration;

/// How to compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The top module. By default that of a folder's manifest, or else the one that no other uses.
    pub top: Option<String>,
    /// The gate side's, if it has another name.
    pub gate_top: Option<String>,
    /// Macros for both designs, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Where `` `include `` looks.
    pub include_folders: Vec<PathBuf>,
    /// As `NAME=NUMBER`, for each top that has that parameter.
    pub parameters: Vec<String>,
    /// Define the cells of a netlist.
    pub liberty: Vec<PathBuf>,
    /// Inputs that keep one value, as `NAME=NUMBER`.
    pub holds: Vec<String>,
    /// Outputs that are not compared.
    pub ignored: Vec<String>,
    /// Modules that are compared at their pins, though they have a body.
    pub black_boxes: Vec<String>,
    /// The reset input, by default the one that is named as such. It is active low if its name says
    /// so, or has a `!` before it.
    pub reset: Option<String>,
    /// Whether outputs count only from the cycle after the reset.
    pub after_reset: bool,
    /// By default both readings count, and must agree.
    pub reading: Option<Reading>,
    /// Where a counterexample goes. By default, to a new file in the temporary folder.
    pub waves: Option<PathBuf>,
    /// The time for a module that takes the sequential solvers, and for following a difference up
    /// to the top. 30 s by default. The top has ten times that, while no difference is known.
    pub effort: Duration,
    /// For the whole run. One that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
}

/// Whose reading of the Verilog counts, where there are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A synthesis tool's.
    Synthesis,
    /// A simulator's.
    Simulation,
}

impl Default for Options {
    fn default() -> Self {
        let (top, gate_top, defines, include_folders, parameters, liberty) = Default::default();
        let (holds, ignored, black_boxes, reset, after_reset) = Default::default();
        let (reading, waves, time_limit) = Default::default();
        Self {
            top,
            gate_top,
            defines,
            include_folders,
            parameters,
            liberty,
            holds,
            ignored,
            black_boxes,
            reset,
            after_reset,
            reading,
            waves,
            effort: Duration::from_secs(30),
            time_limit,
        }
    }
}

/// The name of `NAME=NUMBER`, and the number's bits with the lowest first, without leading zeros.
pub fn setting(text: &str) -> Result<(&str, Vec<bool>), String> {
    let parse = || {
        let (name, number) = text.rsplit_once('=')?;
        let number = number.trim().to_lowercase().replace('_', "");
        let digits = number
            .split_once('\'')
            .map(|(_, it)| it)
            .or(number.strip_prefix('0').filter(|it| it.len() > 1));
        let (radix, digits) = match digits.and_then(|it| it.split_at_checked(1)) {
            Some(("h" | "x", digits)) => (16, digits),
            Some(("b", digits)) => (2, digits),
            Some(("o", digits)) => (8, digits),
            Some(("d", digits)) => (10, digits),
            _ => (10, &*number),
        };
        let value = u128::from_str_radix(digits, radix).ok()?;
        Some((
            name.trim(),
            (0..128 - value.leading_zeros()).map(|bit| value >> bit & 1 == 1).collect(),
        ))
    };
    parse().ok_or_else(|| {
        format!("`{text}` is not NAME=NUMBER, such as mode=3, mode=0x1f or mode=2'b01")
    })
}
