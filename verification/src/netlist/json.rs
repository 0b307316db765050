//! The format of Yosys's `write_json`.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};

/// Each value is binary digits with the highest first, or else text.
pub type Settings = IndexMap<String, String>;

#[derive(Deserialize)]
pub struct Module {
    #[serde(default)]
    pub attributes: Settings,
    pub ports: IndexMap<String, Port>,
    #[serde(default)]
    pub cells: IndexMap<String, Cell>,
    #[serde(default, rename = "netnames")]
    pub nets: IndexMap<String, Net>,
}

#[derive(Deserialize)]
pub struct Port {
    pub direction: Direction,
    pub bits: Vec<Bit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Deserialize)]
pub struct Cell {
    /// A module's name, or one of Yosys's own kinds.
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub parameters: Settings,
    #[serde(default)]
    pub attributes: Settings,
    pub connections: IndexMap<String, Vec<Bit>>,
}

#[derive(Deserialize)]
pub struct Net {
    pub bits: Vec<Bit>,
    #[serde(default)]
    pub attributes: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bit {
    /// Numbered within its module.
    Wire(usize),
    Constant(bool),
    Unknown,
    Floating,
}

impl Bit {
    pub fn wire(&self) -> Option<usize> {
        match *self {
            Self::Wire(number) => Some(number),
            _ => None,
        }
    }
}

impl Port {
    pub fn is_input(&self) -> bool {
        self.direction == Direction::Input
    }
}

impl Direction {
    /// As the other side of the port sees it.
    pub fn facing(self) -> Self {
        match self {
            Self::Input => Self::Output,
            Self::Output => Self::Input,
            Self::Inout => Self::Inout,
        }
    }
}

impl Module {
    /// Yosys takes a module that has only ports for one whose body is elsewhere.
    pub fn has_body(&self) -> bool {
        !self.attributes.contains_key("blackbox")
    }

    pub fn is_library_cell(&self) -> bool {
        self.attributes.contains_key("library_cell")
    }

    /// Those that are wanted, as they stand in the source.
    pub fn cells_in_order(&self, is_wanted: impl Fn(&Cell) -> bool) -> Vec<(&String, &Cell)> {
        let line = |cell: &Cell| {
            let (_, place) = cell.attributes.get("src")?.split('|').next()?.rsplit_once(':')?;
            place.split('.').next()?.parse::<usize>().ok()
        };
        let mut cells = Vec::from_iter(self.cells.iter().filter(|(_, cell)| is_wanted(cell)));
        cells.sort_by_cached_key(|(_, cell)| line(cell));
        cells
    }

    /// How its ports differ from those of `other`, which is called by the second name.
    pub fn port_differences(&self, other: &Self, names: [&str; 2]) -> Vec<String> {
        let shape = |module: &Self, name: &str| match module.ports.get(name) {
            Some(port) => format!("{:?} [{}]", port.direction, port.bits.len()).to_lowercase(),
            None => "missing".to_owned(),
        };
        let extra = other.ports.keys().filter(|name| !self.ports.contains_key(*name));
        let differences = self.ports.keys().chain(extra).filter_map(|port| {
            let ([ours, theirs], [us, them]) = ([self, other].map(|m| shape(m, port)), names);
            (ours != theirs).then(|| format!("`{port}` is {ours} in {us}, and {theirs} in {them}"))
        });
        differences.collect()
    }
}

impl Cell {
    pub fn is_memory(&self) -> bool {
        self.kind == "$mem_v2"
    }

    /// 0 if it has no such parameter.
    pub fn number(&self, parameter: &str) -> usize {
        let digits = self.parameters.get(parameter).map_or("", String::as_str);
        usize::from_str_radix(digits, 2).unwrap_or(0)
    }

    pub fn bits(&self, port: &str) -> &[Bit] {
        self.connections.get(port).map_or(&[], Vec::as_slice)
    }

    /// A memory's size, ports and first contents: all but its name.
    pub fn shape(&self) -> impl Iterator<Item = (&String, &String)> {
        self.parameters.iter().filter(|&(name, _)| name != "MEMID")
    }
}

/// A bit of binary digits, unless it is X or beyond them.
pub fn digit(digits: Option<&String>, index: usize) -> Option<bool> {
    match digits?.bytes().nth_back(index)? {
        b'0' => Some(false),
        b'1' => Some(true),
        _ => None,
    }
}

/// Whether the user gave this name, and not Yosys.
pub fn is_public(name: &str) -> bool {
    !name.starts_with('$')
}

impl<'de> Deserialize<'de> for Bit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BitVisitor)
    }
}

struct BitVisitor;

impl Visitor<'_> for BitVisitor {
    type Value = Bit;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a wire's number, 0, 1, x or z")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Bit, E> {
        Ok(Bit::Wire(number as usize))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Bit, E> {
        match text {
            "0" | "1" => Ok(Bit::Constant(text == "1")),
            "x" => Ok(Bit::Unknown),
            "z" => Ok(Bit::Floating),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
