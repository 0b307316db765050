use super::credits::Credits;
use super::fec::{FecDecoder, FecEncoder};
use super::lifecycle::Lifecycle;
use super::packet_buffer::PacketBuffer;
use super::receiver::Receiver;
use super::records::{
    Count, Cycles, Events, LinkBits, LinkPins, LinkProgress, Report, Requests, SkipPins, Tries, UP,
};
use super::replay::Replay;
use super::sealer::Sealer;
use super::sender::Sender;
use crate::common::Dozer;
use crate::memory::Slot;
use crate::prelude::*;

const CLASSES: usize = Class::ALL.len();
const REQ: usize = 0;
const RSP: usize = 1;
/// The cycles that FEC takes to come to rest once it is off.
const FEC_SETTLING: usize = 4;

/// One end of a link. A flit is on the pins two cycles after it is taken, and a packet is offered
/// six cycles after its checkpoint has come in.
///
/// The streams to send must carry well-formed packets with no gap, and `link` bits of zero. Their
/// `tready` waits for `tvalid`, and stays low while the link is not up.
#[derive(Default, LogicBlock, Simulate)]
pub struct LinkLayer {
    pub clock: Signal<In, ClockReset>,
    pub pins: LinkPins,
    pub skip: Option<SkipPins>,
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
    /// No further word may be valid; and a cycle later, none may be shown at all.
    pub stops: Signal<In, Bit>,
    pub has_stopped: Signal<In, Bit>,
    /// What takes the place of a received header's `link` bits.
    pub filler: Signal<In, LinkBits>,
    pub progress: Signal<Out, LinkProgress>,
    /// A packet waits for credit.
    pub starves: Signal<Out, Bit>,
    /// Each from a register.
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
    encoder: Option<FecEncoder>,
    decoder: Option<FecDecoder>,
    fec_dozer: Option<Dozer>,
    skipping: Reg<Bit>,
    leaving_skip: Reg<Bit>,
    requests: Reg<Requests>,
    leaving_valid: Reg<Bit>,
    leaving: Reg<Flit>,
    arrived_pause: Reg<Bit>,
    arrived_valid: Reg<Bit>,
    arrived: DataReg<Flit>,
    has_corrected: Reg<Bit>,
    _depth: u64,
}

impl LinkLayer {
    pub fn new(config: &Config) -> Self {
        let (protection, has_fec) =
            (Protection::of(config, Memory::Replay), config.has(Feature::Fec));
        Self {
            skip: config.has(Feature::Skips).then(SkipPins::default),
            encoder: has_fec.then(FecEncoder::new),
            decoder: has_fec.then(|| FecDecoder::new(protection)),
            fec_dozer: (has_fec && config.has(Feature::ClockGating))
                .then(|| Dozer::new(FEC_SETTLING)),
            ..Self::sized(config.link_buffer_flits(), protection)
        }
    }

