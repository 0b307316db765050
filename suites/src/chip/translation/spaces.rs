//! Two tenants that share every port, and a directory at each port with pages for both.

use flitforge_models::{
    Identity, Packet, Page, Rights, Walk, WalkStep, program_identity, program_partition,
    program_route, program_tenant,
};
use flitforge_spec::packet::header::{LINE, SOURCE};
use flitforge_spec::packet::{Class, FLIT_BYTES, LINE_FLITS};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize, TABLE_ENTRIES};
use flitforge_spec::registers::Window;
use flitforge_testbench::stimulus::{packets, start_translating};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::{SliceRandom, index};

/// A page of one tenant's at one output.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub port: usize,
    /// Which of the two.
    pub side: usize,
    pub size: PageSize,
    /// Its first network address.
    pub address: u64,
}

impl Spot {
    /// The other tenant's page at the same address.
    pub fn twin(self) -> Self {
        Self { side: 1 - self.side, ..self }
    }

    pub fn any_address(self, random: &mut Random) -> u64 {
        self.address + random.random_range(0..1 << self.size.offset_bits())
    }
}

pub struct Spaces {
    /// One tenant stands for both in a chip that has no room for two.
    tenants: Vec<u8>,
    /// By port.
    directories: Vec<u32>,
    /// The gibibytes of network address, in the order in which every port uses them up.
    gibibytes: Vec<u64>,
    used: Vec<usize>,
}

