//! Drives the TLB, and holds every cycle against its contract and the oracle.

use std::collections::VecDeque;

use flitforge_models::Rights;
use flitforge_spec::Config;
use flitforge_spec::pages::{CATCH_UP_CYCLES, PageSize};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{self as at, Cause, Register, Window};
use flitforge_testbench::translation::{Lookup, Oracle, PageMemory};
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use flitforge_testbench::sim::testing::{Dut, random};

pub const PAGE_BITS: usize = PageSize::Small.offset_bits();
/// The cycles that count as "a few".
pub const FEW: u64 = 8;

/// A physical address, or a fault.
pub type Outcome = Result<u64, Cause>;
/// Changes the pins in a cycle: the inputs before the step, and again the outputs after it.
pub type Sabotage = fn(&mut Dut);

#[derive(Clone, Copy, Debug)]
pub struct Answer {
    pub outcome: Outcome,
    /// The cycles in which the lookup and its result were taken.
    pub began: u64,
    pub ended: u64,
}

pub struct Bench<'a> {
    pub config: &'a Config,
    pub memory: PageMemory,
    pub directory: u32,
    pub random: ChaCha8Rng,
    pub cycle: u64,
    /// The chances in each cycle of offering a lookup, and of taking a result.
    pub lookup_rate: f64,
    pub result_rate: f64,
    pub lookups: VecDeque<Lookup>,
    /// As values of `INVALIDATE`.
    pub invalidations: VecDeque<u32>,
    pub answers: Vec<Answer>,
    dut: &'a mut Dut,
    sabotage: Sabotage,
    oracle: Oracle,
    under_way: VecDeque<Lookup>,
    is_offering: bool,
    /// The result that was offered in the last cycle, and has to stay.
    waiting: Option<Outcome>,
    /// Cycles in which the TLB owed something, had no excuse and did nothing.
    idle: u64,
    /// The cycles of the invalidations since the last result, while a lookup was under way.
    set_backs: Vec<u64>,
}

impl<'a> Bench<'a> {
    /// Resets the TLB. Each bench has its tables in the same place, so a leftover entry shows.
    pub fn new(dut: &'a mut Dut, config: &'a Config, sabotage: Sabotage) -> Self {
        let mut random = random();
        let mut memory = PageMemory::connect(&*dut.0, 1, random.random()).unwrap();
        let directory = memory.tables.new_directory(config.tenants()).unwrap();
        dut.set("directory", directory);
        dut.reset();
        let (lookups, invalidations, answers, under_way, is_offering, waiting) = Default::default();
        let mut bench = Self {
            config,
            memory,
            directory,
            random,
            cycle: 0,
            lookup_rate: 1.0,
            result_rate: 1.0,
            lookups,
            invalidations,
            answers,
            dut,
            sabotage,
            oracle: Oracle::new(config),
            under_way,
            is_offering,
            waiting,
            idle: 0,
            set_backs: Vec::new(),
        };
        bench.tell_oracle(at::TRANSLATION, Window::AllPorts, 1);
        bench.tell_oracle(at::DIRECTORY, Window::AllPorts, directory);
        bench.set_timeout(0);
        bench.await_invalidations();
        bench
    }

    pub fn set_timeout(&mut self, cycles: u32) {
        self.dut.set("timeout", cycles);
        self.tell_oracle(at::WALK_TIMEOUT, Window::Chip, cycles);
    }

    pub fn misses(&mut self) -> u32 {
        self.oracle.reconcile(at::TLB_MISSES.address(Window::Port(0), 0), 0, 0, self.cycle)
    }

    /// The most cycles that the TLB may take to remove everything.
    pub fn longest_pause(&self) -> u64 {
        PageSize::ALL.iter().map(|&size| self.config.tlb_sets(size) as u64).sum::<u64>() + FEW
    }

    /// Runs until every invalidation is taken and the TLB has removed its entries.
    pub fn await_invalidations(&mut self) {
        while !self.invalidations.is_empty() {
            self.step();
        }
        self.step();
        while self.dut.get("invalidate_ready") == 0 {
            self.step();
        }
    }

    /// Runs until every lookup has its result, and gives those since the last call.
    pub fn finish(&mut self) -> Vec<Answer> {
        let give_up = self.cycle + 2000 * (1 + self.outstanding() as u64);
        while self.outstanding() > 0 {
            assert!(self.cycle < give_up, "no result by cycle {}", self.cycle);
            self.step();
        }
        std::mem::take(&mut self.answers)
    }

    pub fn outstanding(&self) -> usize {
        self.lookups.len() + self.under_way.len()
    }

