//! Jobs come and go, with trunks of their own, or are refused whole.

use std::collections::BTreeSet;

use flitforge_fabric::{Change, GoldenFabric, Job, Manager, Topology};
use flitforge_spec::packet::header::DESTINATION;
use flitforge_spec::packet::{Kind, Status};
use flitforge_spec::registers::{
    GROUP_TIMEOUT, HASH_SEED_LOW, LINK_MODE, PACKETS_OUT, PARTITION, STALL_TIMEOUT, Window,
};
use serde_json::json;

use crate::watched::Watched;
use crate::{
    System, TWO_LEVEL, add, ask, assert_refused, fail, last_stage, named, peek, read, repair,
    request, sign, signatures, sum, two_level,
};

#[test]
fn each_job_gets_its_part_of_the_trunks_and_no_other_job_has_them() {
    let mut system = System::running(&named("dgx2"), &[("half", "0-3,8-11"), ("local", "7")]);
    system.apply(&add(&[("quarter", "4-5,12-13"), ("pair", "6,15")]));
    for switch in 0..12 {
        let trunks =
            [0, 1, 2, 3].map(|tenant| peek(&system.fabric, switch, PARTITION, 0, 4 * tenant) >> 8);
        assert_eq!(trunks.map(u32::count_ones), [4, 0, 2, 1], "at switch{switch}");
        assert_eq!(trunks.iter().fold(0, |all, ports| all | ports).count_ones(), 7);
    }
}

#[test]
fn jobs_that_outnumber_the_trunks_of_a_plane_take_different_planes() {
    let text = "nodes = 2\ngpus_per_node = 3\nchip.preset = 'mini'\n\
                planes = [{ count = 3, links = 1, trunks = 1 }]";
    let (topology, jobs) =
        (Topology::parse("thin", text).unwrap(), [("a", "0,3"), ("b", "1,4"), ("c", "2,5")]);
    assert_eq!(last_stage(&topology, &[add(&jobs)])["shared_trunks"], json!([]));
    let system = System::running(&topology, &jobs);
    assert_eq!([0, 1, 2].map(|job| system.job(job).links(job, job + 3)), [[0], [1], [2]]);
}

#[test]
fn trunks_that_must_be_shared_are_named_and_given_back_after_a_repair() {
    let jobs = [("a", "0,4"), ("b", "1,5"), ("c", "2,6")];
    let shared = |changes: &[Change]| last_stage(&two_level(), changes)["shared_trunks"].clone();
    assert_eq!(
        shared(&[add(&jobs)]),
        json!([{ "jobs": ["a", "c"], "links": ["switch0:4", "switch1:4"] }])
    );

    let changes = [add(&jobs[..2]), fail("switch3"), Change::Repair("switch3".into())];
    assert_eq!(shared(&changes[..1]), json!([]));
    assert_eq!(shared(&changes[..2])[0]["jobs"], json!(["a", "b"]));
    assert_eq!(shared(&changes), json!([]));
}

#[test]
fn all_links_carry_an_equal_load() {
    let topology = named("dgx2");
    let mut system = System::running(&topology, &[("all", "all")]);
    let job = system.job(0);
    for line in 0..400 {
        for (from, link) in (0..8).flat_map(|from| (0..6).map(move |link| (from, link))) {
            let read = request(Kind::Read, from, 256 * line);
            let read = read.with(DESTINATION, 8 + line % 8);
            assert_eq!(ask(&mut system.fabric, from, link, read), Ok(0));
        }
    }
    assert_eq!(job.links(0, 8).len(), 6);
    for (switch, port) in (0..6).flat_map(|switch| (8..16).map(move |port| (switch, port))) {
        let packets = peek(&system.fabric, switch, PACKETS_OUT, port, 0);
        assert!((360..=440).contains(&packets), "{packets} left switch{switch}:{port}");
    }
}

#[test]
fn switches_get_seeds_of_their_own_and_time_outs_that_shorten_along_a_tree() {
    let text = TWO_LEVEL.replace("spines = 2", "spines = 2\nfec = true");
    let fabric =
        System::running(&Topology::parse("optical", &text).unwrap(), &[("all", "all")]).fabric;
    let seed = |switch| fabric.switch(switch).peek(HASH_SEED_LOW.address(Window::Chip, 0));
    assert_eq!(BTreeSet::from_iter((0..5).map(seed)).len(), 5);

    let along = |register| {
        [(0, 0), (3, 0), (1, 4)].map(|(switch, port)| peek(&fabric, switch, register, port, 0))
    };
    assert_eq!(along(GROUP_TIMEOUT), [1 << 20, 1 << 19, 1 << 18]);
    assert_eq!(along(STALL_TIMEOUT), [1 << 17, 0, 0]);
    assert_eq!(along(LINK_MODE), [0, 1, 1]);
}

