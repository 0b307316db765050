//! Programs identities, tenants, partitions and ranges through the register bus alone.

use std::ops::RangeInclusive;

use flitforge_spec::Field;
use flitforge_spec::config::MAX_TENANTS;
use flitforge_spec::packet::{MAX_ENDPOINTS, MAX_GROUPS};
use flitforge_spec::pages::{ADDRESS_BITS, FRAME_BYTES};
use flitforge_spec::registers::{
    CONTROL, GROUP_BASE, GROUP_LIMIT, IDENTITY, INVALIDATE, PARTITION, PORT_STATUS, RANGE_BASE,
    RANGE_LIMIT, Register, RegisterBus, TENANT, TLB_WAYS, Window, fields,
};

use crate::bits::bits;
use crate::membership::program_set;
use crate::routes::{at_most, check_window};
use crate::{Rights, RouteError};

/// What is at the other end of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Identity {
    /// Nothing that may send.
    Closed,
    /// This endpoint, which becomes the `source` of all that comes in.
    Access(usize),
    /// A switch, whose packets keep their sources and are held to no range.
    Trunk,
}

impl Identity {
    /// Its value in the register `IDENTITY`.
    pub fn encode(self) -> u32 {
        (match self {
            Self::Closed => 0,
            Self::Access(endpoint) => fields::ENDPOINT.set(fields::OPEN.mask(), endpoint as u64),
            Self::Trunk => fields::OPEN.mask() | fields::TRUNK.mask(),
        }) as u32
    }
}

/// Sets the identity of the ports that `window` reaches.
pub fn program_identity(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    identity: Identity,
) -> Result<(), RouteError> {
    check_window(window)?;
    if let Identity::Access(endpoint) = identity {
        at_most("endpoint", endpoint, MAX_ENDPOINTS - 1)?;
    }
    Ok(bus.write(IDENTITY.address(window, 0), identity.encode())?)
}

/// Gives `endpoint` a tenant, or none, at the inputs that `window` reaches.
pub fn program_tenant(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    endpoint: usize,
    tenant: Option<usize>,
) -> Result<(), RouteError> {
    at_most("endpoint", endpoint, MAX_ENDPOINTS - 1)?;
    at_most("tenant", tenant.unwrap_or(0), MAX_TENANTS - 1)?;
    check_window(window)?;
    let entry = tenant.map_or(0, |tenant| fields::TENANT.set(fields::VALID.mask(), tenant as u64));
    Ok(bus.write(TENANT.address(window, endpoint), entry as u32)?)
}

/// Sets the ports that `tenant` may use, at the inputs that `window` reaches: bit `p` is port `p`.
///
/// The partition changes in one step.
pub fn program_partition(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    tenant: usize,
    ports: u128,
) -> Result<(), RouteError> {
    at_most("tenant", tenant, MAX_TENANTS - 1)?;
    program_set(bus, window, &PARTITION, tenant, ports)
}

/// Lets the endpoints at the ports that `window` reaches access `bytes` of `destination`, which
/// must be whole 4 KiB frames.
///
/// The old rights go first, so under traffic no request sees a mix of the old range and the new.
pub fn program_range(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    destination: usize,
    bytes: RangeInclusive<u64>,
    rights: Rights,
) -> Result<(), RouteError> {
    at_most("destination", destination, MAX_ENDPOINTS - 1)?;
    check_window(window)?;
    let registers = [RANGE_BASE, RANGE_LIMIT].map(|table| table.address(window, destination));
    program_bounds(bus, registers, bytes, rights)
}

/// As [`program_range`], for requests to `group`. Their addresses include the group.
pub fn program_group_range(
    bus: &mut (impl RegisterBus + ?Sized),
    window: Window,
    group: usize,
    bytes: RangeInclusive<u64>,
    rights: Rights,
) -> Result<(), RouteError> {
    at_most("group", group, MAX_GROUPS - 1)?;
    check_window(window)?;
    let registers = [GROUP_BASE, GROUP_LIMIT].map(|table| table.address(window, group));
    program_bounds(bus, registers, bytes, rights)
}

fn program_bounds(
    bus: &mut (impl RegisterBus + ?Sized),
    [base, limit]: [u32; 2],
    bytes: RangeInclusive<u64>,
    rights: Rights,
) -> Result<(), RouteError> {
    let ((first, last), frame) = (bytes.into_inner(), FRAME_BYTES as u64);
    // Rounding would give more than was asked for, or less.
    if first % frame != 0 || last % frame != frame - 1 || first > last || last >> ADDRESS_BITS != 0
    {
        return Err(RouteError::BadRange { first, last });
    }
    let allowed = fields::READ.set(0, rights.read.into());
    let allowed = fields::WRITE.set(allowed, rights.write.into());
    let allowed = fields::ATOMIC.set(allowed, rights.atomic.into());
    bus.write(limit, fields::FRAME.set(0, last / frame) as u32)?;
    bus.write(base, fields::FRAME.set(0, first / frame) as u32)?;
    Ok(bus.write(limit, fields::FRAME.set(allowed, last / frame) as u32)?)
}

/// Takes its ports from `tenant` while other tenants run, as steps 1 to 4 of "Draining a partition"
/// in `docs/isolation.md`. Bit `p` of each set is port `p`. The access ports are left cut off.
///
/// It gives up on a port that is still busy after `most_polls` reads of its status.
pub fn evict_tenant(
    bus: &mut (impl RegisterBus + ?Sized),
    tenant: usize,
    access_ports: u128,
    trunks: u128,
    most_polls: usize,
) -> Result<(), RouteError> {
    at_most("tenant", tenant, MAX_TENANTS - 1)?;
    let ports = access_ports | trunks;
    command(bus, access_ports, &CONTROL, fields::CUT_OFF.mask())?;
    program_partition(bus, Window::AllPorts, tenant, 0)?;
    // The first round moves its packets to the outputs, and the second moves them out.
    for _ in 0..2 {
        command(bus, ports, &CONTROL, fields::DRAIN.mask())?;
        wait(bus, ports, fields::DRAINING, most_polls)?;
    }
    if bus.read(TLB_WAYS.address(Window::Chip, 0))? > 0 {
        let its_pages = fields::TENANT.set(fields::ALL_PAGES.mask(), tenant as u64);
        command(bus, ports, &INVALIDATE, its_pages)?;
        wait(bus, ports, fields::INVALIDATING, most_polls)?;
    }
    Ok(())
}

fn command(
    bus: &mut (impl RegisterBus + ?Sized),
    ports: u128,
    register: &Register,
    value: u128,
) -> Result<(), RouteError> {
    let address = |port: usize| register.address(Window::Port(port as u8), 0);
    Ok(bits(ports).try_for_each(|port| bus.write(address(port), value as u32))?)
}

/// Polls each port, since `STATUS` also shows the work of other tenants' ports.
fn wait(
    bus: &mut (impl RegisterBus + ?Sized),
    ports: u128,
    busy: Field,
    most_polls: usize,
) -> Result<(), RouteError> {
    'ports: for port in bits(ports) {
        for _ in 0..most_polls {
            if busy.get(bus.read(PORT_STATUS.address(Window::Port(port as u8), 0))?.into()) == 0 {
                continue 'ports;
            }
        }
        return Err(RouteError::StillBusy { port, doing: busy.name });
    }
    Ok(())
}
