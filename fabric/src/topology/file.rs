//! The topology file, and the checks on each of its values.

use std::ops::Range;

use flitforge_spec::Config;
use flitforge_spec::config::{Draft, Feature, preset_names};
use flitforge_spec::packet::MAX_ENDPOINTS;
use flitforge_spec::pages::{FRAME_BYTES, MEMORY_ADDRESS_BITS};
use flitforge_spec::registers::GROUP_TIMEOUT;
use flitforge_spec::text::Source;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::plane::{MAX_GPU_LINKS, PlaneShape};
use super::timeouts;
use crate::gpu::Gpu;
use crate::input::{Keys, Size, look_up, parse, within, words};
use crate::{FabricError, Result, refuse};

const MAX_SWITCHES: usize = 2048;
/// The rings of such a system are found by search.
const MAX_DIRECT_GPUS: usize = 16;
/// Enough to name every GPU, node and switch.
const MAX_PARTS: usize = 2 * MAX_ENDPOINTS + MAX_SWITCHES;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Option<IgnoredAny>,
    #[serde(default)]
    about: String,
    nodes: Option<Spanned<usize>>,
    gpus_per_node: Spanned<usize>,
    timeout: Option<Spanned<usize>>,
    page_tables: Option<Spanned<Size>>,
    #[serde(default)]
    gpu: Keys,
    chip: Option<Keys>,
    #[serde(default)]
    planes: Vec<Spanned<PlaneShape>>,
    direct: Option<Spanned<DirectLinks>>,
    #[serde(default)]
    parts: Vec<Spanned<PartName>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `gb_s` and `links`")]
struct DirectLinks {
    gb_s: Spanned<f64>,
    /// Not as pairs, which would drop a third number in silence.
    links: Vec<Spanned<Vec<usize>>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Direct {
    pub gb_s: f64,
    pub links: Vec<[usize; 2]>,
}

/// A file whose values are each in range. Whether the links fit the chip is left to the wiring.
#[derive(Clone, Debug)]
pub(super) struct Blueprint {
    pub name: String,
    pub about: String,
    pub nodes: usize,
    pub gpus_per_node: usize,
    /// Of `gpus_per_node`.
    pub place: String,
    pub timeout: u32,
    pub least_timeout: u32,
    pub page_tables: u64,
    pub gpu: Gpu,
    pub chip: Option<Config>,
    /// One entry for each plane.
    pub planes: Vec<PlaneShape>,
    pub direct: Direct,
    pub parts: Vec<PartName>,
}

impl Blueprint {
    pub fn read(source: &Source, settings: &[&str]) -> Result<Self> {
        let (file, name): (File, _) = (parse(source)?, source.name());
        let number = |key, value: &Spanned<usize>, allowed| {
            within(key, *value.get_ref(), allowed).map_err(|error| error.at(source.place(value)))
        };
        let nodes = file.nodes.map_or(Ok(1), |it| number("nodes", &it, 1..=MAX_ENDPOINTS))?;
        let gpus_per_node = number("gpus_per_node", &file.gpus_per_node, 1..=MAX_ENDPOINTS)?;
        let (gpus, place) = (nodes * gpus_per_node, source.place(&file.gpus_per_node));
        within("nodes × gpus_per_node", gpus, 2..=MAX_ENDPOINTS).map_err(|it| it.at(&place))?;

        let (chip, direct) = match (&file.direct, file.planes.is_empty()) {
            (None, false) => {
                (Some(chip(source, file.chip.unwrap_or_default(), settings)?), Direct::default())
            }
            (Some(direct), true) if file.chip.is_none() && settings.is_empty() => {
                (None, Direct::read(source, direct, gpus)?)
            }
            (Some(_), true) => refuse!("{name} has no switches, so `chip` keys have no effect"),
            _ => refuse!("{name} needs either [[planes]] of switches or [direct] links"),
        };
        let mut planes = Vec::new();
        for plane in file.planes {
            let plane = PlaneShape { place: source.place(&plane), ..plane.into_inner() };
            let count = plane.check(nodes).map_err(|error| error.at(&plane.place))?;
            planes.extend(vec![plane.clone(); count]);
            let links = planes.iter().map(|plane| plane.links).sum();
            let switches = planes.iter().map(|plane| nodes + plane.spines).sum();
            within("the number of a GPU's links", links, 1..=MAX_GPU_LINKS)
                .and(within("the number of switches", switches, 0..=MAX_SWITCHES))
                .map_err(|error| error.at(&plane.place))?;
        }
        if let Some(extra) = file.parts.get(MAX_PARTS) {
            let (place, count) = (source.place(extra), file.parts.len());
            refuse!("{place}: the number of parts is {count}, and must be at most {MAX_PARTS}");
        }

        let least = |plane| Some(timeouts::least(chip.as_ref()?, plane, nodes, gpus_per_node));
        let least_timeout = planes.iter().filter_map(least).max().unwrap_or(0) as u32;
        let timeout = match &file.timeout {
            Some(cycles) if *cycles.get_ref() < least_timeout as usize => refuse!(
                "{}: `timeout` is {cycles}, and must be at least {least_timeout}: in less, this \
                 system can time out with nothing wrong",
                source.place(cycles)
            ),
            Some(cycles) => number("timeout", cycles, 1..=u32::MAX as usize)? as u32,
            None => chip.as_ref().map_or(0, |chip| GROUP_TIMEOUT.reset.of(chip)).max(least_timeout),
        };
        let page_tables = file.page_tables.as_ref().map_or(0, |address| address.get_ref().0);
        if let Some(value) = &file.page_tables
            && (page_tables % FRAME_BYTES as u64 != 0 || page_tables >> MEMORY_ADDRESS_BITS != 0)
        {
            refuse!(
                "{}: `page_tables` is {page_tables:#x}, not a multiple of 4 KiB below 16 TiB",
                source.place(value)
            );
        }
        let placed =
            |part: Spanned<PartName>| PartName { place: source.place(&part), ..part.into_inner() };
        Ok(Self {
            name: name.to_owned(),
            about: file.about,
            nodes,
            gpus_per_node,
            place,
            timeout,
            least_timeout,
            page_tables,
            gpu: Gpu::new(source, file.gpu)?,
            chip,
            planes,
            direct,
            parts: file.parts.into_iter().map(placed).collect(),
        })
    }

