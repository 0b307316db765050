use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{
    self, ADDRESS_BITS, ALL_PORTS_WINDOW, CHIP_WINDOW, FIRST_PORT_WINDOW, Guard, OFFSET, Register,
    Scope, WINDOW,
};

use super::access::{ENTRY_BITS, NUMBER_BITS};
use crate::common::Encoder;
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
    encoder: Encoder,
    /// Registers do not overlap, so at most one bit is set.
    named: Signal<Local, Word>,
    // For each register:
    first_offset: Vec<Constant<Bits<{ OFFSET.width }>>>,
    end_offset: Vec<Constant<Bits<{ OFFSET.width }>>>,
    of_chip: Vec<Constant<Bit>>,
    // Sets of registers:
    _writable: Word,
    _commands: Word,
    _guarded: Word,
    _lockable: Word,
    _last_window: u64,
}

impl Decoder {
    pub fn new(config: &Config) -> Self {
        fn each<T: Synth>(value: impl Fn(&Register) -> T) -> Vec<Constant<T>> {
            registers::ALL.iter().map(value).map(Constant::new).collect()
        }
        fn those(belongs: impl Fn(&Register) -> bool) -> Word {
            Word::from_bits(registers::ALL.iter().map(belongs))
        }
        let has_guard = config.has(Feature::Isolation);
        Self {
            encoder: Encoder::new(registers::ALL.len()),
            first_offset: each(|register| register.offset.to_bits()),
            end_offset: each(|register| (register.offset + 4 * register.entries(config)).to_bits()),
            of_chip: each(|register| register.scope == Scope::Chip),
            _writable: those(|register| register.access != registers::Access::ReadOnly),
            _commands: those(|register| register.access == registers::Access::Command),
            _guarded: those(|register| has_guard && register.guard != Guard::Open),
            _lockable: those(|register| has_guard && register.guard == Guard::Lockable),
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

        self.named.next = bit_cast_to(0, registers::ALL.len());
        for r in 0..registers::ALL.len() {
            self.named.next = self.named.val().replace_bit(
                r,
                (self.chip.val() == self.of_chip[r].val())
                    & (self.offset.val() >= self.first_offset[r].val())
                    & (self.offset.val() < self.end_offset[r].val())
                    & (self.first_offset[r].val() != self.end_offset[r].val()),
            );
        }
        self.encoder.one_hot.next = self.named.val();
        self.register_number.next = self.encoder.index.val().get_bits::<NUMBER_BITS>(0);
        self.is_command.next = (self.named.val() & self._commands).any();

        self.permitted.next = self.named.val().any();
        if self.write.val() {
            self.permitted.next = (self.named.val() & self._writable).any()
                & !(self.locked.val() & (self.named.val() & self._lockable).any());
        }
        self.allowed.next = self.permitted.val()
            & (self.secure.val() | !(self.named.val() & self._guarded).any())
            & (self.offset.val().get_bits::<2>(0) == 0)
            & (self.chip.val() | self.one_port.val() | (self.all_ports.val() & self.write.val()))
            & (self.strobes.val().all() | !self.write.val());
    }
}
