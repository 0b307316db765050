//! Sets the chip up as for one job in service: access ports, ranges, and translation that hits.

use flitforge_models::{Packet, Page, Rights};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{DESTINATION, LINE};
use flitforge_spec::packet::{FLIT_BYTES, Header, Kind, LINE_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_testbench::stimulus::{Addressing, program_tenancy, start_translating};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

const LINE_BYTES: u64 = (LINE_FLITS * FLIT_BYTES) as u64;
const SMALL: u64 = 1 << PageSize::Small.offset_bits();
const LARGE: u64 = 1 << PageSize::Large.offset_bits();
/// The lines of the large page, which has the collectives' buffer.
pub(super) const BUFFER_LINES: u64 = LARGE / LINE_BYTES;
const MOST_SMALL_PAGES: usize = 8;
const TENANT: u8 = 0;

/// Endpoint `p` at port `p`, each with a large page at address 0 and a few small ones after it.
pub(crate) struct Deployment {
    pub addressing: Addressing,
    is_translated: bool,
    small_pages: u64,
}

impl Deployment {
    /// Leaves the chip idle, with every page in its TLB.
    pub fn program(bench: &mut Bench) -> Checked<Self> {
        let (config, addressing) = (bench.config, Addressing::program_in_order(bench)?);
        let is_translated = config.has(Feature::Translation);
        let room = config.tlb_sets(PageSize::Small) * config.tlb_ways();
        let small_pages = if is_translated { room.min(MOST_SMALL_PAGES) } else { MOST_SMALL_PAGES };
        let deployment = Self { addressing, is_translated, small_pages: small_pages as u64 };
        program_tenancy(bench, &deployment.addressing, TENANT, bench.every_port(), 0)?;
        if is_translated {
            deployment.map_pages(bench)?;
        }
        Ok(deployment)
    }

    /// `request`, moved to any line of the job's: as often in the large page as in a small one.
    pub fn scatter(&self, random: &mut Random, request: Header) -> Header {
        let address = random.random_range(0..2 * LARGE);
        let small_bytes = self.small_pages * SMALL;
        let address = if address < LARGE { address } else { LARGE + address % small_bytes };
        request.with(LINE, address / LINE_BYTES)
    }

    /// The line of `port`'s memory at which its buffer starts.
    pub(super) fn first_line(&self, port: usize) -> u64 {
        self.physical(port, 0) / LINE_BYTES
    }

    fn physical(&self, port: usize, address: u64) -> u64 {
        if self.is_translated { address + 2 * LARGE * (1 + port as u64) } else { address }
    }

    fn map_pages(&self, bench: &mut Bench) -> Checked {
        for port in 0..bench.ports() {
            let directory = start_translating(bench, port)?;
            let small = (0..self.small_pages).map(|page| (LARGE + page * SMALL, PageSize::Small));
            for (address, size) in small.chain([(0, PageSize::Large)]) {
                let page = Page { size, base: self.physical(port, address), rights: Rights::ALL };
                bench.memory().tables.map(directory, TENANT, address, page).expect("it is aligned");
                let read = Header::new(Kind::Read).with(DESTINATION, port as u64);
                let read = Packet::new(read.with(LINE, address / LINE_BYTES), Vec::new());
                bench.send(Stream::request(port), read);
            }
        }
        bench.drain()
    }
}
