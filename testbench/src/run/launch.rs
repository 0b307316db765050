//! Powers up chips, whatever simulates them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use flitforge_rtl::Switch;
use flitforge_spec::Config;

use crate::Error;
use crate::sim::{CodePoints, IcarusModel, Native, Simulator, VerilatorModel};

/// The prefix of the top module in a folder that has no manifest to name it.
pub(super) const PREFIX: &str = "sw_";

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

pub(super) struct NativeChip(pub Config);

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

/// Stands between the bench and each chip. With one that tampers with pins, you can see a check fail.
#[derive(Clone)]
pub struct Interposer(Arc<Wrap>);

type Wrap = dyn Fn(Box<dyn Simulator>) -> Box<dyn Simulator> + Send + Sync;

impl Interposer {
    /// `wrap` gets each chip as it powers up, and gives what the bench is to see in its place.
    pub fn new(
        wrap: impl Fn(Box<dyn Simulator>) -> Box<dyn Simulator> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(wrap))
    }
}

impl fmt::Debug for Interposer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Interposer")
    }
}

pub(super) struct Interposed(pub Interposer, pub Box<dyn Launch>);

impl Launch for Interposed {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        self.1.launch(seed, waves).map(&*self.0.0)
    }

    fn code_points(&self) -> Option<CodePoints> {
        self.1.code_points()
    }

    fn identity(&self) -> &str {
        self.1.identity()
    }
}
