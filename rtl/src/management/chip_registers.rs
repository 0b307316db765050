use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{self, Register, Scope};

use super::overview::Overview;
use super::{Access, Counter, PortState, Reply, Seed, Setting, number};
use crate::fields::TableFields;

const REVISION: u64 = flitforge_spec::REVISION as u64;

/// The registers of the chip window. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct ChipRegisters {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    /// Zero unless `access` is a read.
    pub read_data: Signal<Out, Bits<32>>,
    pub ready: Signal<In, Bit>,
    /// High once for each refused access.
    pub refused: Signal<In, Bit>,
    /// One for each port, in a chip with supervision.
    pub ports: Vec<Signal<In, PortState>>,
    pub any_port: Signal<Out, PortState>,
    pub seed: Signal<Out, Seed>,
    pub locked: Signal<Out, Bit>,
    pub walk_timeout: Signal<Out, Bits<32>>,
    seed_low: Setting,
    seed_high: Setting,
    // One of each, in a chip that has them:
    lock: Vec<Setting>,
    refusals: Vec<Counter>,
    overview: Vec<Overview>,
    walk_limit: Vec<Setting>,
    /// The values of the registers that come before the first setting.
    constants: Vec<Constant<Bits<32>>>,
    reply: Signal<Local, Reply>,
    _constants: usize,
    _ports: usize,
    _isolates: bool,
    _supervised: bool,
    _translates: bool,
}

impl ChipRegisters {
    pub fn new(config: &Config) -> Self {
        let (isolates, translates) =
            (config.has(Feature::Isolation), config.has(Feature::Translation));
        let supervised = config.has(Feature::Supervision);
        let is_constant = |register: &&Register| {
            register.scope == Scope::Chip && register.access == registers::Access::ReadOnly
        };
        let constants = Vec::from_iter(
            (registers::ALL.iter().take_while(is_constant))
                .map(|register| Constant::new(register.reset.of(config).to_bits())),
        );
        Self {
            ports: many(if supervised { config.ports() } else { 0 }, Signal::default),
            seed_low: Setting::new(config, number::HASH_SEED_LOW),
            seed_high: Setting::new(config, number::HASH_SEED_HIGH),
            lock: many(isolates.into(), || Setting::new(config, number::LOCK)),
            refusals: many(isolates.into(), || Counter::new(number::REFUSED_ACCESSES, 1)),
            overview: many(supervised.into(), || Overview::new(config.ports())),
            walk_limit: many(translates.into(), || Setting::new(config, number::WALK_TIMEOUT)),
            _constants: constants.len(),
            constants,
            _ports: config.ports(),
            _isolates: isolates,
            _supervised: supervised,
            _translates: translates,
            ..Self::default()
        }
    }
}

/// The registers of the chip window.
#[exportable]
impl Logic for ChipRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, seed_low, seed_high);
        self.seed_low.access.next = self.access.val();
        self.seed_high.access.next = self.access.val();
        self.seed.next = bit_cast::<64, 32>(self.seed_low.value.val())
            | (bit_cast::<64, 32>(self.seed_high.value.val()) << 32);
        self.reply.next = self.seed_low.reply.val() | self.seed_high.reply.val();

        self.locked.next = false;
        if self._isolates {
            self.lock[0].clock.next = self.clock.val();
            self.lock[0].access.next = self.access.val();
            self.locked.next = self.lock[0].value.val().any();
            self.refusals[0].clock.next = self.clock.val();
            self.refusals[0].access.next = self.access.val();
            self.refusals[0].events[0].next = self.refused.val();
            self.reply.next =
                self.reply.val() | self.lock[0].reply.val() | self.refusals[0].reply.val();
        }
        if self._supervised {
            self.overview[0].clock.next = self.clock.val();
            self.overview[0].access.next = self.access.val();
            for p in 0..self._ports {
                self.overview[0].ports[p].next = self.ports[p].val();
            }
            self.any_port.next = self.overview[0].any.val();
            self.reply.next = self.reply.val() | self.overview[0].reply.val();
        } else {
            self.any_port.next.has_fault = false;
            self.any_port.next.interrupts = false;
            self.any_port.next.draining = false;
            self.any_port.next.invalidating = false;
            self.any_port.next.refuses_invalidation = false;
        }

        self.walk_timeout.next = 0.into();
        if self._translates {
            self.walk_limit[0].clock.next = self.clock.val();
            self.walk_limit[0].access.next = self.access.val();
            self.walk_timeout.next = self.walk_limit[0].value.val();
            self.reply.next = self.reply.val() | self.walk_limit[0].reply.val();
        }

        self.read_data.next = self.reply.val().get_bits::<32>(0);
        if self.access.val().read {
            for r in 0..self._constants {
                if self.access.val().register.index() == r {
                    self.read_data.next = self.constants[r].val();
                }
            }
            if self.access.val().register.index() == number::REVISION {
                self.read_data.next = REVISION.into();
            }
            if self.access.val().register.index() == number::STATUS {
                self.read_data.next.set_value_ready(self.ready.val().into());
                self.read_data.next.set_value_draining(self.any_port.val().draining.into());
                self.read_data.next.set_value_invalidating(self.any_port.val().invalidating.into());
            }
        }
    }
}
