//! How one `timeout` is shared out among the registers, and the least that a healthy fabric needs.

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{GROUP_SLOTS, MAX_PACKET_FLITS};
use flitforge_spec::registers::LINK_TIMEOUT;

use super::plane::PlaneShape;

/// A link's round trip, and three tries after errors.
const LINK_TRIPS: usize = 4;
/// What the page-table memory may take for one read.
const MEMORY_CYCLES: usize = 256;
/// What a GPU may take to answer a copy.
const ANSWER_CYCLES: usize = 1024;

/// In cycles, for the switches of one plane. Each is half of the one before, so that what gives up is
/// the step next to the cause.
pub(crate) struct Timeouts {
    pub at_gpus: u32,
    /// For group requests that come in by a trunk, at the root and beyond it.
    pub toward_root: u32,
    pub from_root: u32,
    pub walk: u32,
    /// At GPUs. In a tree, another tenant's requests may wait behind a stalled one's copies.
    pub stall: u32,
}

impl Timeouts {
    pub(super) fn of(timeout: u32, chip: &Config, plane: &PlaneShape) -> Self {
        let part = shortest_part(chip, plane) as u32;
        let walk = timeout / part / 2;
        let stall = if part > 1 { walk } else { timeout };
        Self { at_gpus: timeout, toward_root: timeout / 2, from_root: timeout / 4, walk, stall }
    }
}

/// The `timeout` ÷ this is the shortest for a group request in `plane`.
fn shortest_part(chip: &Config, plane: &PlaneShape) -> usize {
    if chip.has(Feature::Groups) && plane.trunks + plane.uplinks > 0 { 4 } else { 1 }
}

/// The least `timeout` in which every step of a request in `plane` has time for all that it may meet.
pub(super) fn least(
    chip: &Config,
    plane: &PlaneShape,
    nodes: usize,
    gpus_per_node: usize,
) -> usize {
    let only_with = |feature, cycles| if chip.has(feature) { cycles } else { 0 };
    let link = LINK_TRIPS * LINK_TIMEOUT.reset.of(chip) as usize;
    // Two reads, each behind one of every other port. `WALK_TIMEOUT` is half of a step.
    let walk = only_with(Feature::Translation, 2 * 2 * (MEMORY_CYCLES + chip.ports()));
    // What one sender can put in a copy's way: its link's buffer, and a long packet in each slot.
    let backlog = chip.link_buffer_flits() + GROUP_SLOTS * MAX_PACKET_FLITS;
    let step =
        |senders| link + walk + only_with(Feature::Groups, ANSWER_CYCLES + senders * backlog);

    let at_leaf = gpus_per_node * plane.links + (nodes - 1) * plane.trunks + plane.uplinks;
    let at_spine = nodes * plane.uplinks.div_ceil(plane.spines.max(1));
    let in_one_switch = shortest_part(chip, plane) * step(at_leaf.max(at_spine));
    in_one_switch.max(step(nodes * gpus_per_node))
}
