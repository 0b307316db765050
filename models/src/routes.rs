//! Programs routes through the register bus alone, so that one code drives the model and the RTL.

use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::packet::MAX_ENDPOINTS;
use flitforge_spec::registers::fields::{COUNT, FIRST, PORT, VALID};
use flitforge_spec::registers::{
    BusError, HASH_SEED_HIGH, HASH_SEED_LOW, PORT_LIST, ROUTE, Register, RegisterBus, Window,
};

/// A table could not be programmed, or a tenant evicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RouteError {
    /// A number is too large for any chip. Nothing was written.
    #[error("the {what} is {value}, and can be at most {most}")]
    #[non_exhaustive]
    TooLarge {
        /// Which number.
        what: &'static str,
        /// Its value.
        value: usize,
        /// The largest that the registers hold.
        most: usize,
    },
    /// No range is these bytes. Nothing was written.
    #[error("the bytes {first:#x} to {last:#x} are not whole 4 KiB frames below 512 GiB")]
    #[non_exhaustive]
    BadRange {
        /// The first of them.
        first: u64,
        /// The last.
        last: u64,
    },
    /// A port did not finish in the polls that it was given.
    #[error("port {port} is still {doing}")]
    #[non_exhaustive]
    StillBusy {
        /// The port.
        port: usize,
        /// The field of its `PORT_STATUS` that stayed set.
        doing: &'static str,
    },
    /// This chip lacks the port or the table entry, or did not answer.
    #[error(transparent)]
    Bus(#[from] BusError),
}

/// Routes `destination` over `ports`, at the inputs that `window` reaches. No ports is no route.
///
/// The ports go to the `PORT_LIST` entries from `first` on. `ROUTE` is written last, so if those
/// entries are unused the change is safe under traffic.
pub fn program_route(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    destination: usize,
    first: usize,
    ports: &[usize],
) -> Result<(), RouteError> {
    at_most("destination", destination, MAX_ENDPOINTS - 1)?;
    program_ports(bus, window, &ROUTE, destination, first, ports)
}

/// Lists `ports`, and then points entry `index` of `ROUTE` or `MEMBER` at them.
pub(crate) fn program_ports(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    table: &Register,
    index: usize,
    first: usize,
    ports: &[usize],
) -> Result<(), RouteError> {
    let last = first.saturating_add(ports.len().saturating_sub(1));
    at_most("number of ports", ports.len(), COUNT.max() as usize)?;
    at_most("last list entry", last, FIRST.max() as usize)?;
    ports.iter().try_for_each(|&port| at_most("port", port, MAX_PORTS - 1))?;
    check_window(window)?;

    for (index, &port) in (first..).zip(ports) {
        let entry = VALID.set(PORT.set(0, port as u64), 1);
        bus.write(PORT_LIST.address(window, index), entry as u32)?;
    }
    let route = COUNT.set(FIRST.set(0, first as u64), ports.len() as u64);
    Ok(bus.write(table.address(window, index), route as u32)?)
}

/// Selects the hash that sprays packets over a route's ports.
pub fn program_hash_seed(bus: &mut (impl RegisterBus + ?Sized), seed: u64) -> Result<(), BusError> {
    bus.write(HASH_SEED_LOW.address(Window::Chip, 0), seed as u32)?;
    bus.write(HASH_SEED_HIGH.address(Window::Chip, 0), (seed >> 32) as u32)
}

pub(crate) fn check_window(window: Window) -> Result<(), RouteError> {
    match window {
        Window::Port(input) => at_most("input", input.into(), MAX_PORTS - 1),
        _ => Ok(()),
    }
}

pub(crate) fn at_most(what: &'static str, value: usize, most: usize) -> Result<(), RouteError> {
    if value <= most { Ok(()) } else { Err(RouteError::TooLarge { what, value, most }) }
}
