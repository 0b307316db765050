//! Builds the chip for a run, and holds what its tests share.

use std::path::Path;
use std::time::Instant;

use flitforge_eda::{Cache, Deadline, EdaError, Tool, Toolbox};
use flitforge_files::Draft;
use flitforge_hdl::folder::{self, Folder};
use flitforge_rtl::Block;
use flitforge_spec::Config;
use serde::Deserialize;
use serde_json::Value;

use super::engine::{Engine, SimulatorKind};
use super::late_reset::WithLateReset;
use super::launch::{Interposed, Launch, NativeChip, PREFIX};
use super::progress::Progress;
use super::revision;
use super::setup::Setup;
use crate::Error;
use crate::sim::{
    BuildOptions, IcarusModel, SimError, VerilatorModel, design_sources, folder_sources, waves,
};

/// A chip that is built for one run. [`Rig::new`](crate::Rig::new) powers up copies of it.
pub struct Build {
    pub(crate) config: Config,
    pub(crate) setup: Setup,
    simulator: SimulatorKind,
    launcher: Option<Box<dyn Launch>>,
    deadline: Option<Instant>,
    /// Made first, so that a file that cannot be written costs no run.
    pub(super) waves: Option<Draft>,
    pub(super) log: Option<Draft>,
}

/// Without a launcher, the time limit was reached first.
type Built = (SimulatorKind, Option<Box<dyn Launch>>);

impl Build {
    /// Checks `setup`, starts the clock of its time limit, and builds.
    pub fn new(
        config: &Config,
        setup: &Setup,
        progress: &dyn Fn(&Progress),
    ) -> Result<Self, Error> {
        let build = Self::unasked(config, setup, progress)?;
        build.check_revision().map(|()| build)
    }

    /// Without asking the chip for its revision, so that none of a user's Verilog runs yet.
    pub(crate) fn unasked(
        config: &Config,
        setup: &Setup,
        progress: &dyn Fn(&Progress),
    ) -> Result<Self, Error> {
        setup.cable.check(config)?;
        setup.engine.check_manifest()?;
        let (deadline, waves, log) =
            (setup.deadline(), setup.draft(&setup.waves)?, setup.draft(&setup.log)?);
        progress(&Progress::BUILDING);
        let (simulator, launcher) = compile(config, setup, deadline, false)?;
        let launcher = launcher.map(|chip| match setup.interposer.clone() {
            Some(interposer) => Box::new(Interposed(interposer, chip)),
            None => chip,
        });
        let (config, setup) = (config.clone(), setup.clone());
        Ok(Self { config, setup, simulator, launcher, deadline, waves, log })
    }

    /// Refuses a folder whose chip says that it is of another revision. This runs the Verilog.
    pub(crate) fn check_revision(&self) -> Result<(), Error> {
        match self.setup.engine.folder().zip(self.launcher()) {
            Some((folder, chip)) => revision::check_register(folder, &self.config, chip),
            None => Ok(()),
        }
    }

    /// What runs the chip.
    pub fn simulator(&self) -> SimulatorKind {
        self.simulator
    }

    /// `None` if the time limit was reached before the build had ended.
    pub fn launcher(&self) -> Option<&dyn Launch> {
        self.launcher.as_deref()
    }

    /// When the run reaches its time limit.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// The same chip, able to write waves. `None` if the time limit is reached first.
    pub(super) fn traced(&self) -> Result<Option<Box<dyn Launch>>, Error> {
        Ok(compile(&self.config, &self.setup, self.deadline, true)?.1)
    }
}

fn compile(
    config: &Config,
    setup: &Setup,
    deadline: Option<Instant>,
    is_traced: bool,
) -> Result<Built, Error> {
    let (simulator, launcher) = compile_chip(config, setup, deadline, is_traced)?;
    Ok((simulator, launcher.map(|chip| Box::new(WithLateReset::new(config, chip)) as _)))
}

fn compile_chip(
    config: &Config,
    setup: &Setup,
    deadline: Option<Instant>,
    is_traced: bool,
) -> Result<Built, Error> {
    if setup.engine == Engine::Native {
        return Ok(native(config));
    }
    let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let toolbox = Toolbox::from_env().map_err(SimError::from)?;
    with_tools(config, setup, toolbox, left.map_or(Deadline::NEVER, Deadline::after), is_traced)
}

fn native(config: &Config) -> Built {
    (SimulatorKind::Native, Some(Box::new(NativeChip(config.clone()))))
}

fn with_tools(
    config: &Config,
    setup: &Setup,
    toolbox: Toolbox,
    deadline: Deadline,
    is_traced: bool,
) -> Result<Built, Error> {
    let folder = setup.engine.folder().map(|path| read_folder(path, config)).transpose()?;
    let (simulator, tool) = match setup.engine {
        Engine::Icarus(_) => (SimulatorKind::Icarus, Tool::Icarus),
        _ => (SimulatorKind::Verilator, Tool::Verilator),
    };
    // A Verilator that is there but unusable stays an error: its user expects it to run.
    match toolbox.locate(tool) {
        Err(EdaError::Missing(_)) if setup.engine == Engine::Automatic => {
            return Ok(native(config));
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
            return Ok(Box::new(IcarusModel::build(&sources, &design.ports, &toolbox, deadline)?));
        }
        let options = BuildOptions::new(toolbox, Cache::from_env()?).deadline(deadline);
        let options = options.traced(is_traced).covered(setup.coverage && !is_traced);
        let options = options.only_in(waves::top_instances(&design, &setup.waves_scopes));
        Ok(Box::new(match &folder {
            Some(folder) => VerilatorModel::of_folder(folder, &design, &options)?,
            None => VerilatorModel::of_design(&design, &options)?,
        }))
    };
    let launcher = match compile() {
        Err(SimError::Tool(EdaError::TimedOut { .. })) => None,
        launcher => Some(launcher?),
    };
    Ok((simulator, launcher))
}

/// Against a model of another configuration, good Verilog would fail in puzzling ways.
fn read_folder(path: &Path, config: &Config) -> Result<Folder, Error> {
    let folder = folder::read(path)?;
    let keys = |config: &Config| serde_json::to_value(config.keys()).expect("they are plain data");
    let every_key =
        |stored: &Value| Config::deserialize(stored).map_or(stored.clone(), |it| keys(&it));
    let (wanted, generated) = (keys(config), folder.config.as_ref().map(every_key));
    let differences: Vec<_> = (generated.iter().filter_map(Value::as_object).flatten())
        .filter(|&(key, value)| wanted[key] != *value)
        .map(|(key, value)| format!("{key} = {value}, but this design has {}", wanted[key]))
        .collect();
    if differences.is_empty() {
        Ok(folder)
    } else {
        Err(Error::OtherDesign { folder: path.to_owned(), differences })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_verilator_only_the_automatic_engine_falls_back() {
        let simulator = |engine| {
            let (setup, nowhere) =
                (Setup { engine, ..Setup::default() }, tempfile::tempdir().unwrap());
            let config = Config::from_preset("mini", &[]).unwrap();
            with_tools(
                &config,
                &setup,
                Toolbox::in_folders([nowhere.path()]),
                Deadline::NEVER,
                false,
            )
            .map(|built| built.0)
        };
        assert_eq!(simulator(Engine::Automatic).unwrap(), SimulatorKind::Native);
        let missing = simulator(Engine::Verilator).unwrap_err();
        assert!(
            matches!(missing, Error::Simulator(SimError::Tool(EdaError::Missing(_)))),
            "{missing}"
        );
    }
}
