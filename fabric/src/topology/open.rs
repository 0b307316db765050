//! Makes a topology of a published system, a file or a text.

use std::path::Path;
use std::sync::Arc;

use flitforge_spec::text::Source;

use super::Topology;
use super::file::Blueprint;
use super::names::Names;
use super::wiring::Wiring;
use crate::input::look_up;
use crate::{FabricError, Result, refuse};

macro_rules! systems {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../systems/", $name, ".toml")))),*]
    };
}

const SYSTEMS: [(&str, &str); 8] = systems![
    "dgx1",
    "dgx2",
    "dgx-a100",
    "dgx-h100",
    "nvlink-network-256",
    "nvl72",
    "nvl36x2",
    "nvl576"
];

impl Topology {
    /// The names of the published systems.
    pub fn names() -> impl Iterator<Item = &'static str> {
        SYSTEMS.iter().map(|(name, _)| *name)
    }

    /// The published system of this name.
    pub fn named(name: &str) -> Result<Self> {
        Self::open(Path::new(look_up("system", name, &SYSTEMS)?.0), &[])
    }

    /// The published system that `system` names, or else the one in that file, with `KEY=VALUE`
    /// settings applied to its chip.
    pub fn open(system: &Path, settings: &[&str]) -> Result<Self> {
        let source = match look_up("system", &system.to_string_lossy(), &SYSTEMS) {
            Ok((name, &text)) => Source::new(name, text),
            Err(unknown) if system.extension().is_none() && !system.exists() => {
                refuse!("{unknown}, and no such file")
            }
            Err(_) => Source::read(system).map_err(FabricError::new)?,
        };
        Self::build(Blueprint::read(&source, settings)?)
    }

    /// The system that a TOML `text` describes.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::build(Blueprint::read(&Source::new(name, text), &[])?)
    }

    /// The same GPUs with only one of the planes, whose switches are numbered anew.
    pub fn only_plane(&self, plane: usize) -> Result<Self> {
        Self::build(self.blueprint.only_plane(plane)?)
    }

    fn build(blueprint: Blueprint) -> Result<Self> {
        let wiring = Wiring::new(&blueprint)?.into();
        let unnamed = Self { wiring, blueprint: blueprint.into(), names: Arc::default() };
        Ok(Self { names: Names::of(&unnamed)?.into(), ..unnamed })
    }
}
