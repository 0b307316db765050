//! Holds an endpoint to one flit a cycle each way, over both classes together.

use flitforge_models::Packet;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_testbench::{Bench, Stream};

/// A port's four streams, used as the two wires of a link would allow, if it has no real one.
pub(super) struct Link {
    port: usize,
    /// The cycle in which the latest packet to the switch has had a cycle for each of its flits.
    free_at: u64,
    flits_received: u64,
    /// Flits that came from the switch beside another, and whose own cycle is yet to pass.
    excess: u64,
}

impl Link {
    pub fn new(bench: &Bench, port: usize) -> Self {
        Self { port, free_at: 0, flits_received: flits_taken(bench, port), excess: 0 }
    }

    /// A class that the switch holds up does not keep the other waiting.
    pub fn can_send(&self, bench: &Bench, class: Class) -> bool {
        bench.cycle() >= self.free_at && bench.sources[self.stream(class)].backlog() == 0
    }

    pub fn send(&mut self, bench: &mut Bench, class: Class, packet: Packet) {
        self.free_at = bench.cycle() + packet.flits() as u64;
        bench.send(self.stream(class), packet);
    }

    /// Call this before every cycle. Responses are always taken, and requests in the cycles left.
    ///
    /// `tready` is chosen before `tvalid` is seen, so both classes may move in one cycle. Requests
    /// then wait for a cycle without a flit, and any *n* cycles bring at most *n* + 1 flits.
    pub fn limit_receiving(&mut self, bench: &mut Bench) {
        if bench.config.has(Feature::Links) {
            return;
        }
        let received = flits_taken(bench, self.port);
        self.excess = (self.excess + received - self.flits_received).saturating_sub(1);
        self.flits_received = received;
        bench.sinks[self.stream(Class::Request)].stalled = self.excess > 0;
    }

    fn stream(&self, class: Class) -> Stream {
        Stream { class, port: self.port }
    }
}

fn flits_taken(bench: &Bench, port: usize) -> u64 {
    Class::ALL.iter().map(|&class| bench.sinks[Stream { class, port }].flits_taken()).sum()
}
