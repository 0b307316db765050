//! What holds at a port that is cut off.

use flitforge_spec::link::State;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::CONTROL;
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};

use super::Bench;
use crate::FailureKind::Handshake;
use crate::failure::Place;
use crate::pins::{has_bit, set_bits};
use crate::stream::Stream;
use crate::target::Target;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Whether a write or a stall has cut `port` off.
    pub fn is_cut_off(&self, port: usize) -> bool {
        has_bit(self.connections.cut_off, port)
    }

    /// The chip accepts this write, which is about to begin.
    pub(super) fn begin_control(&mut self, target: &Target, value: u32) {
        let connections = &mut self.connections;
        if *target.register == CONTROL && CONNECT.get(value.into()) == 1 {
            connections.discarding = target.ports & connections.cut_off;
        }
        if *target.register == CONTROL && CUT_OFF.get(value.into()) == 1 {
            connections.closing = target.ports & !connections.cut_off;
        } else if *target.register == CONTROL && CONNECT.get(value.into()) == 1 {
            connections.opening = target.ports & connections.cut_off;
            connections.cut_off &= !target.ports;
        }
    }

    pub(super) fn end_control(&mut self) -> Checked {
        let opening = std::mem::take(&mut self.connections.opening);
        for port in set_bits(std::mem::take(&mut self.connections.discarding)) {
            Class::ALL
                .into_iter()
                .for_each(|class| self.sinks[Stream { class, port }].end_remnant());
        }
        if !self.has_links() {
            for port in set_bits(opening) {
                self.scoreboard.connect(port, self.cycle);
                self.note_connection(port, true);
            }
        }
        set_bits(self.connections.closing).try_for_each(|port| self.cut_off(port))
    }

    /// Checks that the ports that are cut off took nothing in this cycle.
    pub(super) fn check_cut_off_inputs(&self, class: Class) -> Checked {
        let ready = self.pin(self.pins.input(class).ready) & self.connections.cut_off;
        set_bits(ready).next().map_or(Ok(()), |port| {
            let place = Place::Input(Stream { class, port });
            Err(self.fail(Handshake, place, "tready=0 while the port is cut off", "tready=1"))
        })
    }

    /// On a link, no pin shows the cycle of a stall's time-out. This says that one will come at `port`.
    pub fn expect_stall(&mut self, port: usize) -> Checked {
        self.require_port(port)?;
        self.connections.stalling.insert(port, self.cycle);
        self.cut_off(port).map_err(|stop| self.first_stop.keep(stop))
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
        self.stalls.forget(port);
        self.note_connection(port, false);
        for stream in Class::ALL.map(|class| Stream { class, port }) {
            if let Some((header, began)) = self.sources[stream].restart() {
                self.scoreboard.abort(stream, header, began);
            }
            if let Some(seen) = self.sinks[stream].cut_short() {
                self.telemetry.count_header(stream, None);
                self.scoreboard.cut_short(stream, &seen, self.cycle)?;
            }
        }
        self.scoreboard.cut_off(port, self.cycle);
        Ok(())
    }
}
