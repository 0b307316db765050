//! The two kinds of end that a cable can have: the `link` block, and the model's peer.

use std::collections::VecDeque;

use flitforge_hdl::Design;
use flitforge_models::Packet;
use flitforge_models::link::{Peer, Settings, Word};
use flitforge_rtl::{Block, generate, link::Link};
use flitforge_spec::Config;
use flitforge_spec::link::State;
use flitforge_spec::packet::{Class, Flit, Header};
use flitforge_spec::registers::{LINK_TIMEOUT, LINK_TRIES};

use flitforge_testbench::sim::testing::Dut;

pub trait End {
    /// Whether it would like another packet of `class`.
    fn is_hungry(&self, class: Class) -> bool;
    fn send(&mut self, class: Class, packet: Packet);
    /// Runs one cycle, in which it takes a flit of each class that is `ready`. Gives the word that it sends.
    fn step(&mut self, word: Word, ready: [bool; 2], received: &mut Vec<(Class, Packet)>) -> Word;
    fn is_up(&self) -> bool;
    fn reset(&mut self);
}

pub fn settings(config: &Config, fec: bool) -> Settings {
    let (flits, [timeout, tries]) =
        (config.link_buffer_flits(), [LINK_TIMEOUT, LINK_TRIES].map(|each| each.reset.of(config)));
    Settings { buffer_flits: flits, replay_flits: flits, timeout, tries, fec, cut_off: false }
}

impl End for Peer {
    fn is_hungry(&self, class: Class) -> bool {
        self.backlog(class) == 0
    }

    fn send(&mut self, class: Class, packet: Packet) {
        Peer::send(self, class, packet);
    }

    fn step(&mut self, word: Word, ready: [bool; 2], received: &mut Vec<(Class, Packet)>) -> Word {
        let sent = self.transmit();
        self.receive(word);
        for class in Class::ALL.into_iter().filter(|&class| ready[class as usize]) {
            received.extend(self.take_flit(class).map(|packet| (class, packet)));
        }
        assert_eq!(self.counts().overflows, 0);
        Some(sent)
    }

    fn is_up(&self) -> bool {
        self.state() == State::Up
    }

    fn reset(&mut self) {
        *self = Peer::new(self.settings.clone());
    }
}

/// Valid, ready, data, last and user.
type StreamPins = [usize; 5];

pub struct Rtl {
    pub dut: Dut,
    inputs: [StreamPins; 2],
    outputs: [StreamPins; 2],
    /// `rx_valid`, `rx_data`, `tx_valid`, `tx_data` and `up`.
    link: [usize; 5],
    /// By class: each flit with `tlast` and `tuser`.
    unsent: [VecDeque<(Flit, bool, bool)>; 2],
    partial: [Vec<Flit>; 2],
    /// By class: the flits that have been taken from it.
    pub flits_taken: [usize; 2],
    /// Those, and one that is on offer.
    pub flits_offered: [usize; 2],
    /// It offers no flit in one of this many cycles.
    pub gap_every: Option<u64>,
    cycle: u64,
}

impl Rtl {
    pub fn verilated(config: &Config, fec: bool) -> Self {
        Self::of(Dut::verilated(&generate(config, Block::Link, "sw_").unwrap()), config, fec)
    }

    pub fn edited(config: &Config, fec: bool, edit: impl FnOnce(Design) -> Design) -> Self {
        let design = edit(generate(config, Block::Link, "sw_").unwrap());
        Self::of(Dut::verilated(&design), config, fec)
    }

    pub fn native(config: &Config, fec: bool) -> Self {
        Self::of(Dut::native(|| Link::new(config)), config, fec)
    }

    fn of(mut dut: Dut, config: &Config, fec: bool) -> Self {
        let Settings { timeout, tries, .. } = settings(config, fec);
        dut.set("timeout", timeout);
        dut.set("tries", tries);
        dut.set("fec", fec);
        dut.reset();
        let stream = |name: &str| {
            ["valid", "ready", "data", "last", "user"]
                .map(|pin| dut.port(&format!("{name}_t{pin}")))
        };
        Self {
            inputs: ["req_in", "rsp_in"].map(stream),
            outputs: ["req_out", "rsp_out"].map(stream),
            link: ["link_rx_valid", "link_rx_data", "link_tx_valid", "link_tx_data", "up"]
                .map(|pin| dut.port(pin)),
            dut,
            unsent: Default::default(),
            partial: Default::default(),
            flits_taken: [0; 2],
            flits_offered: [0; 2],
            gap_every: None,
            cycle: 0,
        }
    }

    fn get(&self, pin: usize) -> u128 {
        self.dut.0.value(pin).iter().rev().fold(0, |value, &word| value << 32 | u128::from(word))
    }

    fn set(&mut self, pin: usize, value: impl Into<u128>) {
        let value = value.into();
        self.dut
            .0
            .value_mut(pin)
            .iter_mut()
            .zip(0..)
            .for_each(|(word, at)| *word = (value >> (32 * at)) as u32);
    }
}

impl End for Rtl {
    fn is_hungry(&self, class: Class) -> bool {
        self.unsent[class as usize].is_empty()
    }

    fn send(&mut self, class: Class, packet: Packet) {
        let flits = [packet.header().0].into_iter().chain(packet.body().iter().copied());
        let beats =
            flits.zip(1..).map(|(flit, at)| (flit, at == packet.flits(), packet.is_poisoned()));
        self.unsent[class as usize].extend(beats);
    }

    fn step(&mut self, word: Word, ready: [bool; 2], received: &mut Vec<(Class, Packet)>) -> Word {
        let [rx_valid, rx_data, tx_valid, tx_data, _] = self.link;
        self.cycle += 1;
        let is_gap = self.gap_every.is_some_and(|every| self.cycle.is_multiple_of(every));
        self.set(rx_valid, word.is_some());
        self.set(rx_data, word.unwrap_or(!0));
        for (class, ready) in ready.into_iter().enumerate() {
            let ([valid, _, data, last, user], beat) =
                (self.inputs[class], self.unsent[class].front().copied().filter(|_| !is_gap));
            let (flit, is_last, is_poisoned) = beat.unwrap_or((!0, true, true));
            self.set(valid, beat.is_some());
            self.set(data, flit);
            self.set(last, is_last);
            self.set(user, is_poisoned);
            self.set(self.outputs[class][1], ready);
        }
        self.dut.step();
        for (at, class) in Class::ALL.into_iter().enumerate() {
            if !is_gap && self.get(self.inputs[at][1]) == 1 {
                self.unsent[at].pop_front();
            }
            let [valid, ready, data, last, user] = self.outputs[at].map(|pin| self.get(pin));
            self.flits_offered[at] = self.flits_taken[at] + valid as usize;
            if valid & ready == 1 {
                self.partial[at].push(data);
                self.flits_taken[at] += 1;
            }
            if valid & ready & last == 1 {
                let flits = std::mem::take(&mut self.partial[at]);
                received.push((
                    class,
                    Packet::new(Header(flits[0]), flits[1..].to_vec()).with_poison(user == 1),
                ));
            }
        }
        (self.get(tx_valid) == 1).then(|| self.get(tx_data))
    }

    fn is_up(&self) -> bool {
        self.get(self.link[4]) == 1
    }

    fn reset(&mut self) {
        self.dut.reset();
        (self.unsent, self.partial, self.flits_taken, self.flits_offered) = Default::default();
    }
}
