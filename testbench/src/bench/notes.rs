//! What the bench tells its logbook, and what it gets from it.

use std::thread;

use super::Bench;
use crate::logbook::{Departure, Happening, Outline};
use crate::run::Exhibit;
use crate::scoreboard::{Delivery, Seen};
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};

impl Bench<'_> {
    /// The last flit of a packet has left. Returns the packets that are now known to have.
    pub(super) fn leave(&mut self, output: Stream, seen: &Seen) -> Checked<Vec<Delivery>> {
        let deliveries = self.scoreboard.leave(output, seen, self.cycle);
        let own =
            deliveries.iter().flatten().rfind(|it| it.is_certain && self.scoreboard.is_judging());
        let origin = own.map(|own| (own.input, seen.offered - own.latency, own.sent));
        let packet =
            Outline { header: seen.header, flits: 1 + seen.body.len(), is_poisoned: seen.poisoned };
        let departure = Happening::Departure(Departure { output, packet, origin });
        self.logbook.note_packet(self.cycle, departure, seen.body);
        let deliveries = deliveries?;
        self.telemetry.count_departure(output, seen, &deliveries);
        Ok(deliveries)
    }

    pub(super) fn note_connection(&mut self, port: usize, is_up: bool) {
        self.logbook.note(self.cycle, Happening::Connection { port, is_up });
    }

    /// Adds the life of its packet to a failure that this chip has shown.
    pub(super) fn explain(&self, mut stop: Stop) -> Stop {
        if let Stop::Failed(failure) = &mut stop
            && failure.life.is_empty()
            && self.first_stop.has_failed()
        {
            failure.life = self.logbook.life(failure);
        }
        stop
    }
}

/// Also when the test panics.
impl Drop for Bench<'_> {
    fn drop(&mut self) {
        let has_failed = self.first_stop.has_failed() || thread::panicking();
        let (tape, log) = (self.tape.take(), self.logbook.spool.take());
        self.meter.offer(Exhibit {
            has_failed,
            number: self.number,
            seed: self.power_up,
            tape,
            log,
        });
    }
}
