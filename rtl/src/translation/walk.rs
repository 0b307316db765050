use flitforge_spec::pages::STARVED_TIMEOUT;

use super::records::{Entry, EntryPlace, FRAME_BITS, Frame, INDEX_BITS, Key, WalkerClient};
use crate::common::Timer;
use crate::prelude::*;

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
    pub timeout: Signal<In, Bits<32>>,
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
    last_entry: DataReg<Entry>,
    is_second: Reg<Bit>,
    /// A read is under way. It may be an abandoned walk's, whose entry must not be taken for this one's.
    reading: Reg<Bit>,
    asking: Reg<Bit>,
    place: DataReg<EntryPlace>,
    timer: Timer,
}

impl Walk {
    pub fn new() -> Self {
        Self { timer: Timer::new(), ..Self::default() }
    }
}

#[exportable]
impl Logic for Walk {
    fn update(&mut self) {
        let step = self.step.q.val();
        let key = self.key.val();
        let is_second = self.is_second.q.val();
        self.ended.next = step == Step::Ended;
        self.entry.next = self.last_entry.q.val();
        self.is_large.next = !is_second;

        let is_reading = self.reading.q.val() | self.walker.granted.val();
        self.reading.d.next = is_reading & !self.walker.answered.val();
        self.walker.asks.next = self.asking.q.val();
        self.walker.place.next = self.place.q.val();
        if !self.asking.q.val() & !is_reading {
            let own_directory =
                self.directory.val() + bit_cast::<FRAME_BITS, TENANT_BITS>(key.tenant);
            self.place.d.next = EntryPlace {
                frame: if is_second { self.entry.val().frame } else { own_directory },
                index: if is_second {
                    key.page.get_bits::<INDEX_BITS>(0)
                } else {
                    key.page.get_bits::<INDEX_BITS>(INDEX_BITS)
                },
                is_second,
            };
        }

        if step == Step::Idle {
            self.step.d.next = Step::Asking;
            self.is_second.d.next = false;
        } else if (step == Step::Asking) & self.walker.granted.val() {
            self.step.d.next = Step::Waiting;
        } else if (step == Step::Waiting) & self.walker.answered.val() {
            let answer = self.walker.entry.val();
            let is_last = answer.cause.any() | answer.is_leaf;
            self.last_entry.d.next = answer;
            self.step.d.next = if is_last { Step::Ended } else { Step::Asking };
            self.is_second.d.next |= !is_last;
        }

        let needs_limit = self.starves.val() & !self.timeout.val().any();
        self.timer.limit.next = if needs_limit { LAST_RESORT.into() } else { self.timeout.val() };
        self.timer.run.next = (step == Step::Asking) | (step == Step::Waiting);
        self.timer.restart.next = self.is_settled.val();
        if self.timer.expired.val() {
            self.step.d.next = Step::Ended;
            self.last_entry.d.next.cause = cause::WALK_TIMEOUT.into();
        }
        if !self.wanted.val() {
            self.step.d.next = Step::Idle;
        }
        self.asking.d.next =
            (step == Step::Asking) & (self.step.d.next == Step::Asking) & !is_reading;

        self.last_entry.matters_if(is_second | (self.ended.val() & !self.entry.val().cause.any()));
        self.place.matters_if(self.asking.q.val());
    }
}
