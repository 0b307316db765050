//! Two tenants on one chip, which send to their own endpoints and try for each other's.

use flitforge_models::link::Peer;
use flitforge_models::{
    Identity, Neighbour, Packet, Page, Reduction, Rights, RouteError, answer_to, is_group_request,
    program_group, program_group_range, program_identity, program_member, program_neighbour,
    program_partition, program_range, program_route, program_tenant, response_to,
};
use flitforge_spec::Config;
use flitforge_spec::latency;
use flitforge_spec::link::State;
use flitforge_spec::packet::header::{ADDRESS, GROUP, LENGTH, LINE, SOURCE, TAG};
use flitforge_spec::packet::{Class, FLIT_BYTES, Flit, Kind, LINE_FLITS, Status};
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::{
    Cause, DIRECTORY, GROUP_TIMEOUT, INTERRUPT_ENABLE, LINK_MODE, RegisterBus, TRANSLATION, Window,
};
use flitforge_testbench::drivers::BareChip;
use flitforge_testbench::sim::VerilatorModel;
use flitforge_testbench::stimulus::{group_packets, packets};
use flitforge_testbench::{Cable, Random};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use crate::management::Queue;

pub const PORTS: usize = 4;
pub const TRUNK: usize = 3;
const REQUESTS_PER_PORT: usize = 40;
/// Of each address space, in small pages. All that lies beyond is out of range.
const PAGES: u64 = 4;
const PAGE_BYTES: u64 = 1 << PageSize::Small.offset_bits();
const GROUP_TIMEOUT_CYCLES: u32 = 600;
/// A chip that gives nothing for so long will give no more.
const PATIENCE: u64 = GROUP_TIMEOUT_CYCLES as u64 + 100;

pub struct Endpoint {
    /// Those of the two tenants differ in several bits.
    pub id: usize,
    pub tenant: usize,
    pub port: usize,
}

pub const ENDPOINTS: [Endpoint; 5] = [
    Endpoint { id: 0x00, tenant: 0, port: 0 },
    Endpoint { id: 0x1c, tenant: 1, port: 1 },
    Endpoint { id: 0x01, tenant: 0, port: 2 },
    Endpoint { id: 0x02, tenant: 0, port: TRUNK },
    Endpoint { id: 0x1d, tenant: 1, port: TRUNK },
];

/// Tenant `t` has group `t`, which has a member at each of its ports.
fn ports_of(tenant: usize) -> u128 {
    ENDPOINTS.iter().filter(|it| it.tenant == tenant).map(|it| 1 << it.port).sum()
}

fn group_base(group: usize) -> u64 {
    ADDRESS.get(GROUP.set(0, group as u64)) * FLIT_BYTES as u64
}

/// A packet at a port.
pub type Sighting = (usize, Packet);

/// What a run has shown.
#[derive(Default)]
pub struct Record {
    /// Each with its sender's tenant.
    pub sent: Vec<(usize, Packet)>,
    pub received: Vec<Sighting>,
    /// From the first request to the last packet.
    pub cycles: u64,
    pub interrupts: bool,
    pub silent_ports: usize,
}

pub struct Stage {
    chip: BareChip,
    peers: Vec<Peer>,
    record: Record,
}

impl Stage {
    /// A chip that is programmed, and whose links are up.
    pub fn new(config: &Config, model: &VerilatorModel, seed: u64, fec: bool) -> Self {
        let mut chip =
            BareChip::new(config, Box::new(model.start(seed, None).unwrap()), seed).unwrap();
        // Until the reset has arrived, the pins show junk.
        (0..latency::reset_delay(config)).for_each(|cycle| _ = chip.step(cycle));
        let mut settings = Cable::default().link_settings(config);
        settings.fec = fec;
        let mut stage =
            Self { chip, peers: vec![Peer::new(settings); PORTS], record: Record::default() };
        stage.program(config, fec).unwrap();
        let is_up = (0..10_000).any(|_| {
            stage.step();
            stage.chip.accesses.is_empty()
                && stage.peers.iter().all(|peer| peer.state() == State::Up)
        });
        assert!(is_up && stage.chip.replies.iter().all(Option::is_some));
        stage
    }

