//! The simulators that a run can ask for.

use std::fmt;
use std::path::{Path, PathBuf};

use flitforge_hdl::folder;
use serde::{Deserialize, Serialize};

use super::revision;
use crate::Error;

/// What is to simulate the chip.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Verilator if it is installed, and else the native simulator.
    #[default]
    Automatic,
    /// The Rust itself, which needs no tool and is slow.
    Native,
    /// Verilator, on freshly generated Verilog.
    Verilator,
    /// Verilator, on the Verilog in this folder.
    Verilog(PathBuf),
    /// Icarus, which has unknown values and is very slow: on the Verilog in this folder, or on fresh.
    Icarus(Option<PathBuf>),
}

impl Engine {
    /// The user's Verilog, if that is what runs.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Verilog(folder) | Self::Icarus(Some(folder)) => Some(folder),
            _ => None,
        }
    }

    /// The user's files that it may read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.folder().map(folder::inputs).unwrap_or_default()
    }

    /// Refuses a folder whose manifest is of another revision of the chip.
    pub fn check_manifest(&self) -> Result<(), Error> {
        self.folder().map_or(Ok(()), revision::check_manifest)
    }
}

/// What did simulate the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SimulatorKind {
    /// The Rust itself.
    Native,
    /// Verilator.
    Verilator,
    /// Icarus Verilog.
    Icarus,
    /// No RTL ran, but only the golden fabric.
    Golden,
}

impl fmt::Display for SimulatorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Verilator => "verilator",
            Self::Icarus => "icarus",
            Self::Golden => "golden",
        })
    }
}
