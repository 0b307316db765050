use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::MAX_PACKET_FLITS;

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
    pub link_requests_move: Bit,
    pub link_responses_move: Bit,
    pub requests_move: Bit,
    pub returns_move: Bit,
    pub responses_move: Bit,
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Step {
    Idle,
    LinkRequests,
    LinkResponses,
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
    /// A move is known late in its cycle, so it is counted in the next.
    moved: Reg<Bit>,
    moves: Reg<Word>,
    flushed: Signal<Local, Bit>,
    on_link: Signal<Local, Bit>,
    _enough: usize,
    /// 0 without a link.
    _enough_on_link: usize,
    _width: usize,
}

impl Drain {
    pub fn new(config: &Config) -> Self {
        let enough = config.output_buffer_flits() + SLACK_CYCLES;
        // A link that is cut off goes on accepting while it ends a packet.
        let on_link = config.link_buffer_flits() + MAX_PACKET_FLITS + SLACK_CYCLES;
        let on_link = if config.has(Feature::Links) { on_link } else { 0 };
        let width = count_width(enough.max(on_link));
        Self {
            moves: Reg::zeroed(width),
            _enough: enough,
            _enough_on_link: on_link,
            _width: width,
            ..Self::default()
        }
    }
}

/// Drains a port. An input serves its packets in any order, so it must be seen empty. An output or a link has a
/// FIFO, so what it held is gone once it has moved more often than it has places.
#[exportable]
impl Logic for Drain {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, step, moved, moves);
        self.draining.next = self.step.q.val() != Step::Idle;
        self.holds_requests.next = self.step.q.val() == Step::RequestsIn;
        self.holds_responses.next = self.step.q.val() == Step::ResponsesIn;
        self.flushed.next = self.moves.q.val() == self._enough;
        self.on_link.next =
            (self.step.q.val() == Step::LinkRequests) | (self.step.q.val() == Step::LinkResponses);
        if self.on_link.val() {
            self.flushed.next = self.moves.q.val() == self._enough_on_link;
        }
        self.moves.d.next = self.moves.q.val() + self.moved.q.val();
        self.moved.d.next = false;
        match self.step.q.val() {
            Step::LinkRequests => {
                self.moved.d.next = self.progress.val().link_requests_move;
                if self.flushed.val() {
                    self.step.d.next = Step::LinkResponses;
                }
            }
            Step::LinkResponses => {
                self.moved.d.next = self.progress.val().link_responses_move;
                if self.flushed.val() {
                    self.step.d.next = Step::RequestsIn;
                }
            }
            Step::RequestsIn => {
                if self.progress.val().requests_gone {
                    self.step.d.next = Step::RequestsOut;
                }
            }
            Step::RequestsOut => {
                self.moved.d.next = self.progress.val().requests_move;
                if self.flushed.val() {
                    self.step.d.next = Step::Returns;
                }
            }
            Step::Returns => {
                self.moved.d.next = self.progress.val().returns_move;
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
                self.moved.d.next = self.progress.val().responses_move;
                if self.flushed.val() {
                    self.step.d.next = Step::Idle;
                }
            }
            _ => {}
        }
        if self.start.val() {
            self.step.d.next = Step::RequestsIn;
            if self._enough_on_link > 0 {
                self.step.d.next = Step::LinkRequests;
            }
        }
        if self.start.val() | self.flushed.val() {
            self.moved.d.next = false;
            self.moves.d.next = bit_cast_to(0, self._width);
        }
    }
}
