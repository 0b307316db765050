use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{
    self, ADDRESS_BITS, ALL_PORTS_WINDOW, CHIP_WINDOW, FIRST_PORT_WINDOW, Guard, OFFSET, Register,
    Scope, WINDOW,
};

use super::access::{ENTRY_BITS, NUMBER_BITS};
use crate::fields::{AddressFields, PORT_BITS, PortNumber};

/// Says what an address names, and whether the access is allowed, from the register description.
#[derive(Default, LogicBlock, Simulate)]
pub struct Decoder {
    pub address: Signal<In, Bits<ADDRESS_BITS>>,
    pub write: Signal<In, Bit>,
    pub strobes: Signal<In, Bits<4>>,
    pub secure: Signal<In, Bit>,
    pub locked: Signal<In, Bit>,
    pub allowed: Signal<Out, Bit>,
    /// The register stores nothing, and reads as zero.
    pub is_command: Signal<Out, Bit>,
    pub chip: Signal<Out, Bit>,
    pub all_ports: Signal<Out, Bit>,
    pub port: Signal<Out, PortNumber>,
    pub register_number: Signal<Out, Bits<NUMBER_BITS>>,
    pub entry: Signal<Out, Bits<ENTRY_BITS>>,
    window: Signal<Local, Bits<{ WINDOW.width }>>,
    offset: Signal<Local, Bits<{ OFFSET.width }>>,
    one_port: Signal<Local, Bit>,
    permitted: Signal<Local, Bit>,
    // For each register:
    first_offset: Vec<Constant<Bits<{ OFFSET.width }>>>,
    end_offset: Vec<Constant<Bits<{ OFFSET.width }>>>,
    of_chip: Vec<Constant<Bit>>,
    writable: Vec<Constant<Bit>>,
    command: Vec<Constant<Bit>>,
    guarded: Vec<Constant<Bit>>,
    lockable: Vec<Constant<Bit>>,
    _last_window: u64,
}

impl Decoder {
    pub fn new(config: &Config) -> Self {
        fn each<T: Synth>(value: impl Fn(&Register) -> T) -> Vec<Constant<T>> {
            registers::ALL.iter().map(value).map(Constant::new).collect()
        }
        let has_guard = config.has(Feature::Isolation);
        Self {
            first_offset: each(|register| register.offset.to_bits()),
            end_offset: each(|register| (register.offset + 4 * register.entries(config)).to_bits()),
            of_chip: each(|register| register.scope == Scope::Chip),
            writable: each(|register| register.access != registers::Access::ReadOnly),
            command: each(|register| register.access == registers::Access::Command),
            guarded: each(|register| has_guard && register.guard != Guard::Open),
            lockable: each(|register| has_guard && register.guard == Guard::Lockable),
            _last_window: FIRST_PORT_WINDOW + config.ports() as u64 - 1,
            ..Self::default()
        }
    }
}

/// Decodes a management address. A table is aligned to its longest size, and uses only as many bits
/// of `entry` as it needs.
#[exportable]
impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.window.next = self.address.val().get_value_window();
        self.offset.next = self.address.val().get_value_offset();
        self.chip.next = self.window.val() == CHIP_WINDOW;
        self.all_ports.next = self.window.val() == ALL_PORTS_WINDOW;
        self.one_port.next =
            (self.window.val() >= FIRST_PORT_WINDOW) & (self.window.val() <= self._last_window);
        self.port.next = self.window.val().get_bits::<PORT_BITS>(0);
        self.entry.next = self.offset.val().get_bits::<ENTRY_BITS>(2);

        self.register_number.next = 0.into();
        self.permitted.next = false;
        self.is_command.next = false;
        for r in 0..registers::ALL.len() {
            if (self.chip.val() == self.of_chip[r].val())
                & (self.offset.val() >= self.first_offset[r].val())
                & (self.offset.val() < self.end_offset[r].val())
                & (self.first_offset[r].val() != self.end_offset[r].val())
            {
                self.register_number.next = r.to_bits();
                self.is_command.next = self.command[r].val();
                self.permitted.next = (self.secure.val() | !self.guarded[r].val())
                    & (!self.write.val()
                        | (self.writable[r].val() & !(self.locked.val() & self.lockable[r].val())));
            }
        }
        self.allowed.next = self.permitted.val()
            & (self.offset.val().get_bits::<2>(0) == 0)
            & (self.chip.val() | self.one_port.val() | (self.all_ports.val() & self.write.val()))
            & (self.strobes.val().all() | !self.write.val());
    }
}
