//! Packets that reach their output and do not leave by it.
//!
//! No pin shows a return or a drop. It is inferred once a later packet of the same lane leaves, the
//! answer arrives, or the chip has stood still for long enough; and only if there was a cause for it.

use flitforge_models::{Packet, is_group_request};
use flitforge_spec::latency;
use flitforge_spec::packet::header::{STATUS, TAG};
use flitforge_spec::packet::{Class, Status};
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::{UNDELIVERED_REQUESTS, UNDELIVERED_RESPONSES};

use super::books::Fate;
use super::packets::Return;
use super::{Delivery, Expected, Scoreboard, Seen};
use crate::stream::Stream;
use crate::verdict::Checked;

impl Scoreboard {
    /// `port` is cut off after `cycle`.
    pub fn cut_off(&mut self, port: usize, cycle: u64) {
        self.books.exits.cut_off(port, cycle);
    }

    pub fn connect(&mut self, port: usize, cycle: u64) {
        self.books.exits.connect(port, cycle);
    }

    /// A cut-off has ended the packet of which `output` had given `seen`.
    pub fn cut_short(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        let counter = [UNDELIVERED_REQUESTS, UNDELIVERED_RESPONSES][output.class as usize];
        let start = self.as_sent(output, seen, cycle)?;
        let whole = (self.candidates(output))
            .find(|each| {
                each.header_as(start) == start && each.packet.body().starts_with(seen.body)
            })
            .map(|each| each.packet.clone());
        let Some(whole) = whole else {
            let is_response = output.class == Class::Response;
            if is_response && self.groups.cut_short(&mut self.books, output.port, seen, cycle)? {
                return Ok(());
            }
            return self.reject(output, seen, cycle);
        };
        self.books.count(output.port, &counter, true);
        self.leave(
            output,
            &Seen { body: whole.body(), poisoned: whole.is_poisoned(), ..*seen },
            cycle,
        )?;
        Ok(())
    }

    /// Swallows the packets that `seen` has overtaken in its lane, if there is a cause for each.
    pub(super) fn skip_to(&mut self, output: Stream, seen: &Seen, cycle: u64) -> bool {
        let exits = &self.books.exits;
        let found = self.outputs[output]
            .find_behind(|each| seen.can_be(each), |each| exits.may_swallow(output, each, cycle));
        found.inspect(|&(lane, ahead)| self.swallow(output, lane, ahead)).is_some()
    }

    /// Takes `seen` as the answer to a returned unicast request, if it can be one.
    pub(super) fn take_return(&mut self, output: Stream, seen: &Seen, cycle: u64) -> bool {
        let status = Status::from_code(seen.header.get(STATUS));
        if !matches!(status, Some(Status::Denied | Status::Unmapped | Status::CutOff)) {
            return false;
        }
        let explaining = |board: &Self, port: usize, request: &Expected| {
            if request.packet.header().get(TAG) != seen.header.get(TAG)
                || seen.offered <= request.entered
            {
                return Vec::new();
            }
            let mut fates = board.fates(port, request, cycle);
            fates.retain(|fate| {
                fate.output() == Some(output.port)
                    && seen.has_bits_of(&Packet::new(fate.answer, Vec::new()))
            });
            fates
        };
        let position = |board: &Self| {
            (board.returns.iter())
                .position(|each| !explaining(board, each.port, &each.request).is_empty())
        };
        if position(self).is_none() {
            let found = Stream::of_class(Class::Request, self.ports).find_map(|exit| {
                let (lane, ahead) = self.outputs[exit].find_behind(
                    |each| !explaining(self, exit.port, each).is_empty(),
                    |each| self.books.exits.may_swallow(exit, each, cycle),
                )?;
                Some((exit, lane, ahead))
            });
            let Some((exit, lane, ahead)) = found else { return false };
            self.swallow(exit, lane, ahead + 1);
        }
        let Some(index) = position(self) else { return false };
        let Return { port, request } = self.returns.remove(index);
        let fates = explaining(self, port, &request);
        self.books.record_return(port, &fates, request.entered..=seen.offered, true);
        self.owed[Class::Response as usize] -= 1;
        self.history.left(seen.header, output, cycle);
        self.deliveries.push(Delivery::of(seen, &request, output));
        true
    }

