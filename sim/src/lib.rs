//! One interface over rust-hdl's native simulator, Verilator and Icarus.

mod icarus;
mod native;
mod sources;
pub mod testing;
mod verilator;
pub mod waves;

use flitforge_eda::EdaError;
use flitforge_hdl::{Port, PortDirection};
pub use icarus::{IcarusModel, IcarusSimulator};
pub use native::Native;
#[doc(hidden)]
pub use sources::{design_sources, folder_sources};
pub use verilator::{BuildOptions, CodePoint, CodePoints, VerilatorModel, VerilatorSimulator};

/// A running design, seen at the ports of its top module.
///
/// A port is named by its index in [`ports`](Self::ports). Its value is 32-bit words, lowest first,
/// with zeros above its width. Inputs start at zero and keep their value until changed; registers
/// and RAMs start with random contents.
pub trait Simulator {
    /// The top module's ports, without `clk` and `rst`.
    fn ports(&self) -> &[Port];

    /// An input's value, or an output's as the last [`step`](Self::step) sampled it.
    fn value(&self, port: usize) -> &[u32];

    /// An input's value for the next [`step`](Self::step).
    fn value_mut(&mut self, port: usize) -> &mut [u32];

    /// Runs one cycle: applies the inputs and `reset`, samples the settled outputs, and then gives
    /// a rising clock edge.
    fn step(&mut self, reset: bool) -> Result<(), SimError>;

    /// The first half of a [`step`](Self::step): it gives no edge, so it can be repeated with other
    /// inputs. The waves do not show it.
    fn settle(&mut self, reset: bool) -> Result<(), SimError>;

    /// Leaves the next cycles out of the waves, if there are any, or no longer.
    fn pause_waves(&mut self, _is_paused: bool) {}

    /// The [`value`](Self::value) of the port of this name, which has at most 128 bits.
    fn get(&self, name: &str) -> Result<u128, SimError> {
        let words = self.value(narrow_port(self.ports(), name)?);
        Ok(words.iter().rev().fold(0, |value, &word| value << 32 | u128::from(word)))
    }

    /// Sets the input of this name, which has at most 128 bits.
    fn set(&mut self, name: &str, value: u128) -> Result<(), SimError> {
        let port = narrow_port(self.ports(), name)?;
        let Port { direction, width, .. } = self.ports()[port];
        if direction != PortDirection::Input || value.unbounded_shr(width as u32) != 0 {
            return Err(SimError::Port(format!("`{name}` is no input that {value:#x} fits in")));
        }
        let words = self.value_mut(port).iter_mut();
        words.enumerate().for_each(|(index, word)| *word = (value >> (32 * index)) as u32);
        Ok(())
    }
}

fn narrow_port(ports: &[Port], name: &str) -> Result<usize, SimError> {
    let found = ports.iter().position(|port| port.name == name && port.width <= 128);
    found.ok_or_else(|| SimError::Port(format!("there is no port `{name}` of at most 128 bits")))
}

/// A simulator could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// The design ended the simulation, or its logic did not settle.
    #[error("the simulation stopped: {0}")]
    Stopped(String),

    /// The trace could not be written, which says nothing of the design.
    #[error("cannot write the waves: {0}")]
    Waves(String),

    /// The top module does not have the ports that it should.
    #[error("`{top}` does not have the expected ports:\n  {}", differences.join("\n  "))]
    #[non_exhaustive]
    WrongPorts {
        /// The module.
        top: String,
        /// A sentence for each port that is missing, extra or of another shape.
        differences: Vec<String>,
    },

    /// A port was named that cannot be used so.
    #[error("{0}")]
    Port(String),

    /// A tool is missing, refused the Verilog or ran out of time, or a file could not be used.
    #[error(transparent)]
    Tool(#[from] EdaError),

    /// The design compiled, but its library could not be loaded.
    #[error("cannot load the compiled design: {0}")]
    Load(String),
}