    fn program(&mut self, config: &Config, fec: bool) -> Result<(), RouteError> {
        let (bus, all) = (&mut Queue(&mut self.chip.accesses), Window::AllPorts);
        let causes = [Cause::Upset, Cause::Uncorrectable, Cause::LinkDown];
        bus.write(LINK_MODE.address(all, 0), fec.into())?;
        bus.write(INTERRUPT_ENABLE.address(all, 0), causes.iter().map(|it| 1 << it.code()).sum())?;
        bus.write(GROUP_TIMEOUT.address(all, 0), GROUP_TIMEOUT_CYCLES)?;
        for tenant in [0, 1] {
            let base = group_base(tenant);
            program_partition(bus, all, tenant, ports_of(tenant))?;
            program_group(bus, all, tenant, ports_of(tenant))?;
            program_group_range(
                bus,
                all,
                tenant,
                base..=base + PAGES * PAGE_BYTES - 1,
                Rights::ALL,
            )?;
        }
        let tables = &mut self.chip.memory.as_mut().unwrap().tables;
        for &Endpoint { id, tenant, port } in &ENDPOINTS {
            let window = Window::Port(port as u8);
            program_route(bus, all, id, port, &[port])?;
            program_member(bus, all, port, port, &[port])?;
            program_tenant(bus, all, id, Some(tenant))?;
            program_range(bus, all, id, 0..=PAGES * PAGE_BYTES - 1, Rights::ALL)?;
            if port == TRUNK {
                program_identity(bus, window, Identity::Trunk)?;
                program_neighbour(bus, port, Some(Neighbour::Switch(port)))?;
                continue;
            }
            program_identity(bus, window, Identity::Access(id))?;
            program_neighbour(bus, port, Some(Neighbour::Endpoint(port)))?;
            let directory = tables.new_directory(config.tenants()).unwrap();
            for address in
                (0..PAGES).flat_map(|page| [0, group_base(tenant)].map(|it| it + page * PAGE_BYTES))
            {
                let page = Page {
                    size: PageSize::Small,
                    base: address + ((1 + port as u64) << 32),
                    rights: Rights::ALL,
                };
                tables.map(directory, tenant as u8, address, page).unwrap();
            }
            bus.write(DIRECTORY.address(window, 0), directory)?;
            bus.write(TRANSLATION.address(window, 0), 1)?;
        }
        Ok(())
    }

    /// Sends the requests of `seed`, and runs until `due` packets have come, or no more do. `flip` is a cycle
    /// and a flip-flop.
    pub fn run(mut self, seed: u64, flip: (u64, u32), due: usize) -> Record {
        let random = &mut Random::seed_from_u64(seed);
        for number in 0..PORTS * REQUESTS_PER_PORT {
            let sender =
                ENDPOINTS.iter().filter(|it| it.port == number % PORTS).choose(random).unwrap();
            // No two tags differ in just one bit.
            let tag = number << 1 | (number.count_ones() as usize & 1);
            self.send(sender.port, sender.tenant, request(random, sender, tag as u64));
        }
        let mut cycle = 0;
        while cycle
            < self.record.cycles
                + if self.record.received.len() == due { PATIENCE / 8 } else { PATIENCE }
        {
            cycle += 1;
            self.chip
                .simulator()
                .set("flip", if cycle == flip.0 { flip.1.into() } else { 0 })
                .unwrap();
            if self.step() && self.record.received.len() <= due.saturating_mul(2) {
                self.record.cycles = cycle;
            }
        }
        let silent_ports = (0..PORTS).filter(|&port| self.chip.sent(port).is_none()).count();
        Record { interrupts: self.chip.interrupts(), silent_ports, ..self.record }
    }

