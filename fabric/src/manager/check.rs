//! Follows the planned tables from every GPU, to show that they are complete and cannot deadlock.
//!
//! A channel is one direction of a link. It depends on another if a packet that came in by the first
//! may wait for the second. Responses and answers take the turns that some request takes, in buffers
//! of their own, so one graph stands for both classes; without a cycle, neither can deadlock.

use flitforge_models::bits::{bits, set_of};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::RunningJob;
use super::reach::Reach;
use super::state::Manager;
use crate::input::{format_runs, list};
use crate::{Device, End, Result, refuse};

/// A copy passes a leaf, the root and another leaf.
const DEEPEST_TREE: usize = 3;

pub(super) fn tables(manager: &Manager) -> Result<()> {
    let turns = vec![vec![0; manager.chip.ports()]; manager.tables.len()];
    let (mut survey, whole) = (Survey { manager, turns }, Reach::whole(&manager.faults));
    for job in &manager.jobs {
        job.gpus.iter().try_for_each(|&gpu| survey.routes(job, gpu, &whole))?;
        survey.trees(job)?;
    }
    survey.deadlock()
}

struct Survey<'a> {
    manager: &'a Manager,
    /// By switch and input from a trunk: the outputs that a packet may wait for.
    turns: Vec<Vec<u128>>,
}

