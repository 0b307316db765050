//! Chooses a simulator, and builds the chip for it.

use std::fmt;
use std::path::{Path, PathBuf};

use flitforge_eda::{Cache, Deadline, EdaError, Tool, Toolbox};
use flitforge_hdl::folder::{self, Folder};
use flitforge_rtl::{Block, Switch};
use flitforge_spec::Config;
use serde::Serialize;

use crate::sim::{BuildOptions, Native, SimError, Simulator, VerilatorModel};
use crate::{Error, Setup};

/// The prefix of the top module in a folder that has no manifest to name it.
const PREFIX: &str = "sw_";

/// What is to simulate the chip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
}

/// What did simulate the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SimulatorKind {
    /// The Rust itself.
    Native,
    /// Verilator.
    Verilator,
}

impl fmt::Display for SimulatorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Verilator => "verilator",
        })
    }
}

/// Powers up any number of copies of one chip.
pub(crate) trait Launch {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error>;
}

struct NativeChip(Config);

impl Launch for NativeChip {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        Ok(Box::new(Native::start(|| Switch::new(&self.0), seed, waves)?))
    }
}

impl Launch for VerilatorModel {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        Ok(Box::new(self.start(seed, waves)?))
    }
}

pub(crate) struct Build {
    pub simulator: SimulatorKind,
    /// `None` if the time limit was reached first.
    pub launcher: Option<Box<dyn Launch>>,
}

impl Build {
    pub fn new(config: &Config, setup: &Setup) -> Result<Self, Error> {
        if setup.engine == Engine::Native {
            return Ok(Self::native(config));
        }
        Self::with_tools(config, setup, Toolbox::from_env().map_err(SimError::from)?)
    }

    pub fn with_tools(config: &Config, setup: &Setup, toolbox: Toolbox) -> Result<Self, Error> {
        let deadline = setup.time_limit.map_or(Deadline::NEVER, Deadline::after);
        let folder = match &setup.engine {
            Engine::Verilog(path) => Some(read_folder(path, config)?),
            _ => None,
        };
        // A Verilator that is there but unusable stays an error: its user expects it to run.
        match toolbox.find(Tool::Verilator) {
            Err(EdaError::Missing(_)) if setup.engine == Engine::Automatic => {
                return Ok(Self::native(config));
            }
            found => found.map_err(SimError::from)?,
        };

        let design = flitforge_rtl::generate(config, Block::Switch, PREFIX)?;
        let cache = Cache::from_env().map_err(SimError::from)?;
        let options =
            BuildOptions::new(toolbox, cache).deadline(deadline).traced(setup.waves.is_some());
        let model = match &folder {
            Some(folder) => VerilatorModel::of_folder(folder, &design, &options),
            None => VerilatorModel::of_design(&design, &options),
        };
        let launcher: Option<Box<dyn Launch>> = match model {
            Err(SimError::Tool(EdaError::TimedOut { .. })) => None,
            model => Some(Box::new(model?)),
        };
        Ok(Self { simulator: SimulatorKind::Verilator, launcher })
    }

    fn native(config: &Config) -> Self {
        let launcher = Box::new(NativeChip(config.clone()));
        Self { simulator: SimulatorKind::Native, launcher: Some(launcher) }
    }
}

/// Against a model of another configuration, good Verilog would fail in puzzling ways.
fn read_folder(path: &Path, config: &Config) -> Result<Folder, Error> {
    let folder = folder::read(path)?;
    let wanted = serde_json::to_value(config).expect("a configuration is plain data");
    let generated = folder.config.as_ref().and_then(|config| config.as_object());
    let differences: Vec<_> = (generated.into_iter().flatten())
        .filter(|&(key, value)| wanted[key] != *value)
        .map(|(key, value)| format!("{key} = {value}, but this design has {}", wanted[key]))
        .collect();
    if differences.is_empty() {
        Ok(folder)
    } else {
        Err(Error::OtherDesign { folder: path.to_owned(), differences })
    }
}
