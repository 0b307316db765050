//! Finds the longest paths between registers, through all instances of a netlist.

use std::collections::BTreeMap;

use serde::Serialize;

use super::gates::{Driver, Gates};

/// A path from a flip-flop, a RAM or an input to a flip-flop, a RAM or an output.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Path {
    /// How many it passes.
    pub gates: usize,
    /// The signal at its start, behind the instances that lead there.
    pub from: String,
    /// The same for its end.
    pub to: String,
    /// Each instance in which it passes gates, and how many.
    pub through: Vec<(String, usize)>,
}

/// An instance, and one of its module's wires.
type Point = (usize, usize);

struct Instance<'a> {
    name: String,
    module: &'a str,
    gates: &'a Gates,
    /// The parent, and which of its parts this is.
    place: Option<(usize, usize)>,
    /// By part; a RAM has none.
    children: Vec<Option<usize>>,
    /// By wire: the most gates in front of it, once that is known.
    arrivals: Vec<Option<u16>>,
}

struct Hierarchy<'a> {
    instances: Vec<Instance<'a>>,
}

/// The gates of a module, unless it is a RAM.
type Modules<'f, 'a> = &'f dyn Fn(&str) -> Option<&'a Gates>;

/// For each module, the longest path that ends in one of its instances.
pub fn longest<'a>(top: &'a str, modules: Modules<'_, 'a>) -> BTreeMap<&'a str, Path> {
    let mut hierarchy = Hierarchy { instances: Vec::new() };
    hierarchy.add(modules, top, String::new(), None);
    let mut latest = BTreeMap::<&str, (u16, Point, &str)>::new();
    for index in 0..hierarchy.instances.len() {
        let Instance { module, gates, place, .. } = hierarchy.instances[index];
        let outputs = gates.outputs.iter().filter(|_| place.is_none());
        for (wire, name) in gates.ends.iter().chain(outputs) {
            let arrival = hierarchy.arrival((index, *wire));
            if latest.get(module).is_none_or(|&(known, ..)| known < arrival) {
                latest.insert(module, (arrival, (index, *wire), name));
            }
        }
    }
    latest
        .into_iter()
        .map(|(module, (_, end, name))| (module, hierarchy.trace(end, name)))
        .collect()
}

impl<'a> Hierarchy<'a> {
    fn add(
        &mut self,
        modules: Modules<'_, 'a>,
        module: &'a str,
        name: String,
        place: Option<(usize, usize)>,
    ) -> Option<usize> {
        let (gates, index) = (modules(module)?, self.instances.len());
        let (children, arrivals) = (Vec::new(), vec![None; gates.drivers.len()]);
        self.instances.push(Instance { name, module, gates, place, children, arrivals });
        for (number, part) in gates.parts.iter().enumerate() {
            let name = self.name(index, &part.name);
            let child = self.add(modules, &part.module, name, Some((index, number)));
            self.instances[index].children.push(child);
        }
        Some(index)
    }

    /// Where the signal of a wire without a gate comes from, unless a path starts there.
    fn across_port(&self, (index, wire): Point) -> Option<Point> {
        let Instance { gates, place, children, .. } = &self.instances[index];
        match gates.drivers[wire] {
            Driver::Input { port, bit } => {
                let (parent, part) = (*place)?;
                let pins = &self.instances[parent].gates.parts[part].pins;
                Some((parent, (*pins.get(gates.ports.get_index(port)?.0)?.get(bit)?)?))
            }
            Driver::Part { part, pin, bit } => {
                let (child, (name, _)) = (children[part]?, gates.parts[part].pins.get_index(pin)?);
                Some((child, (*self.instances[child].gates.ports.get(name)?.get(bit)?)?))
            }
            _ => None,
        }
    }

    fn arrival(&mut self, point @ (index, wire): Point) -> u16 {
        if let Some(known) = self.instances[index].arrivals[wire] {
            return known;
        }
        let arrival = match &self.instances[index].gates.drivers[wire] {
            Driver::Gate(inputs) => {
                1 + inputs.iter().map(|&input| self.arrival((index, input))).max().unwrap_or(0)
            }
            _ => self.across_port(point).map_or(0, |source| self.arrival(source)),
        };
        *self.instances[index].arrivals[wire].insert(arrival)
    }

    fn trace(&mut self, end: Point, name: &str) -> Path {
        let (mut point, mut through) = (end, Vec::<(String, usize)>::new());
        loop {
            let (index, wire) = point;
            let earlier = match &self.instances[index].gates.drivers[wire] {
                Driver::Gate(inputs) => {
                    match through.last_mut() {
                        Some((name, gates)) if *name == self.instances[index].name => *gates += 1,
                        _ => through.push((self.instances[index].name.clone(), 1)),
                    }
                    inputs.iter().map(|&input| (index, input)).max_by_key(|&it| self.arrival(it))
                }
                _ => self.across_port(point),
            };
            let Some(earlier) = earlier else { break };
            point = earlier;
        }
        through.reverse();
        let from = self.name(point.0, &self.instances[point.0].gates.name_of_start(point.1));
        Path { gates: self.arrival(end).into(), from, to: self.name(end.0, name), through }
    }

    fn name(&self, instance: usize, inner: &str) -> String {
        match self.instances[instance].name.as_str() {
            "" => inner.to_owned(),
            outer => format!("{outer}.{inner}"),
        }
    }
}
