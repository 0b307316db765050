use flitforge_spec::registers::ALL;

use crate::prelude::*;

/// A register that only software writes, with the fields and reset value of its description. A read
/// needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Setting {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub value: Signal<Out, Bits<32>>,
    stored: Reg<Bits<32>>,
    _register: usize,
    _fields: u64,
}

impl Setting {
    /// `register` is one of [`number`](super::number).
    pub fn new(config: &Config, register: usize) -> Self {
        Self {
            stored: Reg::new(ALL[register].reset.of(config).to_bits()),
            _register: register,
            _fields: ALL[register].mask().into(),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Setting {
    fn update(&mut self) {
        let access = self.access.val();
        if access.writes(self._register) {
            self.stored.d.next = access.data & self._fields;
        }
        self.value.next = self.stored.q.val();
        self.reply.next = access.reply(self._register, self.value.val().into());
    }
}
