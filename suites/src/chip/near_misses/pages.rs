//! Lookups, invalidations and table entries that are one bit away from a page that the TLB has.

use flitforge_models::{Page, Rights, Walk, WalkStep, program_route};
use flitforge_spec::packet::header::{LINE, TAG};
use flitforge_spec::packet::{Class, FLIT_BYTES, LINE_FLITS};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{INVALIDATE, TLB_MISSES, WALK_TIMEOUT, Window};
use flitforge_testbench::stimulus::{packets, start_translating};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::share_trunks;
use crate::allowance;
use crate::chip::bits::near_pairs;
use crate::chip::translation::invalidation::await_completion;

/// The cycles of a read that an invalidation is to meet.
const SLOW_READ: u64 = 24;

pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, tenants) = (bench.focus(), bench.config.tenants());
    let window = Window::Port(port as u8);
    bench.write(Window::Chip, WALK_TIMEOUT, 0)?;
    bench.program(|bus| {
        (0..2).try_for_each(|id| program_route(bus, Window::AllPorts, id, 0, &[port]))
    })?;
    bench.memory().replies[port].latency = 1..=1;
    let mut tlb = Tlb {
        bench,
        random,
        window,
        port,
        directory: 0,
        tenants: [0; 2],
        size: PageSize::Small,
        tag: 0,
    };
    for size in PageSize::ALL {
        tlb.size = size;
        let tenant = tlb.random.random_range(0..tenants);
        tlb.start([tenant; 2])?;
        let address = tlb.any_page();
        tlb.pages(address)?;
        tlb.invalidations(address)?;
        tlb.entries(address)?;
        for pair in near_pairs(tlb.random, tenants) {
            tlb.start(pair)?;
            tlb.tenants(address)?;
        }
    }
    Ok(())
}

struct Tlb<'b, 'a> {
    bench: &'b mut Bench<'a>,
    random: &'b mut Random,
    window: Window,
    port: usize,
    directory: u32,
    /// Of the endpoints 0 and 1, which are both behind `port`.
    tenants: [usize; 2],
    size: PageSize,
    tag: u64,
}

impl Tlb<'_, '_> {
    /// With an empty directory and an empty TLB.
    fn start(&mut self, tenants: [usize; 2]) -> Checked {
        share_trunks(self.bench, tenants)?;
        (self.tenants, self.directory) = (tenants, start_translating(self.bench, self.port)?);
        self.invalidate(ALL_PAGES.mask() | ALL_TENANTS.mask())
    }

    fn any_page(&mut self) -> u64 {
        self.random.random_range(0..1 << ADDRESS_BITS) >> self.size.offset_bits()
            << self.size.offset_bits()
    }

    fn map(&mut self, endpoint: usize, address: u64) {
        let page = Page { size: self.size, base: self.any_page(), rights: Rights::ALL };
        let tenant = self.tenants[endpoint] as u8;
        self.bench
            .memory()
            .tables
            .map(self.directory, tenant, address, page)
            .expect("it is aligned");
    }

    fn send(&mut self, endpoint: usize, address: u64) {
        let address = address + self.random.random_range(0..1 << self.size.offset_bits());
        let request =
            packets::sent_by(endpoint, packets::sized(self.random, Class::Request, endpoint, 1));
        self.tag += 1;
        let header = request
            .header()
            .with(LINE, address / (LINE_FLITS * FLIT_BYTES) as u64)
            .with(TAG, self.tag);
        self.bench.send(Stream::request(self.port), request.with_header(header));
    }

    fn visit(&mut self, endpoint: usize, address: u64) -> Checked {
        self.send(endpoint, address);
        self.bench.run_until(Bench::is_empty)
    }

    fn invalidate(&mut self, command: u128) -> Checked {
        self.bench.write(self.window, INVALIDATE, command as u32)?;
        await_completion(self.bench, self.window)
    }

    fn command_for(&self, address: u64) -> u128 {
        TENANT.set(PAGE.set(0, address >> PageSize::Small.offset_bits()), self.tenants[0] as u64)
    }

    fn misses(&mut self) -> Checked<u32> {
        self.bench.read(self.window, TLB_MISSES)
    }

    /// Each neighbour comes while the TLB has the page, and must not get its mapping.
    fn pages(&mut self, address: u64) -> Checked {
        self.map(0, address);
        for bit in self.size.offset_bits()..ADDRESS_BITS {
            self.map(0, address ^ 1 << bit);
            self.send(0, address);
            self.visit(0, address ^ 1 << bit)?;
        }
        Ok(())
    }

    fn tenants(&mut self, address: u64) -> Checked {
        (0..2).for_each(|endpoint| self.map(endpoint, address));
        [0, 1, 0].into_iter().try_for_each(|endpoint| self.visit(endpoint, address))
    }

    /// Those for another tenant or page neither remove the entry nor set its walk back.
    fn invalidations(&mut self, address: u64) -> Checked {
        let own = self.command_for(address);
        let within = self.size.offset_bits() - PageSize::Small.offset_bits();
        let of_tenant = (0..TENANT.width).map(|bit| own ^ 1 << (TENANT.offset + bit));
        let of_page = (within..PAGE.width).map(|bit| own ^ 1 << (PAGE.offset + bit));
        let others = Vec::from_iter(of_tenant.clone().chain(of_page));
        self.visit(0, address)?;
        let before = self.misses()?;
        let wholesale = of_tenant.map(|command| command | ALL_PAGES.mask());
        others.iter().copied().chain(wholesale).try_for_each(|command| self.invalidate(command))?;
        self.visit(0, address)?;
        self.bench.expect_register(self.window, TLB_MISSES, before)?;

        // Any address within a large page names it.
        for command in (0..within).map(|bit| own ^ 1 << (PAGE.offset + bit)).chain([own]) {
            self.map(0, address);
            self.invalidate(command)?;
            self.visit(0, address)?;
        }

        self.invalidate(own)?;
        let (port, before) = (self.port, self.misses()?);
        self.bench.memory().replies[port].silent = true;
        self.send(0, address);
        self.bench.run(allowance::MISS + SLOW_READ)?;
        others.into_iter().try_for_each(|command| self.invalidate(command))?;
        self.bench.drain()?;
        self.bench.expect_register(self.window, TLB_MISSES, before + 1)
    }

    /// Each bit of each entry on the way is flipped: the rights, the frame and those that must be zero.
    fn entries(&mut self, address: u64) -> Checked {
        let first = Walk::new(self.directory, self.tenants[0] as u8, address);
        let mut places = vec![first.entry_address()];
        if let Ok(WalkStep::Table(second)) =
            first.step(Some(self.bench.memory().tables.entry(places[0])))
        {
            places.push(second.entry_address());
        }
        for place in places {
            let entry = self.bench.memory().tables.entry(place);
            for bit in 0..u64::BITS {
                self.bench.memory().tables.set_entry(place, entry ^ 1 << bit);
                self.invalidate(self.command_for(address))?;
                self.visit(0, address)?;
            }
            self.bench.memory().tables.set_entry(place, entry);
        }
        Ok(())
    }
}
