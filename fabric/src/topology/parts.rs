//! The names of parts and of groups of them.

use std::collections::{BTreeMap, BTreeSet};

use flitforge_spec::text;

use super::Topology;
use super::device::Device;
use super::file::PartName;
use super::names::{Names, Part, Series};
use crate::input::{folded, list, within};
use crate::{Result, refuse};

impl Names {
    pub fn of(topology: &Topology) -> Result<Self> {
        let series = [
            ("gpu", Series::Gpus(1)),
            ("switch", Series::Switches(1)),
            ("node", Series::Nodes(1)),
            ("plane", Series::Planes),
        ];
        let series = series.map(|(stem, series)| (stem.to_owned(), series)).into();
        let mut names = Self { series, lists: BTreeMap::new() };
        for part in &topology.blueprint.parts {
            names.define(topology, part).map_err(|error| error.at(&part.place))?;
        }
        Ok(names)
    }

    fn define(&mut self, topology: &Topology, part: &PartName) -> Result<()> {
        let name = part.name.as_str();
        let is_word = name.starts_with(char::is_alphabetic)
            && name.chars().all(|each| each.is_alphanumeric() || "-_.".contains(each));
        if !is_word {
            refuse!("`{name}` is not a name of a letter and then letters, digits, `-`, `_` or `.`");
        }
        let key = folded(name);
        let is_member = numbered(&key).is_some_and(|(stem, _)| self.series.contains_key(stem))
            && self.devices(topology, name).is_ok();
        if is_member
            || key == "all"
            || self.lists.contains_key(&key)
            || self.series.contains_key(&key)
        {
            refuse!("`{name}` names a part already");
        }
        let size = |key, size| within(key, size, 1..=1 << 16);
        let series = match (part.gpus, part.switches, part.nodes, part.of.is_empty()) {
            (Some(gpus), None, None, true) => Series::Gpus(size("gpus", gpus)?),
            (None, Some(switches), None, true) => Series::Switches(size("switches", switches)?),
            (None, None, Some(nodes), true) => Series::Nodes(size("nodes", nodes)?),
            (None, None, None, false) => {
                self.lists.insert(key, self.select(topology, &part.of)?);
                return Ok(());
            }
            _ => refuse!("`{name}` needs just one of `gpus`, `switches`, `nodes` and `of`"),
        };
        if name.ends_with(|last: char| last.is_ascii_digit()) {
            refuse!("`{name}` ends in a digit, which would run into its members' numbers");
        }
        self.series.insert(key, series);
        Ok(())
    }

    fn select(&self, topology: &Topology, names: &str) -> Result<BTreeSet<Part>> {
        let mut parts = BTreeSet::new();
        for name in names
            .split(|each: char| each == ',' || each.is_whitespace())
            .filter(|name| !name.is_empty())
        {
            parts.extend(self.named(topology, name)?);
        }
        if parts.is_empty() {
            refuse!("`{names}` names no part; write names such as `gpu0-7` or `switch3`");
        }
        Ok(parts)
    }

    fn named(&self, topology: &Topology, name: &str) -> Result<BTreeSet<Part>> {
        if let Some(list) = self.lists.get(&folded(name)) {
            return Ok(list.clone());
        }
        if name.eq_ignore_ascii_case("all") {
            return Ok((0..topology.gpus()).map(|gpu| Part::Device(Device::Gpu(gpu))).collect());
        }
        let Some((device, port)) = name.split_once(':') else {
            return Ok(self.devices(topology, name)?.into_iter().map(Part::Device).collect());
        };
        let ([device], Some(("", [first, last]))) =
            (&self.devices(topology, device)?[..], numbered(port))
        else {
            refuse!("`{name}` is not a link, which is one device and its port, as in `switch3:12`")
        };
        let far_ends = topology.far_ends(*device);
        if last >= far_ends.len() {
            refuse!("there is no link `{name}`: {device} has links 0 to {}", far_ends.len() - 1);
        }
        Ok((first..=last).map(|port| Part::Link(device.port(port).min(far_ends[port]))).collect())
    }

    fn devices(&self, topology: &Topology, name: &str) -> Result<Vec<Device>> {
        let Some((stem, [first, last])) = numbered(name) else {
            let series = self.series.keys().map(|stem| format!("{stem}N"));
            let known = series.chain(self.lists.keys().cloned());
            refuse!("there is no part `{name}`; there are {}", list(known))
        };
        let stem = if stem.is_empty() { "gpu" } else { stem };
        let Some((stem, &series)) = self.series.get_key_value(&folded(stem)) else {
            let known = Vec::from_iter(self.series.keys().map(String::as_str));
            refuse!("{}", text::unknown("kind of part", stem, &known))
        };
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
    pub(super) fn parts_named(&self, names: &str) -> Result<BTreeSet<Part>> {
        self.names.select(self, names)
    }

    /// The GPUs among the parts that `names` gives, in ascending order.
    pub(crate) fn gpus_named(&self, names: &str) -> Result<Vec<usize>> {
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
