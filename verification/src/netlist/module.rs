//! A module as Yosys has it: wires, cells, and the connections between them.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};

/// Each value is binary digits with the highest first, or else text.
pub type Settings = IndexMap<String, String>;

#[derive(Clone, Default)]
pub struct Module {
    pub attributes: Settings,
    pub parameters: Settings,
    pub ports: IndexMap<String, Port>,
    pub cells: IndexMap<String, Cell>,
    pub nets: IndexMap<String, Net>,
    /// What is driven, and by what.
    pub connections: Vec<[Vec<Bit>; 2]>,
}

#[derive(Clone)]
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

#[derive(Clone, Default)]
pub struct Cell {
    /// A module's name, a library cell's, or one of Yosys's own kinds.
    pub kind: String,
    pub parameters: Settings,
    pub attributes: Settings,
    pub connections: IndexMap<String, Vec<Bit>>,
}

#[derive(Clone, Default)]
pub struct Net {
    /// The numbers of its bits. No two nets share one.
    pub wires: Range<usize>,
    /// The lower bound of its declaration.
    pub offset: i64,
    /// Whether that bound is the left one.
    pub is_ascending: bool,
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

    /// X or Z.
    pub fn is_neither_level(&self) -> bool {
        matches!(self, Self::Unknown | Self::Floating)
    }
}

impl Net {
    pub fn bits(&self) -> Vec<Bit> {
        self.wires.clone().map(Bit::Wire).collect()
    }

    /// The index by which the source knows the bit at `position`, counted from the lowest.
    pub fn index(&self, position: usize) -> i64 {
        let steps = if self.is_ascending { self.wires.len() - 1 - position } else { position };
        self.offset + steps as i64
    }
}

impl Port {
    pub fn is_input(&self) -> bool {
        self.direction == Direction::Input
    }
}

impl Module {
    /// Yosys takes a module that has only ports for one whose body is elsewhere.
    pub fn has_body(&self) -> bool {
        !self.attributes.contains_key("blackbox")
    }

    /// The bits of all its nets.
    pub fn wires(&self) -> usize {
        self.nets.last().map_or(0, |(_, net)| net.wires.end)
    }

    /// The net that has this wire, and the wire's position in it.
    pub fn net_of(&self, wire: usize) -> Option<(&String, &Net, usize)> {
        let (name, net) =
            self.nets.get_index(self.nets.partition_point(|_, it| it.wires.end <= wire))?;
        Some((name, net, wire - net.wires.start))
    }

    /// Those that are wanted, as they stand in the source.
    pub fn cells_in_order(&self, is_wanted: impl Fn(&Cell) -> bool) -> Vec<(&String, &Cell)> {
        let line = |cell: &Cell| {
            let (_, place) = cell.source().split('|').next()?.rsplit_once(':')?;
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

    /// Where it is in the text, as Yosys writes that.
    pub fn source(&self) -> &str {
        self.attributes.get("src").map_or("", String::as_str)
    }

    /// Whether it is a `===` or the like, and not just what an `if` or a `case` comes to.
    pub fn is_guard(&self, name: &str) -> bool {
        let has_unknown = |port| self.bits(port).iter().any(Bit::is_neither_level);
        // An X that is held against numbers is a value like any other.
        let tests_signal =
            || has_unknown("A") && self.bits("B").iter().any(|it| it.wire().is_some());
        matches!(self.kind.as_str(), "$eqx" | "$nex")
            && (!name.starts_with("$procmux") || has_unknown("B") || tests_signal())
    }

    /// Whether it is a flip-flop with an asynchronous load of what may be no constant.
    pub fn loads_signal(&self) -> bool {
        let loads =
            self.connections.iter().filter(|(pin, _)| *pin == "AD" || pin.starts_with("VALUE"));
        let mut bits = loads.flat_map(|(_, bits)| bits.iter().zip(self.bits("Q")));
        self.kind.starts_with('$')
            && bits.any(|(loaded, own)| loaded.wire().is_some() && loaded != own)
    }

    /// Whether it is a memory with two write ports of which neither has priority.
    pub fn has_racing_writes(&self) -> bool {
        let ports = if self.is_memory() { self.number("WR_PORTS") } else { 0 };
        (0..ports).any(|later| (0..later).any(|earlier| !self.overrules(later, earlier)))
    }

    /// Of two write ports.
    pub fn overrules(&self, later: usize, earlier: usize) -> bool {
        let place = later * self.number("WR_PORTS") + earlier;
        digit(self.parameters.get("WR_PRIORITY_MASK"), place) == Some(true)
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

/// As in Yosys's `write_json`.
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
