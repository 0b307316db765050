use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Memory;

use super::credits::Credits;
use super::fec::{FecDecoder, FecEncoder};
use super::lifecycle::Lifecycle;
use super::packet_buffer::PacketBuffer;
use super::receiver::Receiver;
use super::records::{
    Count, Cycles, Events, LinkBits, LinkPins, LinkProgress, Report, Requests, Tries, UP,
};
use super::replay::Replay;
use super::sealer::Sealer;
use super::sender::Sender;
use crate::common::{StreamIn, StreamOut};
use crate::ecc::{Health, Protection, Upset};
use crate::fields::Flit;

const CLASSES: usize = Class::ALL.len();

/// One end of a link. A flit is on the pins two cycles after it is taken, and a packet is offered
/// three cycles after its checkpoint has come in.
///
/// The streams to send must carry well-formed packets with no gap, and `link` bits of zero. Their
/// `tready` waits for `tvalid`, and stays low while the link is not up.
#[derive(Default, LogicBlock, Simulate)]
pub struct LinkLayer {
    pub clock: Signal<In, ClockReset>,
    pub pins: LinkPins,
    pub req_to_send: StreamIn,
    pub rsp_to_send: StreamIn,
    pub req_received: StreamOut,
    pub rsp_received: StreamOut,
    pub timeout: Signal<In, Cycles>,
    pub most_tries: Signal<In, Tries>,
    pub uses_fec: Signal<In, Bit>,
    pub cut_off: Signal<In, Bit>,
    /// A response from before an outage is still to come, so a link that is down stays so.
    pub owes: Signal<In, Bit>,
    /// What takes the place of a received header's `link` bits.
    pub filler: Signal<In, LinkBits>,
    pub progress: Signal<Out, LinkProgress>,
    /// A packet waits for credit.
    pub starves: Signal<Out, Bit>,
    pub events: Signal<Out, Events>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    lifecycle: Lifecycle,
    sender: Sender,
    replay: Replay,
    sealer: Sealer,
    receiver: Receiver,
    // By class:
    credits: Vec<Credits>,
    buffers: Vec<PacketBuffer>,
    limits: Vec<Reg<Count>>,
    // One of each, in a chip with FEC:
    encoder: Vec<FecEncoder>,
    decoder: Vec<FecDecoder>,
    requests: Reg<Requests>,
    leaving_valid: Reg<Bit>,
    leaving: Reg<Flit>,
    arrived_pause: Reg<Bit>,
    arrived_valid: Reg<Bit>,
    arrived: Reg<Flit>,
    is_up: Signal<Local, Bit>,
    restart: Signal<Local, Bit>,
    report: Signal<Local, Report>,
    _depth: u64,
    _has_fec: bool,
}

impl LinkLayer {
    pub fn new(config: &Config) -> Self {
        Self::sized(config.link_buffer_flits(), config.has(Feature::Ecc), config.has(Feature::Fec))
    }

    pub fn sized(depth: usize, ecc: bool, has_fec: bool) -> Self {
        Self {
            lifecycle: Lifecycle::new(),
            sender: Sender::new(),
            replay: Replay::new(depth, Protection::new(ecc, Memory::Replay)),
            sealer: Sealer::new(),
            receiver: Receiver::new(),
            credits: many(CLASSES, Credits::default),
            buffers: many(CLASSES, || {
                PacketBuffer::new(depth, Protection::new(ecc, Memory::Received))
            }),
            limits: many(CLASSES, Reg::default),
            encoder: many(has_fec.into(), FecEncoder::new),
            decoder: many(has_fec.into(), FecDecoder::new),
            arrived: Reg::without_reset(Flit::default()),
            _depth: depth as u64,
            _has_fec: has_fec,
            ..Self::default()
        }
    }
}