    pub fn only_plane(&self, plane: usize) -> Result<Self> {
        let (name, planes) = (&self.name, self.planes.len());
        let Some(shape) = self.planes.get(plane) else {
            refuse!("{name} has no plane {plane}: it has {planes}, numbered from 0")
        };
        Ok(Self {
            name: format!("plane {plane} of {name}"),
            planes: vec![shape.clone()],
            parts: self.parts.iter().filter(|part| part.suits_any_planes()).cloned().collect(),
            ..self.clone()
        })
    }

    pub fn leaf(&self, node: usize, plane: usize) -> usize {
        node * self.planes.len() + plane
    }

    pub fn spines(&self, plane: usize) -> Range<usize> {
        let earlier: usize = self.planes[..plane].iter().map(|plane| plane.spines).sum();
        let first = self.nodes * self.planes.len() + earlier;
        first..first + self.planes[plane].spines
    }
}

fn chip(source: &Source, keys: Keys, more: &[&str]) -> Result<Config> {
    let Some(preset) = keys.get("preset") else {
        let presets = Vec::from_iter(preset_names()).join(", ");
        refuse!("{} needs `chip.preset`: one of {presets}", source.name())
    };
    let name = preset.get_ref().as_str().map_or_else(|| preset.to_string(), str::to_owned);
    let presets = Vec::from_iter(preset_names().zip(0..));
    let (name, _) = look_up("preset", &name, &presets).map_err(|it| it.at(source.place(preset)))?;
    let mut draft = Draft::preset(name).map_err(FabricError::new)?;
    for (key, value) in keys.iter().filter(|(key, _)| *key != "preset") {
        let (place, value) = (source.place(value), value.get_ref().clone());
        draft = draft.set_at(place, key, value).map_err(FabricError::new)?;
    }
    let chip = more.iter().try_fold(draft, |draft, setting| draft.set(setting));
    let chip = chip.and_then(Draft::finish).map_err(FabricError::new)?;
    if !chip.has(Feature::Links) {
        let place = keys.get("port_interface").map_or(source.name().into(), |it| source.place(it));
        refuse!("{place}: the chips of a fabric need `port_interface = \"link\"`");
    }
    Ok(chip)
}

impl Direct {
    fn read(source: &Source, table: &Spanned<DirectLinks>, gpus: usize) -> Result<Self> {
        let at_table = |error: FabricError| error.at(source.place(table));
        within("the number of GPUs", gpus, 2..=MAX_DIRECT_GPUS).map_err(at_table)?;
        let DirectLinks { gb_s, links } = table.get_ref();
        if !(0.001..=1e6).contains(gb_s.get_ref()) {
            refuse!("{}: `gb_s` is {gb_s}, and must be 0.001 to 1000000", source.place(gb_s));
        }
        let pair = |link: &Spanned<Vec<usize>>| match link.get_ref()[..] {
            [a, b] if a != b && a.max(b) < gpus => Ok([a, b]),
            ref ends => {
                let (place, last) = (source.place(link), gpus - 1);
                refuse!("{place}: the link {ends:?} does not join two of the GPUs 0 to {last}")
            }
        };
        let links = links.iter().map(pair).collect::<Result<Vec<_>>>()?;
        for gpu in 0..gpus {
            let its_own = links.iter().filter(|link| link.contains(&gpu)).count();
            within(&format!("the number of gpu{gpu}'s links"), its_own, 1..=MAX_GPU_LINKS)
                .map_err(at_table)?;
        }
        Ok(Self { gb_s: *gb_s.get_ref(), links })
    }
}

/// An entry of `[[parts]]`: a numbered series such as `tray0`, `tray1`, or one name for a list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `name`")]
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
