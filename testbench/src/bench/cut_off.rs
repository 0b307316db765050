//! When a port must be cut off, which follows exactly from its pins, and what then holds there.

use flitforge_spec::link::State;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{CONTROL, STALL_TIMEOUT};

use super::Bench;
use super::pins::{has_bit, set_bits};
use super::target::Target;
use crate::FailureKind::Handshake;
use crate::failure::Place;
use crate::stream::Stream;
use crate::verdict::Checked;

/// Sets of ports have bit `p` for port `p`.
#[derive(Default)]
pub(super) struct Connections {
    cut_off: u128,
    /// The ports that the write under way cuts off, and those that it connects, on one of its edges.
    closing: u128,
    opening: u128,
    /// The links that must go down for a cut-off, and have not yet said that they have.
    leaving: u128,
    /// By class: the inputs that are in mid-packet.
    begun: [u128; 2],
    /// Those of them whose packet has outgrown the longest.
    overlong: [u128; 2],
    /// Of the inputs by class, and then of the outputs.
    stalls: [Stalls; 4],
}

#[derive(Default)]
struct Stalls {
    ports: u128,
    /// By port; it counts only for those in `ports`.
    cycles: Vec<u32>,
}

impl Connections {
    pub fn is_leaving(&self, port: usize) -> bool {
        has_bit(self.leaving | self.closing, port)
    }

    pub fn has_left(&mut self, port: usize) {
        self.leaving &= !(1 << port);
    }

    pub fn is_closing(&self, port: usize) -> bool {
        has_bit(self.closing, port)
    }
}

impl Bench<'_> {
    pub fn is_cut_off(&self, port: usize) -> bool {
        has_bit(self.connections.cut_off, port)
    }

    /// The chip accepts this write, which is about to begin.
    pub(super) fn begin_control(&mut self, target: &Target, value: u32) {
        let connections = &mut self.connections;
        if *target.register == CONTROL && CUT_OFF.get(value.into()) == 1 {
            connections.closing = target.ports & !connections.cut_off;
        } else if *target.register == CONTROL && CONNECT.get(value.into()) == 1 {
            connections.opening = target.ports & connections.cut_off;
            connections.cut_off &= !target.ports;
        }
    }

    pub(super) fn end_control(&mut self) -> Checked {
        let opening = std::mem::take(&mut self.connections.opening);
        if !self.has_links() {
            set_bits(opening).for_each(|port| self.scoreboard.connect(port, self.cycle));
        }
        set_bits(self.connections.closing).try_for_each(|port| self.cut_off(port))
    }

    /// Checks that the ports that are cut off were silent in this cycle.
    pub(super) fn check_cut_off_ports(&self) -> Checked {
        for class in Class::ALL {
            let first = |pin| set_bits(self.get(pin) & self.connections.cut_off).next();
            let (place, signal) =
                match (first(self.pins.input(class).ready), first(self.pins.output(class).valid)) {
                    (Some(port), _) => (Place::Input(Stream { class, port }), "tready"),
                    (_, Some(port)) => (Place::Output(Stream { class, port }), "tvalid"),
                    _ => continue,
                };
            let expected = format!("{signal}=0 while the port is cut off");
            return Err(self.fail(Handshake, place, expected, format!("{signal}=1")));
        }
        Ok(())
    }

    /// Counts this cycle's stalls, and cuts off the ports whose time has run out.
    pub(super) fn time_stalls(&mut self) -> Checked {
        let (mut stalled, mut blocked) = ([0; 4], [0; 2]);
        for class in Class::ALL {
            let (input, output) = (self.pins.input(class), self.pins.output(class));
            let (sources, class) = (self.sources.class(class), class as usize);
            let [valid, ready, last] =
                [input.valid, input.ready, input.last].map(|pin| self.get(pin));
            stalled[2 + class] = self.get(output.valid) & !self.get(output.ready);
            let begun = &mut self.connections.begun[class];
            let overlong = &mut self.connections.overlong[class];
            (stalled[class], blocked[class]) = (*begun & (!valid | *overlong), valid & !ready);
            *begun = *begun & !(valid & ready) | valid & ready & !last;
            *overlong = set_bits(*begun)
                .filter(|&port| sources[port].is_overlong())
                .map(|port| 1 << port)
                .sum();
        }
        let excused = [0, 0, blocked[Class::Response as usize], 0];
        let mut expired = 0u128;
        for ((stalls, stalled), excused) in
            self.connections.stalls.iter_mut().zip(stalled).zip(excused)
        {
            stalls.cycles.resize(self.config.ports(), 0);
            set_bits(stalled & !stalls.ports).for_each(|port| stalls.cycles[port] = 0);
            stalls.ports = stalled;
            for port in set_bits(stalled & !excused) {
                stalls.cycles[port] += 1;
                let limit = self.stall_timeouts[port];
                expired |= u128::from(limit != 0 && stalls.cycles[port] >= limit) << port;
            }
        }
        set_bits(expired).try_for_each(|port| {
            self.scoreboard.log_stall(port, self.cycle..=self.cycle);
            self.cut_off(port)
        })
    }

    pub(super) fn read_stall_timeouts(&mut self) {
        let limit = |port| self.scoreboard.setting(port, &STALL_TIMEOUT).unwrap_or(0);
        self.stall_timeouts = (0..self.ports()).map(limit).collect();
    }

    /// On a link, no pin shows the cycle of a stall's time-out. This says that one is now due at `port`.
    pub fn expect_stall(&mut self, port: usize) -> Checked {
        self.scoreboard.log_stall(port, self.cycle..=u64::MAX);
        self.cut_off(port)
    }

    /// Ends what was under way on `port`'s streams, and resets its neighbour.
    pub(super) fn cut_off(&mut self, port: usize) -> Checked {
        let connections = &mut self.connections;
        connections.cut_off |= 1 << port;
        connections.closing &= !(1 << port);
        if let Some(line) = self.lines.get(port) {
            // The link's own words say when it stops.
            connections.leaving |= u128::from(line.chip_state() != State::Down) << port;
            for class in Class::ALL {
                self.sources[Stream { class, port }].restart();
            }
            return Ok(());
        }
        connections.begun = connections.begun.map(|begun| begun & !(1 << port));
        for stream in Class::ALL.map(|class| Stream { class, port }) {
            if let Some((header, began)) = self.sources[stream].restart() {
                self.scoreboard.abort(stream, header, began);
            }
            if let Some(seen) = self.sinks[stream].restart() {
                self.telemetry.count_header(stream, None);
                self.scoreboard.cut_short(stream, &seen, self.cycle)?;
            }
        }
        self.scoreboard.cut_off(port, self.cycle);
        Ok(())
    }
}
