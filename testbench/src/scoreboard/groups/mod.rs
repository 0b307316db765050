//! Group requests: their copies, the answers to those, and their responses.

mod debts;
mod diagnosis;
mod home;
mod request;
mod response;
mod returns;
mod stamps;
mod suspects;
#[cfg(test)]
mod tests;
mod transit;

use flitforge_models::{Neighbour, Packet, Stamp, Switch};
use flitforge_spec::Config;
use flitforge_spec::packet::{GROUP_SLOTS, Header, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::MEMBER;
use flitforge_spec::registers::{
    BOOT, GROUP_TIMEOUT, MEMBER_RESET, NEIGHBOUR, PARTITION, REDUCTION_LIMIT, Window,
};

use self::home::Home;
use self::request::Request;
use self::transit::Transit;
use super::books::Books;
use super::exits::Exits;
use super::{Delivery, Expected, Seen};
use crate::pins::{has_bit, set_bits};
use crate::stream::Stream;
use crate::target::Target;
use crate::verdict::{Checked, Stop};

pub(super) struct Groups {
    /// By port. A chip without groups has none.
    homes: Vec<Home>,
    transit: Transit,
    /// The members that are switches.
    switches: u128,
    /// The latest cycle that may not have counted toward a time-out, or may have started one again.
    held_up: u64,
}

impl Groups {
    pub fn new(config: &Config, model: &Switch) -> Self {
        let ports = if config.groups() > 0 { config.ports() } else { 0 };
        let homes = (0..ports).map(|port| Home::new(port, config, model)).collect();
        Self { homes, transit: Transit::default(), switches: 0, held_up: 0 }
    }

    /// How many requests still owe a copy or their response.
    pub fn pending(&self) -> usize {
        self.homes.iter().map(|home| home.requests.len()).sum()
    }

    pub fn may_hold_answers(&self) -> bool {
        !self.transit.is_empty()
    }

    /// When the oldest pending request began to come in.
    pub fn oldest_request(&self) -> Option<u64> {
        self.homes.iter().filter_map(|home| Some(home.requests.front()?.asked.began)).min()
    }

    /// The chip has taken a group request, which may see the tables of any of `models`.
    pub fn request<'a>(
        &mut self,
        asked: Expected,
        models: impl Iterator<Item = &'a Switch>,
    ) -> Checked {
        let (home, mut request) = (&mut self.homes[asked.input.port], Request::new(asked));
        for model in models {
            request.may_see(model)?;
        }
        home.push(request);
        Ok(())
    }

    /// The chip has taken an answer from `member`.
    pub fn answer(&mut self, model: &mut Switch, member: usize, answer: &Expected) -> Checked {
        let stamp = Stamp::of(answer.packet.header());
        let cycles = self.transit.add(&answer.packet);
        if has_bit(self.switches, member) {
            self.held_up = answer.entered;
        }
        let home = &mut self.homes[stamp.home()];
        if home.may_lack_line(stamp, answer.input.port) {
            return Err(Stop::Inconclusive(
                "an answer came before a copy that may wait for a line",
            ));
        }
        let is_taken = match home.awaiting(stamp).filter(|each| each.asked.tenant == answer.tenant)
        {
            Some(request) => request.take_answer(member, answer, cycles)?,
            None => {
                model.drop_stray(stamp.home());
                false
            }
        };
        if !is_taken {
            home.take_stray(member, answer.tenant, stamp);
        }
        Ok(())
    }

    /// A copy has left by `output`. `None` if it was not due.
    pub fn copy(
        &mut self,
        books: &mut Books,
        output: Stream,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<Option<Delivery>> {
        self.held_up = cycle;
        match self.homes.get_mut(Stamp::of(seen.header).home()) {
            Some(home) => home.take_copy(books, output, seen, cycle),
            None => Ok(None),
        }
    }

    /// A response has left by `output`. `None` if it is not for any group request from there.
    pub fn response(
        &mut self,
        books: &mut Books,
        output: Stream,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<Option<Delivery>> {
        match self.homes.get_mut(output.port) {
            Some(home) => home.take_response(books, &mut self.transit, seen, cycle),
            None => Ok(None),
        }
    }

    /// Whether `port`'s home may send `response` as its next.
    pub fn responds_next(&self, port: usize, response: &Packet) -> bool {
        self.homes.get(port).is_some_and(|home| home.responds_next(response))
    }

    /// Whether `seen` is for a request that waits at `port`'s home behind another.
    pub fn responds_later(&self, port: usize, seen: &Seen) -> bool {
        self.homes.get(port).is_some_and(|home| home.responds_later(seen))
    }

    /// Ends `cycle`. It was `calm` if the chip offered no response at any port. Returns whether the
    /// chip may have spent it on answers, which no pin shows.
    pub fn end_cycle(&mut self, exits: &Exits, cycle: u64, calm: bool) -> bool {
        if !calm {
            self.held_up = cycle;
        }
        if self.transit.empties(calm) {
            self.homes.iter_mut().for_each(|home| home.note_arrivals(cycle));
        }
        for home in &mut self.homes {
            home.advance(exits, cycle);
            if self.transit.is_empty() {
                home.debts.settle();
            }
        }
        calm && !self.transit.is_empty()
    }

    /// Whether a response may yet come by itself in a chip that has long moved no flit.
    pub fn may_be_waiting(&self, cycle: u64) -> bool {
        self.homes.iter().any(|home| home.may_be_waiting(self.held_up, cycle))
    }

    /// The write to `target` that made `model` may or may not be seen by the requests in the chip.
    pub fn note_write(&mut self, target: &Target, model: &Switch) -> Checked {
        if [NEIGHBOUR, GROUP_TIMEOUT, REDUCTION_LIMIT, BOOT].contains(target.register) {
            if set_bits(target.ports).any(|port| !self.homes[port].requests.is_empty()) {
                return Err(Stop::Inconclusive("a port's setting changed under group requests"));
            }
            set_bits(target.ports).for_each(|port| self.homes[port].read_settings(model));
        }
        if *target.register == NEIGHBOUR {
            let neighbours = (0..self.homes.len()).filter_map(|port| {
                Neighbour::decode(model.peek(NEIGHBOUR.address(Window::Port(port as u8), 0))?)
            });
            self.switches = neighbours.fold(0, |all, neighbour| match neighbour {
                Neighbour::Switch(member) => all | 1 << member,
                _ => all,
            });
        }
        self.homes.iter_mut().try_for_each(|home| home.may_see(model))
    }

    /// A write to `target`, which may end debts, is under way until `cycle`.
    pub fn note_pardon(&mut self, target: &Target, cycle: u64) {
        if [NEIGHBOUR, PARTITION, MEMBER_RESET, BOOT].contains(target.register) {
            self.homes.iter_mut().for_each(|home| home.debts.doubt(cycle));
        }
    }

    /// A write of `value` to `MEMBER_RESET` has ended at `ports`.
    pub fn reset_member(&mut self, ports: u128, value: u32) {
        set_bits(ports)
            .for_each(|port| self.homes[port].debts.cancel(1 << MEMBER.get(value.into())));
    }

    /// What `target`, a word of `SUSPECTS`, should read: `actual`, if it may.
    pub fn read_suspects(
        &mut self,
        exits: &Exits,
        target: &Target,
        actual: u32,
        cycle: u64,
    ) -> u32 {
        let (home, shift) =
            (&mut self.homes[target.ports.trailing_zeros() as usize], 32 * target.index);
        let [members, actual] = [u32::MAX, actual].map(|word| u128::from(word) << shift);
        (home.read_suspects(exits, members, actual, cycle) >> shift) as u32
    }

    /// Every request that still owes a copy or its response.
    pub fn asked(&self) -> impl Iterator<Item = &Expected> {
        self.requests().map(|request| &request.asked)
    }

    /// The requests that may still owe `port` a copy.
    pub fn owing(&self, port: usize) -> impl Iterator<Item = &Expected> {
        self.homes.iter().flat_map(move |home| home.owing(port))
    }

    /// Those of them from the home that the stamp of `copy` names.
    pub fn owing_like(&self, port: usize, copy: Header) -> impl Iterator<Item = &Expected> {
        self.homes.get(Stamp::of(copy).home()).into_iter().flat_map(move |home| home.owing(port))
    }

    /// A cut-off has ended a response of which `port` had given `seen`. Says whether that was one
    /// to a group request.
    pub fn cut_short(
        &mut self,
        books: &mut Books,
        port: usize,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<bool> {
        self.homes.get_mut(port).map_or(Ok(false), |home| home.cut_short(books, seen, cycle))
    }

    /// How long the chip may work on copies that it returns or never makes, and responses that it drops.
    pub fn hidden_cycles(&self, exits: &Exits, cycle: u64) -> usize {
        let is_hidden = |request: &&Request| {
            exits.was_cut_off(request.asked.input.port, request.asked.entered)
                || set_bits(request.may_owe())
                    .any(|port| request.may_be_returned_by(exits, port, cycle))
        };
        let ports = self.homes.len();
        let cycles =
            |request: &Request| 2 * MAX_PACKET_FLITS + ports + LINE_FLITS * request.fewest_lines();
        // However many are in doubt, an input holds only a few that may yet be copied.
        let in_doubt = self.homes.iter().flat_map(|home| {
            let is_in_doubt = |each: &&Request| each.may_be_shunned() && each.may_owe() != 0;
            home.requests.iter().filter(is_in_doubt).take(GROUP_SLOTS)
        });
        self.requests().filter(is_hidden).chain(in_doubt).map(cycles).sum()
    }

    /// As the scoreboard's, for group requests.
    pub fn write_off(
        &mut self,
        books: &mut Books,
        drained: Option<u8>,
        cycle: u64,
    ) -> Checked<bool> {
        (self.homes.iter_mut())
            .try_fold(false, |any, home| Ok(home.write_off(books, drained, cycle)? | any))
    }
}
