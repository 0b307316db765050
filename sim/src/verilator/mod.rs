//! Simulates Verilog by compiling it with Verilator into a library, and loading that.

mod build;
mod collisions;
mod coverage;
mod flags;
mod library;
mod options;
mod ports;
mod sharing;
mod units;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use flitforge_eda::{EdaError, Sources};
use flitforge_hdl::folder::Folder;
use flitforge_hdl::{Design, Port};

use self::build::Builder;
pub use self::coverage::{CodePoint, CodePoints};
use self::library::Shim;
pub use self::library::VerilatorSimulator;
pub use self::options::BuildOptions;
use self::ports::Interface;
use super::{SimError, design_sources, folder_sources};

/// Compiled Verilog, from which any number of simulations can start, on any threads.
#[derive(Clone, Debug)]
pub struct VerilatorModel {
    shim: Arc<Shim>,
    traced: bool,
    /// A digest of the Verilog and of how it was built.
    pub identity: String,
}

impl VerilatorModel {
    /// Compiles `sources`, or finds them compiled in the cache. Their top module must have exactly
    /// `ports`, and also `clk` and `rst` if it is `clocked`.
    pub fn build(
        sources: &Sources,
        ports: &[Port],
        clocked: bool,
        options: &BuildOptions,
    ) -> Result<Self, SimError> {
        Self::with_directives(sources, Interface::new(ports, clocked), "", options)
    }

    fn like(design: &Design, sources: &Sources, options: &BuildOptions) -> Result<Self, SimError> {
        let interface = Interface::new(&design.ports, design.clocked);
        Self::with_directives(sources, interface, &sharing::directives(design), options)
    }

    fn with_directives(
        sources: &Sources,
        interface: Interface,
        directives: &str,
        options: &BuildOptions,
    ) -> Result<Self, SimError> {
        let directives = &(directives.to_owned() + &options.trace_directives());
        let (entry, identity) = Builder::new(options)?.model(sources, &interface, directives)?;
        Ok(Self {
            shim: Arc::new(Shim::load(&entry, interface, options.covered)?),
            traced: options.traced,
            identity,
        })
    }

    /// [Builds](Self::build) an exported design.
    pub fn of_design(design: &Design, options: &BuildOptions) -> Result<Self, SimError> {
        Self::like(design, &design_sources(design)?, options)
    }

    /// [Builds](Self::build) a user's Verilog that stands in for `design`. Of `design`, only the
    /// ports count, and the top module's name if the folder has no manifest. Modules that
    /// still have their generated names simulate faster.
    pub fn of_folder(
        folder: &Folder,
        design: &Design,
        options: &BuildOptions,
    ) -> Result<Self, SimError> {
        Self::like(design, &folder_sources(folder, Some(&design.top))?, options)
    }

    /// In a covered build: of all its simulations that have ended.
    pub fn code_points(&self) -> Option<CodePoints> {
        self.shim.code_points()
    }

    /// Powers the design up, with registers, RAMs and X values drawn from `seed`.
    ///
    /// `waves` is a VCD file to write, and needs a [traced](BuildOptions::traced) build. What the
    /// design prints goes to standard error.
    pub fn start(&self, seed: u64, waves: Option<&Path>) -> Result<VerilatorSimulator, SimError> {
        if waves.is_some() && !self.traced {
            return Err(EdaError::BadInput("waves need a traced build".into()).into());
        }
        let waves = waves.map(|path| File::create(path).map_err(EdaError::at(path))).transpose()?;
        VerilatorSimulator::start(Arc::clone(&self.shim), seed, waves)
    }
}
