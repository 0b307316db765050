//! What share of a link's words carry data, with 256 bytes a packet on a cable of 100 cycles.

use flitforge_spec::Config;
use flitforge_spec::packet::{Class, Kind, LINE_FLITS};
use flitforge_testbench::Cable;

use super::pair::packet;
use super::{against_itself, cable, config};

const WARM_UP: usize = 5_000;

/// Each of `writers` writes without pause, and the other end answers each write. Gives the slowest's share.
fn efficiency(config: &Config, cable: &Cable, writers: &[usize], cycles: usize) -> f64 {
    let (mut pair, mut answered, mut before) = (against_itself(config, cable), [0; 2], [0; 2]);
    for cycle in 0..WARM_UP + cycles {
        if cycle == WARM_UP {
            before = pair.data_flits;
        }
        for &side in writers {
            pair.top_up(side, Class::Request, |random| packet(random, Kind::Write, LINE_FLITS));
            while answered[side] < pair.data_flits[side] / LINE_FLITS as u64 {
                let response = packet(&mut pair.random, Kind::Response, 0);
                pair.send(1 - side, Class::Response, response);
                answered[side] += 1;
            }
        }
        pair.step();
    }
    let share = writers.iter().map(|&side| pair.data_flits[side] - before[side]).min().unwrap()
        as f64
        / cycles as f64;
    println!("{share:.4} for {} writers on {cable:?}", writers.len());
    share
}

#[test]
fn a_clean_link_is_as_efficient_as_its_packets_allow() {
    // Without FEC the buffers have no room to spare.
    for config in [config(), Config::from_preset("gen1", &[]).unwrap()] {
        let clean = cable(100, [0.0; 3], false);
        assert!(efficiency(&config, &clean, &[0], 50_000) > 0.9405);
        assert!(efficiency(&config, &clean, &[0, 1], 50_000) > 0.888);
    }
}

#[test]
fn fec_costs_a_sixteenth_and_at_least_doubles_the_goodput_on_a_bad_cable() {
    for writers in [&[0][..], &[0, 1]] {
        let goodput =
            |rate, fec| efficiency(&config(), &cable(100, [rate, 0.0, 0.0], fec), writers, 300_000);
        assert!((goodput(0.0, true) / goodput(0.0, false) - 15.0 / 16.0).abs() < 0.001);
        assert!(goodput(1e-4, true) > 2.0 * goodput(1e-4, false));
    }
}
