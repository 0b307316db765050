//! Reset, and the rules that hold until `ready`.

use flitforge_models::Switch;
use flitforge_spec::latency;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{GROUP, MEMBER, PARTITION, PORT_LIST, ROUTE};

use super::Bench;
use super::telemetry::Telemetry;
use crate::FailureKind::{Handshake, Hang};
use crate::failure::Place;
use crate::pins::set_bits;
use crate::scoreboard::Scoreboard;
use crate::stream::Stream;
use crate::translation::PageMemory;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Resets the chip for `edges` cycles. The first finds the streams as they were; then their
    /// sources and sinks start afresh too.
    pub fn reset(&mut self, edges: u64) -> Checked {
        self.first_stop.check()?;
        if edges == 0 {
            return Err(self.misuse("a reset of at least one edge", 0));
        }
        for edge in 0..edges {
            self.cycle += 1;
            self.clock(true).map_err(|stop| self.first_stop.keep(stop))?;
            (self.clearing_since, self.reset_at) = (Some(self.cycle), self.cycle);
            if edge > 0 {
                self.check_readiness()?;
            }
            self.forget_packets();
            self.meter.count_cycle(0)?;
        }
        self.start_afresh(Switch::new(self.config));
        Ok(())
    }

    pub(super) fn forget_packets(&mut self) {
        self.sources.values_mut().for_each(|source| *source = Default::default());
        self.sinks.values_mut().for_each(|sink| *sink = Default::default());
        self.memory.iter_mut().for_each(PageMemory::reset);
    }

    /// The chip's ports have been reset, and its registers are those of `model`.
    pub(super) fn start_afresh(&mut self, model: Switch) {
        self.scoreboard = Scoreboard::with_model(self.config, model);
        (self.connections, self.stalls, self.admits_everyone) = Default::default();
        self.read_stall_settings();
        self.telemetry = Telemetry::new(self.config, self.added_latency);
        self.kept.values_mut().for_each(|packets| *packets = Some(Default::default()));
        self.endpoints.clear();
        self.plug_in_links();
    }

    /// Runs until the TLBs have emptied themselves after the latest reset. `ready` does not wait for that.
    pub fn await_tlbs(&mut self) -> Checked {
        self.hold_up((self.reset_at + self.longest_pause() + 2).saturating_sub(self.cycle))
    }

    /// Whether `ready` has risen since the latest reset.
    pub fn is_ready(&self) -> bool {
        self.clearing_since.is_none()
    }

    pub(super) fn check_readiness(&mut self) -> Checked {
        let ready = self.pin(self.pins.ready) == 1;
        let Some(reset) = self.clearing_since else {
            let fell = || self.fail(Handshake, Place::Ready, "ready=1 until a reset", "ready=0");
            return if ready { Ok(()) } else { Err(fell()) };
        };
        self.quiet = 0;
        let waited = self.cycle - reset;
        let tables = [ROUTE, PORT_LIST, MEMBER, GROUP, PARTITION];
        let limit: u64 = tables.iter().map(|table| u64::from(table.entries(self.config))).sum();
        match ready {
            true if waited <= 1 => {
                Err(self.fail(Handshake, Place::Ready, "ready=0 after a reset", "ready=1"))
            }
            true => {
                self.clearing_since = None;
                Ok(())
            }
            false if waited > limit + latency::RESET => {
                let actual = format!("ready=0, {waited} cycles after the reset");
                Err(self.fail(Hang, Place::Ready, "ready=1 once the tables are cleared", actual))
            }
            false if self.interrupts() => {
                Err(self.fail(Handshake, Place::Interrupt, "irq=0 until ready", "irq=1"))
            }
            false if self.has_links() && waited <= 1 => self.check_links_silent(),
            false if self.has_links() => Ok(()),
            false => Class::ALL.into_iter().try_for_each(|class| self.check_streams_closed(class)),
        }
    }

    pub(super) fn check_links_silent(&self) -> Checked {
        let valid = self.pins.links.map_or(0, |pins| self.pin(pins.tx_valid));
        set_bits(valid).next().map_or(Ok(()), |port| {
            Err(self.fail(Handshake, Place::Link(port), "tx_valid=0 after a reset", "tx_valid=1"))
        })
    }

    pub(super) fn check_streams_closed(&self, class: Class) -> Checked {
        let first = |pin| set_bits(self.pin(pin)).next().map(|port| Stream { class, port });
        if let Some(input) = first(self.pins.input(class).ready) {
            Err(self.fail(Handshake, Place::Input(input), "tready=0 until ready", "tready=1"))
        } else if let Some(output) = first(self.pins.output(class).valid) {
            Err(self.fail(Handshake, Place::Output(output), "tvalid=0 until ready", "tvalid=1"))
        } else {
            Ok(())
        }
    }
}
