//! Gives tenants their ports, and maps the pages that they use.

use std::ops::RangeInclusive;

use flitforge_models::{
    Identity, Page, Rights, program_group_range, program_identity, program_partition,
    program_range, program_tenant,
};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{FLIT_BYTES, Header};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::{DIRECTORY, TRANSLATION, Window};
use rand::Rng;

use super::Addressing;
use crate::bench::Bench;
use crate::pins::set_bits;
use crate::random::Random;
use crate::verdict::Checked;

const EVERY_ADDRESS: RangeInclusive<u64> = 0..=(1 << ADDRESS_BITS) - 1;

/// Makes `access_ports` and their endpoints `tenant`'s, with a partition that also has `trunks`.
/// Every port gets a full range for them, so that only partitions keep the others out.
pub fn program_tenancy(
    bench: &mut Bench,
    addressing: &Addressing,
    tenant: u8,
    access_ports: u128,
    trunks: u128,
) -> Checked {
    if !bench.config.has(Feature::Isolation) {
        return Ok(());
    }
    for port in set_bits(access_ports) {
        let (window, id) = (Window::Port(port as u8), addressing.id(port));
        bench.program(|bus| program_identity(bus, window, Identity::Access(id)))?;
        adopt_endpoint(bench, tenant, id)?;
    }
    bench.program(|bus| {
        let mut trunk_windows = set_bits(trunks).map(|port| Window::Port(port as u8));
        trunk_windows.try_for_each(|window| program_identity(bus, window, Identity::Trunk))?;
        program_partition(bus, Window::AllPorts, tenant.into(), access_ports | trunks)
    })
}

/// Makes the endpoint `id` `tenant`'s, and gives every port a full range for it.
pub fn adopt_endpoint(bench: &mut Bench, tenant: u8, id: usize) -> Checked {
    bench.program(|bus| {
        program_tenant(bus, Window::AllPorts, id, Some(tenant.into()))?;
        program_range(bus, Window::AllPorts, id, EVERY_ADDRESS, Rights::ALL)
    })
}

/// Gives every port a full range for `group`, if the chip has ranges.
pub fn open_group(bench: &mut Bench, group: usize) -> Checked {
    if !bench.config.has(Feature::Isolation) {
        return Ok(());
    }
    bench.program(|bus| {
        program_group_range(bus, Window::AllPorts, group, EVERY_ADDRESS, Rights::ALL)
    })
}

/// Has `port` translate by a new directory that is still empty, and returns that.
pub fn start_translating(bench: &mut Bench, port: usize) -> Checked<u32> {
    let (tenants, window) = (bench.config.tenants(), Window::Port(port as u8));
    let directory = bench.memory().tables.new_directory(tenants).expect("the memory has room");
    bench.await_tlbs()?;
    bench.write(window, DIRECTORY, directory)?;
    bench.write(window, TRANSLATION, 1).map(|()| directory)
}

/// The page tables of the ports that translate. A gibibyte with an odd number is one large page,
/// and any other has small ones.
#[derive(Clone)]
pub struct AddressSpaces {
    /// By port.
    directories: Vec<Option<u32>>,
}

impl AddressSpaces {
    /// Has `ports` translate, if the chip can, each by a directory of its own that is still empty.
    pub fn program(bench: &mut Bench, ports: u128) -> Checked<Self> {
        let mut directories = vec![None; bench.ports()];
        if bench.config.has(Feature::Translation) {
            for port in set_bits(ports) {
                directories[port] = Some(start_translating(bench, port)?);
            }
        }
        Ok(Self { directories })
    }

    /// Maps the page of `request` at each of `ports` where it is not yet mapped.
    pub fn cover(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        tenant: u8,
        ports: u128,
        request: Header,
    ) {
        let address = request.get(ADDRESS) * FLIT_BYTES as u64;
        for port in set_bits(ports) {
            if let (Some(directory), Some(memory)) = (self.directories[port], &bench.memory)
                && memory.tables.walk(directory, tenant, address).is_err()
            {
                self.map(bench, random, tenant, port, address, Rights::ALL);
            }
        }
    }

    /// `request` as it leaves by `port`, whose page is mapped first if need be.
    pub fn translate(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        tenant: u8,
        port: usize,
        request: Header,
    ) -> Header {
        self.cover(bench, random, tenant, 1 << port, request);
        let Some(directory) = self.directories[port] else { return request };
        let address = request.get(ADDRESS) * FLIT_BYTES as u64;
        let page = bench.memory().tables.walk(directory, tenant, address);
        let physical = page.and_then(|page| page.translate(address, Rights::default()));
        request.with(ADDRESS, physical.expect("it has just been mapped") / FLIT_BYTES as u64)
    }

    /// Maps the page of `address` at `port` to a random one, whatever it was mapped to.
    pub fn map(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        tenant: u8,
        port: usize,
        address: u64,
        rights: Rights,
    ) {
        let (Some(directory), Some(memory)) = (self.directories[port], &mut bench.memory) else {
            return;
        };
        let size = PageSize::ALL[(address >> PageSize::Large.offset_bits()) as usize % 2];
        let start = |address: u64| address >> size.offset_bits() << size.offset_bits();
        let page = Page { size, base: start(random.random_range(EVERY_ADDRESS)), rights };
        memory
            .tables
            .map(directory, tenant, start(address), page)
            .expect("the page is well formed");
    }
}
