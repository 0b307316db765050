//! What the runner does around the tests. The parts that need no sabotage are in `tests/cosim.rs`.

use std::fs;

use flitforge_eda::{EdaError, Toolbox};

use super::saboteur::{OnOutputs, Wires};
use super::{on_rig, options, run, small_chip};
use crate::engine::Build;
use crate::sim::SimError;
use crate::verdict::Stop;
use crate::{Engine, Error, FailureKind, Setup, SimulatorKind, Verdict};

#[test]
fn without_verilator_only_the_automatic_engine_falls_back() {
    let build = |engine| {
        let (setup, nowhere) = (Setup { engine, ..Setup::default() }, tempfile::tempdir().unwrap());
        Build::with_tools(&small_chip(), &setup, Toolbox::in_folders([nowhere.path()]))
    };
    assert_eq!(build(Engine::Automatic).unwrap().simulator, SimulatorKind::Native);
    let missing = build(Engine::Verilator).err().unwrap();
    assert!(matches!(missing, Error::Simulator(SimError::Tool(EdaError::Missing(_)))), "{missing}");
}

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
    on_rig(&small_chip(), |rig, _| {
        let wait = rig.check(1, |bench| bench.run_until(|bench| !bench.deliveries().is_empty()));
        assert!(matches!(wait, Err(Stop::Failed(failure)) if failure.kind == FailureKind::Hang));
        Ok(())
    });
}
