//! Holds what leaves the chip against what the golden model says must.

mod diagnosis;
mod groups;
mod lanes;
mod output;
mod packets;
mod rerouting;
#[cfg(test)]
mod tests;

use flitforge_models::{Outcome, Packet, Switch, is_group_request};
use flitforge_spec::Config;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{BusError, RegisterBus};

use self::diagnosis::{Diagnosis, History, Overtaking};
use self::groups::Groups;
use self::output::{Match, Output};
pub(crate) use self::packets::{Delivery, Expected, Seen};
use self::rerouting::Rerouting;
use crate::failure::Place;
use crate::stream::{PerStream, Stream};
use crate::verdict::{Checked, Stop};
use crate::{Failure, FailureKind};

pub(crate) struct Scoreboard {
    model: Switch,
    outputs: PerStream<Output>,
    groups: Groups,
    rerouting: Rerouting,
    history: History,
    overtaking: Option<Overtaking>,
    /// Unicast packets in the chip, by the class in which they will leave.
    owed: [usize; 2],
    deliveries: Vec<Delivery>,
    dropped: u64,
}

impl Scoreboard {
    pub fn new(config: &Config) -> Self {
        Self::with_model(config, Switch::new(config))
    }

    pub fn with_model(config: &Config, mut model: Switch) -> Self {
        Self {
            groups: Groups::new(config, &mut model),
            model,
            outputs: PerStream::new(config.ports(), |stream| Output::new(stream, config.ports())),
            rerouting: Rerouting::default(),
            history: History::new(config.ports()),
            overtaking: None,
            owed: [0; 2],
            deliveries: Vec::new(),
            dropped: 0,
        }
    }

    pub fn model(&self) -> &Switch {
        &self.model
    }

    /// Packets in the chip, by the class in which they will leave. A group request is in both.
    pub fn owed(&self) -> [usize; 2] {
        let group_requests = self.groups.pending();
        self.owed.map(|unicast| unicast + group_requests)
    }

    /// When the oldest whole packet in the chip began to come in.
    pub fn oldest_packet(&self) -> Option<u64> {
        let unicast = self.in_flight().map(|(_, expected)| expected.began);
        unicast.chain(self.groups.oldest_request()).min()
    }

    /// What a chip that stands still should give out first, and where, with outputs that
    /// `are_stalled` last.
    pub fn overdue(&self, are_stalled: impl Fn(Stream) -> bool) -> Option<(Stream, String)> {
        let unicast = (self.in_flight())
            .min_by_key(|&(output, expected)| (are_stalled(output), expected.entered))
            .map(|(output, expected)| (output, expected.to_string()));
        unicast.into_iter().chain(self.groups.overdue()).min_by_key(|due| are_stalled(due.0))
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
        queued.chain(self.rerouting.in_flight())
    }

    pub fn begin_cycle(&mut self) {
        self.deliveries.clear();
        self.dropped = 0;
    }

    /// `calm` is whether the chip offered no response in `cycle`. Returns whether it may have been
    /// moving answers, which no pin shows.
    pub fn end_cycle(&mut self, cycle: u64, calm: bool) -> bool {
        self.groups.end_cycle(cycle, calm)
    }

    /// The packets that have left in this cycle.
    pub fn deliveries(&self) -> &[Delivery] {
        &self.deliveries
    }

    /// How many packets have met their fate in this cycle.
    pub fn settled(&self) -> u64 {
        self.deliveries.len() as u64 + self.dropped
    }

