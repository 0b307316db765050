//! Register accesses that tests of many kinds make.

use flitforge_models::{Identity, program_identity, program_partition, program_tenant};
use flitforge_spec::registers::{
    CONTROL, GROUP, GROUP_BASE, GROUP_LIMIT, MEMBER, PARTITION, PORT_LIST, RANGE_BASE, RANGE_LIMIT,
    ROUTE, Register, TENANT, WORDS_PER_SET, Window,
};
use flitforge_spec::{Config, Field};
use flitforge_testbench::{Bench, Checked};

pub fn set(bench: &mut Bench, port: usize, register: Register, value: u32) -> Checked {
    bench.write(Window::Port(port as u8), register, value)
}

/// `command` is a field of `CONTROL`.
pub fn control(bench: &mut Bench, port: usize, command: Field) -> Checked {
    set(bench, port, CONTROL, command.mask() as u32)
}

pub fn tables_in(config: &Config) -> impl Iterator<Item = Register> {
    let routing = [ROUTE, PORT_LIST, MEMBER, GROUP];
    let protection = [TENANT, RANGE_BASE, RANGE_LIMIT, GROUP_BASE, GROUP_LIMIT, PARTITION];
    routing.into_iter().chain(protection).filter(|table| table.entries(config) > 0)
}

pub fn words_per_entry(table: Register) -> usize {
    if [GROUP, PARTITION].contains(&table) { WORDS_PER_SET } else { 1 }
}

/// Makes every port a trunk of `tenants`, whose endpoints are 0 and 1.
pub fn share_trunks(bench: &mut Bench, tenants: [usize; 2]) -> Checked {
    let ports = bench.every_port();
    bench.program(|bus| {
        program_identity(bus, Window::AllPorts, Identity::Trunk)?;
        tenants.into_iter().enumerate().try_for_each(|(endpoint, tenant)| {
            program_partition(bus, Window::AllPorts, tenant, ports)?;
            program_tenant(bus, Window::AllPorts, endpoint, Some(tenant))
        })
    })
}