impl Spaces {
    /// Makes every port a trunk that translates, with an endpoint of each tenant behind it.
    pub fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let (config, ports) = (bench.config, bench.ports());
        let count = config.tenants().min(config.endpoints() / ports).min(2);
        let tenants = index::sample(random, config.tenants(), count).into_iter();
        let mut gibibytes = Vec::from_iter(0..TABLE_ENTRIES as u64);
        gibibytes.shuffle(random);
        let spaces = Self {
            tenants: tenants.map(|tenant| tenant as u8).collect(),
            directories: new_directories(bench)?,
            gibibytes,
            used: vec![0; ports],
        };
        let every_port = bench.every_port();
        bench.program(|bus| {
            program_identity(bus, Window::AllPorts, Identity::Trunk)?;
            (0..count).try_for_each(|side| {
                let tenant = usize::from(spaces.tenant(side));
                program_partition(bus, Window::AllPorts, tenant, every_port)?;
                (0..ports).try_for_each(|port| {
                    let endpoint = spaces.endpoint(side, port);
                    program_tenant(bus, Window::AllPorts, endpoint, Some(tenant))?;
                    program_route(bus, Window::AllPorts, endpoint, port, &[port])
                })
            })
        })?;
        Ok(spaces)
    }

    pub fn tenant(&self, side: usize) -> u8 {
        self.tenants[side % self.tenants.len()]
    }

    pub fn endpoint(&self, side: usize, port: usize) -> usize {
        side % self.tenants.len() * self.directories.len() + port
    }

    /// Keeps fresh pages away from the gibibyte of `address`.
    pub fn reserve(&mut self, address: u64) {
        self.gibibytes.retain(|&each| each != address >> PageSize::Large.offset_bits());
    }

    /// Maps, for both tenants, a page in a gibibyte that `port` has not seen.
    pub fn fresh_page(
        &mut self,
        bench: &mut Bench,
        random: &mut Random,
        port: usize,
        size: PageSize,
    ) -> Spot {
        let start = self.gibibytes[self.used[port]] << PageSize::Large.offset_bits();
        self.used[port] += 1;
        let address = start + any_page(random, size, PageSize::Large.offset_bits());
        let spot = Spot { port, side: random.random_range(0..2), size, address };
        [spot, spot.twin()].into_iter().for_each(|spot| self.map(bench, random, spot, Rights::ALL));
        spot
    }

    /// The same, at one network address in every port.
    pub fn same_page_everywhere(
        &mut self,
        bench: &mut Bench,
        random: &mut Random,
        size: PageSize,
    ) -> Spot {
        let most = self.used.iter().copied().max().unwrap_or(0);
        self.used[0] = most;
        let spot = self.fresh_page(bench, random, 0, size);
        self.used.fill(most + 1);
        for spot in (1..bench.ports()).map(|port| Spot { port, ..spot }) {
            [spot, spot.twin()].into_iter().for_each(|at| self.map(bench, random, at, Rights::ALL));
        }
        spot
    }

    /// Maps `spot` to a random place.
    pub fn map(&self, bench: &mut Bench, random: &mut Random, spot: Spot, rights: Rights) {
        let page =
            Page { size: spot.size, base: any_page(random, spot.size, ADDRESS_BITS), rights };
        let (directory, tenant) = (self.directories[spot.port], self.tenant(spot.side));
        bench.memory().tables.map(directory, tenant, spot.address, page).expect("it is aligned");
    }

    pub fn unmap(&self, bench: &mut Bench, spot: Spot) {
        let leaf = self.leaf_address(bench, spot);
        bench.memory().tables.set_entry(leaf, 0);
    }

    /// Where the last entry lies that a walk for `spot` reads.
    pub fn leaf_address(&self, bench: &mut Bench, spot: Spot) -> u64 {
        let first = Walk::new(self.directories[spot.port], self.tenant(spot.side), spot.address);
        match first.step(Some(bench.memory().tables.entry(first.entry_address()))) {
            Ok(WalkStep::Table(second)) => second.entry_address(),
            _ => first.entry_address(),
        }
    }

    /// Gives every port an empty directory in place of its own. The TLBs are not told.
    pub fn move_directories(&mut self, bench: &mut Bench) -> Checked {
        self.directories = new_directories(bench)?;
        Ok(())
    }

    /// Sends a request of any unicast kind and length from `input` to `spot`.
    pub fn send(&self, bench: &mut Bench, random: &mut Random, input: usize, spot: Spot) {
        let packet = packets::unicast(random, Class::Request, self.endpoint(spot.side, spot.port));
        bench.send(Stream::request(input), self.aim(random, packet, input, spot));
    }

    /// Sends a lone header, for which the smallest chip has room many times over.
    pub fn send_header(&self, bench: &mut Bench, random: &mut Random, input: usize, spot: Spot) {
        bench.send(Stream::request(input), self.write(random, input, spot, 1));
    }

    pub fn write(&self, random: &mut Random, input: usize, spot: Spot, flits: usize) -> Packet {
        let destination = self.endpoint(spot.side, spot.port);
        let packet = packets::sized(random, Class::Request, destination, flits);
        self.aim(random, packet, input, spot)
    }

    pub fn send_response(&self, bench: &mut Bench, random: &mut Random, from: usize, to: usize) {
        bench.send(Stream::response(from), self.response(random, from, to));
    }

    pub fn response(&self, random: &mut Random, from: usize, to: usize) -> Packet {
        let packet = packets::unicast(random, Class::Response, self.endpoint(0, to));
        let header = packet.header().with(SOURCE, self.endpoint(0, from) as u64);
        packet.with_header(header)
    }

    /// `request`, from `spot`'s tenant at `input`, and for any line of `spot`.
    pub fn aim(&self, random: &mut Random, request: Packet, input: usize, spot: Spot) -> Packet {
        let line = spot.any_address(random) / (LINE_FLITS * FLIT_BYTES) as u64;
        let source = self.endpoint(spot.side, input) as u64;
        let header = request.header().with(SOURCE, source).with(LINE, line);
        request.with_header(header)
    }
}

fn new_directories(bench: &mut Bench) -> Checked<Vec<u32>> {
    (0..bench.ports()).map(|port| start_translating(bench, port)).collect()
}

/// The start of a page, among the addresses of this many `bits`.
fn any_page(random: &mut Random, size: PageSize, bits: usize) -> u64 {
    random.random_range(0..1 << (bits - size.offset_bits())) << size.offset_bits()
}
