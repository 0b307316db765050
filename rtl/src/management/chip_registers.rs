use flitforge_spec::registers::{self, Register, Scope};

use super::overview::{Overview, PortState};
use crate::prelude::*;
use crate::registers::{Counter, Seed, Setting};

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
    lock: Option<Setting>,
    refusals: Option<Counter>,
    overview: Option<Overview>,
    walk_limit: Option<Setting>,
    /// The values of the registers that come before the first setting.
    constants: Vec<Constant<Bits<32>>>,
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
            lock: isolates.then(|| Setting::new(config, number::LOCK)),
            refusals: isolates.then(|| Counter::new(number::REFUSED_ACCESSES)),
            overview: supervised.then(|| Overview::new(config.ports())),
            walk_limit: translates.then(|| Setting::new(config, number::WALK_TIMEOUT)),
            constants,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for ChipRegisters {
    fn update(&mut self) {
        share!(access => seed_low, seed_high, lock, refusals, overview, walk_limit);
        share!(events = self.refused.val() => refusals);
        self.seed.next = bit_cast::<64, 32>(self.seed_low.value.val())
            | (bit_cast::<64, 32>(self.seed_high.value.val()) << 32);
        self.locked.next = gather!(lock.value).any();
        self.walk_timeout.next = gather!(walk_limit.value);
        self.any_port.next = gather!(overview.any);
        if let Some(overview) = &mut self.overview {
            connect!(self.ports => overview.ports);
        }

        let access = self.access.val();
        let reply = gather!(seed_low.reply, seed_high.reply, lock.reply)
            | gather!(refusals.reply, overview.reply, walk_limit.reply);
        self.read_data.next = reply.get_bits::<32>(0);
        for (register, constant) in self.constants.iter().enumerate() {
            if access.reads(register) {
                self.read_data.next = constant.val();
            }
        }
        if access.reads(number::REVISION) {
            self.read_data.next = REVISION.into();
        }
        if access.reads(number::STATUS) {
            self.read_data.next.set_ready(self.ready.val().into());
            self.read_data.next.set_draining(self.any_port.val().draining.into());
            self.read_data.next.set_invalidating(self.any_port.val().invalidating.into());
        }
    }
}
