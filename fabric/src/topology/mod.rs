//! A system's GPUs and switches, and the links between them.
//!
//! A **node** is some GPUs with one **leaf** switch in each **plane**. Planes share no switch. Within
//! one, the leaves are joined by **trunks**: to each other, or to **spines**.

mod device;
mod faults;
mod file;
mod names;
mod open;
mod parts;
mod plane;
mod timeouts;
mod wiring;

use std::ops::Range;
use std::sync::Arc;

use flitforge_spec::Config;
use flitforge_spec::packet::FLIT_BYTES;

pub use self::device::{Device, End};
pub use self::faults::Faults;
use self::file::Blueprint;
use self::names::Names;
use self::plane::PlaneShape;
use self::timeouts::Timeouts;
pub(super) use self::wiring::Bundle;
use self::wiring::Wiring;
use super::gpu::Gpu;
use super::{FabricError, Result};

/// A system that can be built. A clone shares its data.
#[derive(Clone, Debug)]
pub struct Topology {
    blueprint: Arc<Blueprint>,
    wiring: Arc<Wiring>,
    names: Arc<Names>,
}

impl Topology {
    /// The system's name, or its file's.
    pub fn name(&self) -> &str {
        &self.blueprint.name
    }

    /// How many GPUs it has.
    pub fn gpus(&self) -> usize {
        self.wiring.gpus.len()
    }

    /// How many switches it has.
    pub fn switches(&self) -> usize {
        self.wiring.switches.len()
    }

    /// What every switch is. An error if there are none.
    pub fn chip(&self) -> Result<&Config> {
        let problem = || format!("{} has no switches: its GPUs are wired directly", self.name());
        self.blueprint.chip.as_ref().ok_or_else(|| FabricError(problem()))
    }

    /// The cycles after which a group's request or a stalled GPU is given up.
    pub fn timeout(&self) -> u32 {
        self.blueprint.timeout
    }

    /// The least `timeout` that its file may give.
    pub fn least_timeout(&self) -> u32 {
        self.blueprint.least_timeout
    }

    /// By port, what `device` is wired to. Any further ports are spare.
    #[doc(hidden)]
    pub fn far_ends(&self, device: Device) -> &[End] {
        match device {
            Device::Gpu(gpu) => &self.wiring.gpus[gpu],
            Device::Switch(switch) => &self.wiring.switches[switch],
        }
    }

    /// Every link once, from its lower end: a GPU, or the lower switch.
    #[doc(hidden)]
    pub fn links(&self) -> impl Iterator<Item = [End; 2]> {
        let gpus = (0..self.gpus()).map(Device::Gpu);
        let devices = gpus.chain((0..self.switches()).map(Device::Switch));
        let ends = devices.flat_map(|device| {
            self.far_ends(device).iter().enumerate().map(move |(at, &far)| [device.port(at), far])
        });
        ends.filter(|[near, far]| near < far)
    }

    pub(super) fn far_end(&self, end: End) -> End {
        self.far_ends(end.device)[end.port]
    }

    pub(super) fn about(&self) -> &str {
        &self.blueprint.about
    }

    pub(super) fn gpu(&self) -> &Gpu {
        &self.blueprint.gpu
    }

    pub(super) fn timeouts(&self, plane: usize) -> Timeouts {
        let chip = self.blueprint.chip.as_ref().expect("a system with planes has a chip");
        Timeouts::of(self.timeout(), chip, &self.planes()[plane])
    }

    /// The byte address at which the page tables start, in the memory that the walkers read.
    pub(super) fn page_tables(&self) -> u64 {
        self.blueprint.page_tables
    }

    /// What one link carries each way, headers included.
    pub(super) fn link_gb_s(&self) -> f64 {
        let of_chip = |chip: &Config| chip.clock_ghz() * FLIT_BYTES as f64;
        self.blueprint.chip.as_ref().map_or(self.blueprint.direct.gb_s, of_chip)
    }

    pub(super) fn nodes(&self) -> usize {
        self.blueprint.nodes
    }

    pub(super) fn planes(&self) -> &[PlaneShape] {
        &self.blueprint.planes
    }

    pub(super) fn node_of(&self, gpu: usize) -> usize {
        gpu / self.blueprint.gpus_per_node
    }

    /// Each node of these ascending `gpus`, with those that are in it.
    pub(super) fn by_node<'a>(
        &self,
        gpus: &'a [usize],
    ) -> impl Iterator<Item = (usize, &'a [usize])> {
        let nodes = gpus.chunk_by(|&a, &b| self.node_of(a) == self.node_of(b));
        nodes.map(|in_node| (self.node_of(in_node[0]), in_node))
    }

    pub(super) fn nodes_of(&self, gpus: &[usize]) -> Vec<usize> {
        self.by_node(gpus).map(|(node, _)| node).collect()
    }

    pub(super) fn gpus_of(&self, node: usize) -> Range<usize> {
        node * self.blueprint.gpus_per_node..(node + 1) * self.blueprint.gpus_per_node
    }

    pub(super) fn leaf(&self, node: usize, plane: usize) -> usize {
        self.blueprint.leaf(node, plane)
    }

    pub(super) fn spines(&self, plane: usize) -> Range<usize> {
        self.blueprint.spines(plane)
    }

    pub(super) fn plane_of(&self, switch: usize) -> usize {
        self.wiring.plane_of[switch]
    }

    /// The plane's leaves, and then its spines.
    pub(super) fn switches_of(&self, plane: usize) -> impl Iterator<Item = usize> {
        (0..self.nodes()).map(move |node| self.leaf(node, plane)).chain(self.spines(plane))
    }

    /// The ports of its leaf in `plane` that `gpu` is wired to.
    pub(super) fn access_ports(&self, gpu: usize, plane: usize) -> Range<usize> {
        let (place, links) = (gpu % self.blueprint.gpus_per_node, self.planes()[plane].links);
        place * links..(place + 1) * links
    }

    /// All the trunks between two switches, if there are any.
    pub(super) fn bundle(&self, a: usize, b: usize) -> Option<&Bundle> {
        self.wiring.bundles.get(&[a.min(b), a.max(b)])
    }

    /// The ports of the switch `from` that are wired to the switch `to`.
    pub(super) fn ports_toward(&self, from: usize, to: usize) -> u128 {
        self.bundle(from, to).map_or(0, |bundle| bundle.ports[usize::from(from > to)])
    }

    pub(super) fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.wiring.bundles.values()
    }

    /// Whether the link at `end` is a trunk with FEC.
    pub(super) fn has_fec(&self, end: End) -> bool {
        match (end.device, self.far_end(end).device) {
            (Device::Switch(switch), Device::Switch(_)) => self.planes()[self.plane_of(switch)].fec,
            _ => false,
        }
    }
}
