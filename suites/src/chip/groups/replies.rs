//! Plays the members: answers copies as a test sees fit.

use flitforge_models::{Packet, Stamp};
use flitforge_spec::packet::{Class, Header, Kind};
use flitforge_testbench::drivers::Agenda;
use flitforge_testbench::stimulus::group_packets::good_answer;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

/// An answer that only passes through the chip from `port`, whose neighbour is thereby busy.
pub fn answer_another_home(bench: &mut Bench, random: &mut Random, port: usize) {
    let copy = Stamp::new(port, 0, 0).on(Header::new(Kind::MulticastWrite));
    bench.send(Stream::response(port), good_answer(random, copy));
}

/// Answers that wait for their cycle.
#[derive(Default)]
pub struct Replies {
    /// Each with its port.
    waiting: Agenda<(usize, Packet)>,
    now: u64,
}

impl Replies {
    /// Sends `answer` into `port` after `delay` cycles.
    pub fn send(&mut self, port: usize, delay: u64, answer: Packet) {
        self.waiting.add(self.now + delay, (port, answer));
    }

    /// Hands each new copy, and its port, to `member`. Then runs one cycle.
    pub fn step(
        &mut self,
        bench: &mut Bench,
        mut member: impl FnMut(&mut Self, usize, &Packet),
    ) -> Checked {
        self.now = bench.cycle();
        take_copies(bench).iter().for_each(|(port, copy)| member(self, *port, copy));
        while let Some((port, answer)) = self.waiting.take(self.now) {
            bench.send(Stream::response(port), answer);
        }
        bench.step()
    }

    /// Steps until every request has its response, and every answer has gone in.
    pub fn finish(
        mut self,
        bench: &mut Bench,
        mut member: impl FnMut(&mut Self, usize, &Packet),
    ) -> Checked {
        while !(bench.is_empty() && self.waiting.is_empty() && waiting_copies(bench) == 0) {
            self.step(bench, &mut member)?;
        }
        Ok(())
    }
}

/// A member that gives one good answer, within `longest_delay` cycles.
pub fn dutiful(
    random: &mut Random,
    longest_delay: u64,
) -> impl FnMut(&mut Replies, usize, &Packet) {
    move |replies, port, copy| {
        let delay = random.random_range(0..=longest_delay);
        replies.send(port, delay, good_answer(random, copy.header()));
    }
}

/// Gives every copy a good answer, in no set order, until every request has its response.
pub fn answer_all(bench: &mut Bench, random: &mut Random) -> Checked {
    Replies::default().finish(bench, dutiful(random, 12))
}

pub fn waiting_copies(bench: &Bench) -> usize {
    bench.copies.as_ref().map_or(0, |copies| copies.len())
}

pub fn take_copies(bench: &mut Bench) -> Vec<(usize, Packet)> {
    bench.copies.iter_mut().flat_map(|copies| copies.drain(..)).collect()
}

/// Runs until `count` copies have left, and returns their ports and headers.
pub fn await_copies(bench: &mut Bench, count: usize) -> Checked<Vec<(usize, Header)>> {
    bench.run_until(|bench| waiting_copies(bench) >= count)?;
    Ok(take_copies(bench).iter().map(|(port, copy)| (*port, copy.header())).collect())
}

/// Runs until the next response leaves.
pub fn await_response(bench: &mut Bench) -> Checked<Packet> {
    bench.step()?;
    bench.run_until(|bench| last_response(bench).is_some())?;
    Ok(last_response(bench).expect("it has just left").clone())
}

/// A response that left in the last step.
pub fn last_response<'a>(bench: &'a Bench) -> Option<&'a Packet> {
    let mut left = bench.deliveries().iter();
    left.find(|each| each.output.class == Class::Response).map(|each| &each.packet)
}
