use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::ALL;

use super::{Access, DONE, Reply};

/// A register that only software writes, with the fields and reset value of its description. A read
/// needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Setting {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub value: Signal<Out, Bits<32>>,
    stored: Reg<Bits<32>>,
    selected: Signal<Local, Bit>,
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

/// A register that only software writes.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl Logic for Setting {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stored);
        self.selected.next = self.access.val().register.index() == self._register;
        if self.access.val().write & self.selected.val() {
            self.stored.d.next = self.access.val().data;
        }
        self.value.next = self.stored.q.val() & self._fields;
        self.reply.next = 0.into();
        if self.access.val().read & self.selected.val() {
            self.reply.next = bit_cast::<33, 32>(self.value.val()) | DONE;
        }
    }
}
