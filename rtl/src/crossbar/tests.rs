//! The crossbar as a whole.

use std::collections::VecDeque;

use flitforge_hdl::Word;
use flitforge_spec::Config;
use flitforge_spec::packet::MAX_PACKET_FLITS;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::standalone::Crossbar;
use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Beat {
    flit: u128,
    last: bool,
    poison: bool,
}

/// Sources and sinks that check the handshake and every flit. A flit's low byte is its input.
struct Harness<'a> {
    dut: &'a mut Dut,
    random: ChaCha8Rng,
    ports: usize,
    /// By input: the beats to send with their `tdest`, and whether the first is on offer.
    sources: Vec<(VecDeque<(Beat, usize)>, bool)>,
    /// By input and output.
    expected: Vec<Vec<VecDeque<Beat>>>,
    /// By output: the input whose packet is under way, and a beat that was offered and not taken.
    sinks: Vec<(Option<usize>, Option<Beat>)>,
    taken: usize,
    delivered: usize,
}

impl<'a> Harness<'a> {
    fn new(dut: &'a mut Dut, ports: usize) -> Self {
        let (sources, sinks) = (vec![Default::default(); ports], vec![(None, None); ports]);
        let expected = vec![vec![VecDeque::new(); ports]; ports];
        Self { dut, random: random(), ports, sources, expected, sinks, taken: 0, delivered: 0 }
    }

    fn send(&mut self, input: usize, output: usize, flits: usize) {
        for at in 1..=flits {
            let (flit, last) = (self.random.random::<u128>() << 8 | input as u128, at == flits);
            let beat = Beat { flit, last, poison: self.random.random() };
            let tdest = if last { output } else { self.random.random_range(0..self.ports) };
            self.sources[input].0.push_back((beat, tdest));
            if output < self.ports && flits <= MAX_PACKET_FLITS {
                self.expected[input][output]
                    .push_back(Beat { poison: beat.poison && last, ..beat });
            }
        }
    }

    fn cycle(&mut self, offering: f64, taking: f64) {
        for (port, (beats, is_offered)) in self.sources.iter_mut().enumerate() {
            *is_offered |= !beats.is_empty() && self.random.random_bool(offering);
            self.dut.set_element("in_tvalid", port, 1, *is_offered);
            self.dut.set_element("out_tready", port, 1, self.random.random_bool(taking));
            if let Some(&(Beat { flit, last, poison }, tdest)) = beats.front() {
                self.dut.set_element("in_tdata", port, 128, flit);
                self.dut.set_element("in_tlast", port, 1, last);
                self.dut.set_element("in_tuser", port, 1, poison);
                self.dut.set_element(
                    "in_tdest",
                    port,
                    Word::index_width(self.ports),
                    tdest as u128,
                );
            }
        }
        self.dut.step();
        for port in 0..self.ports {
            let is_high = |name| self.dut.element(name, port, 1) == 1;
            let (beats, is_offered) = &mut self.sources[port];
            if *is_offered && is_high("in_tready") {
                beats.pop_front();
                *is_offered = false;
                self.taken += 1;
            }

            let flit = self.dut.element("out_tdata", port, 128);
            let offer = is_high("out_tvalid").then(|| Beat {
                flit,
                last: is_high("out_tlast"),
                poison: is_high("out_tuser"),
            });
            let (sender, stalled) = &mut self.sinks[port];
            assert!(stalled.is_none() || *stalled == offer, "output {port} withdrew {stalled:?}");
            *stalled = offer.filter(|_| !is_high("out_tready"));
            if let (Some(beat), None) = (offer, stalled) {
                let input = *sender.get_or_insert(usize::from(flit as u8));
                assert_eq!(
                    Some(beat),
                    self.expected[input][port].pop_front(),
                    "from {input} to {port}"
                );
                *sender = sender.filter(|_| !beat.last);
                self.delivered += 1;
            }
        }
    }

    /// The cycles until all is delivered.
    fn drain(&mut self, offering: f64, taking: f64) -> usize {
        for cycles in 0..100_000 {
            let sources_are_done = self.sources.iter().all(|(beats, _)| beats.is_empty());
            if sources_are_done && self.expected.iter().flatten().all(VecDeque::is_empty) {
                (0..20).for_each(|_| self.cycle(1.0, 1.0));
                return cycles;
            }
            self.cycle(offering, taking);
        }
        panic!("the crossbar hangs after {} flits", self.delivered);
    }

    /// How many lone flits one input takes while their output is stalled.
    fn capacity(&mut self, input: usize) -> usize {
        let before = self.taken;
        (0..200).for_each(|_| self.send(input, 0, 1));
        (0..250).for_each(|_| self.cycle(1.0, 0.0));
        let held = self.taken - before;
        self.drain(1.0, 1.0);
        held
    }
}

fn crossbar(ports: usize, input_flits: usize, output_flits: usize) -> Crossbar {
    let settings = [
        format!("ports={ports}"),
        format!("request_buffer_flits={input_flits}"),
        format!("output_buffer_flits={output_flits}"),
    ];
    Crossbar::new(&Config::from_preset("mini", &settings.each_ref().map(String::as_str)).unwrap())
}

#[test]
fn packets_stay_whole_and_in_order_and_bad_ones_cost_no_room() {
    for (ports, input_flits, output_flits) in [(3, 17, 17), (5, 50, 23)] {
        on_both_simulators(
            || crossbar(ports, input_flits, output_flits),
            |dut| {
                let mut harness = Harness::new(dut, ports);
                for (offering, taking) in [(1.0, 1.0), (0.3, 1.0), (1.0, 0.3), (0.7, 0.7)] {
                    for input in (0..ports).cycle().take(40 * ports) {
                        let flits =
                            [1, 1, 1, 2, 3, 16, 17, 18, 40][harness.random.random_range(0..9)];
                        let output = harness.random.random_range(0..=ports);
                        harness.send(input, output, flits);
                    }
                    harness.drain(offering, taking);
                }
                // An output takes packets while the longest would still fit, and offers one more.
                let room = input_flits + output_flits - (MAX_PACKET_FLITS - 1) + 1;
                (0..ports).for_each(|input| assert_eq!(harness.capacity(input), room));
            },
        );
    }
}

#[test]
fn packets_of_any_length_follow_each_other_without_an_idle_cycle() {
    on_both_simulators(
        || crossbar(2, 64, 32),
        |dut| {
            let mut harness = Harness::new(dut, 2);
            for flits in [1, 2, 3, MAX_PACKET_FLITS] {
                for _ in 0..50 {
                    harness.send(0, 1, flits);
                    harness.send(1, 0, flits);
                }
                // A packet is stored whole before it crosses.
                let first_leaves = flits - 1 + flitforge_spec::latency::CROSSBAR as usize;
                assert_eq!(harness.drain(1.0, 1.0), first_leaves + 50 * flits);
            }
        },
    );
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_broken_crossbar_fails() {
    fails_with(
        packets_stay_whole_and_in_order_and_bad_ones_cost_no_room,
        ["granter", "has_room", "true"],
    );
    fails_with(
        packets_of_any_length_follow_each_other_without_an_idle_cycle,
        ["granter", "stays_taken", "continues"],
    );
}
