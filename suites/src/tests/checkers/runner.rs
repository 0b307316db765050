//! What the runner does around the tests. The parts that need no sabotage are in `cosim.rs`.

use std::fs;

use flitforge_testbench::run::Engine;
use flitforge_testbench::{FailureKind, Stop, Verdict};

use super::saboteur::{OnOutputs, Wires};
use super::{options, run};
use crate::tests::rig::{on_rig, small_chip};

#[test]
fn the_waves_are_those_of_the_first_test_that_fails() {
    let folder = tempfile::tempdir().unwrap();
    let waves_of = |filter| {
        let (mut options, file) = (options(filter), folder.path().join("waves.vcd"));
        (options.setup.engine, options.setup.waves) = (Engine::Native, Some(file.clone()));
        let glitch = OnOutputs(|wires: &mut Wires| {
            wires.set_bit(
                wires.pins.ready,
                0,
                wires.bit(wires.pins.ready, 0) && wires.cycle != 150,
            );
        });
        assert_eq!(run(&options, glitch).verdict, Verdict::Failed);
        fs::read_to_string(file).unwrap()
    };
    let (first, second) = (waves_of("unroutable"), waves_of("unsupported"));
    assert!(first != second);
    assert!(waves_of("un") == first);
}

#[test]
fn a_wait_for_what_never_comes_is_a_hang() {
    on_rig(&small_chip(), |rig| {
        let wait = rig.check(1, |bench| bench.run_until(|bench| !bench.deliveries().is_empty()));
        assert!(matches!(wait, Err(Stop::Failed(failure)) if failure.kind == FailureKind::Hang));
    });
}
