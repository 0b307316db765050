//! Running only the blocks whose inputs have changed gives what rust-hdl's own simulator gives.

use bitvec::prelude::*;
use flitforge_hdl::prelude::{Block, simulate};
use flitforge_hdl::{ClockReset, Pins, Socket, power_up};
use flitforge_rtl::alu::Alu;
use flitforge_rtl::crossbar::Crossbar;
use flitforge_spec::Config;
use rand::Rng;

use flitforge_sim::testing::random;

fn assert_agrees_with_rust_hdl<B: Block + Pins>(build: impl Fn() -> B) {
    let ([mut ours, mut theirs], mut random) =
        ([(); 2].map(|()| Socket::new(power_up(1, &build))), random());
    let mut values =
        Vec::from_iter(ours.ports().iter().map(|port| vec![0_u32; port.width.div_ceil(32)]));
    for cycle in 0..300 {
        for (value, port) in values.iter_mut().zip(ours.ports()) {
            value.view_bits_mut::<Lsb0>()[..port.width].fill_with(|_| random.random());
        }
        for level in [false, true] {
            let mut expected = values.clone();
            theirs.drive(ClockReset::new(level, cycle == 0), &expected);
            assert!(simulate(theirs.block(), 100));
            theirs.sample(&mut expected);

            ours.drive(ClockReset::new(level, cycle == 0), &values);
            ours.settle().unwrap();
            ours.sample(&mut values);
            assert_eq!(values, expected, "cycle {cycle}");
        }
    }
}

#[test]
fn the_native_simulator_agrees_with_rust_hdl() {
    assert_agrees_with_rust_hdl(|| Crossbar::new(&Config::from_preset("mini", &[]).unwrap()));
    assert_agrees_with_rust_hdl(|| Alu::new(true));
}
