//! Group requests: their copies, the answers to those, and their responses.

mod diagnosis;
mod home;
mod request;
mod response;
mod stamps;
#[cfg(test)]
mod tests;
mod transit;

use flitforge_models::{Stamp, Switch};
use flitforge_spec::Config;
use flitforge_spec::registers::{
    GROUP_TIMEOUT, NEIGHBOUR, OFFSET, REDUCTION_LIMIT, STRAY_ANSWERS, Window,
};

use self::home::Home;
use self::request::Request;
use self::transit::Transit;
use super::{Delivery, Expected, Seen};
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};

pub(super) struct Groups {
    /// By port. A chip without groups has none.
    homes: Vec<Home>,
    transit: Transit,
}

impl Groups {
    pub fn new(config: &Config, model: &mut Switch) -> Self {
        let ports = if config.groups() > 0 { config.ports() } else { 0 };
        let homes = (0..ports).map(|port| Home::new(port, config, model)).collect();
        Self { homes, transit: Transit::default() }
    }

    /// How many requests still owe a copy or their response.
    pub fn pending(&self) -> usize {
        self.homes.iter().map(|home| home.requests().len()).sum()
    }

    /// When the oldest of those began to come in.
    pub fn oldest_request(&self) -> Option<u64> {
        self.homes.iter().filter_map(|home| Some(home.requests().front()?.asked.began)).min()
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
        match self.homes[stamp.home()].awaiting(stamp) {
            Some(request) => request.take_answer(member, answer, cycles)?,
            None => model.drop_stray(stamp.home()),
        }
        Ok(())
    }

    /// A copy has left by `output`. `None` if it was not due.
    pub fn copy(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked<Option<Delivery>> {
        match self.homes.get_mut(Stamp::of(seen.header).home()) {
            Some(home) => home.take_copy(output, seen, cycle),
            None => Ok(None),
        }
    }

    /// A response has left by `output`. `None` if it is not for any group request from there.
    pub fn response(
        &mut self,
        model: &mut Switch,
        output: Stream,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<Option<Delivery>> {
        match self.homes.get_mut(output.port) {
            Some(home) => home.take_response(model, &mut self.transit, seen, cycle),
            None => Ok(None),
        }
    }

    /// Ends `cycle`. It was `calm` if the chip offered no response at any port. Returns whether the
    /// chip may have spent it on answers, which no pin shows.
    pub fn end_cycle(&mut self, cycle: u64, calm: bool) -> bool {
        if self.transit.empties(calm) {
            self.homes.iter_mut().for_each(|home| home.note_arrivals(cycle));
        }
        self.homes.iter_mut().for_each(|home| home.advance(cycle));
        calm && !self.transit.is_empty()
    }

    /// Whether a response may yet come by itself in a chip that has long moved no flit.
    pub fn may_be_waiting(&self, cycle: u64) -> bool {
        self.homes.iter().any(|home| home.may_be_waiting(cycle))
    }

    /// The write to `address` that made `model` may or may not be seen by the requests in the chip.
    pub fn note_write(&mut self, address: u32, model: &mut Switch) -> Checked {
        let offset = OFFSET.get(address.into()) as u32;
        if [NEIGHBOUR, GROUP_TIMEOUT, REDUCTION_LIMIT].iter().any(|each| each.offset == offset) {
            if self.pending() > 0 {
                return Err(Stop::Inconclusive("a port's setting changed under group requests"));
            }
            self.homes.iter_mut().for_each(|home| home.read_settings(model));
        }
        self.homes.iter_mut().try_for_each(|home| home.may_see(model))
    }

    /// An answer that raced a time-out may have been counted as a stray. If `address` is such a
    /// counter, and the races explain its `excess` over the model's, counts them and says so.
    pub fn explain_excess(&mut self, model: &mut Switch, address: u32, excess: u32) -> bool {
        let counter = |port: usize| STRAY_ANSWERS.address(Window::Port(port as u8), 0);
        let Some(port) = (0..self.homes.len()).find(|&port| counter(port) == address) else {
            return false;
        };
        let explained = excess <= self.homes[port].take_possible_strays();
        if explained {
            (0..excess).for_each(|_| model.drop_stray(port));
        }
        explained
    }
}
