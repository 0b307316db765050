//! A cell's pins, with its buses and bundles taken apart.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::refusal::Refusal;
use super::syntax::{Group, words};
use super::{Pin, Port, Role};

/// The most bits in a bus or a bank, and in all the declarations of a cell.
pub const MOST_BITS: usize = 1 << 16;

#[derive(Default)]
pub struct Pins<'a> {
    pub ports: Vec<Port>,
    /// By name, such as `A` or `S[1]`.
    pub signals: IndexMap<String, Signal<'a>>,
    /// The buses and bundles.
    pub vectors: HashMap<&'a str, Vector>,
    declared_bits: usize,
}

pub struct Vector {
    /// From left to right.
    pub members: Vec<String>,
    /// Of a bus.
    pub range: Option<[i64; 2]>,
}

/// One bit.
#[derive(Default)]
pub struct Signal<'a> {
    /// An internal one has none.
    pub pin: Option<Pin>,
    /// The groups that describe it. A later one overrides an earlier one.
    groups: Vec<&'a Group>,
    /// Where it is in its bus or bundle, and in any range that describes it.
    pub lanes: Vec<Lane>,
    bus: Option<&'a str>,
}

/// Which bit of a vector is meant, in a function that is written once for all of them.
#[derive(Clone, Copy)]
pub struct Lane {
    /// From the left.
    pub position: usize,
    pub width: usize,
}

impl<'a> Signal<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.groups.iter().rev().find_map(|group| group.attribute(name))
    }

    /// An internal one has none.
    fn role(&self, name: &str) -> Result<Option<Role>, Refusal> {
        let is_supply = self.groups.iter().any(|group| group.kind == "pg_pin");
        match (self.attribute("direction"), self.attribute("pg_type")) {
            (Some("internal"), _) => Ok(None),
            (_, Some("nwell" | "deepnwell")) => Ok(Some(Role::Power)),
            (_, Some("pwell" | "deeppwell")) => Ok(Some(Role::Ground)),
            (_, Some(kind)) if kind.ends_with("_power") => Ok(Some(Role::Power)),
            (_, Some(kind)) if kind.ends_with("_ground") => Ok(Some(Role::Ground)),
            _ if is_supply => Err(format!("the power pin `{name}` without a known `pg_type`")),
            (Some("input"), _) => Ok(Some(Role::Input)),
            (Some("output"), _) => Ok(Some(Role::Output)),
            (Some("inout"), _) => Ok(Some(Role::Inout)),
            _ => Err(format!("the pin `{name}` without a known `direction`")),
        }
    }
}

impl<'a> Pins<'a> {
    /// `types` are those of the library.
    pub fn declare(&mut self, cell: &'a Group, types: &[&Group]) -> Result<(), Refusal> {
        let types = types.iter().copied().chain(cell.groups("type"));
        let types = HashMap::<_, _>::from_iter(types.map(|it| (it.names().next(), it)));
        for group in &cell.children {
            match group.kind.as_str() {
                "pin" | "pg_pin" => self.describe_pins(group)?,
                "bus" | "bundle" => {
                    for name in group.names() {
                        let kind = group.attribute("bus_type").and_then(|it| types.get(&Some(it)));
                        self.declare_vector(name, group, kind.and_then(|it| range_of(it)))?;
                    }
                    group.groups("pin").try_for_each(|pin| self.describe_pins(pin))?;
                }
                _ => {}
            }
        }
        self.list_ports()
    }

    /// The signals that a bus, a bundle or a range such as `S[1:0]` stands for.
    pub fn members(&self, name: &str) -> Option<Vec<String>> {
        if let Some(vector) = self.vectors.get(name) {
            return Some(vector.members.clone());
        }
        let (bus, range) = name.strip_suffix(']')?.split_once('[')?;
        let (from, to) = range.split_once(':')?;
        let members = bits_of(bus, [from.parse().ok()?, to.parse().ok()?])?;
        members.iter().all(|member| self.signals.contains_key(member)).then_some(members)
    }

    pub fn role(&self, signal: &Signal) -> Option<Role> {
        Some(self.ports[signal.pin?.port].role)
    }

