//! A locked fabric keeps its jobs and partitions, and still routes around what fails.

use flitforge_fabric::{Change, Manager, Topology};
use flitforge_spec::registers::{LOCK, Window};

use crate::{
    System, TWO_LEVEL, add, assert_refused, fail, read, repair, sign, signatures, sum, two_level,
};

fn locked(jobs: &[(&str, &str)]) -> System {
    let mut system = System::running(&two_level(), jobs);
    system.apply(&Change::Lock);
    system
}

#[test]
fn trees_move_under_a_lock_and_a_repaired_switch_is_locked_too() {
    let mut system = locked(&[("all", "all")]);
    let job = system.job(0);
    sign(&mut system.fabric, &job);
    for change in [fail("switch3"), repair("switch3"), fail("switch0:5"), repair("switch0:5")] {
        system.apply(&change);
        assert_eq!(read(&mut system.fabric, &job, [0, 11], 0), Ok(12), "after {change}");
        for &group in job.groups() {
            assert_eq!(sum(&mut system.fabric, &job, 1, 0, group), Ok(signatures(&job)));
        }
    }
    let lock = |switch| system.fabric.switch(switch).peek(LOCK.address(Window::Chip, 0));
    assert_eq!([0, 1, 2, 3, 4].map(lock), [Some(1); 5]);
}

#[test]
fn under_a_lock_a_job_that_loses_its_trunks_is_cut_off_until_the_repair() {
    let mut system = locked(&[("a", "0,4,8"), ("b", "1,5,9")]);
    system.apply(&fail("switch0:4"));
    assert_eq!([0, 1].map(|job| system.job(job).cut_off().to_vec()), [vec![0], vec![]]);
    system.apply(&repair("switch0:4"));
    assert_eq!(system.job(0).links(0, 4), [0]);
}

#[test]
fn what_a_lock_forbids_is_refused_by_name() {
    let mut manager = locked(&[("job", "0,4")]).manager;
    assert_refused(manager.apply(&add(&[("more", "1")])), &["locked", "`add more`"]);
    assert_refused(manager.apply(&Change::Remove("job".into())), &["locked", "`remove job`"]);

    let mut system = System::running(&two_level(), &[("job", "0,4")]);
    [fail("gpu4"), Change::Lock].iter().for_each(|change| system.apply(change));
    assert_refused(system.manager.apply(&repair("gpu4")), &["switch1:0", "failed before the lock"]);

    let open = Topology::parse("", &TWO_LEVEL.replace("ports = 6", "ports = 6\ntenants = 0"));
    assert_refused(Manager::new(&open.unwrap(), 1).unwrap().apply(&Change::Lock), &["has no lock"]);
}
