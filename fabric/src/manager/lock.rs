//! What stays as it is once a fabric is locked.

use flitforge_models::Neighbour;
use flitforge_models::bits::bits;

use super::reach::Reach;
use super::{RunningJob, Tables};
use crate::{Device, Faults, Result, Topology, refuse};

#[derive(Clone, Debug)]
pub(super) struct Lock {
    /// By switch. Only the lockable tables count.
    tables: Vec<Tables>,
    /// By job and switch: the trunks that it had.
    trunks: Vec<Vec<u128>>,
}

impl Lock {
    pub fn of(topology: &Topology, jobs: &[RunningJob], mut tables: Vec<Tables>) -> Self {
        // A failure can move a tree to any of its job's links, and `NEIGHBOUR` cannot follow it then.
        for job in jobs.iter().filter(|job| !job.groups().is_empty()) {
            for (switch, tables) in tables.iter_mut().enumerate() {
                for port in bits(tables.ports[job.tenant]) {
                    let far = topology.far_end(Device::Switch(switch).port(port)).device;
                    tables.neighbours[port] = Some(job.neighbour(topology, switch, far));
                }
            }
        }
        Self { tables, trunks: jobs.iter().map(|job| job.trunks.clone()).collect() }
    }

    /// Gives each job those of its trunks that work. It can get no others.
    pub fn lay_trunks(&self, faults: &Faults, jobs: &mut [RunningJob]) {
        for (job, trunks) in jobs.iter_mut().zip(&self.trunks) {
            let working =
                trunks.iter().enumerate().map(|(at, ports)| ports & faults.live_ports(at));
            job.trunks = working.collect();
            job.follow_trunks(faults, &Reach::over(faults, &job.gpus, &job.trunks));
        }
    }

    /// The member that these `links` of `switch` lead to, whichever others have failed.
    pub fn neighbour(&self, switch: usize, links: u128) -> Option<Neighbour> {
        self.tables[switch].neighbours[bits(links).next()?]
    }

    /// Puts the locked tables in the place of those `wanted`, if they allow as much.
    pub fn impose(&self, switch: usize, jobs: &[RunningJob], wanted: &mut Tables) -> Result<()> {
        let locked = &self.tables[switch];
        for job in jobs {
            if let Some(port) = bits(wanted.ports[job.tenant] & !locked.ports[job.tenant]).next() {
                refuse!(
                    "the fabric is locked, and job `{}` would need switch{switch}:{port}, which \
                     had failed before the lock and so is outside its `PARTITION`",
                    job.name
                );
            }
        }
        wanted.partitions.clone_from(&locked.partitions);
        wanted.tenants.clone_from(&locked.tenants);
        wanted.ranges.clone_from(&locked.ranges);
        wanted.group_ranges.clone_from(&locked.group_ranges);
        wanted.neighbours.clone_from(&locked.neighbours);
        wanted.is_locked = true;
        Ok(())
    }
}
