//! Holds what leaves the chip against what the golden model says must.

mod books;
mod diagnosis;
mod exits;
mod fault_logs;
mod groups;
mod history;
mod lanes;
mod output;
mod overtaking;
mod packets;
mod registers;
mod rerouting;
#[cfg(test)]
mod tests;
mod translated;
mod twins;
mod undelivered;
mod unjudged;

use std::ops::RangeInclusive;

use flitforge_models::{Outcome, Packet, Switch, is_group_request};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, Header, MAX_PACKET_FLITS};
use flitforge_spec::registers::{Cause, MALFORMED_REQUESTS, MALFORMED_RESPONSES};
use flitforge_spec::{Config, latency};

use self::books::Books;
use self::groups::Groups;
use self::history::History;
use self::output::{Match, Output};
use self::overtaking::Overtaking;
pub use self::packets::Delivery;
pub(crate) use self::packets::{Backlog, Expected, Overdue, Seen};
use self::packets::{Return, Twin};
use crate::failure::Place;
use crate::stream::{PerStream, Stream};
use crate::verdict::{Checked, Stop};
use crate::{Failure, FailureKind};

pub(crate) struct Scoreboard {
    ports: usize,
    books: Books,
    outputs: PerStream<Output>,
    groups: Groups,
    returns: Vec<Return>,
    /// By port.
    twins: Vec<Option<Twin>>,
    /// By port, in a chip with links.
    backlogs: Vec<Backlog>,
    /// The ports whose drain has begun, and has not been seen to end.
    draining: u128,
    history: History,
    overtaking: Option<Overtaking>,
    /// Unicast packets in the chip, by the class in which they will leave.
    owed: [usize; 2],
    /// What the packet that is leaving has settled.
    deliveries: Vec<Delivery>,
    settled: u64,
    is_judging: bool,
}

impl Scoreboard {
    pub fn new(config: &Config) -> Self {
        Self::with_model(config, Switch::new(config))
    }

    pub fn with_model(config: &Config, model: Switch) -> Self {
        let links = if config.has(Feature::Links) { config.ports() } else { 0 };
        Self {
            groups: Groups::new(config, &model),
            ports: config.ports(),
            books: Books::new(config, model),
            outputs: PerStream::new(config.ports(), |stream| Output::new(stream, config.ports())),
            returns: Vec::new(),
            twins: (0..config.ports()).map(|_| None).collect(),
            backlogs: vec![Backlog::default(); links],
            draining: 0,
            history: History::new(config.ports()),
            overtaking: None,
            owed: [0; 2],
            deliveries: Vec::new(),
            settled: 0,
            is_judging: true,
        }
    }

    pub fn model(&self) -> &Switch {
        &self.books.model
    }

    /// Packets in the chip, by the class in which they will leave. A group request is in both.
    pub fn owed(&self) -> [usize; 2] {
        let group_requests = self.groups.pending();
        self.owed.map(|unicast| unicast + group_requests)
    }

    /// When the oldest whole packet in the chip began to come in.
    pub fn oldest_packet(&self) -> Option<u64> {
        let unicast = self.in_flight().map(|(_, expected)| expected.began);
        let returned = self.returns.iter().map(|each| each.request.began);
        unicast.chain(returned).chain(self.groups.oldest_request()).min()
    }

    /// What a chip that stands still should give out first, and where, with outputs that
    /// `are_stalled` last.
    pub fn overdue(&self, are_stalled: impl Fn(Stream) -> bool, cycle: u64) -> Option<Overdue> {
        let unicast = (self.in_flight())
            .min_by_key(|&(output, expected)| (are_stalled(output), expected.entered))
            .map(|(output, it)| Overdue::new(output, self.as_due(output, it, cycle), it));
        let answer = self.returns.first().map(|Return { port, request }| {
            let expected = format!("the answer with which port {port} returned {request}");
            Overdue::new(Stream::response(request.input.port), expected, request)
        });
        let all = unicast.into_iter().chain(answer).chain(self.groups.overdue());
        all.min_by_key(|due| are_stalled(due.output))
    }

    /// Whether a group response may yet come by itself, however long no flit has moved.
    pub fn may_be_waiting(&self, cycle: u64) -> bool {
        self.groups.may_be_waiting(cycle)
    }

