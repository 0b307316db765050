//! What a manager knows.

use std::collections::BTreeMap;

use flitforge_models::bits::bits;
use flitforge_spec::Config;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::job::RunningJob;
use super::lock::Lock;
use super::memory::Pages;
use super::tables::Tables;
use crate::{Device, End, Faults, Topology};

/// What a fabric should be doing, and what its switches have been told.
#[derive(Clone, Debug)]
pub struct Manager {
    pub(super) faults: Faults,
    pub(super) chip: Config,
    pub(super) seed: u64,
    pub(super) boot: u64,
    pub(super) jobs: Vec<RunningJob>,
    pub(super) pages: Pages,
    /// By switch.
    pub(super) tables: Vec<Tables>,
    /// By switch: how often it has come back after a failure.
    pub(super) returns: Vec<u32>,
    pub(super) lock: Option<Lock>,
}

impl Manager {
    /// The first boot number that it has given to no switch.
    pub fn next_boot(&self) -> u64 {
        self.boot.wrapping_add(u64::from(self.returns.iter().copied().max().unwrap_or(0)) + 1)
    }

    /// The jobs that run, oldest first.
    pub fn jobs(&self) -> &[RunningJob] {
        &self.jobs
    }

    /// The system that it manages.
    pub fn topology(&self) -> &Topology {
        self.faults.topology()
    }

    /// For each set of jobs that could not be kept apart: the trunks that they share, by their
    /// lower ends.
    pub(crate) fn shared_trunks(&self) -> BTreeMap<Vec<&str>, Vec<End>> {
        let mut shared = BTreeMap::<_, Vec<_>>::new();
        for bundle in self.topology().bundles() {
            let leaf = bundle.switches[0];
            for port in bits(bundle.ports[0]) {
                let users = self.jobs.iter().filter(|job| job.trunks[leaf] >> port & 1 == 1);
                let users = Vec::from_iter(users.map(RunningJob::name));
                if users.len() > 1 {
                    shared.entry(users).or_default().push(Device::Switch(leaf).port(port));
                }
            }
        }
        shared
    }

    pub(crate) fn tables(&self, switch: usize) -> &Tables {
        &self.tables[switch]
    }

    pub(crate) fn page_table_bytes(&self) -> u64 {
        self.pages.bytes()
    }

    pub(super) fn job_of(&self, tenant: usize) -> Option<&RunningJob> {
        self.jobs.iter().find(|job| job.tenant == tenant)
    }

    pub(super) fn boot_of(&self, switch: usize) -> u64 {
        self.boot.wrapping_add(self.returns[switch].into())
    }

    /// The low word and the high one. A switch that comes back gets others, so they also tell which
    /// stage last set it up.
    pub(super) fn hash_seed(&self, switch: usize) -> [u32; 2] {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(switch as u64);
        random.set_word_pos(2 * u128::from(self.returns[switch]));
        [random.next_u32(), random.next_u32()]
    }
}
