use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use crate::common::count_width;

/// More than the flits that a queue's way out holds besides the queue, and than the cycles it takes.
const SLACK_CYCLES: usize = 12;

/// How each part of a port fares in this cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Progress {
    /// Nothing is left of any request that came in: no flit, refusal or group response.
    pub requests_gone: Bit,
    pub responses_gone: Bit,
    // Whatever these queues hold moves on:
    pub requests_move: Bit,
    pub returns_move: Bit,
    pub responses_move: Bit,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    RequestsIn,
    RequestsOut,
    Returns,
    ResponsesIn,
    ResponsesOut,
}

/// Waits until all that a port held at `start` has moved on. It follows the way from a request to its
/// response, and holds one input at a time, since requests may wait for responses.
#[derive(Default, LogicBlock, Simulate)]
pub struct Drain {
    pub clock: Signal<In, ClockReset>,
    pub start: Signal<In, Bit>,
    pub progress: Signal<In, Progress>,
    pub draining: Signal<Out, Bit>,
    /// The input must begin no packet.
    pub holds_requests: Signal<Out, Bit>,
    pub holds_responses: Signal<Out, Bit>,
    step: Reg<Step>,
    moves: Reg<Word>,
    flushed: Signal<Local, Bit>,
    _enough: usize,
}

impl Drain {
    pub fn new(config: &Config) -> Self {
        let enough = config.output_buffer_flits() + SLACK_CYCLES;
        Self { moves: Reg::zeroed(count_width(enough)), _enough: enough, ..Self::default() }
    }
}

/// Drains a port. An input serves its packets in any order, so it must be seen empty. An output is a
/// FIFO, so what it held is gone once it has moved more often than it has places.
#[exportable]
impl Logic for Drain {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, moves);
        self.draining.next = self.step.q.val() != Step::Idle;
        self.holds_requests.next = self.step.q.val() == Step::RequestsIn;
        self.holds_responses.next = self.step.q.val() == Step::ResponsesIn;
        self.flushed.next = self.moves.q.val() == self._enough;
        match self.step.q.val() {
            Step::RequestsIn => {
                if self.progress.val().requests_gone {
                    self.step.d.next = Step::RequestsOut;
                }
            }
            Step::RequestsOut => {
                self.moves.d.next = self.moves.q.val() + self.progress.val().requests_move;
                if self.flushed.val() {
                    self.step.d.next = Step::Returns;
                }
            }
            Step::Returns => {
                self.moves.d.next = self.moves.q.val() + self.progress.val().returns_move;
                if self.flushed.val() {
                    self.step.d.next = Step::ResponsesIn;
                }
            }
            Step::ResponsesIn => {
                if self.progress.val().responses_gone {
                    self.step.d.next = Step::ResponsesOut;
                }
            }
            Step::ResponsesOut => {
                self.moves.d.next = self.moves.q.val() + self.progress.val().responses_move;
                if self.flushed.val() {
                    self.step.d.next = Step::Idle;
                }
            }
            _ => {}
        }
        if self.start.val() {
            self.step.d.next = Step::RequestsIn;
        }
        if self.start.val() | self.flushed.val() {
            self.moves.d.next = bit_cast_to(0, count_width(self._enough));
        }
    }
}
