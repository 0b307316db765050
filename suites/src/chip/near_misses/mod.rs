//! Wherever the chip compares two values, they differ here in exactly one bit, and in each in turn.
//!
//! Two random values differ in many, so a comparison that lacks a bit would still tell them apart. The
//! scoreboard judges what comes of each.

pub mod admission;
pub mod answers;
pub mod pages;

use flitforge_models::{Identity, program_identity, program_partition, program_tenant};
use flitforge_spec::registers::Window;
use flitforge_testbench::{Bench, Checked};

/// Makes every port a trunk of `tenants`, whose endpoints are 0 and 1.
fn share_trunks(bench: &mut Bench, tenants: [usize; 2]) -> Checked {
    let ports = bench.every_port();
    bench.program(|bus| {
        program_identity(bus, Window::AllPorts, Identity::Trunk)?;
        tenants.into_iter().enumerate().try_for_each(|(endpoint, tenant)| {
            program_partition(bus, Window::AllPorts, tenant, ports)?;
            program_tenant(bus, Window::AllPorts, endpoint, Some(tenant))
        })
    })
}
