use flitforge_spec::registers::fields::PORT;

use crate::common::Lowest;
use crate::prelude::*;

/// What the chip's registers must know of a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct PortState {
    pub has_fault: Bit,
    pub interrupts: Bit,
    pub draining: Bit,
    pub invalidating: Bit,
    /// Its TLB cannot take another invalidation yet.
    pub refuses_invalidation: Bit,
    /// One of its RAMs has failed the self-test.
    pub has_defect: Bit,
}

/// Gathers the ports' states, a cycle later still.
#[derive(Default, LogicBlock, Simulate)]
pub struct Overview {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub ports: Vec<Signal<In, PortState>>,
    /// Each bit is set if it is at any port.
    pub any: Signal<Out, PortState>,
    gathered: Reg<PortState>,
    interrupting: Reg<Word>,
    first_fault: Reg<Word>,
    lowest_fault: Lowest,
}

impl Overview {
    pub fn new(ports: usize) -> Self {
        Self {
            ports: many(ports, Signal::default),
            interrupting: Reg::zeroed(ports),
            first_fault: Reg::zeroed(Word::index_width(ports)),
            lowest_fault: Lowest::new(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Overview {
    fn update(&mut self) {
        let mut faults = Word::zero(self.ports.len());
        for (p, port) in self.ports.iter().enumerate() {
            faults = faults.replace_bit(p, port.val().has_fault);
            self.interrupting.d.next =
                self.interrupting.d.next.replace_bit(p, port.val().interrupts);
        }
        self.gathered.d.next = gather!(ports);
        let any = self.gathered.q.val();
        self.any.next = any;

        self.lowest_fault.bits.next = faults;
        if !any.has_fault | !faults.get_bit(self.first_fault.q.val().index()) {
            self.first_fault.d.next = self.lowest_fault.index.val();
        }

        let access = self.access.val();
        let mut first = bits::<32>(0);
        first.set_port(self.first_fault.q.val().get_bits::<{ PORT.width }>(0));
        first.set_valid(any.has_fault.into());
        let word = self.interrupting.q.val() >> access.offset_in_set();
        self.reply.next = access.reply(number::FIRST_FAULT, first.into())
            | access.reply(number::INTERRUPTING_PORTS, word);
    }
}
