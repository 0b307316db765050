//! Chooses a simulator, and builds the chip for it.

mod revision;

use std::fmt;
use std::path::{Path, PathBuf};

use flitforge_eda::{Cache, Deadline, EdaError, Tool, Toolbox};
use flitforge_hdl::folder::{self, Folder};
use flitforge_rtl::{Block, Switch};
use flitforge_spec::Config;
use serde::{Deserialize, Serialize};

use crate::sim::{
    BuildOptions, CodePoints, IcarusModel, Native, SimError, Simulator, VerilatorModel,
    design_sources, folder_sources,
};
use crate::{Error, Setup};

/// The prefix of the top module in a folder that has no manifest to name it.
const PREFIX: &str = "sw_";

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

    /// Refuses a folder whose chip says that it is of another revision. This runs the Verilog.
    pub(crate) fn check_register(&self, config: &Config, chip: &dyn Launch) -> Result<(), Error> {
        self.folder().map_or(Ok(()), |folder| revision::check_register(folder, config, chip))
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

/// Powers up any number of copies of one chip.
pub trait Launch: Sync {
    /// Powers up one.
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error>;

    /// The code coverage of those that have ended, if it is measured.
    fn code_points(&self) -> Option<CodePoints> {
        None
    }

    /// What decides its behaviour, besides this program and the configuration.
    fn identity(&self) -> &str {
        ""
    }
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

    fn code_points(&self) -> Option<CodePoints> {
        self.code_points()
    }

    fn identity(&self) -> &str {
        &self.identity
    }
}

impl Launch for IcarusModel {
    fn launch(&self, _: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        match waves {
            Some(path) => Err(Error::bad_option("waves", path.display(), "left out under Icarus")),
            None => Ok(Box::new(self.start()?)),
        }
    }
}

pub(crate) struct Build {
    pub simulator: SimulatorKind,
    /// `None` if the time limit was reached first.
    pub launcher: Option<Box<dyn Launch>>,
}

impl Build {
    pub fn new(config: &Config, setup: &Setup) -> Result<Self, Error> {
        let build = Self::unasked(config, setup)?;
        build.launcher.iter().try_for_each(|chip| setup.engine.check_register(config, &**chip))?;
        Ok(build)
    }

    /// Without asking the chip for its revision, so that none of a user's Verilog runs yet.
    pub fn unasked(config: &Config, setup: &Setup) -> Result<Self, Error> {
        if setup.engine == Engine::Native {
            return Ok(Self::native(config));
        }
        Self::with_tools(config, setup, Toolbox::from_env().map_err(SimError::from)?)
    }

    pub fn with_tools(config: &Config, setup: &Setup, toolbox: Toolbox) -> Result<Self, Error> {
        let deadline = setup.time_limit.map_or(Deadline::NEVER, Deadline::after);
        let folder = setup.engine.folder().map(|path| read_folder(path, config)).transpose()?;
        let (simulator, tool) = match setup.engine {
            Engine::Icarus(_) => (SimulatorKind::Icarus, Tool::Icarus),
            _ => (SimulatorKind::Verilator, Tool::Verilator),
        };
        // A Verilator that is there but unusable stays an error: its user expects it to run.
        match toolbox.find(tool) {
            Err(EdaError::Missing(_)) if setup.engine == Engine::Automatic => {
                return Ok(Self::native(config));
            }
            found => found.map_err(SimError::from)?,
        };

        let design = flitforge_rtl::generate(config, Block::Switch, PREFIX)?;
        let compile = || -> Result<Box<dyn Launch>, SimError> {
            if simulator == SimulatorKind::Icarus {
                let sources = match &folder {
                    Some(folder) => folder_sources(folder, Some(&design.top))?,
                    None => design_sources(&design)?,
                };
                return Ok(Box::new(IcarusModel::build(
                    &sources,
                    &design.ports,
                    &toolbox,
                    deadline,
                )?));
            }
            let options = BuildOptions::new(toolbox, Cache::from_env()?).deadline(deadline);
            let options = options.traced(setup.waves.is_some()).covered(setup.coverage);
            Ok(Box::new(match &folder {
                Some(folder) => VerilatorModel::of_folder(folder, &design, &options)?,
                None => VerilatorModel::of_design(&design, &options)?,
            }))
        };
        let launcher = match compile() {
            Err(SimError::Tool(EdaError::TimedOut { .. })) => None,
            launcher => Some(launcher?),
        };
        Ok(Self { simulator, launcher })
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
