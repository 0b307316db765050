//! The one interface through which software programs a switch, real or modelled.

/// Whole-word access to a switch's management registers.
pub trait RegisterBus {
    /// Reads the register at `address`.
    fn read(&mut self, address: u32) -> Result<u32, BusError>;

    /// Writes the register at `address`.
    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError>;
}

/// Why a register access failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BusError {
    /// The switch refused the access to this address (`PSLVERR`), and changed nothing.
    #[error("the switch refused the access to register {0:#09x}")]
    Refused(u32),
    /// The access to this address never ended.
    #[error("the switch did not answer the access to register {0:#09x}")]
    NoAnswer(u32),
}
