//! Gives each port an endpoint ID, and programs the routes between them.

use flitforge_models::program_route;
use flitforge_spec::packet::MAX_ENDPOINTS;
use flitforge_spec::registers::{PORT_LIST, ROUTE, Window};
use rand::Rng;
use rand::seq::{IteratorRandom, index};

use crate::bench::Bench;
use crate::random::Random;
use crate::verdict::Checked;

/// Routes `destination` to `output` through the list entry of the same number. Every chip has
/// room for destinations 0 and 1.
pub fn route(bench: &mut Bench, window: Window, destination: usize, output: usize) -> Checked {
    bench.program(|bus| program_route(bus, window, destination, destination, &[output]))
}

/// An endpoint at each port.
pub struct Addressing {
    /// By port.
    ids: Vec<usize>,
    entries: Vec<usize>,
}

impl Addressing {
    /// Scatters the IDs and the list entries over the tables.
    pub fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let (config, ports) = (bench.config, bench.ports());
        let ids = index::sample(random, config.endpoints(), ports).into_vec();
        let entries = index::sample(random, config.port_list_entries(), ports).into_vec();
        Self::with(bench, ids, entries)
    }

    /// Endpoint `p` at port `p`, as a fabric manager would have it.
    pub fn program_in_order(bench: &mut Bench) -> Checked<Self> {
        let numbers = Vec::from_iter(0..bench.ports());
        Self::with(bench, numbers.clone(), numbers)
    }

    fn with(bench: &mut Bench, ids: Vec<usize>, entries: Vec<usize>) -> Checked<Self> {
        for port in 0..bench.ports() {
            let (id, entry) = (ids[port], entries[port]);
            bench.program(|bus| program_route(bus, Window::AllPorts, id, entry, &[port]))?;
        }
        Ok(Self { ids, entries })
    }

    /// Reads, at each port, the table entries that lead to that port.
    pub fn read_tables(&self, bench: &mut Bench) -> Checked {
        (0..bench.ports()).try_for_each(|port| {
            bench.read_at(ROUTE.address(Window::Port(port as u8), self.ids[port]))?;
            bench.read_at(PORT_LIST.address(Window::Port(port as u8), self.entries[port]))
        })
    }

    /// How many endpoints there are.
    pub fn ports(&self) -> usize {
        self.ids.len()
    }

    /// An ID within the tables that no port has, if there is one.
    pub fn spare_id(&self, bench: &Bench, random: &mut Random) -> Option<usize> {
        (0..bench.config.endpoints()).filter(|id| !self.ids.contains(id)).choose(random)
    }

    /// The ID of the endpoint at `port`.
    pub fn id(&self, port: usize) -> usize {
        self.ids[port]
    }

    /// The entry of the port list that names `port`.
    pub fn entry(&self, port: usize) -> usize {
        self.entries[port]
    }

    /// That of any endpoint.
    pub fn any_id(&self, random: &mut Random) -> usize {
        self.ids[random.random_range(0..self.ids.len())]
    }

    /// A destination without a route, in the table or beyond it.
    pub fn unrouted_id(&self, random: &mut Random) -> usize {
        loop {
            let id = random.random_range(0..MAX_ENDPOINTS);
            if !self.ids.contains(&id) {
                return id;
            }
        }
    }
}
