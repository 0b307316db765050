//! The `link` block against the model's peer, and against itself.

mod crossing;
mod ends;
mod neighbours;
mod pair;
mod rates;

use flitforge_hdl::Design;
use flitforge_hdl::faults::Fault;
use flitforge_models::link::Peer;
use flitforge_spec::Config;
use flitforge_testbench::Cable;

use self::ends::{End, Rtl, settings};
use self::pair::Pair;

fn config() -> Config {
    Config::from_preset("mini", &[]).unwrap()
}

fn cable(delay: usize, [bit_error_rate, burst_rate, loss_rate]: [f64; 3], fec: bool) -> Cable {
    let mut cable = Cable::default();
    (cable.delay, cable.fec) = (delay, fec);
    (cable.bit_error_rate, cable.burst_rate, cable.loss_rate) =
        (bit_error_rate, burst_rate, loss_rate);
    cable
}

fn against_peer(config: &Config, cable: &Cable) -> Pair<Rtl, Peer> {
    Pair::new(Rtl::verilated(config, cable.fec), Peer::new(settings(config, cable.fec)), cable)
}

fn against_itself(config: &Config, cable: &Cable) -> Pair<Rtl, Rtl> {
    Pair::new(Rtl::verilated(config, cable.fec), Rtl::verilated(config, cable.fec), cable)
}

/// Until `packets` have arrived each way. The link must never go down.
fn exchange(mut pair: Pair<impl End, impl End>, packets: u64) {
    while pair.packets.iter().any(|&arrived| arrived < packets) {
        pair.step_in_traffic();
        assert!(pair.a.is_up() && pair.b.is_up());
    }
    pair.finish();
}

/// Five cables, against both kinds of neighbour.
fn exchange_on_bad_cables(packets: u64) {
    for cable in [
        cable(100, [1e-6, 0.0, 0.0], false),
        cable(100, [1e-4, 0.0, 0.0], false),
        cable(3, [1e-4, 1e-3, 1e-3], false),
        cable(40, [1e-5, 1e-3, 1e-3], false),
        cable(100, [1e-4, 1e-3, 1e-3], true),
    ] {
        println!("{cable:?}");
        exchange(against_peer(&config(), &cable), packets / 5);
        exchange(against_itself(&config(), &cable), packets / 5);
    }
}

#[test]
fn each_packet_arrives_once_intact_and_in_order() {
    exchange_on_bad_cables(10_000);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_million_packets_arrive_each_way_once_intact_and_in_order() {
    exchange_on_bad_cables(1_000_000);
}

#[test]
fn the_smallest_and_the_largest_link_work_too() {
    for (keys, delay) in [
        (["cable_delay=0", "fec=false", "ecc=false"], 0),
        (["cable_delay=900", "fec=true", "ecc=true"], 900),
    ] {
        exchange(
            against_peer(
                &Config::from_preset("mini", &keys).unwrap(),
                &cable(delay, [1e-6, 1e-4, 1e-4], false),
            ),
            3000,
        );
    }
}

#[test]
fn the_rust_works_against_its_own_verilog() {
    for fec in [false, true] {
        let cable = cable(10, [1e-4, 1e-3, 1e-3], fec);
        exchange(
            Pair::new(Rtl::native(&config(), fec), Rtl::verilated(&config(), fec), &cable),
            300,
        );
    }
}

fn exchange_with_edit(cable: &Cable, edit: impl FnOnce(Design) -> Design) {
    let peer = Peer::new(settings(&config(), cable.fec));
    exchange(Pair::new(Rtl::edited(&config(), cable.fec, edit), peer, cable), 20_000);
}

#[test]
fn the_crc_catches_upsets_in_the_ram_that_has_no_ecc() {
    const READ: &str = "read_data <= words[read_address]";
    exchange_with_edit(&cable(10, [0.0; 3], true), |mut design| {
        let ram = design.files.iter_mut().find(|file| file.module() == "sw_ram_32x128").unwrap();
        assert!(ram.text.contains(READ));
        let upset = format!("{READ} ^ ($urandom % 200 == 0 ? 1 << $urandom % 128 : 0)");
        ram.text = ram.text.replace(READ, &upset);
        design
    });
}

#[test]
#[should_panic(expected = "from side 1")]
fn a_link_that_ignores_the_crc_fails_these_tests() {
    exchange_with_edit(&cable(10, [1e-5, 0.0, 0.0], false), |design| {
        let fault = Fault { block: "receiver", signal: "has_good_crc", becomes: "true" };
        design.with(design.changes(fault).unwrap().iter().map(|change| (change, None)))
    });
}
