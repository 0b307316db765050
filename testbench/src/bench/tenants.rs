//! What the bench knows of tenants.

use flitforge_models::{Identity, Packet, program_identity, program_partition, program_tenant};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::registers::Window;

use super::Bench;
use crate::FailureKind::Leak;
use crate::failure::Place;
use crate::verdict::Checked;

impl Bench<'_> {
    /// For tests that are not about isolation: makes every port an open trunk, and every endpoint
    /// tenant 0's. Until a reset, what is sent then gets a source within the table.
    pub fn admit_everyone(&mut self) -> Checked {
        self.await_links()?;
        if !self.config.has(Feature::Isolation) {
            return Ok(());
        }
        self.admits_everyone = true;
        let (endpoints, ports) = (self.config.endpoints(), self.every_port());
        self.program(|bus| {
            program_identity(bus, Window::AllPorts, Identity::Trunk)?;
            program_partition(bus, Window::AllPorts, 0, ports)?;
            (0..endpoints).try_for_each(|id| program_tenant(bus, Window::AllPorts, id, Some(0)))
        })
    }

    /// The set of all ports.
    pub fn every_port(&self) -> u128 {
        u128::MAX >> (u128::BITS as usize - self.ports())
    }

    /// The chip has said that `tenant` is drained. Fails if it still owes something of that
    /// tenant's, and takes the rest as gone, so that it fails later if any of it leaves.
    pub fn expect_gone(&mut self, tenant: u8) -> Checked {
        self.scoreboard
            .write_off(Some(tenant), self.cycle)
            .map_err(|it| self.first_stop.keep(it))?;
        match self.scoreboard.remnant_of(tenant) {
            Some((output, remnant)) => {
                let expected = format!("nothing of tenant {tenant} after its drain");
                Err(self.fail(Leak, Place::Output(output), expected, remnant))
            }
            None => Ok(()),
        }
    }

    pub(super) fn with_known_source(&self, packet: Packet) -> Packet {
        let header = packet.header();
        packet.with_header(header.with(SOURCE, header.get(SOURCE) % self.config.endpoints() as u64))
    }
}
