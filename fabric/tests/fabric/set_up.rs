//! A program leaves the switches as planned whatever they held, or writes nothing.

use flitforge_fabric::{Change, GoldenFabric, Hardware, Manager, Topology};
use flitforge_spec::registers::{
    self, Access, BOOT, BusError, INTERRUPT_ENABLE, LOCK, REVISION, Register, RegisterBus, Scope,
    WALK_TIMEOUT, Window,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::watched::Watched;
use crate::{
    System, TWO_LEVEL, add, assert_refused, fail, last_stage, peek, read, repair, short_two_level,
    sign, signatures, sum, two_level,
};

/// Each entry of each register that holds what is written to it.
fn settings(topology: &Topology) -> Vec<(&'static Register, u32)> {
    let (chip, mut all) = (topology.chip().unwrap(), Vec::new());
    for register in registers::ALL.iter().filter(|it| it.access == Access::ReadWrite) {
        let windows = match register.scope {
            Scope::Chip => vec![Window::Chip],
            Scope::Port => (0..chip.ports() as u8).map(Window::Port).collect(),
        };
        for window in windows {
            let entries = 0..register.entries(chip) as usize;
            all.extend(entries.map(|index| (register, register.address(window, index))));
        }
    }
    all
}

fn litter(fabric: &mut GoldenFabric, topology: &Topology, switch: usize) {
    let mut random = ChaCha8Rng::seed_from_u64(switch as u64);
    for (_, address) in settings(topology).into_iter().filter(|(it, _)| **it != LOCK) {
        fabric.bus(switch).write(address, random.random()).unwrap();
    }
}

#[track_caller]
fn assert_same_settings(topology: &Topology, fabrics: [&GoldenFabric; 2]) {
    for (register, address) in settings(topology) {
        for switch in 0..topology.switches() {
            let [one, other] = fabrics.map(|fabric| fabric.switch(switch).peek(address));
            assert_eq!(one, other, "{} at {address:#x} of switch{switch}", register.name);
        }
    }
}

#[test]
fn nothing_that_the_switches_and_their_memory_held_survives_a_plan() {
    // With over 32 ports, a set has words that are held aside.
    let topology = Topology::parse("", &TWO_LEVEL.replace("ports = 6", "ports = 33")).unwrap();
    let mut systems = [(); 2].map(|()| System::new(&topology));
    (0..topology.switches()).for_each(|switch| litter(&mut systems[0].fabric, &topology, switch));
    (0..1 << 16).step_by(8).for_each(|address| systems[0].fabric.store(address, 0x1f));
    for change in [add(&[("job", "0,4,8")]), fail("switch0"), repair("switch0")] {
        systems.iter_mut().for_each(|system| system.fabric.undergo(&change).unwrap());
        if matches!(change, Change::Repair(_)) {
            litter(&mut systems[0].fabric, &topology, 0);
        }
        for System { manager, fabric } in &mut systems {
            manager.apply(&change).unwrap().run(fabric).unwrap();
        }
        assert_same_settings(&topology, [&systems[0].fabric, &systems[1].fabric]);
    }
    let [System { manager, fabric }, _] = &mut systems;
    let job = &manager.jobs()[0];
    sign(fabric, job);
    assert_eq!(read(fabric, job, [0, 8], 0), Ok(9));
    assert_eq!(sum(fabric, job, 4, 0, 0), Ok(signatures(job)));
}

#[test]
fn every_fault_interrupts_and_a_walk_gives_up_before_the_request_behind_it() {
    let topology = Topology::parse("", &format!("timeout = 100_000\n{TWO_LEVEL}")).unwrap();
    let fabric = System::running(&topology, &[("job", "0,4")]).fabric;
    for switch in 0..topology.switches() {
        let causes = [0, 5].map(|port| peek(&fabric, switch, INTERRUPT_ENABLE, port, 0));
        assert_eq!(causes, [INTERRUPT_ENABLE.mask(); 2]);
        assert_eq!(fabric.switch(switch).peek(WALK_TIMEOUT.address(Window::Chip, 0)), Some(12_500));
    }
}

#[test]
fn a_switch_has_its_boot_number_before_it_serves_and_the_next_once_it_is_repaired() {
    let topology = short_two_level();
    let mut manager = Manager::new(&topology, 1).unwrap().with_boot(255);
    let mut fabric = GoldenFabric::new(&topology).unwrap();
    let boots = |fabric: &GoldenFabric| [0, 1].map(|switch| peek(fabric, switch, BOOT, 5, 0));
    let program = manager.apply(&add(&[("job", "0,4")])).unwrap();
    let watch = |fabric: &mut GoldenFabric| {
        let is_connected = read(fabric, &manager.jobs()[0], [0, 4], 0) != Err(None);
        assert!(!is_connected || boots(fabric) == [255; 2]);
        Ok(())
    };
    // Out of reset the links are up, and the closed ports refuse.
    fabric.bus(0).write(registers::CONTROL.address(Window::AllPorts, 0), 1).unwrap();
    program.run(&mut Watched(&mut fabric, watch)).unwrap();

    let mut system = System { manager, fabric };
    for change in [fail("switch1"), repair("switch1"), fail("switch1"), repair("switch1")] {
        system.apply(&change);
    }
    assert_eq!((boots(&system.fabric), system.manager.next_boot()), ([255, 1], 258));
}

#[test]
fn no_switch_is_written_to_if_one_is_locked_or_is_another_chip_or_has_been_reset() {
    let mut manager = Manager::new(&two_level(), 1).unwrap();
    let [first, second] =
        [add(&[("all", "all")]), fail("gpu3")].map(|change| manager.apply(&change).unwrap());
    let other = Topology::parse("other", &TWO_LEVEL.replace("ports = 6", "ports = 7")).unwrap();
    let mut locked = GoldenFabric::new(&two_level()).unwrap();
    locked.bus(4).write(LOCK.address(Window::Chip, 0), 1).unwrap();
    let mut reset = System::running(&two_level(), &[("all", "all")]).fabric;
    [fail("switch2"), repair("switch2")].iter().for_each(|change| reset.undergo(change).unwrap());
    for (program, mut fabric, message) in [
        (&first, locked, &["switch4: LOCK.locked is 1, and the plan needs 0"][..]),
        (
            &first,
            GoldenFabric::new(&other).unwrap(),
            &["switch0: PORTS is 7, and the plan needs 6"],
        ),
        (&second, reset, &["switch2: HASH_SEED_LOW", "has been reset"]),
    ] {
        let watch = |_: &mut GoldenFabric| panic!("a register was written");
        assert_refused(program.run(&mut Watched(&mut fabric, watch)), message);
    }

    let stage = last_stage(&two_level(), &[add(&[("all", "all")])]);
    let checks = stage["steps"].as_array().unwrap().iter().take_while(|step| step["op"] != "write");
    assert_eq!(checks.filter(|it| it["address"] == REVISION.address(Window::Chip, 0)).count(), 5);
}

#[test]
fn a_program_that_stops_at_any_write_can_be_run_again() {
    let topology = short_two_level();
    let changes = [
        add(&[("job", "0,4,8"), ("other", "1,5")]),
        Change::Remove("other".into()),
        Change::Lock,
        fail("switch3:2"),
        repair("switch3:2"),
        fail("switch1"),
        repair("switch1"),
    ];
    let mut whole = System::new(&topology);
    for change in changes {
        whole.fabric.undergo(&change).unwrap();
        let (before, program) = (whole.fabric.clone(), whole.manager.apply(&change).unwrap());
        program.run(&mut whole.fabric).unwrap();
        for stop in 0..program.writes() {
            let (mut fabric, mut writes) = (before.clone(), 0..);
            let watch = |_: &mut GoldenFabric| match writes.next() == Some(stop) {
                true => Err(BusError::NoAnswer(0)),
                false => Ok(()),
            };
            let stopped = program.run(&mut Watched(&mut fabric, watch));
            assert_refused(stopped, &["switch", "did not answer"]);
            program.run(&mut fabric).unwrap();
            assert_same_settings(&topology, [&fabric, &whole.fabric]);
        }
    }
    let job = whole.job(0);
    sign(&mut whole.fabric, &job);
    assert_eq!(sum(&mut whole.fabric, &job, 4, 0, job.groups()[0]), Ok(signatures(&job)));
}
