//! Two `link` blocks, each behind a `crossing`, whose clocks differ from that of the cable.

use flitforge_models::Packet;
use flitforge_models::link::Word;
use flitforge_rtl::link::Crossing;
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::link::SKIP_PERIOD;
use flitforge_spec::packet::{Class, Flit};
use flitforge_testbench::sim::testing::{Dut, fails_with};

use super::cable;
use super::ends::{End, Rtl};
use super::pair::Pair;

/// Of the PHYs' clocks. So a chip's period that is 1 longer is 1 ppm slower.
const PERIOD: i64 = 1_000_000;
/// What the PHYs here put on the cable for a skip.
const COMMA: Flit = Flit::MAX / 3;
/// At 200 ppm the clocks drift by 20 words, where a crossing holds 8.
const CYCLES: usize = 100_000;

/// One end of the cable. Its [`step`](End::step) is a cycle of its PHY.
struct Crossed {
    link: Rtl,
    crossing: Dut,
    period: i64,
    /// From the start of this cycle of the PHY.
    next_edge: i64,
    sends_skips: bool,
    errors: u64,
    /// The skips at `link_tx`, `phy_tx`, `phy_rx` and `link_rx`.
    skips: [i64; 4],
}

impl Crossed {
    fn new(crossing: fn() -> Dut, fec: bool, slower_by_ppm: i64) -> Self {
        // `fails_with` looks for its fault in the block that is built last.
        let (link, crossing) = (Rtl::verilated(&config(), fec), crossing());
        let period = PERIOD + slower_by_ppm;
        let mut end = Self {
            link,
            crossing,
            period,
            next_edge: 0,
            sends_skips: true,
            errors: 0,
            skips: [0; 4],
        };
        end.reset();
        end
    }

    fn pulse(&mut self, clock: &str) {
        for level in [false, true] {
            self.crossing.set(clock, level);
            self.crossing.0.settle(false).unwrap();
        }
    }

    fn run_chip(&mut self, ready: [bool; 2], received: &mut Vec<(Class, Packet)>) {
        self.crossing.0.settle(false).unwrap();
        let [wanted, skip, valid, data] =
            ["skip_wanted", "link_rx_skip", "link_rx_valid", "link_rx_data"]
                .map(|pin| self.crossing.get(pin));
        self.link.dut.set("skip_wanted", wanted == 1 && self.sends_skips);
        self.link.dut.set("skip_rx", skip);
        let word = self.link.step((valid == 1).then_some(data), ready, received);
        let own_skip = self.link.dut.get("skip_tx");
        self.crossing.set("link_tx_valid", word.is_some());
        self.crossing.set("link_tx_data", word.unwrap_or(0));
        self.crossing.set("link_tx_skip", own_skip);
        self.crossing.step();
        self.errors += self.link.dut.get("crc_error") as u64;
        self.skips[0] += own_skip as i64;
        self.skips[3] += skip as i64;
    }
}

impl End for Crossed {
    fn is_hungry(&self, class: Class) -> bool {
        self.link.is_hungry(class)
    }

    fn send(&mut self, class: Class, packet: Packet) {
        self.link.send(class, packet);
    }

    fn step(&mut self, word: Word, ready: [bool; 2], received: &mut Vec<(Class, Packet)>) -> Word {
        self.crossing.set("phy_rx_valid", word.is_some_and(|word| word != COMMA));
        self.crossing.set("phy_rx_data", word.unwrap_or(0));
        self.crossing.set("phy_rx_skip", word == Some(COMMA));
        for (clock, until) in [("phy_rx_clk", PERIOD / 3), ("phy_tx_clk", PERIOD)] {
            self.pulse(clock);
            while self.next_edge < until {
                self.run_chip(ready, received);
                self.next_edge += self.period;
            }
        }
        self.next_edge -= PERIOD;
        let [skip, valid, data] =
            ["phy_tx_skip", "phy_tx_valid", "phy_tx_data"].map(|pin| self.crossing.get(pin));
        self.skips[1] += skip as i64;
        self.skips[2] += i64::from(word == Some(COMMA));
        if skip == 1 { Some(COMMA) } else { (valid == 1).then_some(data) }
    }

    fn is_up(&self) -> bool {
        self.link.is_up()
    }

    fn reset(&mut self) {
        self.link.reset();
        self.crossing.reset();
    }
}

fn config() -> Config {
    Config::from_preset("mini", &["link_skips=true"]).unwrap()
}

fn verilated() -> Dut {
    Dut::verilated(&generate(&config(), Block::Crossing, "sw_").unwrap())
}

/// One chip is slower than the cable by `ppm`, and the other faster. Counts start once the link is up.
fn pair(crossing: fn() -> Dut, fec: bool, ppm: i64) -> Pair<Crossed, Crossed> {
    let [a, b] = [ppm, -ppm].map(|ppm| Crossed::new(crossing, fec, ppm));
    let mut pair = Pair::new(a, b, &cable(10, [0.0; 3], fec));
    [&mut pair.a, &mut pair.b]
        .into_iter()
        .for_each(|end| (end.errors, end.skips) = Default::default());
    pair
}

fn assert_no_word_is_lost(mut pair: Pair<Crossed, Crossed>, cycles: usize) {
    (0..cycles).for_each(|_| pair.step_in_traffic());
    for end in [&pair.a, &pair.b] {
        let ([link_tx, phy_tx, phy_rx, link_rx], drift) =
            (end.skips, (end.period - PERIOD) * cycles as i64 / PERIOD);
        println!("{} ppm: skips {:?}", end.period - PERIOD, end.skips);
        assert!(end.is_up() && end.errors == 0, "{} errors", end.errors);
        assert!(link_tx.abs_diff((cycles / SKIP_PERIOD) as i64) <= 1);
        assert!((phy_tx - link_tx).abs_diff(drift) <= 2 && (phy_rx - link_rx).abs_diff(drift) <= 2);
    }
    assert!(pair.packets.iter().all(|&packets| packets > cycles as u64 / 20));
    pair.finish();
}

#[test]
fn no_word_is_lost_between_clocks_that_are_200_ppm_apart() {
    [false, true]
        .into_iter()
        .for_each(|fec| assert_no_word_is_lost(pair(verilated, fec, 200), CYCLES));
}

#[test]
fn nor_at_the_limit_nor_natively() {
    assert_no_word_is_lost(pair(|| Dut::native(Crossing::new), true, 450), CYCLES / 4);
}

#[test]
fn without_skips_words_are_lost_and_no_packet() {
    let mut pair = pair(verilated, false, 200);
    pair.b.sends_skips = false;
    (0..CYCLES / 2).for_each(|_| pair.step_in_traffic());
    assert!(pair.a.errors > 0 && pair.b.errors == 0);
    pair.finish();
}

#[test]
fn a_clock_that_stops_counts_as_lost_words() {
    let mut end = pair(verilated, false, 200).a;
    (0..32).for_each(|_| end.run_chip([true; 2], &mut Vec::new()));
    assert_eq!((end.errors, end.skips[3]), (1, 7));
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_crossing_that_keeps_skips_fails() {
    fails_with(
        || assert_no_word_is_lost(pair(verilated, false, 200), CYCLES),
        ["filler", "writes", "true"],
    );
}
