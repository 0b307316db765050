use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::ADDRESS_BITS;

use super::access::ENTRY_BITS;
use super::chip_registers::ChipRegisters;
use super::decoder::Decoder;
use super::{Access, DONE, PortState, Reply, Seed, number};

/// The bit of `pprot` that marks an access as not secure.
const NON_SECURE: usize = 1;

/// An APB4 completer's pins.
#[derive(Default, LogicInterface, Pins)]
pub struct Apb {
    pub psel: Signal<In, Bit>,
    pub penable: Signal<In, Bit>,
    pub pwrite: Signal<In, Bit>,
    pub paddr: Signal<In, Bits<ADDRESS_BITS>>,
    pub pwdata: Signal<In, Bits<32>>,
    pub pstrb: Signal<In, Bits<4>>,
    pub pprot: Signal<In, Bits<3>>,
    pub pready: Signal<Out, Bit>,
    pub prdata: Signal<Out, Bits<32>>,
    pub pslverr: Signal<Out, Bit>,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Phase {
    Idle,
    Serving,
    Answering,
}

/// Serves APB transfers, one at a time; a write has taken effect when its transfer ends. After reset
/// it clears the ports' tables, an entry a cycle, and only then sets `ready` and serves their windows.
#[derive(Default, LogicBlock, Simulate)]
pub struct Manager {
    pub clock: Signal<In, ClockReset>,
    pub apb: Apb,
    pub ready: Signal<Out, Bit>,
    pub seed: Signal<Out, Seed>,
    pub access: Signal<Out, Access>,
    /// The OR of the ports' replies.
    pub reply: Signal<In, Reply>,
    /// One for each port, in a chip with supervision.
    pub ports: Vec<Signal<In, PortState>>,
    pub irq: Signal<Out, Bit>,
    pub walk_timeout: Signal<Out, Bits<32>>,
    decoder: Decoder,
    chip_registers: ChipRegisters,
    cleared: Reg<Bit>,
    clear_at: Reg<Bits<ENTRY_BITS>>,
    phase: Reg<Phase>,
    request: Reg<Access>,
    for_chip: Reg<Bit>,
    refused: Reg<Bit>,
    result: Reg<Bits<32>>,
    serving: Signal<Local, Bit>,
    must_wait: Signal<Local, Bit>,
    _watched_ports: usize,
    _last_entry: u64,
}

impl Manager {
    pub fn new(config: &Config) -> Self {
        let watched_ports = if config.has(Feature::Supervision) { config.ports() } else { 0 };
        let longest_table = (config.endpoints().max(config.port_list_entries()))
            .max(config.groups().max(config.tenants()));
        Self {
            ports: many(watched_ports, Signal::default),
            _watched_ports: watched_ports,
            decoder: Decoder::new(config),
            chip_registers: ChipRegisters::new(config),
            _last_entry: longest_table as u64 - 1,
            ..Self::default()
        }
    }
}

/// The management port: serves APB transfers, and clears the ports' tables after reset.
#[exportable]
impl Logic for Manager {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cleared, clear_at, phase, request, for_chip, refused, result);
        clock!(self, clock, chip_registers);
        self.decoder.address.next = self.apb.paddr.val();
        self.decoder.write.next = self.apb.pwrite.val();
        self.decoder.strobes.next = self.apb.pstrb.val();
        self.decoder.secure.next = !self.apb.pprot.val().get_bit(NON_SECURE);
        self.decoder.locked.next = self.chip_registers.locked.val();
        self.must_wait.next = self.chip_registers.any_port.val().refuses_invalidation
            & (self.decoder.register_number.val().index() == number::INVALIDATE);
        self.apb.pready.next = self.phase.q.val() == Phase::Answering;
        self.apb.prdata.next = self.result.q.val();
        self.apb.pslverr.next = self.apb.pready.val() & self.refused.q.val();
        self.serving.next = self.phase.q.val() == Phase::Serving;

        match self.phase.q.val() {
            Phase::Idle => {
                if self.apb.psel.val() & !self.must_wait.val() {
                    self.phase.d.next = Phase::Serving;
                    self.request.d.next.data = self.apb.pwdata.val();
                    self.request.d.next.entry = self.decoder.entry.val();
                    self.request.d.next.register = self.decoder.register_number.val();
                    self.request.d.next.port = self.decoder.port.val();
                    self.request.d.next.all_ports = self.decoder.all_ports.val();
                    self.request.d.next.read = self.decoder.allowed.val()
                        & !self.apb.pwrite.val()
                        & !self.decoder.is_command.val();
                    self.request.d.next.write = self.decoder.allowed.val() & self.apb.pwrite.val();
                    self.for_chip.d.next = self.decoder.chip.val();
                    self.refused.d.next = !self.decoder.allowed.val();
                }
            }
            Phase::Serving => {
                self.result.d.next =
                    self.reply.val().get_bits::<32>(0) | self.chip_registers.read_data.val();
                if self.for_chip.q.val()
                    | (self.cleared.q.val()
                        & ((self.reply.val() & DONE).any() | !self.request.q.val().read))
                {
                    self.phase.d.next = Phase::Answering;
                }
            }
            _ => self.phase.d.next = Phase::Idle,
        }

        self.chip_registers.access.next = self.request.q.val();
        if !self.serving.val() | !self.for_chip.q.val() {
            self.chip_registers.access.next.read = false;
            self.chip_registers.access.next.write = false;
        }
        self.chip_registers.refused.next = self.apb.pslverr.val();
        for p in 0..self._watched_ports {
            self.chip_registers.ports[p].next = self.ports[p].val();
        }
        self.irq.next = self.chip_registers.any_port.val().interrupts;
        self.walk_timeout.next = self.chip_registers.walk_timeout.val();
        self.chip_registers.ready.next = self.cleared.q.val();
        self.seed.next = self.chip_registers.seed.val();

        self.ready.next = self.cleared.q.val();
        self.access.next = self.request.q.val();
        self.access.next.clear = !self.cleared.q.val();
        if !self.serving.val() | self.for_chip.q.val() | !self.cleared.q.val() {
            self.access.next.read = false;
            self.access.next.write = false;
        }
        if !self.cleared.q.val() {
            self.access.next.data = 0.into();
            self.access.next.entry = self.clear_at.q.val();
            self.clear_at.d.next = self.clear_at.q.val() + 1;
            self.cleared.d.next = self.clear_at.q.val() == self._last_entry;
        }
    }
}
