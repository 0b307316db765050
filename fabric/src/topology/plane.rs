//! How one plane is wired: an entry of `[[planes]]`.

use flitforge_spec::config::MAX_PORTS;
use serde::Deserialize;

use crate::input::within;
use crate::{Result, refuse};

/// A GPU's links are a set in 128 bits, as a switch's ports are.
pub(super) const MAX_GPU_LINKS: usize = MAX_PORTS;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `links`")]
pub(crate) struct PlaneShape {
    pub(super) count: Option<usize>,
    /// From each GPU to its leaf.
    pub links: usize,
    /// Between each two leaves.
    #[serde(default)]
    pub trunks: usize,
    /// From each leaf to all spines together.
    #[serde(default)]
    pub uplinks: usize,
    #[serde(default)]
    pub spines: usize,
    #[serde(default)]
    pub fec: bool,
    #[serde(skip)]
    pub place: String,
}

impl PlaneShape {
    /// Returns how many planes it stands for.
    pub(super) fn check(&self, nodes: usize) -> Result<usize> {
        let &Self { links, trunks, uplinks, spines, fec, .. } = self;
        within("links", links, 1..=MAX_PORTS)?;
        within("trunks", trunks, 0..=MAX_PORTS)?;
        within("uplinks", uplinks, 0..=MAX_PORTS)?;
        match (trunks > 0, uplinks > 0 || spines > 0) {
            (true, true) => refuse!("a plane has `trunks`, or `uplinks` and `spines`, not both"),
            (false, false) if fec => refuse!("`fec` is for trunks, and this plane has none"),
            (false, false) => {}
            _ if nodes == 1 => refuse!("trunks and spines join nodes, and `nodes` is 1"),
            (false, true) if spines == 0 || spines > uplinks => {
                refuse!("`spines` is {spines}, and must be from 1 to `uplinks`, which is {uplinks}")
            }
            _ => {}
        }
        within("count", self.count.unwrap_or(1), 1..=MAX_GPU_LINKS)
    }
}