impl Survey<'_> {
    /// Every choice at every switch must end at `to`, from every link that a GPU is told to use.
    fn routes(&mut self, job: &RunningJob, to: usize, whole: &Reach) -> Result<()> {
        let (tables, topology) = (&self.manager.tables, self.manager.topology());
        let mut planes = vec![0; topology.nodes()];
        let may_grow = self.manager.lock.is_none();
        for &from in &job.gpus {
            if may_grow && job.reach.planes(from, to) == 0 && whole.planes(from, to) != 0 {
                refuse!("gpu{from} has no route to gpu{to}, though there is a path");
            }
            planes[topology.node_of(from)] |= job.reach.planes(from, to);
        }
        let leaves = |(node, planes)| bits(planes).map(move |plane| topology.leaf(node, plane));
        let mut pending = Vec::from_iter(planes.into_iter().enumerate().flat_map(leaves));
        let mut is_seen = vec![false; tables.len()];
        while let Some(switch) = pending.pop() {
            if tables[switch].routes[to] == 0 {
                refuse!("switch{switch} has no route to gpu{to}");
            }
            for port in bits(tables[switch].routes[to]) {
                let far = self.cross(job, switch, port)?;
                match far.device {
                    Device::Gpu(gpu) if gpu == to => {}
                    Device::Gpu(gpu) => {
                        refuse!("switch{switch} sends gpu{to}'s packets to gpu{gpu}")
                    }
                    Device::Switch(next) => {
                        self.turns[next][far.port] |= tables[next].routes[to];
                        pending.extend((!is_seen[next]).then_some(next));
                        is_seen[next] = true;
                    }
                }
            }
        }
        Ok(())
    }

    /// From each leaf, a group request must reach each of the job's GPUs once.
    fn trees(&mut self, job: &RunningJob) -> Result<()> {
        let topology = self.manager.topology();
        for (_, in_node) in topology.by_node(&job.gpus) {
            for (link, _) in job.group_links(in_node[0]) {
                let home = topology.far_end(Device::Gpu(in_node[0]).port(link));
                for &group in job.groups() {
                    let mut reached = Vec::new();
                    self.copy(job, group, home, 1, &mut reached)?;
                    reached.sort_unstable();
                    if reached != job.gpus {
                        refuse!(
                            "from {home}, group {group} reaches {}",
                            format_runs("gpu", reached)
                        );
                    }
                }
            }
        }
        Ok(())
    }

    /// Follows the copies of a request that comes in at `home`, and returns the ports that they may take.
    fn copy(
        &mut self,
        job: &RunningJob,
        group: usize,
        home: End,
        depth: usize,
        reached: &mut Vec<usize>,
    ) -> Result<u128> {
        let (all, switch) = (&self.manager.tables, home.device.number());
        let (tables, mut outputs) = (&all[switch], 0);
        for member in bits(tables.members_asked(group, home.port)) {
            let links = tables.members[member];
            let far_ends = bits(links).map(|port| self.cross(job, switch, port));
            let far_ends = far_ends.collect::<Result<Vec<_>>>()?;
            let identity = |far: &End| match far.device {
                Device::Gpu(_) => (far.device, None),
                Device::Switch(next) => (far.device, all[next].neighbours[far.port]),
            };
            let is_one = far_ends.windows(2).all(|two| identity(&two[0]) == identity(&two[1]))
                && bits(links)
                    .all(|port| tables.neighbours[port].is_some_and(|it| it.member() == member));
            match far_ends.first().filter(|_| is_one).map(|far| (far, far.device)) {
                None => refuse!(
                    "the links of member {member} of switch{switch} do not lead to one neighbour"
                ),
                Some((_, Device::Gpu(gpu))) => reached.push(gpu),
                Some(_) if depth == DEEPEST_TREE => {
                    refuse!("group {group} is not a tree at switch{switch}")
                }
                Some((&far, Device::Switch(next))) => {
                    let onward = self.copy(job, group, far, depth + 1, reached)?;
                    far_ends.iter().for_each(|far| self.turns[next][far.port] |= onward);
                }
            }
            outputs |= links;
        }
        Ok(outputs)
    }

    /// The far end of a link, which must work and be in the job's partition at both ends.
    fn cross(&self, job: &RunningJob, switch: usize, port: usize) -> Result<End> {
        let Manager { faults, tables, .. } = self.manager;
        let may_use = |switch: usize, port: usize| {
            let (tables, live) = (&tables[switch], faults.live_ports(switch));
            (tables.partitions[job.tenant] & tables.ports[job.tenant] & live) >> port & 1 == 1
        };
        let near = Device::Switch(switch).port(port);
        match may_use(switch, port).then(|| faults.topology().far_end(near)) {
            Some(far @ End { device: Device::Gpu(_), .. }) => Ok(far),
            Some(far) if may_use(far.device.number(), far.port) => Ok(far),
            _ => refuse!(
                "job `{}` is sent over {near}, which is down or not in its partition",
                job.name
            ),
        }
    }

    fn deadlock(&self) -> Result<()> {
        // A channel goes by the port that it comes in at.
        let (topology, ports) = (self.manager.topology(), self.manager.chip.ports());
        let number = |end: End| (end.device.number() * ports + end.port) as u32;
        let dependencies = self.turns.iter().enumerate().flat_map(|(switch, turns)| {
            let (near, far_ends) =
                (Device::Switch(switch), topology.far_ends(Device::Switch(switch)));
            // A GPU takes what it is sent, or is cut off.
            let is_trunk = |&port: &usize| matches!(far_ends[port].device, Device::Switch(_));
            let trunks = set_of((0..far_ends.len()).filter(is_trunk));
            turns.iter().enumerate().flat_map(move |(input, outputs)| {
                bits(outputs & trunks)
                    .map(move |to| (number(near.port(input)), number(far_ends[to])))
            })
        });
        let graph = DiGraph::<(), ()>::from_edges(dependencies);
        if let Some(cycle) = kosaraju_scc(&graph).into_iter().find(|channels| channels.len() > 1) {
            let input = |channel: usize| Device::Switch(channel / ports).port(channel % ports);
            let inputs = cycle.iter().map(|channel| input(channel.index()));
            refuse!("packets can deadlock among the inputs {}", list(inputs));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, Job, Topology};

    /// Three leaves in a triangle. Each has its GPU at port 0, and then the other leaves in order.
    const TRIANGLE: &str = "nodes = 3\ngpus_per_node = 1\nchip.preset = 'mini'\n\
                            planes = [{ links = 1, trunks = 1 }]";

    #[track_caller]
    fn assert_refused(break_tables: fn(&mut [super::super::Tables]), message: &str) {
        let mut manager = Manager::new(&Topology::parse("triangle", TRIANGLE).unwrap(), 1).unwrap();
        let _ = manager.apply(&Change::Add(vec![Job::new("job", "all")])).unwrap();
        break_tables(&mut manager.tables);
        let error = tables(&manager).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }

    #[test]
    fn incomplete_routes_are_found() {
        assert_refused(|all| all[1].routes[2] = 0, "switch1 has no route to gpu2");
        assert_refused(|all| all[1].routes[2] |= 1, "switch1 sends gpu2's packets to gpu1");
        assert_refused(|all| all[1].routes[2] |= 1 << 3, "over switch1:3, which is down");
        assert_refused(|all| all[2].partitions[0] &= !0b100, "not in its partition");
    }

    #[test]
    fn routes_that_all_arrive_but_can_deadlock_are_found() {
        assert_refused(
            |all| (all[0].routes[2], all[1].routes[0], all[2].routes[1]) = (0b010, 0b100, 0b010),
            "can deadlock among the inputs",
        );
    }

    #[test]
    fn a_route_that_loops_is_found() {
        assert_refused(|all| (all[0].routes[2], all[1].routes[2]) = (0b10, 0b10), "can deadlock");
    }

    #[test]
    fn a_tree_that_misses_or_repeats_a_gpu_is_found() {
        assert_refused(|all| all[2].groups[0] &= !1, "group 0 reaches gpu0-1");
        assert_refused(|all| all[0].members[2] = 0b010, "do not lead to one neighbour");
        assert_refused(
            |all| all[1].neighbours[1] = Some(flitforge_models::Neighbour::Endpoint(1)),
            "group 0 is not a tree",
        );
    }
}
