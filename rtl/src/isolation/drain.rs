use crate::prelude::*;

/// More than the flits that a queue's way out holds besides the queue, and than the cycles it takes.
const SLACK_CYCLES: usize = 20;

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
    _enough: usize,
    /// 0 without a link.
    _enough_on_link: usize,
}

impl Drain {
    pub fn new(config: &Config) -> Self {
        // A stage on the wires holds two flits, and takes a cycle.
        let enough = config.output_buffer_flits() + SLACK_CYCLES + 3 * config.wire_stages();
        // A link that is cut off goes on accepting while it ends a packet.
        let on_link = config.link_buffer_flits() + MAX_PACKET_FLITS + SLACK_CYCLES;
        let on_link = if config.has(Feature::Links) { on_link } else { 0 };
        Self {
            moves: Reg::zeroed(count_width(enough.max(on_link))),
            _enough: enough,
            _enough_on_link: on_link,
            ..Self::default()
        }
    }
}

/// Drains a port. An input serves its packets in any order, so it must be seen empty. An output or a link has a
/// FIFO, so what it held is gone once it has moved more often than it has places.
#[exportable]
impl Logic for Drain {
    fn update(&mut self) {
        let step = self.step.q.val();
        let progress = self.progress.val();
        self.draining.next = step != Step::Idle;
        self.holds_requests.next = step == Step::RequestsIn;
        self.holds_responses.next = step == Step::ResponsesIn;

        let moves = self.moves.q.val();
        let on_link = (step == Step::LinkRequests) | (step == Step::LinkResponses);
        let flushed = if on_link { moves == self._enough_on_link } else { moves == self._enough };
        let is_moving = match step {
            Step::LinkRequests => progress.link_requests_move,
            Step::LinkResponses => progress.link_responses_move,
            Step::RequestsOut => progress.requests_move,
            Step::Returns => progress.returns_move,
            Step::ResponsesOut => progress.responses_move,
            _ => false,
        };
        let goes_on = !self.start.val() & !flushed;
        self.moved.d.next = is_moving & goes_on;
        self.moves.d.next = (moves + self.moved.q.val()).only_if(goes_on);

        let is_done = match step {
            Step::RequestsIn => progress.requests_gone,
            Step::ResponsesIn => progress.responses_gone,
            _ => flushed,
        };
        if self.start.val() {
            self.step.d.next =
                if self._enough_on_link > 0 { Step::LinkRequests } else { Step::RequestsIn };
        } else if is_done {
            self.step.d.next = match step {
                Step::LinkRequests => Step::LinkResponses,
                Step::LinkResponses => Step::RequestsIn,
                Step::RequestsIn => Step::RequestsOut,
                Step::RequestsOut => Step::Returns,
                Step::Returns => Step::ResponsesIn,
                Step::ResponsesIn => Step::ResponsesOut,
                _ => Step::Idle,
            };
        }
    }
}
