use super::refusals::Refusals;
use super::sides::IngressSide;
use crate::common::Stage;
use crate::isolation::{
    Conduct, Entrance, Exit, Progress, REQ_IN, REQ_OUT, RSP_IN, RSP_OUT, Remnant, Supervisor,
};
use crate::link::LinkProgress;
use crate::management::PortState;
use crate::prelude::*;
use crate::telemetry::{Activity, Telemetry};
use crate::translation::{Translated, Translator, WalkerClient};

/// Stands between a port's four streams and its pins or its link. It adds no cycle but the translator's, and
/// one for responses on their way to a link.
#[derive(Default, LogicBlock, Simulate)]
pub struct Border {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// As it was in the last cycle.
    pub state: Signal<Out, PortState>,
    pub walk_timeout: Signal<In, Bits<32>>,
    pub walker: Option<WalkerClient>,
    pub req_in: StreamIn,
    pub rsp_in: StreamIn,
    pub req_out: StreamOut,
    pub rsp_out: StreamOut,

    pub req_inward: StreamOut,
    pub rsp_inward: StreamOut,
    pub req_outward: StreamIn,
    pub rsp_outward: StreamIn,
    pub req_ingress: IngressSide,
    pub rsp_ingress: IngressSide,
    /// The port owes no refusal and no group response.
    pub owes_nothing: Signal<In, Bit>,
    /// No response waits on its way here.
    pub responses_move: Signal<In, Bit>,
    pub faults: Vec<Signal<In, Fault>>,
    /// A load-reduce ends.
    pub reduces: Signal<In, Bit>,
    pub now: Signal<Out, Time>,
    pub cut_off: Signal<Out, Bit>,
    /// No packet can leave: the port is cut off, or its link is not up.
    pub is_down: Signal<Out, Bit>,
    /// None waits to leave, here or in the plane's output.
    pub has_no_request: Signal<Out, Bit>,
    /// Zero without a link.
    pub link: Signal<In, LinkProgress>,
    pub starves: Signal<In, Bit>,
    /// Of all the port's memories.
    pub port_health: Signal<In, Health>,
    /// For an upset.
    pub has_stopped: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    supervisor: Supervisor,
    // Without a link, which gives only whole packets and cuts itself off between them:
    req_entrance: Option<Entrance>,
    rsp_entrance: Option<Entrance>,
    returns: Refusals,
    translator: Option<Translator>,
    req_exit: Exit,
    /// With a link: whether that takes a request depends on whether a response is offered.
    rsp_stage: Option<Stage>,
    rsp_exit: Exit,
    /// One for each class, without a link.
    remnants: Vec<Remnant>,
    /// Keeps the pins idle for a cycle, so that no packet follows a remnant without a break.
    just_connected: Reg<Bit>,
    last_state: Reg<PortState>,
    telemetry: Option<Telemetry>,
}

impl Border {
    /// `sources` is how many of the port's other blocks report faults.
    pub fn new(config: &Config, sources: usize) -> Self {
        let (translates, counts) =
            (config.has(Feature::Translation), config.has(Feature::Telemetry));
        Self {
            walker: translates.then(WalkerClient::default),
            faults: many(sources, Signal::default),
            supervisor: Supervisor::new(config, sources + 1),
            req_entrance: (!config.has(Feature::Links)).then(Entrance::default),
            rsp_entrance: (!config.has(Feature::Links)).then(Entrance::default),
            returns: Refusals::new(config),
            translator: translates.then(|| Translator::new(config)),
            req_exit: Exit::new(config, Class::Request),
            rsp_stage: config.has(Feature::Links).then(Stage::default),
            rsp_exit: Exit::new(config, Class::Response),
            remnants: many(if config.has(Feature::Links) { 0 } else { 2 }, Remnant::default),
            telemetry: counts.then(Telemetry::new),
            ..Self::default()
        }
    }
}

