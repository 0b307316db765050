//! The manager routes around what fails, or says who is cut off.

use flitforge_fabric::{Change, Device, End, GoldenFabric, Topology};
use flitforge_spec::packet::Status;
use flitforge_spec::registers::{CONTROL, GROUP, MEMBER_RESET, ROUTE, Window, fields};
use serde_json::{Value, json};

use crate::watched::Watched;
use crate::{
    System, TWO_LEVEL, add, assert_refused, fail, last_stage, named, read, repair, sign,
    signatures, sum,
};

/// Fails each link and each switch in turn, and repairs it. `check` gets the links that are down.
fn with_each_failure(topology: &Topology, check: impl Fn(&mut System, &[[End; 2]])) -> usize {
    let mut system = System::running(topology, &[("all", "all")]);
    let job = system.job(0);
    sign(&mut system.fabric, &job);
    let links = topology.links().map(|link| (link[1].to_string(), vec![link]));
    let switches = (0..topology.switches()).map(Device::Switch).map(|switch| {
        let its = topology.links().filter(|link| link.iter().any(|end| end.device == switch));
        (switch.to_string(), its.collect())
    });
    let tried = links.chain(switches).map(|(name, down)| {
        system.apply(&fail(&name));
        assert_eq!(system.job(0).cut_off(), [0usize; 0], "after {name}");
        check(&mut system, &down);
        system.apply(&Change::Repair(name));
    });
    let tried = tried.count();
    check(&mut system, &[]);
    tried
}

#[test]
fn dgx2_survives_every_single_failure() {
    let tried = with_each_failure(&named("dgx2"), |system, down| {
        let job = system.job(0);
        for (from, to) in (0..16).flat_map(|from| (0..16).map(move |to| (from, to))) {
            // A GPU's link `n` leads to plane `n`. A failed trunk leaves seven.
            let is_down =
                |gpu, link| down.iter().any(|ends| ends[0] == Device::Gpu(gpu).port(link));
            let usable = (0..6).filter(|&link| !is_down(from, link) && !is_down(to, link));
            assert_eq!(job.links(from, to), Vec::from_iter(usable));
            for link in job.links(from, to) {
                assert_eq!(read(&mut system.fabric, &job, [from, to], link), Ok(to as u128 + 1));
            }
        }
    });
    assert_eq!(tried, 96 + 48 + 12);
}

#[test]
fn nvl72_survives_every_single_failure() {
    let tried = with_each_failure(&named("nvl72"), |system, down| {
        let (job, lost) = (system.job(0), down.first().map(|ends| ends[0]));
        let (gpu, usable) = (lost.map_or(0, |end| end.device.number()), 18 - down.len().min(1));
        for other in 0..72 {
            let links = job.links(other, gpu);
            assert!(links.len() == usable && lost.is_none_or(|end| !links.contains(&end.port)));
            let link = links[other % usable];
            assert_eq!(read(&mut system.fabric, &job, [other, gpu], link), Ok(gpu as u128 + 1));
        }
        let from = (gpu + 1) % 72;
        assert_eq!(job.group_links(from).len(), usable);
        let link = job.group_links(from)[gpu % usable].0;
        assert_eq!(sum(&mut system.fabric, &job, from, link, 0), Ok(signatures(&job)));
        if let Some(lost) = lost {
            let refused = sum(&mut system.fabric, &job, from, lost.port, 0);
            assert_eq!(refused, Err((down.len() == 1).then_some(Status::NoRoute)));
        }
    });
    assert_eq!(tried, 72 * 18 + 18);
}

#[test]
fn gpus_that_are_cut_off_are_named() {
    let cut_off = |system: &Topology, parts| {
        let stage = last_stage(system, &[add(&[("all", "all")]), fail(parts)]);
        (stage["jobs"][0]["cut_off"].clone(), stage["jobs"][0]["has_lost_its_groups"] == true)
    };
    let (nvl72, two_level) = (named("nvl72"), Topology::parse("", TWO_LEVEL).unwrap());
    assert_eq!(cut_off(&nvl72, "switch-tray8"), (json!([]), false));
    assert_eq!(cut_off(&nvl72, "tray17"), (json!([68, 69, 70, 71]), true));
    assert_eq!(cut_off(&nvl72, "gpu5:0-17"), (json!([5]), true));
    assert_eq!(cut_off(&named("dgx2"), "switch0-5"), (json!([0, 1, 2, 3, 4, 5, 6, 7]), false));
    assert_eq!(cut_off(&two_level, "switch0:4-5"), (json!([0, 1, 2, 3]), true));

    let mut system = System::new(&nvl72);
    system.apply(&fail("tray1"));
    assert_refused(system.manager.apply(&add(&[("job", "0-5")])), &["cut off gpu4-5"]);
}

