//! What a port counts about its traffic, as `docs/telemetry.md` describes it.

mod count;

use flitforge_spec::registers::{COUNT_BITS, FIRST_BIN_END, LATENCY_BINS};

use self::count::Count;
use crate::prelude::*;

/// The counts before the histogram's. Their registers follow each other in this order.
const SINGLE_COUNTS: usize = number::LATENCY - number::FLITS_IN;
const BIN_BITS: usize = clog2(LATENCY_BINS);

/// What a port's streams do in one cycle. Pairs have the requests in bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Activity {
    pub flits_in: Bits<2>,
    pub flits_out: Bits<2>,
    pub packets_in: Bits<2>,
    pub packets_out: Bits<2>,
    pub stalls: Bit,
    pub reduces: Bit,
    /// A request's header leaves, which came in at `arrival`.
    pub departs: Bit,
    pub arrival: Time,
}

/// A port's counts. An event is in a snapshot that comes two cycles later. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Telemetry {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub activity: Signal<In, Activity>,
    /// The same in every port.
    pub now: Signal<Out, Time>,
    time: Reg<Time>,
    /// With the latency in place of `arrival`.
    seen: Reg<Activity>,
    counts: Vec<Count>,
}

impl Telemetry {
    pub fn new() -> Self {
        Self { counts: many(SINGLE_COUNTS + LATENCY_BINS, Count::new), ..Self::default() }
    }
}

#[exportable]
impl Logic for Telemetry {
    fn update(&mut self) {
        let access = self.access.val();
        let activity = self.activity.val();
        self.now.next = self.time.q.val();
        self.time.d.next += 1;
        let latency = self.time.q.val() - activity.arrival;
        self.seen.d.next = Activity { arrival: latency.only_if(activity.departs), ..activity };
        share!(snapshot = access.writes(number::SNAPSHOT) & access.data.take().any() => counts);

        // Of two bits, their number is the pair less its upper one.
        let seen = self.seen.q.val();
        self.counts[0].events.next = seen.flits_in - (seen.flits_in >> 1);
        self.counts[1].events.next = seen.flits_out - (seen.flits_out >> 1);
        self.counts[2].events.next = seen.packets_in - (seen.packets_in >> 1);
        self.counts[3].events.next = seen.packets_out - (seen.packets_out >> 1);
        self.counts[4].events.next = bits::<2>(0) + seen.stalls;
        self.counts[5].events.next = bits::<2>(0) + seen.reduces;
        let mut bin = bits::<BIN_BITS>(0);
        for b in 1..LATENCY_BINS {
            if seen.arrival >= FIRST_BIN_END << (b - 1) {
                bin = b.to_bits();
            }
        }

        let mut shown = Word::zero(COUNT_BITS);
        for (c, count) in self.counts.iter().take(SINGLE_COUNTS).enumerate() {
            if access.names(number::FLITS_IN + c) {
                shown = count.shown.val();
            }
        }
        let entry = access.entry.get_bits::<BIN_BITS>(1);
        for (b, count) in self.counts.iter_mut().skip(SINGLE_COUNTS).enumerate() {
            count.events.next = bits::<2>(0) + (seen.departs & (bin.index() == b));
            if access.names(number::LATENCY) & (entry.index() == b) {
                shown = count.shown.val();
            }
        }
        let word = if access.entry.get_bit(0) { shown >> 32 } else { shown };
        let is_count = (access.register.index() >= number::FLITS_IN)
            & (access.register.index() <= number::LATENCY);
        self.reply.next = (word.get_bits::<33>(0) | DONE).only_if(access.read & is_count);

        self.time.matters_if(false);
        self.seen.matters_if(false);
    }
}