    /// Every unicast packet in the chip, with an output by which it may leave.
    fn in_flight(&self) -> impl Iterator<Item = (Stream, &Expected)> {
        let queued = (self.outputs.iter()).flat_map(|(stream, output)| {
            output.lanes().flatten().map(move |expected| (stream, expected))
        });
        queued.chain(self.books.rerouting.in_flight())
    }

    pub fn is_judging(&self) -> bool {
        self.is_judging
    }

    /// The chip must be empty.
    pub fn stop_judging(&mut self) {
        self.is_judging = false;
    }

    /// `calm` is whether the chip offered no response in `cycle`. Returns whether it may have been
    /// moving answers, which no pin shows.
    pub fn end_cycle(&mut self, cycle: u64, calm: bool) -> bool {
        self.groups.end_cycle(&self.books.exits, cycle, calm)
    }

    /// How many packets have met their fate since the last call.
    pub fn take_settled(&mut self) -> u64 {
        std::mem::take(&mut self.settled)
    }

    /// The chip has taken the last flit of a packet. Returns what is to become of it.
    pub fn enter(&mut self, mut expected: Expected) -> Checked<Option<Outcome>> {
        if !self.is_judging {
            return Ok(None);
        }
        let (Expected { input, began, entered, .. }, books) = (&expected, &mut self.books);
        let (input, began, entered) = (*input, *began, *entered);
        let header = books.model.identify(input.port, expected.packet.header());
        let mut earlier = books.rerouting.earlier_models(began);
        if earlier.any(|model| model.identify(input.port, expected.packet.header()) != header) {
            return Err(Stop::Inconclusive("a port's identity changed under a packet"));
        }
        drop(earlier);
        expected.packet = expected.packet.with_header(header);
        expected.tenant = books.model.tenant_of(input.port, header);
        let outcome = books.model.receive(input.port, input.class, &expected.packet);
        let earlier_outputs = books.rerouting.earlier_outputs(&expected, outcome)?;
        if !matches!(outcome, Outcome::Forward(_))
            && let Some(cause) = books.model.cause(input.port, input.class, &expected.packet)
        {
            let judged =
                if self.backlogs.is_empty() { entered + latency::ADMISSION } else { u64::MAX };
            books.log(input.port, [(cause, header)], began..=judged, true);
        }
        let output = match outcome {
            Outcome::Forward(port) => input.at(port),
            Outcome::Serve => {
                let models = books.rerouting.earlier_models(began).chain([&books.model]);
                return self.groups.request(expected, models).map(|()| Some(outcome));
            }
            Outcome::Refuse(refusal) => {
                self.history.stopped(header, input, entered, outcome);
                expected.packet = Packet::new(refusal, Vec::new());
                Stream::response(input.port)
            }
            _ => {
                self.history.stopped(header, input, entered, outcome);
                self.settled += 1;
                if let Outcome::Answer(member) = outcome {
                    self.groups.answer(&mut books.model, member, &expected)?;
                }
                return Ok(Some(outcome));
            }
        };
        self.owed[output.class as usize] += 1;
        if earlier_outputs.is_empty() {
            self.outputs[output].push(expected);
        } else {
            books.rerouting.hold(expected, earlier_outputs, output.port);
        }
        Ok(Some(outcome))
    }

    /// A cut-off has ended the packet with this `header` that was coming in.
    pub fn abort(&mut self, input: Stream, header: Header, began: u64) {
        let counter = [MALFORMED_REQUESTS, MALFORMED_RESPONSES][input.class as usize];
        let header = self.books.model.identify(input.port, header);
        self.books.count(input.port, &counter, true);
        // It may have to wait for room in the input.
        self.books.log(input.port, [(Cause::Malformed, header)], began..=u64::MAX, true);
    }

    pub fn log_stall(&mut self, port: usize, span: RangeInclusive<u64>) {
        self.books.log(port, [(Cause::Stall, Header(0))], span, true);
    }

    /// `port`'s link has said in `cycle` that it is down. It may have had a packet to end first.
    pub fn log_outage(&mut self, port: usize, cycle: u64, is_sure: bool) {
        let span = cycle.saturating_sub(2 * MAX_PACKET_FLITS as u64)..=cycle;
        self.books.log(port, [(Cause::LinkDown, Header(0))], span, is_sure);
    }