#[test]
fn a_job_runs_on_through_every_write_that_adds_or_removes_another() {
    let System { mut manager, mut fabric } =
        System::running(&two_level(), &[("stays", "0,1,4,5,8")]);
    let (job, mut writes) = (manager.jobs()[0].clone(), 0);
    sign(&mut fabric, &job);
    for change in [
        add(&[("a", "2,6"), ("b", "3,7,9")]),
        Change::Remove("A".into()),
        Change::Remove("b".into()),
    ] {
        let watch = |fabric: &mut GoldenFabric| {
            writes += 1;
            assert_eq!(read(fabric, &job, [8, 1], 0), Ok(2), "in {change}");
            assert_eq!(
                sum(fabric, &job, 5, 0, job.groups()[0]),
                Ok(signatures(&job)),
                "in {change}"
            );
            Ok(())
        };
        manager.apply(&change).unwrap().run(&mut Watched(&mut fabric, watch)).unwrap();
    }
    assert!(writes > 300);
}

#[test]
fn a_job_runs_on_while_another_comes_to_share_its_trunks_and_leaves_them() {
    // Each job in turn is the one that loses its spine.
    for (spine, host) in [("switch3", 1), ("switch4", 0)] {
        let System { mut manager, mut fabric } =
            System::running(&two_level(), &[("a", "0,1,4,5"), ("b", "2,3,6,7")]);
        let job = manager.jobs()[host].clone();
        let [from, .., to] = job.gpus()[..] else { unreachable!() };
        sign(&mut fabric, &job);
        for change in [fail(spine), repair(spine)] {
            let watch = |fabric: &mut GoldenFabric| {
                assert_eq!(read(fabric, &job, [from, to], 0), Ok(to as u128 + 1), "in {change}");
                let sum = sum(fabric, &job, from, 0, job.groups()[0]);
                assert_eq!(sum, Ok(signatures(&job)), "in {change}");
                Ok(())
            };
            fabric.undergo(&change).unwrap();
            manager.apply(&change).unwrap().run(&mut Watched(&mut fabric, watch)).unwrap();
        }
    }
}

#[test]
fn a_job_that_has_ended_reaches_nothing_and_its_successor_has_other_memory() {
    let mut system = System::running(&two_level(), &[("old", "0,4")]);
    let old = system.job(0);
    sign(&mut system.fabric, &old);
    assert_eq!(read(&mut system.fabric, &old, [0, 4], 0), Ok(5));
    system.apply(&Change::Remove("old".into()));
    assert_eq!(read(&mut system.fabric, &old, [0, 4], 0), Err(None));

    let mut new = Job::new("new", "0,4,5");
    (new.base, new.memory) = (old.physical(old.window().end - 1) + 1, 2 << 20);
    system.apply(&Change::Add(vec![new]));
    let new = system.job(0);
    assert_eq!(new.tenant(), old.tenant());
    assert_eq!(read(&mut system.fabric, &new, [0, 4], 0), Ok(0));
    let beyond = request(Kind::LoadReduce, 0, 2 << 20);
    assert_eq!(ask(&mut system.fabric, 0, 0, beyond), Err(Some(Status::Denied)));
}

#[test]
fn an_impossible_change_is_named_and_leaves_the_manager_as_it_was() {
    let mut manager = System::running(&two_level(), &[("first", "0-1")]).manager;
    let untouched = manager.clone();
    let with = |edit: fn(&mut Job)| {
        let mut job = Job::new("bad", "4-5");
        edit(&mut job);
        Change::Add(vec![Job::new("good", "8-9"), job])
    };
    let names = Vec::from_iter((2..10).map(|gpu| gpu.to_string()));
    let crowd = Change::Add(names.iter().map(|gpu| Job::new(gpu, gpu)).collect());
    for (change, parts) in [
        (
            with(|job| job.gpus = "1-2".into()),
            &["job `bad`", "gpu1 would be in two jobs", "`first`"][..],
        ),
        (with(|job| job.gpus = "tray4".into()), &["gpu8-9 would be in two jobs", "`good`"]),
        (with(|job| job.gpus = "4-12".into()), &["there is no gpu12", "has 12"]),
        (with(|job| job.gpus = "switch1".into()), &["`switch1` has no GPU"]),
        (with(|job| job.name = "First".into()), &["a job of this name already"]),
        (with(|job| job.name = " ".into()), &["needs a name"]),
        (with(|job| job.groups = Some(128)), &["needs 128 groups", "has 128", "127 are free"]),
        (with(|job| job.memory = 3 << 20), &["3 MiB", "whole pages of 2 MiB"]),
        (with(|job| job.base = u64::MAX << 21), &["below 512 GiB"]),
        (with(|job| job.memory = 512 << 30), &["its groups leave 510 GiB"]),
        (crowd, &["that makes 9 jobs", "only 8 `tenants`"]),
        (Change::Add(Vec::new()), &["names no job"]),
        (Change::Remove("frist".into()), &["no job `frist`", "nearest is `first`"]),
        (fail("swich1"), &["nearest is `switch`"]),
        (fail("switch0:6"), &["switch0 has links 0 to 5"]),
        (Change::Repair("switch0".into()), &["has not failed"]),
    ] {
        assert_refused(manager.apply(&change), parts);
    }
    let next = add(&[("good", "8-9")]);
    assert_eq!(manager.apply(&next), untouched.clone().apply(&next));
}

#[test]
fn a_port_list_that_is_too_short_is_named() {
    let text = TWO_LEVEL.replace("ports = 6", "ports = 6\nport_list_entries = 6");
    let mut manager = Manager::new(&Topology::parse("short", &text).unwrap(), 1).unwrap();
    assert_refused(manager.apply(&add(&[("all", "all")])), &["switch0 needs more than the 6"]);
}
