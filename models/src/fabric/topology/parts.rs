//! The names of parts and of groups of them.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::file::within;
use super::{Device, End, Topology};
use crate::fabric::input::{list, look_up, words};
use crate::fabric::{Result, refuse};

/// An entry of `[[parts]]`: a numbered series such as `tray0`, `tray1`, or one name for a list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PartName {
    pub name: String,
    pub gpus: Option<usize>,
    pub switches: Option<usize>,
    pub nodes: Option<usize>,
    #[serde(default, deserialize_with = "words")]
    pub of: String,
    #[serde(skip)]
    pub place: String,
}

impl PartName {
    pub fn suits_any_planes(&self) -> bool {
        self.gpus.or(self.nodes).is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Device(Device),
    /// By its lower end.
    Link(End),
}

/// What the members of a numbered series consist of, and how many of those each has.
#[derive(Clone, Copy)]
enum Series {
    Gpus(usize),
    Switches(usize),
    Nodes(usize),
    Planes,
}

/// Some of a topology's names: the built-in ones, and those of its first entries of `[[parts]]`.
struct Names<'a> {
    topology: &'a Topology,
    series: Vec<(&'a str, Series)>,
    lists: Vec<(&'a str, BTreeSet<Part>)>,
}

impl<'a> Names<'a> {
    fn of(topology: &'a Topology) -> Result<Self> {
        let series = vec![
            ("gpu", Series::Gpus(1)),
            ("switch", Series::Switches(1)),
            ("node", Series::Nodes(1)),
            ("plane", Series::Planes),
        ];
        let mut names = Self { topology, series, lists: Vec::new() };
        for part in &topology.blueprint.parts {
            names.define(part).map_err(|error| error.at(&part.place))?;
        }
        Ok(names)
    }

    fn define(&mut self, part: &'a PartName) -> Result<()> {
        let name = part.name.as_str();
        let is_word = name.starts_with(char::is_alphabetic)
            && name.chars().all(|each| each.is_alphanumeric() || "-_.".contains(each));
        if !is_word {
            refuse!("`{name}` is not a name of a letter and then letters, digits, `-`, `_` or `.`");
        }
        if self.named(name).is_ok() || look_up("", name, &self.series).is_ok() {
            refuse!("`{name}` names a part already");
        }
        let size = |key, size| within(key, size, 1..=1 << 16);
        let series = match (part.gpus, part.switches, part.nodes, part.of.is_empty()) {
            (Some(gpus), None, None, true) => Series::Gpus(size("gpus", gpus)?),
            (None, Some(switches), None, true) => Series::Switches(size("switches", switches)?),
            (None, None, Some(nodes), true) => Series::Nodes(size("nodes", nodes)?),
            (None, None, None, false) => {
                self.lists.push((name, self.select(&part.of)?));
                return Ok(());
            }
            _ => refuse!("`{name}` needs just one of `gpus`, `switches`, `nodes` and `of`"),
        };
        if name.ends_with(|last: char| last.is_ascii_digit()) {
            refuse!("`{name}` ends in a digit, which would run into its members' numbers");
        }
        self.series.push((name, series));
        Ok(())
    }

    fn select(&self, names: &str) -> Result<BTreeSet<Part>> {
        let mut parts = BTreeSet::new();
        for name in names.split([',', ' ']).filter(|name| !name.is_empty()) {
            parts.extend(self.named(name)?);
        }
        if parts.is_empty() {
            refuse!("`{names}` names no part; write names such as `gpu0-7` or `switch3`");
        }
        Ok(parts)
    }

    fn named(&self, name: &str) -> Result<BTreeSet<Part>> {
        if let Ok((_, list)) = look_up("", name, &self.lists) {
            return Ok(list.clone());
        }
        if name.eq_ignore_ascii_case("all") {
            return Ok((0..self.topology.gpus())
                .map(|gpu| Part::Device(Device::Gpu(gpu)))
                .collect());
        }
        let Some((device, port)) = name.split_once(':') else {
            return Ok(self.devices(name)?.into_iter().map(Part::Device).collect());
        };
        let ([device], Some(("", [first, last]))) = (&self.devices(device)?[..], numbered(port))
        else {
            refuse!("`{name}` is not a link, which is one device and its port, as in `switch3:12`")
        };
        let far_ends = self.topology.far_ends(*device);
        if last >= far_ends.len() {
            refuse!("there is no link `{name}`: {device} has links 0 to {}", far_ends.len() - 1);
        }
        Ok((first..=last).map(|port| Part::Link(device.port(port).min(far_ends[port]))).collect())
    }

    fn devices(&self, name: &str) -> Result<Vec<Device>> {
        let topology = self.topology;
        let Some((stem, [first, last])) = numbered(name) else {
            let series = self.series.iter().map(|(stem, _)| format!("{stem}N"));
            let known = series.chain(self.lists.iter().map(|(name, _)| name.to_string()));
            refuse!("there is no part `{name}`; there are {}", list(known))
        };
        let stem = if stem.is_empty() { "gpu" } else { stem };
        let (stem, &series) = look_up("kind of part", stem, &self.series)?;
        let (size, total) = match series {
            Series::Gpus(size) => (size, topology.gpus()),
            Series::Switches(size) => (size, topology.switches()),
            Series::Nodes(size) => (size, topology.nodes()),
            Series::Planes => (1, topology.planes().len()),
        };
        let (count, system) = (total.div_ceil(size), topology.name());
        if last >= count {
            refuse!("there is no {stem}{last}: {system} has {count} of those, numbered from 0");
        }
        let devices = |unit| match series {
            Series::Gpus(_) => vec![Device::Gpu(unit)],
            Series::Switches(_) => vec![Device::Switch(unit)],
            Series::Planes => topology.switches_of(unit).map(Device::Switch).collect(),
            Series::Nodes(_) => {
                let leaves = (0..topology.planes().len()).map(|plane| topology.leaf(unit, plane));
                topology.gpus_of(unit).map(Device::Gpu).chain(leaves.map(Device::Switch)).collect()
            }
        };
        Ok((first * size..total.min((last + 1) * size)).flat_map(devices).collect())
    }
}

/// Splits `tray2` or `tray2-5` into the stem and the first and last number.
fn numbered(name: &str) -> Option<(&str, [usize; 2])> {
    fn split(name: &str) -> Option<(&str, usize)> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
    let (stem, last) = split(name)?;
    let (stem, first) = stem.strip_suffix('-').and_then(split).unwrap_or((stem, last));
    (first <= last).then_some((stem, [first, last]))
}

impl Topology {
    pub(super) fn check_part_names(&self) -> Result<()> {
        Names::of(self).map(drop)
    }

    pub(super) fn parts_named(&self, names: &str) -> Result<BTreeSet<Part>> {
        Names::of(self)?.select(names)
    }

    /// The GPUs among the parts that `names` gives, in ascending order.
    pub(in crate::fabric) fn gpus_named(&self, names: &str) -> Result<Vec<usize>> {
        let gpus = self.parts_named(names)?.into_iter().filter_map(|part| match part {
            Part::Device(Device::Gpu(gpu)) => Some(gpu),
            _ => None,
        });
        match Vec::from_iter(gpus) {
            gpus if gpus.is_empty() => refuse!("`{names}` has no GPU"),
            gpus => Ok(gpus),
        }
    }
}
