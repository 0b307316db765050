//! Works out every switch's tables from the jobs and the faults.

use super::RunningJob;
use super::state::Manager;
use super::tables::{Tables, admit, route};
use crate::{Device, Result, refuse};

/// The tables for `manager`'s jobs and faults, at switches that now hold `old`.
pub(super) fn compute(manager: &Manager, old: &[Tables]) -> Result<Vec<Tables>> {
    let Manager { faults, chip, jobs, lock, .. } = manager;
    let topology = faults.topology();
    let mut all = vec![Tables::after_reset(topology, chip); topology.switches()];
    for job in jobs {
        for plane in 0..topology.planes().len() {
            route(&mut all, faults, job, plane);
            plant_trees(&mut all, manager, job, plane);
            admit(&mut all, topology, job, plane);
        }
    }
    for (switch, (new, old)) in all.iter_mut().zip(old).enumerate() {
        let sets = new.routes.iter().chain(&new.members).copied();
        let entries = chip.port_list_entries();
        let Some(lists) = old.lists.followed_by(sets, entries) else {
            refuse!("switch{switch} needs more than the {entries} `port_list_entries` of its chip")
        };
        new.lists = lists;
        new.partitions.clone_from(&new.ports);
        // Even one that no job needs, since it may still join the GPUs of an earlier one.
        new.is_set_up = faults.works(Device::Switch(switch));
        if let Some(lock) = lock.as_ref().filter(|_| new.is_set_up) {
            lock.impose(switch, jobs, new)?;
        }
    }
    Ok(all)
}

/// Each group is a star around one root, and the groups take the plane's roots in turn.
fn plant_trees(all: &mut [Tables], manager: &Manager, job: &RunningJob, plane: usize) {
    let (Manager { faults, lock, .. }, topology) = (manager, manager.topology());
    let leaves = job.leaves(topology, plane);
    for (&group, &root) in job.groups().iter().zip(job.roots[plane].iter().cycle()) {
        let mut add = |switch: usize, links: u128, far: Device| {
            let locked = lock.as_ref().and_then(|lock| lock.neighbour(switch, links));
            let neighbour = locked.unwrap_or_else(|| job.neighbour(topology, switch, far));
            all[switch].add_member(group, links, neighbour);
        };
        for &gpu in &job.gpus {
            let leaf = topology.leaf(topology.node_of(gpu), plane);
            add(leaf, faults.access_ports(gpu, plane), Device::Gpu(gpu));
        }
        for &leaf in leaves.iter().filter(|&&leaf| leaf != root) {
            for (near, far) in [(leaf, root), (root, leaf)] {
                add(near, job.trunks[near] & topology.ports_toward(near, far), Device::Switch(far));
            }
        }
    }
}
