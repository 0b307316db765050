use crate::ecc::{Health, Upset};
use crate::link::LinkProgress;
use crate::telemetry::{Activity, Telemetry};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use super::connection::{REQ_IN, REQ_OUT, RSP_IN, RSP_OUT};
use super::entrance::Entrance;
use super::exit::Exit;
use super::remnant::Remnant;
use super::supervisor::Supervisor;
use crate::common::{Stage, StreamIn, StreamOut};
use crate::fields::{Fault, Identity, Time, cause};
use crate::management::{Access, PortState, Reply};
use crate::port::Refusals;
use crate::translation::{Translator, WalkerClient};

/// What the border and the ingress of one class tell each other, besides the flits.
#[derive(Default, LogicInterface, Pins)]
#[join = "BorderSide"]
pub struct IngressSide {
    pub identity: Signal<Out, Identity>,
    pub now: Signal<Out, Time>,
    /// With a flit: it ends its packet, and makes it malformed.
    pub aborts: Signal<Out, Bit>,
    /// No packet may begin.
    pub holds: Signal<Out, Bit>,
    /// No flit is in the ingress, or in the input's buffer.
    pub empty: Signal<In, Bit>,
}

/// The other end of [`IngressSide`].
#[derive(Default, LogicInterface, Pins)]
#[join = "IngressSide"]
pub struct BorderSide {
    pub identity: Signal<In, Identity>,
    pub now: Signal<In, Time>,
    pub aborts: Signal<In, Bit>,
    pub holds: Signal<In, Bit>,
    pub empty: Signal<Out, Bit>,
}

/// Stands between a port's four streams and its pins or its link. It adds no cycle but the translator's, and
/// one for responses on their way to a link.
#[derive(Default, LogicBlock, Simulate)]
pub struct Border {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub state: Signal<Out, PortState>,
    /// One, in a chip with translation.
    pub walker: Vec<WalkerClient>,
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
    /// The response plane has no flit for this port that is not taken.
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
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    supervisor: Supervisor,
    req_entrance: Entrance,
    rsp_entrance: Entrance,
    returns: Refusals,
    translator: Vec<Translator>,
    req_exit: Exit,
    /// One, with a link: whether that takes a request depends on whether a response is offered.
    rsp_stage: Vec<Stage>,
    rsp_exit: Exit,
    /// One for each class, without a link.
    remnants: Vec<Remnant>,
    /// Keeps the pins idle for a cycle, so that no packet follows a remnant without a break.
    just_connected: Reg<Bit>,
    telemetry: Vec<Telemetry>,
    moves: Signal<Local, Bits<4>>,
    activity: Signal<Local, Activity>,
    _sources: usize,
    _has_link: bool,
    _counts: bool,
    _translates: bool,
}

impl Border {
    /// `sources` is how many of the port's other blocks report faults.
    pub fn new(config: &Config, sources: usize) -> Self {
        let (translates, counts) =
            (config.has(Feature::Translation), config.has(Feature::Telemetry));
        Self {
            walker: many(translates.into(), WalkerClient::default),
            faults: many(sources, Signal::default),
            supervisor: Supervisor::new(config, sources + 1),
            returns: Refusals::new(config),
            translator: many(translates.into(), || Translator::new(config)),
            req_exit: Exit::new(config, Class::Request),
            rsp_stage: many(config.has(Feature::Links).into(), Stage::default),
            rsp_exit: Exit::new(config, Class::Response),
            remnants: many(if config.has(Feature::Links) { 0 } else { 2 }, Remnant::new),
            telemetry: many(counts.into(), Telemetry::new),
            _sources: sources,
            _has_link: config.has(Feature::Links),
            _counts: counts,
            _translates: translates,
            ..Self::default()
        }
    }
}

