//! What a port counts about its traffic, as `docs/telemetry.md` describes it.

mod count;

use flitforge_hdl::prelude::*;
use flitforge_spec::registers::{COUNT_BITS, FIRST_BIN_END, LATENCY_BINS};

use self::count::Count;
use crate::fields::{TableFields, Time};
use crate::management::{Access, DONE, Reply, number};

/// The counts before the histogram's. Their registers follow each other in this order.
const SINGLE_COUNTS: usize = number::LATENCY - number::FLITS_IN;
const FIRST_BIN_BITS: usize = FIRST_BIN_END.ilog2() as usize;
const TIME_BITS: usize = <Time as Synth>::BITS;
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
    bin: Signal<Local, Bits<BIN_BITS>>,
    shown: Signal<Local, Word>,
}

impl Telemetry {
    pub fn new() -> Self {
        Self { counts: many(SINGLE_COUNTS + LATENCY_BINS, Count::new), ..Self::default() }
    }
}

/// Counts a port's traffic, and sorts its requests by their latency.
#[exportable]
impl Logic for Telemetry {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, time, seen);
        self.now.next = self.time.q.val();
        self.time.d.next = self.time.q.val() + 1;
        self.seen.d.next = self.activity.val();
        self.seen.d.next.arrival = 0.into();
        if self.activity.val().departs {
            self.seen.d.next.arrival = self.time.q.val() - self.activity.val().arrival;
        }

        // Of two bits, their number is the pair less its upper one.
        self.counts[0].events.next = self.seen.q.val().flits_in - (self.seen.q.val().flits_in >> 1);
        self.counts[1].events.next =
            self.seen.q.val().flits_out - (self.seen.q.val().flits_out >> 1);
        self.counts[2].events.next =
            self.seen.q.val().packets_in - (self.seen.q.val().packets_in >> 1);
        self.counts[3].events.next =
            self.seen.q.val().packets_out - (self.seen.q.val().packets_out >> 1);
        self.counts[4].events.next = bits::<2>(0) + self.seen.q.val().stalls;
        self.counts[5].events.next = bits::<2>(0) + self.seen.q.val().reduces;
        self.bin.next = 0.into();
        for b in 1..LATENCY_BINS {
            if bit_cast_to(self.seen.q.val().arrival, TIME_BITS) >= (1 << (FIRST_BIN_BITS + b - 1))
            {
                self.bin.next = b.to_bits();
            }
        }

        self.shown.next = bit_cast_to(0, COUNT_BITS);
        for c in 0..SINGLE_COUNTS {
            if self.access.val().register.index() == number::FLITS_IN + c {
                self.shown.next = self.counts[c].shown.val();
            }
        }
        for b in 0..LATENCY_BINS {
            self.counts[SINGLE_COUNTS + b].events.next =
                bits::<2>(0) + (self.seen.q.val().departs & (self.bin.val().index() == b));
            if (self.access.val().register.index() == number::LATENCY)
                & (self.access.val().entry.get_bits::<BIN_BITS>(1).index() == b)
            {
                self.shown.next = self.counts[SINGLE_COUNTS + b].shown.val();
            }
        }
        for c in 0..SINGLE_COUNTS + LATENCY_BINS {
            self.counts[c].clock.next = self.clock.val();
            self.counts[c].snapshot.next = self.access.val().write
                & (self.access.val().register.index() == number::SNAPSHOT)
                & self.access.val().data.get_value_take().any();
        }

        if self.access.val().entry.get_bit(0) {
            self.shown.next = self.shown.val() >> 32;
        }
        self.reply.next = 0.into();
        if self.access.val().read
            & (self.access.val().register.index() >= number::FLITS_IN)
            & (self.access.val().register.index() <= number::LATENCY)
        {
            self.reply.next = self.shown.val().get_bits::<33>(0) | DONE;
        }
    }
}
