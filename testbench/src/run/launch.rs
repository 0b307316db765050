//! Powers up chips, whatever simulates them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use flitforge_hdl::Port;
use flitforge_rtl::Switch;
use flitforge_spec::Config;

use crate::Error;
use crate::sim::{CodePoints, IcarusModel, Native, SimError, Simulator, VerilatorModel};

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

/// Powers up chips whose reset takes so many edges to arrive. A bench sees only the edge at which it does.
pub(super) struct WithLateReset(pub u64, pub Box<dyn Launch>);

impl Launch for WithLateReset {
    fn launch(&self, seed: u64, waves: Option<&Path>) -> Result<Box<dyn Simulator>, Error> {
        Ok(Box::new(LateReset { delay: self.0, chip: self.1.launch(seed, waves)? }))
    }

    fn code_points(&self) -> Option<CodePoints> {
        self.1.code_points()
    }

    fn identity(&self) -> &str {
        self.1.identity()
    }
}

struct LateReset {
    delay: u64,
    chip: Box<dyn Simulator>,
}

impl Simulator for LateReset {
    fn ports(&self) -> &[Port] {
        self.chip.ports()
    }

    fn value(&self, port: usize) -> &[u32] {
        self.chip.value(port)
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        self.chip.value_mut(port)
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        self.chip.step(reset)?;
        (0..if reset { self.delay } else { 0 }).try_for_each(|_| self.chip.step(false))
    }

    fn settle(&mut self, reset: bool) -> Result<(), SimError> {
        self.chip.settle(reset)
    }

    fn pause_waves(&mut self, is_paused: bool) {
        self.chip.pause_waves(is_paused);
    }
}
