//! The loaded shim (`cpp/shim.cpp`), and one simulation in it. All `unsafe` code is here.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use flitforge_eda::CacheEntry;
use flitforge_hdl::Port;
use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::build::LIBRARY;
use super::coverage::{CodePoints, Collector};
use super::ports::Interface;
use crate::{SimError, Simulator};

/// Null, or why the simulation stopped.
type Outcome = *const c_char;
/// How an outcome from `cpp/waves.h` starts.
const WAVES_FAILED: &str = "cannot write the waves: ";

#[derive(Debug)]
pub(super) struct Shim {
    new: unsafe extern "C" fn(seed: u64) -> *mut c_void,
    power_up: unsafe extern "C" fn(*mut c_void, waves_descriptor: c_int) -> Outcome,
    step: unsafe extern "C" fn(*mut c_void, words: *mut u32, reset: bool) -> Outcome,
    settle: unsafe extern "C" fn(*mut c_void, words: *mut u32, reset: bool) -> Outcome,
    pause_waves: unsafe extern "C" fn(*mut c_void, is_paused: bool),
    counters: unsafe extern "C" fn(*mut c_void, count: &mut usize) -> *const *const u32,
    describe_counters: unsafe extern "C" fn(*mut c_void) -> *const c_char,
    delete: unsafe extern "C" fn(*mut c_void),
    interface: Interface,
    /// In a covered build.
    coverage: Option<Collector>,
    _library: Library,
}

impl Shim {
    /// `entry` must have been built for `interface`.
    pub fn load(entry: &CacheEntry, interface: Interface, covered: bool) -> Result<Self, SimError> {
        let shim = Self::open(&entry.path().join(LIBRARY), interface);
        let shim = shim.map_err(|error| SimError::Load(error.to_string()))?;
        Ok(Self { coverage: covered.then(Collector::default), ..shim })
    }

    /// In a covered build: of all its simulations that have ended.
    pub fn code_points(&self) -> Option<CodePoints> {
        let collector = self.coverage.as_ref()?;
        // SAFETY: the simulation is new, and owns the text, which is read before it is deleted.
        unsafe {
            let simulation = (self.new)(0);
            let descriptions = CStr::from_ptr((self.describe_counters)(simulation));
            let points = collector.points(&descriptions.to_string_lossy());
            (self.delete)(simulation);
            Some(points)
        }
    }

    fn open(path: &Path, interface: Interface) -> Result<Self, libloading::Error> {
        // SAFETY: we built the library, from a shim that defines these functions with these types,
        // and it stays loaded for as long as the pointers are kept.
        unsafe {
            // Bound now, so that a DPI function that nothing defines is an error and not a crash.
            let library = Library::open(Some(path), RTLD_NOW | RTLD_LOCAL)?;
            Ok(Self {
                new: *library.get(b"flitforge_new")?,
                power_up: *library.get(b"flitforge_power_up")?,
                step: *library.get(b"flitforge_step")?,
                settle: *library.get(b"flitforge_settle")?,
                pause_waves: *library.get(b"flitforge_pause_waves")?,
                counters: *library.get(b"flitforge_counters")?,
                describe_counters: *library.get(b"flitforge_describe_counters")?,
                delete: *library.get(b"flitforge_delete")?,
                interface,
                coverage: None,
                _library: library,
            })
        }
    }
}

/// A running [`VerilatorModel`](super::VerilatorModel).
#[derive(Debug)]
pub struct VerilatorSimulator {
    shim: Arc<Shim>,
    simulation: *mut c_void,
    words: Box<[u32]>,
    /// Kept open for the simulation, which writes to its descriptor.
    _waves: Option<File>,
}

// SAFETY: the simulation belongs to this value alone, and every call into the shim first makes it
// the current one of the calling thread.
unsafe impl Send for VerilatorSimulator {}

impl VerilatorSimulator {
    pub(super) fn start(shim: Arc<Shim>, seed: u64, waves: Option<File>) -> Result<Self, SimError> {
        let descriptor = waves.as_ref().map_or(-1, File::as_raw_fd);
        let words = vec![0; shim.interface.words()].into();
        // SAFETY: any seed will do.
        let simulation = unsafe { (shim.new)(seed) };
        let simulator = Self { shim, simulation, words, _waves: waves };
        // SAFETY: the simulation is new, and the descriptor stays open until it is deleted.
        unsafe { result((simulator.shim.power_up)(simulation, descriptor))? };
        Ok(simulator)
    }
}

impl Simulator for VerilatorSimulator {
    fn ports(&self) -> &[Port] {
        &self.shim.interface.ports
    }

    fn value(&self, port: usize) -> &[u32] {
        &self.words[self.shim.interface.places[port].clone()]
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        &mut self.words[self.shim.interface.places[port].clone()]
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        // SAFETY: the simulation is alive, and `words` has the layout that the shim was built for.
        unsafe { result((self.shim.step)(self.simulation, self.words.as_mut_ptr(), reset)) }
    }

    fn settle(&mut self, reset: bool) -> Result<(), SimError> {
        // SAFETY: as in `step`.
        unsafe { result((self.shim.settle)(self.simulation, self.words.as_mut_ptr(), reset)) }
    }

    fn pause_waves(&mut self, is_paused: bool) {
        // SAFETY: the simulation is alive.
        unsafe { (self.shim.pause_waves)(self.simulation, is_paused) }
    }
}

impl Drop for VerilatorSimulator {
    fn drop(&mut self) {
        if let Some(collector) = &self.shim.coverage {
            let mut count = 0;
            // SAFETY: the simulation is alive, and owns the list and the counters that it points to.
            unsafe {
                let first = (self.shim.counters)(self.simulation, &mut count);
                let counters = if count == 0 { &[] } else { slice::from_raw_parts(first, count) };
                collector.add(counters.iter().map(|&counter| *counter));
            }
        }
        // SAFETY: the simulation is alive, and is not used again.
        unsafe { (self.shim.delete)(self.simulation) }
    }
}

/// # Safety
///
/// `outcome` must come from a simulation that has not been deleted.
unsafe fn result(outcome: Outcome) -> Result<(), SimError> {
    if outcome.is_null() {
        return Ok(());
    }
    // SAFETY: the simulation owns the string.
    let reason = unsafe { CStr::from_ptr(outcome) }.to_string_lossy();
    Err(match reason.strip_prefix(WAVES_FAILED) {
        Some(cause) => SimError::Waves(cause.lines().take(1).collect()),
        None => SimError::Stopped(reason.trim_end().to_owned()),
    })
}
