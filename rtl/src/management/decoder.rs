use flitforge_spec::registers::{
    self, ADDRESS_BITS, ALL_PORTS_WINDOW, CHIP_WINDOW, FIRST_PORT_WINDOW, Guard, Register, Scope,
};

use crate::common::Encoder;
use crate::prelude::*;
use crate::registers::{ENTRY_BITS, NUMBER_BITS};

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
    encoder: Encoder,
    /// For each register: whether it is the chip's, its first offset, and the one after its last.
    _places: Vec<(bool, u64, u64)>,
    // Sets of registers:
    _writable: Word,
    _commands: Word,
    _guarded: Word,
    _lockable: Word,
    _last_window: u64,
}

impl Decoder {
    pub fn new(config: &Config) -> Self {
        fn those(belongs: impl Fn(&Register) -> bool) -> Word {
            Word::from_bits(registers::ALL.iter().map(belongs))
        }
        let place = |register: &Register| {
            let end = register.offset + 4 * register.entries(config);
            (register.scope == Scope::Chip, register.offset as u64, end as u64)
        };
        let has_guard = config.has(Feature::Isolation);
        Self {
            encoder: Encoder::new(registers::ALL.len()),
            _places: registers::ALL.iter().map(place).collect(),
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
    fn update(&mut self) {
        let window = self.address.val().window();
        let offset = self.address.val().offset();
        self.chip.next = window == CHIP_WINDOW;
        self.all_ports.next = window == ALL_PORTS_WINDOW;
        let one_port = (window >= FIRST_PORT_WINDOW) & (window <= self._last_window);
        self.port.next = window.get_bits::<PORT_BITS>(0);
        self.entry.next = offset.get_bits::<ENTRY_BITS>(2);

        // Registers do not overlap, so at most one bit is set.
        let mut named = Word::zero(registers::ALL.len());
        for (number, (of_chip, first, end)) in self._places.iter().copied().enumerate() {
            let is_inside = (self.chip.val() == of_chip) & (offset >= first) & (offset < end);
            named = named.replace_bit(number, first != end && is_inside);
        }
        self.encoder.one_hot.next = named;
        self.register_number.next = self.encoder.index.val().get_bits::<NUMBER_BITS>(0);
        self.is_command.next = (named & self._commands).any();
        let is_locked = self.locked.val() & (named & self._lockable).any();
        let permitted = if self.write.val() {
            (named & self._writable).any() & !is_locked
        } else {
            named.any()
        };
        self.allowed.next = permitted
            & (self.secure.val() | !(named & self._guarded).any())
            & (offset.get_bits::<2>(0) == 0)
            & (self.chip.val() | one_port | (self.all_ports.val() & self.write.val()))
            & (self.strobes.val().all() | !self.write.val());
    }
}
