//! The most cycles from one packet to the next, while nothing else holds them up.
//!
//! The data sheet states these, and `cosim` holds every port to them.

use crate::config::Feature;
use crate::packet::{Class, GROUP_SLOTS, MAX_PACKET_FLITS};
use crate::{Config, latency};

/// The cycles from an output's grant until it knows of the flit's leaving.
const OUTPUT_LOOP: u64 = 11;
/// The cycles for which a flit holds its place in an input, besides the wait for its packet's last.
const INPUT_LOOP: u64 = 13;
/// A home begins a request in so many cycles.
const OPENING: u64 = 6;

/// It ends one in so many, besides folding.
const CLOSING: u64 = 5;

/// The rates of one chip.
#[derive(Clone, Copy)]
pub struct Rates<'a> {
    config: &'a Config,
    added: u64,
}

impl<'a> Rates<'a> {
    /// For a chip whose pipelines are `added` cycles longer than the generated ones.
    pub fn new(config: &'a Config, added: u64) -> Self {
        Self { config, added }
    }

    /// For unicast packets of this many `flits`: those flits, unless a buffer is too small for that.
    pub fn unicast(self, class: Class, flits: usize) -> u64 {
        self.through_input(class, flits, 0).max(flits as u64 + self.output_gap())
    }

    /// For lone requests that are refused.
    pub fn refusal(self) -> u64 {
        1
    }

    /// For multicast requests of this many `flits`, each to so many `members`, from one home.
    pub fn multicast(self, flits: usize, members: usize) -> u64 {
        let answers = members as u64 * self.unicast(Class::Response, 1);
        let round_trip = self.round_trip(flits, 1, members) + answers;
        self.copies(flits, members).max(answers).max(round_trip.div_ceil(GROUP_SLOTS as u64))
    }

    /// For load-reduces of `length` flits of data, likewise.
    pub fn reduction(self, length: usize, members: usize) -> u64 {
        let answers = members as u64 * self.unicast(Class::Response, 1 + length);
        // The last member's pass follows the header, and is not padded.
        let folding =
            CLOSING + (members as u64 - 1) * latency::ALU.max(length as u64) + length as u64;
        // The crossbar may bring the lowest member's answer last, and none is folded before that.
        let serving = folding.max(answers + latency::folding(length, members));
        let round_trip = self.round_trip(1, 1 + length, members) + serving;
        let under_way = GROUP_SLOTS.min(self.config.reduction_lines() / members) as u64;
        self.copies(1, members).max(answers).max(folding).max(round_trip.div_ceil(under_way))
    }

    fn copies(self, flits: usize, members: usize) -> u64 {
        let wait = latency::copy(self.config, flits, members)
            - latency::unicast(self.config, Class::Request, flits);
        let sending =
            self.through_input(Class::Request, flits, wait).max(flits as u64 + self.output_gap());
        sending.max(OPENING).max(members as u64)
    }

    /// For how long a request holds its room, if a member answers at once.
    fn round_trip(self, request_flits: usize, answer_flits: usize, members: usize) -> u64 {
        let member = (request_flits + answer_flits) as u64 + latency::LINK;
        latency::copy(self.config, request_flits, members)
            + member
            + latency::merge(self.config, answer_flits - 1)
            + 2 * self.added
            - latency::crossing(self.config)
    }

    /// An input holds each flit for a while, and so can pass only so many in that time.
    fn through_input(self, class: Class, flits: usize, wait: u64) -> u64 {
        let (flits, room) = (flits as u64, self.config.input_buffer_flits(class) as u64);
        let held = flits + INPUT_LOOP + latency::wires(self.config) + wait + self.added;
        flits + held.saturating_sub(room).min(held.div_ceil(room / flits).saturating_sub(flits))
    }

    /// An output takes a packet only if the longest would fit.
    fn output_gap(self) -> u64 {
        let enough = MAX_PACKET_FLITS as u64 - 1 + OUTPUT_LOOP + self.added;
        enough.saturating_sub(self.config.output_buffer_flits() as u64)
    }

    /// Whether the two classes take turns on one wire.
    pub fn is_shared(self) -> bool {
        self.config.has(Feature::Links)
    }
}