    /// Without FEC and skips.
    pub fn sized(depth: usize, protection: Protection) -> Self {
        Self {
            lifecycle: Lifecycle::new(),
            sender: Sender::new(),
            replay: Replay::new(depth, protection.like(Memory::Replay)),
            sealer: Sealer::new(),
            receiver: Receiver::new(),
            credits: many(CLASSES, Credits::default),
            buffers: many(CLASSES, || PacketBuffer::new(depth, protection.like(Memory::Received))),
            limits: many(CLASSES, Reg::default),

            _depth: depth as u64,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for LinkLayer {
    fn update(&mut self) {
        share!(upset => replay, buffers);
        share!(health => replay, buffers, decoder);
        share!(lifecycle.restart => receiver, replay, credits);
        let is_up = self.lifecycle.state.val() == UP;
        let restart = self.lifecycle.restart.val();

        self.pins.tx_valid.next = self.leaving_valid.q.val();
        self.pins.tx_data.next = self.leaving.q.val();
        let skipping = self.skip.is_some() && self.skipping.q.val();
        self.skipping.d.next = gather!(skip.wanted);
        self.leaving_valid.d.next = !skipping & !self.stops.val();
        self.leaving_skip.d.next = skipping & !self.has_stopped.val();
        if let Some(skip) = &mut self.skip {
            skip.tx.next = self.leaving_skip.q.val();
        }
        self.arrived_pause.d.next = gather!(skip.rx);
        self.leaving.d.next = self.sealer.sealed.val();
        self.arrived_valid.d.next = self.pins.rx_valid.val();
        self.arrived.d.next = self.pins.rx_data.val();
        share!(enabled = self.uses_fec.val() => encoder, decoder);
        share!(pause = skipping | gather!(encoder.pause) => sender, sealer);
        if let (Some(encoder), Some(decoder)) = (&mut self.encoder, &mut self.decoder) {
            if let Some(dozer) = &mut self.fec_dozer {
                dozer.is_busy.next = self.uses_fec.val();
                encoder.clock.next = self.clock.val().gated(dozer.runs.val());
                decoder.clock.next = self.clock.val().gated(dozer.runs.val());
            }
            encoder.skip.next = skipping;
            decoder.skip.next = gather!(skip.rx);
            encoder.data.next = self.sealer.sealed.val();
            self.leaving.d.next = encoder.coded.val();
            decoder.coded_valid.next = self.pins.rx_valid.val();
            decoder.coded.next = self.pins.rx_data.val();
            self.arrived_pause.d.next = decoder.pause.val();
            self.arrived_valid.d.next = decoder.valid.val();
            self.arrived.d.next = decoder.data.val();
        }

        self.leaving.d.next = self.leaving.d.next.only_if(!self.has_stopped.val());
        // The CRC covers these.
        self.leaving.matters_if(false);
        self.arrived.matters_if(false);
        self.receiver.pause.next =
            (self.decoder.is_some() || self.skip.is_some()) && self.arrived_pause.q.val();
        self.receiver.valid.next = self.arrived_valid.q.val();
        self.receiver.data.next = self.arrived.q.val();
        share!(filler, is_up = is_up => receiver);
        let is_response = self.receiver.is_response.val();
        self.receiver.is_full.next = if is_response {
            self.buffers[RSP].is_full.val()
        } else {
            self.buffers[REQ].is_full.val()
        };
        share!(receiver.tail => buffers);
        let was_response = self.receiver.was_response.val();
        self.buffers[REQ].keep.next = self.receiver.keep.val() & !was_response;
        self.buffers[RSP].keep.next = self.receiver.keep.val() & was_response;
        self.buffers[REQ].undo.next = self.receiver.undo.val() & !was_response;
        self.buffers[RSP].undo.next = self.receiver.undo.val() & was_response;
        self.buffers[REQ].push.next = self.receiver.push.val() & !is_response;
        self.buffers[RSP].push.next = self.receiver.push.val() & is_response;
        connect!(self.buffers[REQ].out => self.req_received);
        connect!(self.buffers[RSP].out => self.rsp_received);
        for (limit, buffer) in self.limits.iter_mut().zip(&self.buffers) {
            limit.d.next =
                if restart { self._depth.into() } else { limit.q.val() + buffer.popped.val() };
        }
        self.sender.needs_run.next = is_up & self.receiver.error.val();
        self.requests.d.next =
            (self.requests.q.val() + self.sender.needs_run.next).only_if(!restart);

        let heard = self.receiver.heard.val();
        let news = self.receiver.news.val();
        self.credits[REQ].heard.next = is_up & heard.request_limit;
        self.credits[REQ].heard_limit.next = news.request_limit;
        self.credits[REQ].spend.next = self.sender.requests.tready.val();
        self.credits[RSP].heard.next = is_up & heard.response_limit;
        self.credits[RSP].heard_limit.next = news.response_limit;
        self.credits[RSP].spend.next = self.sender.responses.tready.val();
        self.replay.heard.next = is_up & heard.acknowledged;
        self.replay.heard_acknowledged.next = news.acknowledged;
        share!(sender.keep, sender.rewind, sender.resend => replay);
        self.replay.fresh.next = Slot {
            flit: self.sealer.unsealed.val(),
            poison: self.sender.kept_poison.val(),
            is_header: self.sender.kept_header.val(),
        };

        self.sender.report.next = Report {
            state: self.lifecycle.state.val(),
            requests: self.requests.q.val(),
            acknowledged: self.receiver.acknowledged.val(),
            request_limit: self.limits[REQ].q.val(),
            response_limit: self.limits[RSP].q.val(),
        };
        connect!(self.req_to_send => self.sender.requests);
        connect!(self.rsp_to_send => self.sender.responses);
        share!(lifecycle.may_send, lifecycle.retry => sender);
        share!(replay.position, replay.has_old, replay.shows_old, replay.old => sender);
        self.sender.old_failed.next = self.replay.failed.val();
        self.sender.may_request.next = self.credits[REQ].enough.val() & self.replay.has_room.val();
        self.sender.may_respond.next = self.credits[RSP].enough.val() & self.replay.has_room.val();
        self.sealer.plain.next = self.sender.chosen.val();
        self.sealer.is_checkpoint.next = self.sender.between_packets.val();

        share!(timeout, most_tries, cut_off, owes, receiver.news, replay.progresses => lifecycle);
        share!(sender.is_lost, sender.between_packets, heard = heard.control => lifecycle);
        self.lifecycle.is_idle.next = self.receiver.is_aligned.val()
            & (self.replay.sent.val() == self.replay.acknowledged.val());
        self.lifecycle.is_empty.next =
            self.buffers[REQ].is_empty.val() & self.buffers[RSP].is_empty.val();

        self.progress.next = LinkProgress {
            sent: self.replay.sent.val(),
            acknowledged: self.replay.acknowledged.val(),
            is_up,
            is_quiet: self.lifecycle.is_quiet.val(),
            fails: self.lifecycle.fails.val(),
            is_noisy: false,
            takes_requests: self.credits[REQ].gained.val(),
            takes_responses: self.credits[RSP].gained.val(),
        };
        let request_starves =
            !self.credits[REQ].enough.val() & !self.sender.continues_request.val();
        let response_starves =
            !self.credits[RSP].enough.val() & !self.sender.continues_response.val();
        self.starves.next = (self.req_to_send.tvalid.val() & request_starves)
            | (self.rsp_to_send.tvalid.val() & response_starves);
        self.events.next.crc_error = self.receiver.error.val();
        self.events.next.replay = self.replay.goes_back.val();
        self.has_corrected.d.next = gather!(decoder.corrects);
        self.events.next.fec_correction = self.has_corrected.q.val();
    }
}