    pub fn log_noise(&mut self, port: usize, span: RangeInclusive<u64>, is_sure: bool) {
        self.books.log(port, [(Cause::LinkErrors, Header(0))], span, is_sure);
    }

    /// The last flit of a packet has left by `output` in `cycle`. Returns the packets that are now known
    /// to have left: that one, unless it has twins.
    pub fn leave(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked<Vec<Delivery>> {
        if self.is_judging {
            let header = self.as_sent(output, seen, cycle)?;
            self.match_departure(
                output,
                &Seen { header, translated: Some(seen.header), ..*seen },
                cycle,
            )?;
            if let Some(own) = self.deliveries.iter_mut().rfind(|each| each.sent == header) {
                own.packet = std::mem::replace(&mut own.packet, Packet::new(header, Vec::new()))
                    .with_header(seen.header);
            }
        } else {
            let origin = Expected::new(seen.to_packet(), output, seen.offered, seen.offered);
            self.deliveries.push(Delivery::of(seen, &origin, output));
        }
        self.settled += self.deliveries.len() as u64;
        Ok(std::mem::take(&mut self.deliveries))
    }

    fn match_departure(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        if let Some(overtaking) = &self.overtaking {
            return overtaking.watch(output, seen);
        }
        if output.class == Class::Request && is_group_request(seen.header) {
            let copy = self.groups.copy(&mut self.books, output, seen, cycle)?;
            return self.deliver_for_group(copy, output, seen, cycle);
        }
        match self.outputs[output].take(seen) {
            Match::One(expected) => self.deliver(output, expected, seen, cycle),
            Match::Ambiguous(settled) => {
                settled.into_iter().try_for_each(|each| self.deliver(output, each, seen, cycle))?;
                self.deliveries.iter_mut().for_each(|each| each.is_certain = false);
                Ok(())
            }
            Match::Undecidable => {
                Err(Stop::Inconclusive("too many identical packets to tell apart"))
            }
            Match::None => match self.books.rerouting.take(output, seen) {
                Some(expected) => self.deliver(output, expected, seen, cycle),
                None if self.skip_to(output, seen, cycle) => {
                    self.match_departure(output, seen, cycle)
                }
                None if output.class == Class::Response => {
                    if self.take_return(output, seen, cycle) {
                        return Ok(());
                    }
                    self.reconsider_twin(output, seen, cycle)?;
                    let response = self.groups.response(&mut self.books, output, seen, cycle)?;
                    self.deliver_for_group(response, output, seen, cycle)
                }
                None => self.reject(output, seen, cycle),
            },
        }
    }

    /// A packet has left ahead of its turn. This is the failure, unless the one that it overtook
    /// still leaves: then [`leave`](Self::leave) returns another.
    pub fn suspected_loss(&self) -> Option<Failure> {
        self.overtaking.as_ref().map(Overtaking::as_loss)
    }

    fn deliver_for_group(
        &mut self,
        delivery: Option<Delivery>,
        output: Stream,
        seen: &Seen,
        cycle: u64,
    ) -> Checked {
        let Some(delivery) = delivery else { return self.reject(output, seen, cycle) };
        self.history.left(seen.header, output, cycle);
        self.deliveries.push(delivery);
        Ok(())
    }

    fn deliver(&mut self, output: Stream, expected: Expected, seen: &Seen, cycle: u64) -> Checked {
        if let Some(later) = self.outputs[output].record_departure(&expected) {
            let actual = format!("it left after a packet that came in there at cycle {later}");
            let place = Place::Output(output);
            let due = self.as_due(output, &expected, cycle);
            return Err(Failure::new(FailureKind::Reordered, cycle, place, &due, actual)
                .about(&due)
                .into());
        }
        if output.class == Class::Response {
            self.note_twin(output, &expected, seen);
        }
        let Expected { packet, input, began, .. } = expected;
        self.owed[output.class as usize] -= 1;
        self.history.left(packet.header(), output, cycle);
        let (sent, latency) = (packet.header(), seen.offered - began);
        self.deliveries.push(Delivery { packet, sent, input, output, latency, is_certain: true });
        Ok(())
    }
}