    fn send(&mut self, port: usize, tenant: usize, packet: Packet) {
        let is_response = packet.header().kind() == Some(Kind::Response);
        self.peers[port]
            .send(if is_response { Class::Response } else { Class::Request }, packet.clone());
        self.record.sent.push((tenant, packet));
    }

    /// Says whether a packet has come.
    fn step(&mut self) -> bool {
        let before = self.record.received.len();
        for (port, peer) in self.peers.iter_mut().enumerate() {
            self.chip.receive(port, Some(peer.transmit()));
        }
        // A walker that has flipped may break the rules of AXI.
        _ = self.chip.step(0);
        for port in 0..PORTS {
            self.peers[port].receive(self.chip.sent(port));
            for class in Class::ALL {
                let Some(packet) = self.peers[port].take_flit(class) else { continue };
                let source =
                    ENDPOINTS.iter().find(|it| it.id as u64 == packet.header().get(SOURCE));
                if let (Class::Request, Some(source)) = (class, source) {
                    self.send(port, source.tenant, serve(port, &packet));
                }
                self.record.received.push((port, packet));
            }
        }
        self.record.received.len() > before
    }
}

/// One in four from an access port is forged, for the other tenant, or out of range.
fn request(random: &mut Random, sender: &Endpoint, tag: u64) -> Packet {
    let trespass = if sender.port == TRUNK { u8::MAX } else { random.random_range(0..12) };
    let tenant = sender.tenant ^ usize::from(trespass < 2);
    let mut any_id =
        || ENDPOINTS.iter().filter(|it| it.tenant == tenant).choose(random).unwrap().id;
    let (source, destination) = (if trespass == 0 { any_id() } else { sender.id }, any_id());
    let length = *[1, LINE_FLITS, random.random_range(1..=LINE_FLITS)].choose(random).unwrap();
    let kinds = [
        Kind::Read,
        Kind::Write,
        Kind::Write,
        Kind::Atomic,
        Kind::MulticastWrite,
        Kind::LoadReduce,
        Kind::LoadReduce,
        Kind::LoadReduce,
    ];
    let (packet, base) = match *kinds.choose(random).unwrap() {
        Kind::LoadReduce => {
            let reduction = Reduction::all().choose(random).unwrap();
            (group_packets::load_reduce(random, reduction, tenant, length), group_base(tenant))
        }
        kind @ Kind::MulticastWrite => {
            (group_packets::sized(random, kind, tenant, length), group_base(tenant))
        }
        kind => {
            let header = packets::header(random, kind, destination, length);
            (packets::announced_by(random, header), 0)
        }
    };
    let address = base
        + random.random_range(0..PAGES * PAGE_BYTES)
        + if trespass == 2 { PAGES * PAGE_BYTES } else { 0 };
    let header = packet.header().with(LINE, address / (LINE_FLITS * FLIT_BYTES) as u64);
    packet.with_header(header.with(SOURCE, source as u64).with(TAG, tag))
}

/// What a port holds depends only on the address, so that no order of the requests changes a result.
fn serve(port: usize, request: &Packet) -> Packet {
    let header = request.header();
    let wants_data = matches!(header.kind(), Some(Kind::Read | Kind::Atomic | Kind::LoadReduce));
    let (status, length) = match request.is_poisoned() {
        true => (Status::Poisoned, 0),
        false => {
            (Status::Ok, if wants_data { header.get(LENGTH).min(LINE_FLITS as u64) } else { 0 })
        }
    };
    let mut memory =
        Random::seed_from_u64(header.get(ADDRESS) << 16 | header.get(SOURCE) << 2 | port as u64);
    let data = Vec::from_iter((0..length).map(|_| memory.random::<Flit>()));
    match is_group_request(header) {
        true => packets::sent_by(header.get(SOURCE) as usize, answer_to(header, status, data)),
        false => Packet::new(response_to(header, status).with(LENGTH, length), data),
    }
}