/// A port's side toward its neighbour. What cannot be delivered is answered in the neighbour's place.
#[exportable]
impl Logic for Border {
    fn update(&mut self) {
        share!(access, reply => supervisor, translator, telemetry);
        share!(upset, health => returns, translator);
        share!(link, cut_off, has_stopped, health = self.port_health.val() => supervisor);
        self.last_state.d.next = self.supervisor.state.val();
        self.state.next = self.last_state.q.val();
        self.supervisor.faults[0].next = self.req_exit.returned.val();
        for (source, fault) in self.faults.iter().enumerate() {
            self.supervisor.faults[source + 1].next = fault.val();
        }
        self.now.next = gather!(telemetry.now);
        let identity = self.supervisor.identity.val();
        share!(identity = identity, now = self.now.val() => req_ingress, rsp_ingress);
        let link = self.link.val();
        let has_link = self.rsp_stage.is_some();

        share!(cut_off => req_entrance, rsp_entrance);
        if let (Some(requests), Some(responses)) = (&mut self.req_entrance, &mut self.rsp_entrance)
        {
            connect!(self.req_in => requests.pins);
            connect!(requests.inward => self.req_inward);
            connect!(self.rsp_in => responses.pins);
            connect!(responses.inward => self.returns.responses);
        } else {
            connect!(self.req_in => self.req_inward);
            connect!(self.rsp_in => self.returns.responses);
        }
        self.req_ingress.aborts.next = gather!(req_entrance.aborts);
        self.req_ingress.holds.next = self.supervisor.holds_requests.val();
        connect!(self.returns.merged => self.rsp_inward);
        // No answer comes between the flits of a packet, so `aborts` is never high with one.
        self.rsp_ingress.aborts.next = gather!(rsp_entrance.aborts);
        self.rsp_ingress.holds.next = self.supervisor.holds_responses.val();

        self.just_connected.d.next = self.supervisor.connects.val();
        share!(cut_off, discard = self.supervisor.connects.val() => remnants);
        let mut responses_move = self.responses_move.val();
        if let Some(stage) = &mut self.rsp_stage {
            self.is_down.next = !link.is_up;
            connect!(self.rsp_outward => stage.from);
            connect!(stage.to => self.rsp_exit.outward);
            responses_move &= self.rsp_outward.tready.val();
            connect!(self.req_exit.pins => self.req_out);
            connect!(self.rsp_exit.pins => self.rsp_out);
        } else {
            self.is_down.next = self.cut_off.val() | self.just_connected.q.val();
            connect!(self.rsp_outward => self.rsp_exit.outward);
            connect!(self.req_exit.pins => self.remnants[0].from);
            connect!(self.remnants[0].pins => self.req_out);
            connect!(self.rsp_exit.pins => self.remnants[1].from);
            connect!(self.remnants[1].pins => self.rsp_out);
        }
        share!(cut_off = self.is_down.val() => req_exit, rsp_exit);
        self.req_exit.may_return.next = self.returns.has_room.val();
        self.req_exit.translated.next = gather!(translator.translated);
        self.returns.fault.next = self.req_exit.returned.val();
        self.returns.stamps.next = true;
        self.rsp_exit.may_return.next = false;
        self.rsp_exit.translated.next = Translated::default();
        self.supervisor.undelivered_request.next = self.req_exit.undelivered.val();
        self.supervisor.undelivered_response.next = self.rsp_exit.undelivered.val();

        share!(supervisor.invalidating, supervisor.refuses_invalidation => translator);
        self.has_no_request.next = !self.req_outward.tvalid.val();
        if let Some(translator) = &mut self.translator {
            self.has_no_request.next &= translator.is_empty.val();
            translator.walk_timeout.next = self.walk_timeout.val();
            connect!(translator.walker => self.walker);
            connect!(self.req_outward => translator.from_plane);
            connect!(translator.out => self.req_exit.outward);
        } else {
            connect!(self.req_outward => self.req_exit.outward);
        }
        let requests_wait = if self.translator.is_some() {
            gather!(translator.is_stuck)
        } else {
            self.req_outward.stalls()
        };

        let stalls = bits::<4>(0)
            .replace_bit(REQ_IN, gather!(req_entrance.stalled))
            .replace_bit(RSP_IN, gather!(rsp_entrance.stalled))
            .replace_bit(REQ_OUT, self.req_out.stalls() & !link.takes_requests)
            .replace_bit(RSP_OUT, self.rsp_out.stalls() & !link.takes_responses);
        // While the port refuses a response, its neighbour may have no room for another request.
        // Without this excuse, one slow endpoint could get others cut off.
        let excuses = bits::<4>(0).replace_bit(REQ_OUT, self.rsp_in.stalls());
        let moves = bits::<4>(0)
            .replace_bit(REQ_IN, self.req_in.moves())
            .replace_bit(RSP_IN, self.rsp_in.moves())
            .replace_bit(REQ_OUT, self.req_out.moves())
            .replace_bit(RSP_OUT, self.rsp_out.moves());
        self.supervisor.conduct.next = Conduct { stalls, excuses, moves };
        self.supervisor.progress.next = Progress {
            requests_gone: self.req_ingress.empty.val() & self.owes_nothing.val(),
            responses_gone: self.rsp_ingress.empty.val(),
            link_requests_move: !self.req_in.stalls(),
            link_responses_move: !self.rsp_in.stalls(),
            requests_move: !requests_wait,
            returns_move: !self.returns.is_stuck.val(),
            responses_move,
        };

        if let Some(telemetry) = &mut self.telemetry {
            let ends = bits::<4>(0)
                .replace_bit(REQ_IN, self.req_in.tlast.val())
                .replace_bit(RSP_IN, self.rsp_in.tlast.val())
                .replace_bit(REQ_OUT, self.req_out.tlast.val())
                .replace_bit(RSP_OUT, self.rsp_out.tlast.val());
            let packets = moves & ends;
            let output_stalls = self.req_out.stalls() | self.rsp_out.stalls();
            telemetry.activity.next = Activity {
                flits_in: moves.get_bits::<2>(REQ_IN),
                flits_out: moves.get_bits::<2>(REQ_OUT),
                packets_in: packets.get_bits::<2>(REQ_IN),
                packets_out: packets.get_bits::<2>(REQ_OUT),
                stalls: if has_link { self.starves.val() } else { output_stalls },
                reduces: self.reduces.val(),
                departs: self.req_exit.departs.val(),
                arrival: self.req_exit.arrival.val(),
            };
        }
    }
}
