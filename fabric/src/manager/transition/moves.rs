//! Which traffic a change must stop, and wait for.

use std::collections::BTreeSet;

use flitforge_models::bits::bits;

use crate::manager::state::Manager;
use crate::manager::{RunningJob, Tables};

pub(super) struct Moves {
    /// The tenants whose jobs end.
    pub leaving: BTreeSet<usize>,
    pub by_plane: Vec<InPlane>,
    /// By leaf: the GPUs to which a request that comes in there will take another path, or none.
    pub destinations: Vec<BTreeSet<usize>>,
}

#[derive(Clone, Default)]
pub(super) struct InPlane {
    /// Those whose trees come, go or change, if only by one link.
    pub groups: BTreeSet<usize>,
    /// The tenants that go on, and whose requests will take other paths or trees.
    pub diverted: BTreeSet<usize>,
}

impl Moves {
    pub fn between(old: &Manager, new: &Manager) -> Self {
        let topology = new.topology();
        let tenants = old.jobs.iter().map(RunningJob::tenant);
        let mut moves = Self {
            leaving: tenants.filter(|&tenant| new.job_of(tenant).is_none()).collect(),
            by_plane: vec![InPlane::default(); topology.planes().len()],
            destinations: vec![BTreeSet::new(); topology.switches()],
        };
        for (switch, (before, after)) in old.tables.iter().zip(&new.tables).enumerate() {
            let changed = (0..after.groups.len()).filter(|&it| !is_same_group(before, after, it));
            moves.by_plane[topology.plane_of(switch)].groups.extend(changed);
        }
        for job in new.jobs.iter().filter(|job| old.job_of(job.tenant).is_some()) {
            (0..topology.planes().len()).for_each(|plane| moves.follow(old, new, job, plane));
        }
        moves
    }

    fn follow(&mut self, old: &Manager, new: &Manager, job: &RunningJob, plane: usize) {
        let topology = new.topology();
        let routes = |switch: usize, gpu: usize| [old, new].map(|it| it.tables[switch].routes[gpu]);
        let has_moved =
            |switch, gpu| matches!(routes(switch, gpu), [was, is] if was != 0 && was != is);
        let in_plane = &mut self.by_plane[plane];
        let mut is_diverted = job.groups().iter().any(|group| in_plane.groups.contains(group));
        let leaves = job.leaves(topology, plane);
        for &gpu in &job.gpus {
            let own_leaf = topology.leaf(topology.node_of(gpu), plane);
            let at_spine = topology.spines(plane).any(|spine| has_moved(spine, gpu));
            for &leaf in leaves.iter().filter(|&&leaf| routes(leaf, gpu)[0] != 0) {
                if has_moved(leaf, gpu) || has_moved(own_leaf, gpu) || at_spine && leaf != own_leaf
                {
                    self.destinations[leaf].insert(gpu);
                    is_diverted = true;
                }
            }
        }
        in_plane.diverted.extend(is_diverted.then_some(job.tenant));
    }
}

fn is_same_group(old: &Tables, new: &Tables, group: usize) -> bool {
    old.groups[group] == new.groups[group]
        && bits(new.groups[group]).all(|member| old.members[member] == new.members[member])
}
