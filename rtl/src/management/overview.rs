use flitforge_hdl::prelude::*;
use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::registers::WORDS_PER_SET;
use flitforge_spec::registers::fields::PORT;

use super::{Access, DONE, Reply, number};
use crate::common::Lowest;
use crate::fields::TableFields;

const WORD_BITS: usize = clog2(WORDS_PER_SET);
const PORT_FIELD_BITS: usize = PORT.width;

/// What the chip's registers must know of a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct PortState {
    pub has_fault: Bit,
    pub interrupts: Bit,
    pub draining: Bit,
    pub invalidating: Bit,
    /// Its TLB cannot take another invalidation yet.
    pub refuses_invalidation: Bit,
}

/// Gathers the ports' states, a cycle late.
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
    port: Signal<Local, PortState>,
    faults: Signal<Local, Word>,
    offset: Signal<Local, Word>,
    _ports: usize,
}

impl Overview {
    pub fn new(ports: usize) -> Self {
        Self {
            ports: many(ports, Signal::default),
            interrupting: Reg::zeroed(ports),
            first_fault: Reg::zeroed(Word::index_width(ports)),
            lowest_fault: Lowest::new(ports),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// Says which ports have a fault, raise the interrupt, or are still at work on a command.
#[exportable]
impl Logic for Overview {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, gathered, interrupting, first_fault);
        self.faults.next = bit_cast_to(0, self._ports);
        self.gathered.d.next.draining = false;
        self.gathered.d.next.invalidating = false;
        self.gathered.d.next.refuses_invalidation = false;
        for p in 0..self._ports {
            self.port.next = self.ports[p].val();
            self.faults.next = self.faults.val().replace_bit(p, self.port.val().has_fault);
            self.interrupting.d.next =
                self.interrupting.d.next.replace_bit(p, self.port.val().interrupts);
            if self.port.val().draining {
                self.gathered.d.next.draining = true;
            }
            if self.port.val().invalidating {
                self.gathered.d.next.invalidating = true;
            }
            if self.port.val().refuses_invalidation {
                self.gathered.d.next.refuses_invalidation = true;
            }
        }
        self.gathered.d.next.has_fault = self.faults.val().any();
        self.gathered.d.next.interrupts = self.interrupting.d.next.any();
        self.any.next = self.gathered.q.val();

        self.lowest_fault.bits.next = self.faults.val();
        if !self.gathered.q.val().has_fault
            | !self.faults.val().get_bit(self.first_fault.q.val().index())
        {
            self.first_fault.d.next = self.lowest_fault.index.val();
        }

        self.offset.next =
            bit_cast_to(self.access.val().entry.get_bits::<WORD_BITS>(0), clog2(MAX_PORTS)) << 5;
        self.reply.next = 0.into();
        if self.access.val().read {
            if self.access.val().register.index() == number::FIRST_FAULT {
                self.reply.next = DONE.into();
                self.reply
                    .next
                    .set_value_port(self.first_fault.q.val().get_bits::<PORT_FIELD_BITS>(0));
                self.reply.next.set_value_valid(self.gathered.q.val().has_fault.into());
            } else if self.access.val().register.index() == number::INTERRUPTING_PORTS {
                self.reply.next =
                    self.interrupting.q.val().get_bits::<33>(self.offset.val().index()) | DONE;
            }
        }
    }
}
