//! What an all-reduce costs: at the fabric's own limit, and on real GPUs.

mod algorithm;
mod direct;
mod loads;
mod report;

use flitforge_spec::config::Feature;

pub use self::algorithm::Algorithm;
use self::loads::Limit;
pub use self::report::{Estimate, Row, Sweep};
use super::gpu::Gpu;
use super::input::format_runs;
use super::{Change, Faults, Job, Manager, Result, Topology, refuse};

/// The GPUs, and so the members at a switch, in the runs that a generation's parameters describe.
const FITTED_GPUS: f64 = 8.0;

/// An all-reduce to estimate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AllReduce {
    /// How it is done.
    pub algorithm: Algorithm,
    /// How many GPUs take part, from GPU 0 on. By default, all.
    pub gpus: Option<usize>,
    /// The names of parts that have failed.
    pub failed: Option<String>,
    /// Whether the buffers are in host memory, so that each crosses the host link twice.
    pub is_in_host_memory: bool,
}

impl AllReduce {
    /// A row for each of `sizes`: the bytes of each GPU's buffer.
    pub fn sweep(&self, topology: &Topology, sizes: &[u64]) -> Result<Sweep> {
        let (name, gpus) = (topology.name(), self.gpus.unwrap_or(topology.gpus()));
        if !(2..=topology.gpus()).contains(&gpus) {
            refuse!("an all-reduce on {name} takes 2 to {} GPUs, not {gpus}", topology.gpus());
        }
        if sizes.is_empty() || sizes.contains(&0) {
            refuse!("an all-reduce needs a size of at least 1 byte");
        }
        let limits = self.limits(topology, gpus)?;
        let row = |&bytes: &u64| {
            let rows = limits.iter().map(|limit| {
                let at_limit = limit.latency_us + bytes as f64 * limit.us_per_byte;
                let on_gpus = self.predict(topology.gpu(), limit, gpus, bytes as f64).max(at_limit);
                Row {
                    bytes,
                    algorithm: limit.algorithm,
                    prediction: Estimate::new(bytes, gpus, on_gpus),
                    fabric_limit: Estimate::new(bytes, gpus, at_limit),
                    bottleneck: limit.bottleneck.clone(),
                }
            });
            let sooner = |a: &Row, b: &Row| a.prediction.time_us.total_cmp(&b.prediction.time_us);
            rows.min_by(sooner).expect("there is an algorithm")
        };
        Ok(Sweep::new(topology, gpus, sizes.iter().map(row).collect()))
    }

    /// Of each algorithm that is asked for and can run.
    fn limits(&self, topology: &Topology, gpus: usize) -> Result<Vec<Limit>> {
        let (name, failure) = (topology.name(), self.failed.clone().map(Change::Fail));
        let can_reduce = topology.chip().is_ok_and(|chip| chip.has(Feature::Groups));
        if self.algorithm == Algorithm::Sharp && !can_reduce {
            refuse!("{name} has no switches that reduce; its algorithm is `ring`");
        }
        if topology.switches() == 0 {
            let faults =
                failure.iter().try_fold(Faults::none(topology), |all, it| all.after(it))?;
            return Ok(vec![direct::rings(&faults, gpus)?]);
        }
        let mut manager = Manager::new(topology, 0)?;
        let start = Change::Add(vec![Job::new("all-reduce", &format!("0-{}", gpus - 1))]);
        [start].iter().chain(&failure).try_for_each(|change| manager.apply(change).map(drop))?;
        let job = &manager.jobs()[0];
        if !job.cut_off().is_empty() {
            refuse!(
                "failed parts have cut off {}",
                format_runs("gpu", job.cut_off().iter().copied())
            );
        }
        if self.algorithm == Algorithm::Sharp && job.has_lost_its_groups() {
            refuse!("no tree reaches all the GPUs any more; only `ring` is left");
        }
        let has_trees = can_reduce && !job.has_lost_its_groups();
        let ring = (self.algorithm != Algorithm::Sharp).then(|| loads::ring(&manager, job));
        let sharp =
            (self.algorithm != Algorithm::Ring && has_trees).then(|| loads::sharp(&manager, job));
        Ok(ring.into_iter().chain(sharp).collect())
    }

    /// In microseconds.
    fn predict(&self, gpu: &Gpu, limit: &Limit, gpus: usize, bytes: f64) -> f64 {
        let others = gpus as f64 - 1.0;
        let (startup, share, memory_passes) = match limit.algorithm {
            Algorithm::Sharp => {
                let waiting = 1.0 + gpu.member_cost * (limit.most_members as f64 - FITTED_GPUS);
                (gpu.startup_us, (gpu.sharp_share / waiting).min(1.0), 2.0)
            }
            // Half the start-up is taken to be the ring's steps. Each byte that passes is written
            // and read, and on the first lap the GPU's own is read too.
            _ => {
                let steps = others / (FITTED_GPUS - 1.0);
                (gpu.startup_us * (1.0 + steps) / 2.0, gpu.ring_share, 5.0 * others / gpus as f64)
            }
        };
        let us_per_byte = |gb_s: f64| 1e-3 / gb_s;
        let in_memory = memory_passes * us_per_byte(gpu.memory_gb_s);
        let from_host = if self.is_in_host_memory { us_per_byte(gpu.host_link_gb_s) } else { 0.0 };
        let streaming = bytes * (limit.us_per_byte / share).max(in_memory).max(from_host);
        startup + streaming + gpu.ramp_us * streaming / (gpu.ramp_us + streaming)
    }
}

/// The sizes of a sweep: `first`, and its doubles up to `last`.
pub fn doubling_sizes(first: u64, last: u64) -> Vec<u64> {
    let doubled = |&size: &u64| size.checked_mul(2).filter(|next| (1..=last).contains(next));
    std::iter::successors(Some(first), doubled).collect()
}