/// A port's side toward its neighbour. What cannot be delivered is answered in the neighbour's place.
#[exportable]
impl Logic for Border {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, just_connected);
        clock!(self, clock, supervisor, req_entrance, rsp_entrance, returns, req_exit, rsp_exit);
        self.supervisor.access.next = self.access.val();
        self.reply.next = self.supervisor.reply.val();
        self.state.next = self.supervisor.state.val();
        self.supervisor.link.next = self.link.val();
        self.supervisor.health.next = self.port_health.val();
        self.returns.upset.next = self.upset.val();
        self.health.next = self.returns.health.val();
        self.supervisor.faults[0].next = self.req_exit.returned.val();
        for s in 0..self._sources {
            self.supervisor.faults[s + 1].next = self.faults[s].val();
        }

        // A link cuts itself off, between packets, and those that it has accepted go on.
        self.cut_off.next = self.supervisor.cut_off.val();
        self.req_entrance.cut_off.next = !self._has_link && self.cut_off.val();
        StreamIn::link(&mut self.req_in, &mut self.req_entrance.pins);
        StreamOut::link(&mut self.req_inward, &mut self.req_entrance.inward);
        self.req_ingress.identity.next = self.supervisor.identity.val();
        self.req_ingress.aborts.next = self.req_entrance.aborts.val();
        self.req_ingress.holds.next = self.supervisor.holds_requests.val();

        // No answer comes between the flits of a packet, so `aborts` is never high with one.
        self.rsp_entrance.cut_off.next = self.req_entrance.cut_off.next;
        StreamIn::link(&mut self.rsp_in, &mut self.rsp_entrance.pins);
        StreamOut::join(&mut self.rsp_entrance.inward, &mut self.returns.responses);
        StreamOut::link(&mut self.rsp_inward, &mut self.returns.merged);
        self.rsp_ingress.identity.next = self.supervisor.identity.val();
        self.rsp_ingress.aborts.next = self.rsp_entrance.aborts.val();
        self.rsp_ingress.holds.next = self.supervisor.holds_responses.val();

        self.just_connected.d.next = self.supervisor.connects.val();
        if self._has_link {
            self.is_down.next = !self.link.val().is_up;
            StreamOut::link(&mut self.req_out, &mut self.req_exit.pins);
            StreamOut::link(&mut self.rsp_out, &mut self.rsp_exit.pins);
        } else {
            self.is_down.next = self.cut_off.val() | self.just_connected.q.val();
            for class in 0..2 {
                self.remnants[class].clock.next = self.clock.val();
                self.remnants[class].cut_off.next = self.cut_off.val();
                self.remnants[class].discard.next = self.supervisor.connects.val();
            }
            StreamOut::join(&mut self.req_exit.pins, &mut self.remnants[0].from);
            StreamOut::link(&mut self.req_out, &mut self.remnants[0].pins);
            StreamOut::join(&mut self.rsp_exit.pins, &mut self.remnants[1].from);
            StreamOut::link(&mut self.rsp_out, &mut self.remnants[1].pins);
        }
        self.req_exit.cut_off.next = self.is_down.val();
        self.req_exit.may_return.next = self.returns.has_room.val();
        self.returns.fault.next = self.req_exit.returned.val();
        self.returns.stamps.next = true;
        self.supervisor.undelivered_request.next = self.req_exit.undelivered.val();

        self.rsp_exit.cut_off.next = self.is_down.val();
        self.supervisor.progress.next.responses_move = self.responses_move.val();
        if self._has_link {
            self.rsp_stage[0].clock.next = self.clock.val();
            StreamIn::link(&mut self.rsp_outward, &mut self.rsp_stage[0].from);
            StreamOut::join(&mut self.rsp_stage[0].to, &mut self.rsp_exit.outward);
            self.supervisor.progress.next.responses_move =
                self.responses_move.val() & self.rsp_outward.tready.val();
        } else {
            StreamIn::link(&mut self.rsp_outward, &mut self.rsp_exit.outward);
        }
        self.rsp_exit.may_return.next = false;
        self.rsp_exit.translated.next.page = 0.into();
        self.rsp_exit.translated.next.cause = cause::NONE.into();
        self.supervisor.undelivered_response.next = self.rsp_exit.undelivered.val();

        self.supervisor.conduct.next.stalls = bits::<4>(0)
            .replace_bit(REQ_IN, self.req_entrance.stalled.val())
            .replace_bit(RSP_IN, self.rsp_entrance.stalled.val())
            .replace_bit(
                REQ_OUT,
                self.req_out.tvalid.val()
                    & !self.req_out.tready.val()
                    & !self.link.val().takes_requests,
            )
            .replace_bit(
                RSP_OUT,
                self.rsp_out.tvalid.val()
                    & !self.rsp_out.tready.val()
                    & !self.link.val().takes_responses,
            );
        // While the port refuses a response, its neighbour may have no room for another request.
        // Without this excuse, one slow endpoint could get others cut off.
        self.supervisor.conduct.next.excuses =
            bits::<4>(0).replace_bit(REQ_OUT, self.rsp_in.tvalid.val() & !self.rsp_in.tready.val());
        self.moves.next = bits::<4>(0)
            .replace_bit(REQ_IN, self.req_in.tvalid.val() & self.req_in.tready.val())
            .replace_bit(RSP_IN, self.rsp_in.tvalid.val() & self.rsp_in.tready.val())
            .replace_bit(REQ_OUT, self.req_out.tvalid.val() & self.req_out.tready.val())
            .replace_bit(RSP_OUT, self.rsp_out.tvalid.val() & self.rsp_out.tready.val());
        self.supervisor.conduct.next.moves = self.moves.val();

        self.supervisor.progress.next.requests_gone =
            self.req_ingress.empty.val() & self.owes_nothing.val();
        self.supervisor.progress.next.responses_gone = self.rsp_ingress.empty.val();
        self.supervisor.progress.next.link_requests_move =
            !self.req_in.tvalid.val() | self.req_in.tready.val();
        self.supervisor.progress.next.link_responses_move =
            !self.rsp_in.tvalid.val() | self.rsp_in.tready.val();
        self.supervisor.progress.next.returns_move = !self.returns.is_stuck.val();

        self.has_no_request.next = !self.req_outward.tvalid.val();
        if self._translates {
            self.has_no_request.next =
                self.has_no_request.val() & self.translator[0].is_empty.val();
            self.translator[0].clock.next = self.clock.val();
            self.translator[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.translator[0].health.val();
            self.translator[0].access.next = self.access.val();
            self.reply.next = self.reply.val() | self.translator[0].reply.val();
            WalkerClient::link(&mut self.walker[0], &mut self.translator[0].walker);
            StreamIn::link(&mut self.req_outward, &mut self.translator[0].from_plane);
            StreamOut::join(&mut self.translator[0].out, &mut self.req_exit.outward);
            self.req_exit.translated.next = self.translator[0].translated.val();
            self.supervisor.invalidating.next = self.translator[0].invalidating.val();
            self.supervisor.refuses_invalidation.next =
                self.translator[0].refuses_invalidation.val();
            self.supervisor.progress.next.requests_move = !self.translator[0].is_stuck.val();
        } else {
            StreamIn::link(&mut self.req_outward, &mut self.req_exit.outward);
            self.req_exit.translated.next = self.rsp_exit.translated.next;
            self.supervisor.invalidating.next = false;
            self.supervisor.refuses_invalidation.next = false;
            self.supervisor.progress.next.requests_move =
                !self.req_outward.tvalid.val() | self.req_outward.tready.val();
        }

        self.now.next = 0.into();
        if self._counts {
            self.activity.next.flits_in = self.moves.val().get_bits::<2>(REQ_IN);
            self.activity.next.flits_out = self.moves.val().get_bits::<2>(REQ_OUT);
            self.activity.next.packets_in = self.activity.val().flits_in
                & bits::<2>(0)
                    .replace_bit(0, self.req_in.tlast.val())
                    .replace_bit(1, self.rsp_in.tlast.val());
            self.activity.next.packets_out = self.activity.val().flits_out
                & bits::<2>(0)
                    .replace_bit(0, self.req_out.tlast.val())
                    .replace_bit(1, self.rsp_out.tlast.val());
            self.activity.next.stalls = (self.req_out.tvalid.val() & !self.req_out.tready.val())
                | (self.rsp_out.tvalid.val() & !self.rsp_out.tready.val());
            if self._has_link {
                self.activity.next.stalls = self.starves.val();
            }
            self.activity.next.reduces = self.reduces.val();
            self.activity.next.departs = self.req_exit.departs.val();
            self.activity.next.arrival = self.req_exit.arrival.val();
            self.telemetry[0].clock.next = self.clock.val();
            self.telemetry[0].access.next = self.access.val();
            self.telemetry[0].activity.next = self.activity.val();
            self.reply.next = self.reply.val() | self.telemetry[0].reply.val();
            self.now.next = self.telemetry[0].now.val();
        }
        self.req_ingress.now.next = self.now.val();
        self.rsp_ingress.now.next = self.now.val();
    }
}
