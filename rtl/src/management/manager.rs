use flitforge_spec::registers::ADDRESS_BITS;

use super::chip_registers::ChipRegisters;
use super::decoder::Decoder;
use super::overview::PortState;
use super::self_test::SelfTest;
use crate::memory::March;
use crate::prelude::*;
use crate::registers::{ENTRY_BITS, Seed};

/// The bit of `pprot` that marks an access as not secure.
const NON_SECURE: usize = 1;

/// An APB4 completer's pins.
#[bundle]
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
    /// What a write has done to a port is on its way to the chip's registers.
    Settling,
    Settled,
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
    /// Of every partition that has registers.
    pub replies: Vec<Signal<In, Reply>>,
    /// One for each port, in a chip with supervision.
    pub ports: Vec<Signal<In, PortState>>,
    pub irq: Signal<Out, Bit>,
    pub walk_timeout: Signal<Out, Bits<32>>,
    pub march: Option<Signal<Out, March>>,
    /// Of the other partitions that all ports share; and of any of those, or this one.
    pub other_upsets: Vec<Signal<In, Bit>>,
    pub is_upset: Signal<Out, Bit>,
    decoder: Decoder,
    chip_registers: ChipRegisters,
    self_test: Option<SelfTest>,
    lookout: Option<Lookout>,
    /// The last entry's clearing has begun; and for each cycle since, that it has gone further.
    cleared: Reg<Bits<3>>,
    clear_at: Reg<Bits<ENTRY_BITS>>,
    phase: Reg<Phase>,
    request: Reg<Access>,
    for_chip: Reg<Bit>,
    refused: Reg<Bit>,
    bus: Reg<Access>,
    answering: Reg<Bit>,
    refusing: Reg<Bit>,
    result: Reg<Bits<32>>,
    _last_entry: u64,
}

impl Manager {
    pub fn new(config: &Config) -> Self {
        let watched_ports = if config.has(Feature::Supervision) { config.ports() } else { 0 };
        let longest_table = (config.endpoints().max(config.port_list_entries()))
            .max(config.groups().max(config.tenants()));
        Self {
            replies: many(
                config.ports() * (1 + usize::from(config.has(Feature::Groups))),
                Signal::default,
            ),
            ports: many(watched_ports, Signal::default),
            decoder: Decoder::new(config),
            chip_registers: ChipRegisters::new(config),
            march: config.has(Feature::SelfTest).then(Signal::default),
            self_test: config.has(Feature::SelfTest).then(|| SelfTest::new(config)),
            other_upsets: many(if config.has(Feature::Ecc) { 2 } else { 0 }, Signal::default),
            lookout: Lookout::of(config),
            _last_entry: longest_table as u64 - 1,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Manager {
    fn update(&mut self) {
        share!(seed, walk_timeout => chip_registers);
        share!(chip_registers.locked => decoder);
        connect!(self.ports => self.chip_registers.ports);
        let any_port = self.chip_registers.any_port.val();
        let cleared = self.cleared.q.val().get_bit(2);
        let request = self.request.q.val();
        self.irq.next = any_port.interrupts;
        self.ready.next = cleared;
        self.chip_registers.ready.next = cleared;

        self.decoder.address.next = self.apb.paddr.val();
        self.decoder.write.next = self.apb.pwrite.val();
        self.decoder.strobes.next = self.apb.pstrb.val();
        self.decoder.secure.next = !self.apb.pprot.val().get_bit(NON_SECURE);
        let allowed = self.decoder.allowed.val();
        let must_wait = any_port.refuses_invalidation
            & (self.decoder.register_number.val().index() == number::INVALIDATE);

        self.apb.pready.next = self.answering.q.val();
        self.apb.prdata.next = self.result.q.val();
        self.apb.pslverr.next = self.refusing.q.val();
        self.chip_registers.refused.next = self.apb.pslverr.val();
        match self.phase.q.val() {
            Phase::Idle => {
                if self.apb.psel.val() & !must_wait {
                    self.phase.d.next = Phase::Serving;
                    self.request.d.next = Access {
                        data: self.apb.pwdata.val().only_if(self.apb.pwrite.val()),
                        entry: self.decoder.entry.val(),
                        register: self.decoder.register_number.val(),
                        port: self.decoder.port.val(),
                        all_ports: self.decoder.all_ports.val(),
                        read: allowed & !self.apb.pwrite.val() & !self.decoder.is_command.val(),
                        write: allowed & self.apb.pwrite.val(),
                        ..request
                    };
                    self.for_chip.d.next = self.decoder.chip.val();
                    self.refused.d.next = !allowed;
                }
            }
            Phase::Serving => {
                let reply = gather!(replies);
                let is_served = self.bus.q.val().write | (reply & DONE).any();
                self.result.d.next = (reply | gather!(self_test.reply)).get_bits::<32>(0)
                    | self.chip_registers.read_data.val();
                // A port has a write when the transfer ends, and a table's entry has no further effect.
                if self.bus.q.val().write & (request.register.index() < number::FIRST_TABLE) {
                    self.phase.d.next = Phase::Settling;
                } else if self.for_chip.q.val()
                    | is_served
                    | (cleared & !request.read & !request.write)
                {
                    self.phase.d.next = Phase::Answering;
                }
            }
            Phase::Settling => self.phase.d.next = Phase::Settled,
            Phase::Settled => self.phase.d.next = Phase::Answering,
            _ => self.phase.d.next = Phase::Idle,
        }
        self.answering.d.next = self.phase.d.next == Phase::Answering;
        self.refusing.d.next = self.answering.d.next & self.refused.q.val();
        self.chip_registers.access.next = request.enabled_if(self.phase.q.val() == Phase::Serving);

        let is_for_ports = (self.phase.d.next == Phase::Serving) & !self.for_chip.d.next;
        self.bus.d.next = self.request.d.next.enabled_if(is_for_ports & cleared);
        let clear_at = self.clear_at.q.val();
        let is_clearing = !self.cleared.q.val().get_bit(0);
        self.bus.d.next.clear = is_clearing;
        if is_clearing {
            self.bus.d.next.data = 0.into();
            self.bus.d.next.entry = clear_at;
            self.clear_at.d.next = clear_at + 1;
        }
        self.cleared.d.next = (self.cleared.q.val() << 1)
            .replace_bit(0, !is_clearing | (clear_at == self._last_entry));
        self.access.next = self.bus.q.val();

        if let Some(self_test) = &mut self.self_test {
            self_test.access.next = self.chip_registers.access.next;
            self_test.has_defect.next = any_port.has_defect;
            connect!(self_test.march => self.march);
            if self_test.is_running.val() {
                self.cleared.d.next = 0.into();
                self.clear_at.d.next = 0.into();
            }
        }
        share!(provoked = gather!(other_upsets), is_upset => lookout);
    }
}
