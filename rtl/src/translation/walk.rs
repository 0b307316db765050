use flitforge_hdl::prelude::*;
use flitforge_spec::pages::STARVED_TIMEOUT;

use super::records::{Entry, Frame, INDEX_BITS, Key, WalkerClient};
use crate::common::Timer;
use crate::fields::cause;

const LAST_RESORT: u64 = STARVED_TIMEOUT as u64;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    Asking,
    Waiting,
    Ended,
}

/// Follows the page tables for one miss, to a leaf or a fault.
#[derive(Default, LogicBlock, Simulate)]
pub struct Walk {
    pub clock: Signal<In, ClockReset>,
    pub directory: Signal<In, Frame>,
    /// High from a miss until its end has been seen. A walk is abandoned whenever it falls.
    pub wanted: Signal<In, Bit>,
    /// The lookup has a result. Until then, the time of all its walks adds up.
    pub is_settled: Signal<In, Bit>,
    /// Invalidations may never let it have one, so it needs a limit.
    pub starves: Signal<In, Bit>,
    pub key: Signal<In, Key>,
    pub ended: Signal<Out, Bit>,
    pub entry: Signal<Out, Entry>,
    pub is_large: Signal<Out, Bit>,
    pub walker: WalkerClient,
    step: Reg<Step>,
    last_entry: Reg<Entry>,
    is_second: Reg<Bit>,
    /// A read is under way. It may be an abandoned walk's, whose entry must not be taken for this one's.
    reading: Reg<Bit>,
    timer: Timer,
}

impl Walk {
    pub fn new() -> Self {
        Self { last_entry: Reg::without_reset(Entry::default()), ..Self::default() }
    }
}

/// One TLB's walk.
#[exportable]
impl Logic for Walk {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, last_entry, is_second, reading);
        clock!(self, clock, timer);
        self.ended.next = self.step.q.val() == Step::Ended;
        self.entry.next = self.last_entry.q.val();
        self.is_large.next = !self.is_second.q.val();

        self.walker.asks.next = (self.step.q.val() == Step::Asking) & !self.reading.q.val();
        self.walker.place.next.is_second = self.is_second.q.val();
        if self.is_second.q.val() {
            self.walker.place.next.frame = self.last_entry.q.val().frame;
            self.walker.place.next.offset = 0.into();
            self.walker.place.next.index = self.key.val().page.get_bits::<INDEX_BITS>(0);
        } else {
            self.walker.place.next.frame = self.directory.val();
            self.walker.place.next.offset = self.key.val().tenant;
            self.walker.place.next.index = self.key.val().page.get_bits::<INDEX_BITS>(INDEX_BITS);
        }
        self.reading.d.next =
            self.walker.granted.val() | (self.reading.q.val() & !self.walker.answered.val());

        match self.step.q.val() {
            Step::Idle => {
                self.step.d.next = Step::Asking;
                self.is_second.d.next = false;
            }
            Step::Asking => {
                if self.walker.granted.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                if self.walker.answered.val() {
                    self.last_entry.d.next = self.walker.entry.val();
                    if self.walker.entry.val().cause.any() | self.walker.entry.val().is_leaf {
                        self.step.d.next = Step::Ended;
                    } else {
                        self.step.d.next = Step::Asking;
                        self.is_second.d.next = true;
                    }
                }
            }
            Step::Ended => {}
        }

        self.timer.limit.next = self.walker.timeout.val();
        if self.starves.val() & !self.walker.timeout.val().any() {
            self.timer.limit.next = LAST_RESORT.into();
        }
        self.timer.run.next =
            (self.step.q.val() == Step::Asking) | (self.step.q.val() == Step::Waiting);
        self.timer.restart.next = self.is_settled.val();
        if self.timer.expired.val() {
            self.step.d.next = Step::Ended;
            self.last_entry.d.next.cause = cause::WALK_TIMEOUT.into();
        }
        if !self.wanted.val() {
            self.step.d.next = Step::Idle;
        }
    }
}