    pub fn step(&mut self) {
        self.cycle += 1;
        self.is_offering |= !self.lookups.is_empty() && self.random.random_bool(self.lookup_rate);
        let is_taking = self.random.random_bool(self.result_rate);
        self.drive(is_taking);
        (self.sabotage)(self.dut);
        self.dut.step();
        (self.sabotage)(self.dut);

        let due = |_| self.under_way.iter().copied();
        let traffic = self.memory.sample(&*self.dut.0);
        let watched = traffic.and_then(|traffic| self.oracle.watch(&traffic, self.cycle, due));
        watched.unwrap_or_else(|violation| panic!("{}", violation.at(self.cycle)));
        self.idle += 1;
        self.sample_result(is_taking);
        if self.is_offering && self.dut.get("lookup_ready") == 1 {
            let began = self.cycle;
            self.under_way.extend(self.lookups.pop_front().map(|each| Lookup { began, ..each }));
            (self.is_offering, self.idle) = (false, 0);
        }
        let is_removing = self.dut.get("invalidate_ready") == 0;
        if !is_removing && let Some(command) = self.invalidations.pop_front() {
            self.tell_oracle(at::INVALIDATE, Window::AllPorts, command);
            self.oracle.reconcile(at::STATUS.address(Window::Chip, 0), 0, 0, self.cycle);
            (self.waiting, self.idle) = (None, 0);
            self.set_backs.extend((!self.under_way.is_empty()).then_some(self.cycle));
        }
        let head_start = self.longest_pause() + CATCH_UP_CYCLES as u64;
        let may_catch_up =
            matches!(self.set_backs[..], [_, .., last] if self.cycle <= last + head_start);
        let is_removing = is_removing && !may_catch_up;
        if !is_removing && (self.memory.is_busy() || !self.is_offering && self.under_way.is_empty())
        {
            self.idle = 0;
        }
        assert!(self.idle <= self.longest_pause() + FEW, "hang at cycle {}", self.cycle);
    }

    fn drive(&mut self, is_taking: bool) {
        let lookup = self.lookups.front().filter(|_| self.is_offering);
        let junk: u64 = self.random.random();
        let (tenant, address, needs) = lookup.map_or((junk as u8, junk, junk >> 8 & 7), |each| {
            let Rights { read, write, atomic } = each.needs;
            (
                each.tenant,
                each.address,
                u64::from(read) + 2 * u64::from(write) + 4 * u64::from(atomic),
            )
        });
        self.dut.set("lookup_valid", self.is_offering);
        self.dut.set("lookup_tenant", tenant);
        self.dut.set("lookup_page", address >> PAGE_BITS & PAGE.max());
        self.dut.set("lookup_needs", needs);
        self.dut.set("result_ready", is_taking);

        let command = self.invalidations.front().map_or(junk >> 32, |&command| command.into());
        self.dut.set("invalidate_valid", !self.invalidations.is_empty());
        for field in [TENANT, PAGE, ALL_PAGES, ALL_TENANTS] {
            self.dut.set(&format!("invalidate_{}", field.name), field.get(command.into()));
        }
        self.memory.drive(&mut *self.dut.0);
    }

    fn sample_result(&mut self, is_taking: bool) {
        let cycle = self.cycle;
        let offered = (self.dut.get("result_valid") == 1).then(|| {
            match self.dut.get("result_fault") as u64 {
                0 => Ok((self.dut.get("result_page") as u64) << PAGE_BITS),
                code => Err(Cause::from_code(code).expect("the fault has a reserved code")),
            }
        });
        let waiting = self.waiting.take();
        assert!(
            waiting.is_none() || offered == waiting,
            "{waiting:x?} did not stay in cycle {cycle}"
        );
        let Some(outcome) = offered else { return };
        let lookup = *self.under_way.front().expect("a result without a lookup");
        let is_allowed = match outcome {
            Ok(page) => (self.oracle.addresses(0, &lookup, cycle, cycle))
                .any(|address| address >> PAGE_BITS == page >> PAGE_BITS),
            // Unlike a returned request, a result shows when its rights were looked at.
            Err(cause @ Cause::PagePermission) => {
                self.oracle.causes(0, &Lookup { began: cycle, ..lookup }, cycle).contains(&cause)
            }
            Err(cause) => self.oracle.causes(0, &lookup, cycle).contains(&cause),
        };
        assert!(is_allowed, "{outcome:x?} is not allowed in cycle {cycle} for {lookup:x?}");
        self.idle = 0;
        self.set_backs.clear();
        if is_taking {
            self.under_way.pop_front();
            self.answers.push(Answer { outcome, began: lookup.began, ended: cycle });
        } else {
            self.waiting = offered;
        }
    }

    /// The block has pins where the chip has registers.
    fn tell_oracle(&mut self, register: Register, window: Window, value: u32) {
        self.oracle.begin_write(register.address(window, 0), value, self.cycle);
        self.oracle.end_write(self.cycle);
    }
}