    fn declare_vector(
        &mut self,
        name: &'a str,
        group: &'a Group,
        range: Option<[i64; 2]>,
    ) -> Result<(), Refusal> {
        let is_bus = group.kind == "bus";
        let members = match is_bus {
            true => range.and_then(|range| bits_of(name, range)),
            false => {
                group.list("members").map(|it| words(&it.join(" ")).map(str::to_owned).collect())
            }
        };
        let members = members.ok_or_else(|| match is_bus {
            true => format!("the bus `{name}` without a usable `bus_type`"),
            false => format!("the bundle `{name}` without `members`"),
        })?;
        if self.vectors.contains_key(name) || self.signals.contains_key(name) {
            return Err(format!("two declarations of `{name}`"));
        }
        self.describe(&members, group)?;
        if is_bus {
            members.iter().for_each(|member| self.signals[member].bus = Some(name));
        }
        self.vectors.insert(name, Vector { members, range: range.filter(|_| is_bus) });
        Ok(())
    }

    fn describe_pins(&mut self, group: &'a Group) -> Result<(), Refusal> {
        for name in group.names() {
            let is_in_a_bus =
                name.split_once('[').is_some_and(|(bus, _)| self.vectors.contains_key(bus));
            match self.members(name) {
                Some(members) => self.describe(&members, group)?,
                None if name.contains(':') || is_in_a_bus && !self.signals.contains_key(name) => {
                    return Err(format!("the pin `{name}`, which is in no bus"));
                }
                None => self.signals.entry(name.to_owned()).or_default().groups.push(group),
            }
        }
        Ok(())
    }

    fn describe(&mut self, members: &[String], group: &'a Group) -> Result<(), Refusal> {
        self.declared_bits += members.len();
        if self.declared_bits > MOST_BITS {
            return Err(format!("more than {MOST_BITS} pins"));
        }
        for (position, member) in members.iter().enumerate() {
            let signal = self.signals.entry(member.clone()).or_default();
            signal.groups.push(group);
            signal.lanes.push(Lane { position, width: members.len() });
        }
        Ok(())
    }

    fn list_ports(&mut self) -> Result<(), Refusal> {
        let mut ports = IndexMap::<String, Option<Role>>::new();
        for (name, signal) in &self.signals {
            let (port, role) = (signal.bus.unwrap_or(name), signal.role(name)?);
            if *ports.entry(port.to_owned()).or_insert(role) != role {
                return Err(format!("the bus `{port}` with pins of several directions"));
            }
        }
        for (name, role) in ports {
            let Some(role) = role else { continue };
            let bus = self.vectors.get(name.as_str()).filter(|it| it.range.is_some());
            let members = bus.map_or(std::slice::from_ref(&name), |bus| &bus.members);
            for (bit, member) in members.iter().rev().enumerate() {
                self.signals[member].pin = Some(Pin { port: self.ports.len(), bit });
            }
            self.ports.push(Port { name, role, range: bus.and_then(|bus| bus.range) });
        }
        Ok(())
    }
}

fn range_of(kind: &Group) -> Option<[i64; 2]> {
    let number = |name| kind.attribute(name).map(str::parse::<i32>).transpose().ok();
    let [from, to, width] = [number("bit_from")?, number("bit_to")?, number("bit_width")?];
    let [from, to, width] = [from, to, width].map(|it| it.map(i64::from));
    let range = match (from, to, width) {
        (None, None, Some(width)) if kind.attribute("downto") == Some("true") => [width - 1, 0],
        (None, None, Some(width)) => [0, width - 1],
        _ => [from.unwrap_or(0), to.unwrap_or(0)],
    };
    width.is_none_or(|width| width == (range[0] - range[1]).abs() + 1).then_some(range)
}

fn bits_of(bus: &str, [from, to]: [i64; 2]) -> Option<Vec<String>> {
    let last = usize::try_from(from.abs_diff(to)).ok().filter(|&last| last < MOST_BITS)?;
    let index = |step| if from < to { from + step } else { from - step };
    Some((0..=last as i64).map(|step| format!("{bus}[{}]", index(step))).collect())
}