#[test]
fn gpus_that_share_no_plane_with_all_others_keep_their_routes_but_lose_their_groups() {
    let mut system = System::running(&named("dgx-h100"), &[("all", "all")]);
    system.apply(&fail("gpu0:0-4, gpu1:5-8, gpu2:9-12, gpu3:13-17"));
    let job = system.job(0);
    sign(&mut system.fabric, &job);
    assert!(job.cut_off().is_empty() && job.has_lost_its_groups());
    assert_eq!(job.links(0, 1), Vec::from_iter(9..18));
    assert_eq!(read(&mut system.fabric, &job, [0, 1], 9), Ok(2));
    assert_eq!(sum(&mut system.fabric, &job, 7, 0, 0), Err(Some(Status::NoRoute)));
}

#[test]
fn a_spine_that_has_lost_links_gets_less_of_the_traffic() {
    let text = "nodes = 2\ngpus_per_node = 4\nchip = { preset = 'mini', ports = 8 }\n\
                planes = [{ links = 1, uplinks = 4, spines = 2 }]";
    let mut system = System::running(&Topology::parse("", text).unwrap(), &[("all", "all")]);
    system.apply(&fail("switch1:4"));
    let route = ROUTE.address(Window::Port(0), 4);
    let entry = system.fabric.switch(0).peek(route).unwrap();
    assert_eq!(fields::COUNT.get(entry.into()), 3);
}

#[test]
fn no_write_of_a_reroute_lets_a_sum_come_out_wrong() {
    let System { mut manager, mut fabric } =
        System::running(&Topology::parse("", TWO_LEVEL).unwrap(), &[("all", "all")]);
    let (job, mut outcomes) = (manager.jobs()[0].clone(), [0; 2]);
    sign(&mut fabric, &job);
    for change in
        [fail("switch1:4"), repair("switch1:4"), fail("switch4"), repair("switch4"), fail("gpu3")]
    {
        let watch = |fabric: &mut GoldenFabric| {
            for (from, group) in [(0, 0), (0, 1), (5, 0), (5, 1), (11, 0), (11, 1)] {
                let result = sum(fabric, &job, from, 0, group);
                assert!(
                    result.is_err() || result == Ok(signatures(&job)),
                    "{result:?} in {change}"
                );
                outcomes[usize::from(result.is_ok())] += 1;
            }
            Ok(())
        };
        fabric.undergo(&change).unwrap();
        manager.apply(&change).unwrap().run(&mut Watched(&mut fabric, watch)).unwrap();
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn just_the_members_that_lost_a_link_are_forgiven_once_all_is_drained() {
    let text = "nodes = 2\ngpus_per_node = 2\nchip = { preset = 'mini', ports = 6 }\n\
                planes = [{ links = 2, trunks = 2 }]";
    let topology = Topology::parse("", text).unwrap();
    // A member's number is its first port. The trunks are ports 4 and 5.
    for (part, members) in [("gpu1:1", json!([[0, 2]])), ("switch0:5", json!([[0, 4], [1, 4]]))] {
        let stage = last_stage(&topology, &[add(&[("all", "all")]), fail(part)]);
        let steps = stage["steps"].as_array().unwrap();
        let is_reset = |step: &Value| step["address"] == MEMBER_RESET.address(Window::AllPorts, 0);
        let resets = steps.iter().filter(|step| is_reset(step));
        assert_eq!(Value::from_iter(resets.map(|it| json!([it["switch"], it["value"]]))), members);

        let drain = |step: &Value| {
            step["address"] == CONTROL.address(Window::Port(4), 0)
                && step["value"] == fields::DRAIN.mask() as u64
        };
        let opening = |step: &Value| {
            step["address"] == GROUP.address(Window::AllPorts, 0) && step["value"] != 0
        };
        let (first, last) = (steps.iter().position(is_reset), steps.iter().rposition(is_reset));
        assert!(steps.iter().rposition(drain).unwrap() < first.unwrap());
        assert!(last.unwrap() < steps.iter().position(opening).unwrap());
    }
}
