//! Maps and visits single pages, to see what one TLB holds.

use flitforge_models::{Page, Rights, program_route};
use flitforge_spec::packet::header::{LINE, TAG};
use flitforge_spec::packet::{FLIT_BYTES, Kind, LINE_FLITS};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{INVALIDATE, TLB_MISSES, WALK_TIMEOUT, Window};
use flitforge_testbench::stimulus::{packets, start_translating};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::invalidation::await_completion;
use crate::chip::access::share_trunks;

pub struct Tlb<'b, 'a> {
    pub bench: &'b mut Bench<'a>,
    pub random: &'b mut Random,
    pub window: Window,
    pub port: usize,
    pub directory: u32,
    /// Of the endpoints 0 and 1, which are both behind `port`.
    pub tenants: [usize; 2],
    pub size: PageSize,
    tag: u64,
}

impl<'b, 'a> Tlb<'b, 'a> {
    /// That of the port in focus, with a quick memory and no time-out.
    pub fn new(bench: &'b mut Bench<'a>, random: &'b mut Random) -> Checked<Self> {
        let port = bench.focus();
        bench.write(Window::Chip, WALK_TIMEOUT, 0)?;
        bench.program(|bus| {
            (0..2).try_for_each(|id| program_route(bus, Window::AllPorts, id, 0, &[port]))
        })?;
        bench.memory().replies[port].latency = 1..=1;
        let (window, size) = (Window::Port(port as u8), PageSize::Small);
        Ok(Self { bench, random, window, port, directory: 0, tenants: [0; 2], size, tag: 0 })
    }

    /// With an empty directory and an empty TLB.
    pub fn start(&mut self, tenants: [usize; 2]) -> Checked {
        share_trunks(self.bench, tenants)?;
        (self.tenants, self.directory) = (tenants, start_translating(self.bench, self.port)?);
        self.invalidate(ALL_PAGES.mask() | ALL_TENANTS.mask())
    }

    pub fn any_page(&mut self) -> u64 {
        self.random.random_range(0..1 << ADDRESS_BITS) >> self.size.offset_bits()
            << self.size.offset_bits()
    }

    pub fn map(&mut self, endpoint: usize, address: u64) {
        let page = Page { size: self.size, base: self.any_page(), rights: Rights::ALL };
        let tenant = self.tenants[endpoint] as u8;
        self.bench
            .memory()
            .tables
            .map(self.directory, tenant, address, page)
            .expect("it is aligned");
    }

    pub fn send(&mut self, endpoint: usize, address: u64) {
        self.send_as(Kind::Write, endpoint, address);
    }

    fn send_as(&mut self, kind: Kind, endpoint: usize, address: u64) {
        let address = address + self.random.random_range(0..1 << self.size.offset_bits());
        let header = packets::header(self.random, kind, endpoint, 0);
        let request = packets::sent_by(endpoint, packets::announced_by(self.random, header));
        self.tag += 1;
        let header = request
            .header()
            .with(LINE, address / (LINE_FLITS * FLIT_BYTES) as u64)
            .with(TAG, self.tag);
        self.bench.send(Stream::request(self.port), request.with_header(header));
    }

    pub fn visit(&mut self, endpoint: usize, address: u64) -> Checked {
        self.send(endpoint, address);
        self.bench.run_until(Bench::is_empty)
    }

    pub fn use_every_right(&mut self, address: u64) -> Checked {
        for kind in [Kind::Read, Kind::Write, Kind::Atomic] {
            self.send_as(kind, 0, address);
        }
        self.bench.run_until(Bench::is_empty)
    }

    pub fn invalidate(&mut self, command: u128) -> Checked {
        self.bench.write(self.window, INVALIDATE, command as u32)?;
        await_completion(self.bench, self.window)
    }

    pub fn command_for(&self, address: u64) -> u128 {
        TENANT.set(PAGE.set(0, address >> PageSize::Small.offset_bits()), self.tenants[0] as u64)
    }

    pub fn misses(&mut self) -> Checked<u32> {
        self.bench.read(self.window, TLB_MISSES)
    }

    /// One of several other pages in the set of `address`, as far as there are any.
    pub fn rival(&self, address: u64, number: usize) -> u64 {
        const NUMBER_BITS: usize = 4;
        let number = number as u64 + 1;
        let even = number << 1 | u64::from(number.count_ones() % 2);
        address ^ even << (ADDRESS_BITS - NUMBER_BITS - 1)
    }
}