    /// How long the chip may yet work on what it may swallow, with no sign at the pins.
    pub fn hidden_cycles(&self, rates: Rates, cycle: u64) -> u64 {
        let exits = &self.books.exits;
        let unicast = (self.in_flight())
            .filter(|&(output, each)| exits.may_swallow(output, each, cycle))
            .map(|(output, each)| rates.unicast(output.class, each.packet.flits()));
        let discarded = unicast.map(|cycles| cycles + latency::DISCARD).sum::<u64>();
        let returns = self.returns.len() as u64 * latency::DISCARD;
        discarded + returns + self.groups.hidden_cycles(exits, cycle) as u64
    }

    /// Takes as gone whatever may have vanished without a sign, and says whether there was any.
    /// The chip must have stood still for its [`hidden_cycles`](Self::hidden_cycles), or else have
    /// said that it has `drained` that tenant, who alone then counts.
    pub fn write_off(&mut self, drained: Option<u8>, cycle: u64) -> Checked<bool> {
        let counts = |each: &Expected| drained.is_none() || each.tenant == drained;
        let before = (self.owed, self.returns.len());
        for output in Stream::all(self.ports) {
            let exits = &self.books.exits;
            let may_go = |each: &&Expected| counts(each) && exits.may_swallow(output, each, cycle);
            let lanes = self.outputs[output].lanes().map(|lane| lane.take_while(may_go).count());
            for (lane, packets) in Vec::from_iter(lanes).into_iter().enumerate() {
                self.swallow(output, lane, packets);
            }
        }
        for Return { port, request } in std::mem::take(&mut self.returns) {
            let mut fates = self.fates(port, &request, cycle);
            let exits = &self.books.exits;
            fates.retain(|fate| {
                fate.output().is_none_or(|to| exits.was_cut_off(to, request.entered))
            });
            if fates.is_empty() || !counts(&request) {
                self.returns.push(Return { port, request });
            } else {
                self.books.record_return(port, &fates, request.entered..=cycle, true);
                self.books.record_dropped_answer(&fates);
                self.owed[Class::Response as usize] -= 1;
                self.settled += 1;
            }
        }
        let for_groups = self.groups.write_off(&mut self.books, drained, cycle)?;
        Ok(for_groups || before != (self.owed, self.returns.len()))
    }

    /// Something of `tenant`'s that is still in the chip, and where it is due.
    pub fn remnant_of(&self, tenant: u8) -> Option<(Stream, &Expected)> {
        let returns = self.returns.iter().map(|each| &each.request);
        let answered = returns.chain(self.groups.asked());
        (self.in_flight())
            .chain(answered.map(|request| (Stream::response(request.input.port), request)))
            .find(|(_, each)| each.tenant == Some(tenant))
    }

    fn fates(&self, port: usize, request: &Expected, cycle: u64) -> Vec<Fate> {
        assert!(!is_group_request(request.packet.header()));
        self.books.fates(port, request, &[request.packet.header()], cycle)
    }

    /// The first `packets` of `lane` did not leave.
    fn swallow(&mut self, output: Stream, lane: usize, packets: usize) {
        for request in self.outputs[output].remove(lane, packets) {
            self.owed[output.class as usize] -= 1;
            if output.class == Class::Request {
                self.owed[Class::Response as usize] += 1;
                self.returns.push(Return { port: output.port, request });
            } else {
                self.books.count(output.port, &UNDELIVERED_RESPONSES, true);
                self.settled += 1;
            }
        }
    }
}