/// A link layer: CRC, go-back-N replay and credits for two classes, on one word a cycle each way.
#[exportable]
impl Logic for LinkLayer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            requests,
            leaving_valid,
            leaving,
            arrived_pause,
            arrived_valid,
            arrived
        );
        clock!(self, clock, lifecycle, sender, replay, sealer, receiver);
        self.is_up.next = self.lifecycle.state.val() == UP;
        self.restart.next = self.lifecycle.restart.val();

        self.pins.tx_valid.next = self.leaving_valid.q.val();
        self.pins.tx_data.next = self.leaving.q.val();
        self.leaving_valid.d.next = true;
        if self._has_fec {
            self.encoder[0].clock.next = self.clock.val();
            self.encoder[0].enabled.next = self.uses_fec.val();
            self.encoder[0].data.next = self.sealer.sealed.val();
            self.sender.pause.next = self.encoder[0].pause.val();
            self.leaving.d.next = self.encoder[0].coded.val();
            self.decoder[0].clock.next = self.clock.val();
            self.decoder[0].enabled.next = self.uses_fec.val();
            self.decoder[0].coded_valid.next = self.pins.rx_valid.val();
            self.decoder[0].coded.next = self.pins.rx_data.val();
            self.arrived_pause.d.next = self.decoder[0].pause.val();
            self.arrived_valid.d.next = self.decoder[0].valid.val();
            self.arrived.d.next = self.decoder[0].data.val();
            self.events.next.fec_correction = self.decoder[0].corrects.val();
        } else {
            self.sender.pause.next = false;
            self.leaving.d.next = self.sealer.sealed.val();
            self.arrived_valid.d.next = self.pins.rx_valid.val();
            self.arrived.d.next = self.pins.rx_data.val();
            self.events.next.fec_correction = false;
        }

        self.receiver.pause.next = self._has_fec && self.arrived_pause.q.val();
        self.receiver.valid.next = self.arrived_valid.q.val();
        self.receiver.data.next = self.arrived.q.val();
        self.receiver.is_up.next = self.is_up.val();
        self.receiver.restart.next = self.restart.val();
        self.receiver.filler.next = self.filler.val();
        self.receiver.is_full.next = self.buffers[0].is_full.val();
        if self.receiver.is_response.val() {
            self.receiver.is_full.next = self.buffers[1].is_full.val();
        }
        self.replay.upset.next = self.upset.val();
        self.health.next = self.replay.health.val();
        for c in 0..CLASSES {
            self.buffers[c].clock.next = self.clock.val();
            self.buffers[c].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.buffers[c].health.val();
            self.buffers[c].push.next =
                self.receiver.push.val() & (self.receiver.is_response.val() == (c == 1));
            self.buffers[c].tail.next = self.receiver.tail.val();
            self.buffers[c].keep.next = self.receiver.keep.val();
            self.buffers[c].undo.next = self.receiver.undo.val();
            self.limits[c].clock.next = self.clock.val();
            self.limits[c].d.next = self.limits[c].q.val() + self.buffers[c].popped.val();
            if self.restart.val() {
                self.limits[c].d.next = self._depth.into();
            }
            self.credits[c].clock.next = self.clock.val();
            self.credits[c].restart.next = self.restart.val();
        }
        StreamOut::link(&mut self.req_received, &mut self.buffers[0].out);
        StreamOut::link(&mut self.rsp_received, &mut self.buffers[1].out);
        self.sender.needs_run.next = self.is_up.val() & self.receiver.error.val();
        self.requests.d.next = self.requests.q.val() + self.sender.needs_run.next;
        if self.restart.val() {
            self.requests.d.next = 0.into();
        }

        self.credits[0].heard.next = self.is_up.val() & self.receiver.heard.val().request_limit;
        self.credits[0].heard_limit.next = self.receiver.news.val().request_limit;
        self.credits[0].spend.next = self.sender.requests.tready.val();
        self.credits[1].heard.next = self.is_up.val() & self.receiver.heard.val().response_limit;
        self.credits[1].heard_limit.next = self.receiver.news.val().response_limit;
        self.credits[1].spend.next = self.sender.responses.tready.val();

        self.replay.restart.next = self.restart.val();
        self.replay.heard.next = self.is_up.val() & self.receiver.heard.val().acknowledged;
        self.replay.heard_acknowledged.next = self.receiver.news.val().acknowledged;
        self.replay.keep.next = self.sender.keep.val();
        self.replay.fresh.next = self.sender.fresh.val();
        self.replay.rewind.next = self.sender.rewind.val();
        self.replay.resend.next = self.sender.resend.val();

        self.report.next.state = self.lifecycle.state.val();
        self.report.next.requests = self.requests.q.val();
        self.report.next.acknowledged = self.receiver.acknowledged.val();
        self.report.next.request_limit = self.limits[0].q.val();
        self.report.next.response_limit = self.limits[1].q.val();
        self.sender.report.next = self.report.val();
        StreamIn::link(&mut self.req_to_send, &mut self.sender.requests);
        StreamIn::link(&mut self.rsp_to_send, &mut self.sender.responses);
        self.sender.may_send.next = self.lifecycle.may_send.val();
        self.sender.may_request.next = self.credits[0].enough.val() & self.replay.has_room.val();
        self.sender.may_respond.next = self.credits[1].enough.val() & self.replay.has_room.val();
        self.sender.retry.next = self.lifecycle.retry.val();
        self.sender.position.next = self.replay.position.val();
        self.sender.has_old.next = self.replay.has_old.val();
        self.sender.old.next = self.replay.old.val();
        self.sender.old_failed.next = self.replay.failed.val();
        self.sealer.pause.next = self.sender.pause.next;
        self.sealer.plain.next = self.sender.chosen.val();
        self.sealer.is_checkpoint.next = self.sender.between_packets.val();

        self.lifecycle.timeout.next = self.timeout.val();
        self.lifecycle.most_tries.next = self.most_tries.val();
        self.lifecycle.cut_off.next = self.cut_off.val();
        self.lifecycle.owes.next = self.owes.val();
        self.lifecycle.heard.next = self.receiver.heard.val().control;
        self.lifecycle.news.next = self.receiver.news.val();
        self.lifecycle.progresses.next = self.replay.progresses.val();
        self.lifecycle.is_idle.next = self.receiver.is_aligned.val()
            & (self.replay.sent.val() == self.replay.acknowledged.val());
        self.lifecycle.is_lost.next = self.sender.is_lost.val();
        self.lifecycle.is_empty.next =
            self.buffers[0].is_empty.val() & self.buffers[1].is_empty.val();
        self.lifecycle.between_packets.next = self.sender.between_packets.val();

        self.progress.next.sent = self.replay.sent.val();
        self.progress.next.acknowledged = self.replay.acknowledged.val();
        self.progress.next.is_up = self.is_up.val();
        self.progress.next.is_quiet = self.lifecycle.is_quiet.val();
        self.progress.next.fails = self.lifecycle.fails.val();
        self.progress.next.is_noisy = false;
        self.progress.next.takes_requests = self.credits[0].gained.val();
        self.progress.next.takes_responses = self.credits[1].gained.val();
        self.starves.next = (self.req_to_send.tvalid.val()
            & !self.credits[0].enough.val()
            & !self.sender.continues_request.val())
            | (self.rsp_to_send.tvalid.val()
                & !self.credits[1].enough.val()
                & !self.sender.continues_response.val());
        self.events.next.crc_error = self.receiver.error.val();
        self.events.next.replay = self.replay.goes_back.val();
    }
}