    /// The chip has taken the last flit of a packet.
    pub fn enter(&mut self, mut expected: Expected) -> Checked {
        let Expected { input, entered, .. } = expected;
        let header = expected.packet.header();
        let outcome = self.model.receive(input.port, input.class, &expected.packet);
        let earlier_outputs = self.rerouting.earlier_outputs(&expected, outcome)?;
        let output = match outcome {
            Outcome::Forward(port) => input.at(port),
            Outcome::Serve => {
                let models = self.rerouting.earlier_models(expected.began).chain([&self.model]);
                return self.groups.request(expected, models);
            }
            Outcome::Refuse(refusal) => {
                self.history.stopped(header, input, entered, outcome);
                expected.packet = Packet::new(refusal, Vec::new());
                Stream::response(input.port)
            }
            _ => {
                self.history.stopped(header, input, entered, outcome);
                self.dropped += 1;
                if let Outcome::Answer(member) = outcome {
                    self.groups.answer(&mut self.model, member, &expected)?;
                }
                return Ok(());
            }
        };
        self.owed[output.class as usize] += 1;
        if earlier_outputs.is_empty() {
            self.outputs[output].push(expected);
        } else {
            self.rerouting.hold(expected, earlier_outputs, output.port);
        }
        Ok(())
    }

    /// The last flit of a packet has left by `output` in `cycle`.
    pub fn leave(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        if let Some(overtaking) = &self.overtaking {
            return overtaking.watch(output, seen);
        }
        if output.class == Class::Request && is_group_request(seen.header) {
            let copy = self.groups.copy(output, seen, cycle)?;
            return self.deliver_for_group(copy, output, seen, cycle);
        }
        match self.outputs[output].take(seen) {
            Match::One(expected) => self.deliver(output, expected, seen, cycle),
            Match::Ambiguous(settled) => {
                settled.into_iter().try_for_each(|each| self.deliver(output, each, seen, cycle))
            }
            Match::Undecidable => {
                Err(Stop::Inconclusive("too many identical packets to tell apart"))
            }
            Match::None => match self.rerouting.take(output, seen) {
                Some(expected) => self.deliver(output, expected, seen, cycle),
                None if output.class == Class::Response => {
                    let response = self.groups.response(&mut self.model, output, seen, cycle)?;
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

    pub fn read_register(&mut self, address: u32) -> Result<u32, BusError> {
        self.model.read(address)
    }

    /// Whether the chip may read `actual` at `address`, where the model read `expected`. The model
    /// cannot tell which answers lost a race with a time-out, and learns it here.
    pub fn reconcile(&mut self, address: u32, expected: u32, actual: u32) -> bool {
        self.groups.explain_excess(&mut self.model, address, actual.wrapping_sub(expected))
    }

    /// A write that is bound to end while no packet is in the chip or on its way in.
    pub fn write_register(&mut self, address: u32, value: u32) -> Checked<Result<(), BusError>> {
        let result = self.model.write(address, value);
        self.groups.note_write(address, &mut self.model)?;
        Ok(result)
    }

    /// A write begins under traffic. Until [`end_write`](Self::end_write), packets may or may not
    /// see it.
    pub fn begin_write(&mut self, address: u32, value: u32) -> Checked<Result<(), BusError>> {
        let before = self.model.clone();
        let result = self.write_register(address, value)?;
        self.rerouting.begin_write(before, &self.model, &mut self.outputs)?;
        Ok(result)
    }

    /// `oldest_header` is when the oldest packet that is still coming in began.
    pub fn end_write(&mut self, cycle: u64, oldest_header: Option<u64>) {
        self.rerouting.end_write(cycle, oldest_header);
    }

    /// `seen` was not due.
    fn reject(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        match diagnosis::diagnose(self, output, seen, cycle) {
            Diagnosis::Certain(failure) => Err(failure.into()),
            Diagnosis::Overtaking(overtaking) => {
                self.overtaking = Some(overtaking);
                Ok(())
            }
        }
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
            return Err(Failure::new(FailureKind::Reordered, cycle, place, expected, actual).into());
        }
        let Expected { packet, input, began, .. } = expected;
        self.owed[output.class as usize] -= 1;
        self.history.left(packet.header(), output, cycle);
        self.deliveries.push(Delivery { packet, input, output, latency: seen.offered - began });
        Ok(())
    }
}
