//! What a cell does, from its functions and the groups that hold its state.

use std::collections::HashMap;

use super::pins::{Lane, MOST_BITS, Pins, Signal};
use super::refusal::Refusal;
use super::statetable::Table;
use super::syntax::{Group, words};
use super::{Behaviour, Function, Level, Output, Role, Store, StoreKind, clock_gate, function};

/// Each makes an output something else than its function says.
const UNMODELLED_ON_OUTPUTS: [&str; 4] =
    ["x_function", "driver_type", "pull_up_function", "pull_down_function"];
const UNMODELLED_ON_CELLS: [&str; 2] = ["contention_condition", "switch_cell_type"];
const STORE_GROUPS: [&str; 4] = ["ff", "ff_bank", "latch", "latch_bank"];
const ON_ALL_STORES: [&str; 5] =
    ["clear", "preset", "clear_preset_var1", "clear_preset_var2", "power_down_function"];
/// Functions that name each other can grow exponentially.
const MOST_STEPS: usize = 1 << 20;
const MOST_SUBSTITUTIONS: usize = 16;

pub fn of(cell: &Group, pins: &Pins) -> Result<Behaviour, Refusal> {
    let is_driven = |it: &Signal| matches!(pins.role(it), Some(Role::Output | Role::Inout));
    let driven = Vec::from_iter(pins.signals.iter().filter(|(_, signal)| is_driven(signal)));
    if let Some(name) = UNMODELLED_ON_CELLS.iter().find(|it| cell.attribute(it).is_some()) {
        return Err(format!("a `{name}`"));
    }
    if driven.is_empty() {
        return Ok(Behaviour::Known { outputs: Vec::new(), stores: Vec::new() });
    }
    if !driven.iter().any(|(_, signal)| has_function(signal)) {
        return match cell.attribute("clock_gating_integrated_cell") {
            Some(style) => clock_gate::of_style(style, pins),
            None => Ok(Behaviour::Macro),
        };
    }

    let mut scope = Scope::new(cell, pins)?;
    let mut outputs = Vec::new();
    for (name, signal) in driven {
        let value = scope.value_of(name, signal)?;
        let floats = signal.attribute("three_state").map(|it| scope.parse(it, &signal.lanes));
        let floats = floats.transpose()?;
        outputs.extend(signal.pin.map(|pin| Output { pin, value, floats }));
    }
    Ok(Behaviour::Known { outputs, stores: scope.stores })
}

fn has_function(signal: &Signal) -> bool {
    ["function", "state_function", "internal_node"].iter().any(|it| signal.attribute(it).is_some())
}

/// What the names in a cell's functions mean.
struct Scope<'a> {
    cell: &'a Group,
    pins: &'a Pins<'a>,
    variables: HashMap<&'a str, Variable>,
    stores: Vec<Store>,
    /// The store that the `statetable` makes with each list of inputs.
    table_stores: HashMap<Vec<&'a str>, usize>,
    /// The signals whose functions are being read.
    pending: Vec<&'a str>,
    steps: usize,
}

#[derive(Clone, Copy)]
struct Variable {
    first_store: usize,
    width: usize,
    second: bool,
}

impl<'a> Scope<'a> {
    fn new(cell: &'a Group, pins: &'a Pins) -> Result<Self, Refusal> {
        let (mut variables, mut bits) = (HashMap::new(), Vec::new());
        for group in cell.children.iter().filter(|it| STORE_GROUPS.contains(&it.kind.as_str())) {
            let (names, width) = declaration(group)?;
            for (name, second) in names.into_iter().zip([false, true]) {
                let variable = Variable { first_store: bits.len(), width, second };
                let is_input = |it| pins.role(it) == Some(Role::Input);
                if variables.insert(name, variable).is_some()
                    || pins.signals.get(name).is_some_and(is_input)
                {
                    return Err(format!("two declarations of `{name}`"));
                }
            }
            if width > MOST_BITS - bits.len() {
                return Err(format!("more than {MOST_BITS} bits of state"));
            }
            bits.extend((0..width).map(|position| (group, Lane { position, width })));
        }
        let (stores, table_stores) = (vec![idle_store(); bits.len()], HashMap::new());
        let mut scope =
            Self { cell, pins, variables, stores, table_stores, pending: Vec::new(), steps: 0 };
        for (index, (group, lane)) in bits.into_iter().enumerate() {
            scope.stores[index] = scope.store(group, lane)?;
        }
        Ok(scope)
    }

    fn store(&mut self, group: &Group, lane: Lane) -> Result<Store, Refusal> {
        let is_latch = group.kind.starts_with("latch");
        let own = if is_latch { ["enable", "data_in"] } else { ["clocked_on", "next_state"] };
        let mut names = group.attributes.iter().map(|(name, _)| name.as_str());
        if let Some(name) = names.find(|it| !own.contains(it) && !ON_ALL_STORES.contains(it)) {
            return Err(format!("`{name}` in its `{}`", group.kind));
        }
        // A latch with neither has only its clear and preset.
        if let Some(missing) = own.iter().find(|it| group.attribute(it).is_none())
            && (!is_latch || own.iter().any(|it| group.attribute(it).is_some()))
        {
            return Err(format!("no `{missing}` in its `{}`", group.kind));
        }
        let mut function = |name| self.parse(group.attribute(name).unwrap_or("0"), &[lane]);
        let level = |name| match group.attribute(name) {
            Some("L") => Ok(Level::Low),
            Some("H") => Ok(Level::High),
            Some("N") => Ok(Level::Unchanged),
            Some("X") | None => Ok(Level::Unknown),
            Some(other) => Err(format!("`{name} : {other}`")),
        };
        let (control, value) = (function(own[0])?, function(own[1])?);
        let both = [level("clear_preset_var1")?, level("clear_preset_var2")?];
        // The second variable would need a state of its own.
        if matches!(both, [Level::Low | Level::High | Level::Unknown, Level::Unchanged]) {
            return Err("`clear_preset_var2 : N` alone".into());
        }
        Ok(Store {
            kind: match is_latch {
                true => StoreKind::Latch { enable: control, data: value },
                false => StoreKind::FlipFlop { clock: control, next: value },
            },
            clear: function("clear")?,
            preset: function("preset")?,
            both,
        })
    }

    fn parse(&mut self, text: &str, lanes: &[Lane]) -> Result<Function, Refusal> {
        self.spend(text.len())?;
        function::parse(text, &mut |name| self.meaning(name, lanes))
    }

    fn meaning(&mut self, name: &str, lanes: &[Lane]) -> Result<Function, Refusal> {
        if let Some(&Variable { first_store, width, second }) = self.variables.get(name) {
            return Ok(Function::Store { index: first_store + pick(name, width, lanes)?, second });
        }
        if let Some((name, signal)) = self.pins.signals.get_key_value(name) {
            return match (signal.pin, self.pins.role(signal)) {
                (_, Some(Role::Inout)) => Err(format!("a function of the inout pin `{name}`")),
                (Some(pin), Some(Role::Input | Role::Power | Role::Ground)) => {
                    Ok(Function::Pin(pin))
                }
                _ if signal.attribute("three_state").is_some() => {
                    Err(format!("a function of the three-state pin `{name}`"))
                }
                _ => self.value_of(name, signal),
            };
        }
        if let Some(members) = self.pins.members(name) {
            self.spend(members.len())?;
            return self.meaning(&members[pick(name, members.len(), lanes)?], &[]);
        }
        if let Some(bit) = self.bit_of_bank(name) {
            return Ok(bit);
        }
        let mut nodes = self.cell.groups("statetable").filter_map(|table| table.arguments.get(1));
        match nodes.any(|nodes| words(nodes).any(|node| node == name)) {
            true => self.node(name, None),
            false => Err(format!("a function of `{name}`, which is not declared")),
        }
    }

    /// A bank has no range, so `IQ[2]` has a meaning only if all buses of its width have the same.
    fn bit_of_bank(&self, name: &str) -> Option<Function> {
        let (bank, index) = name.strip_suffix(']')?.split_once('[')?;
        let &Variable { first_store, width, second } = self.variables.get(bank)?;
        let vectors = self.pins.vectors.values().filter(|it| it.members.len() == width);
        let mut ranges = vectors.map(|it| it.range);
        let [from, to] = ranges.next()?.filter(|&first| ranges.all(|it| it == Some(first)))?;
        let index = index.parse().ok().filter(|it| (from.min(to)..=from.max(to)).contains(it))?;
        Some(Function::Store { index: first_store + from.abs_diff(index) as usize, second })
    }

    /// Of an output or an internal pin.
    fn value_of(&mut self, name: &'a str, signal: &Signal<'a>) -> Result<Function, Refusal> {
        // ASAP7 calls its tie cells open drain and open source, though they drive their one level.
        let is_tie = matches!(signal.attribute("function"), Some("0" | "1"))
            && matches!(signal.attribute("driver_type"), Some("open_drain" | "open_source"));
        let mut unmodelled =
            UNMODELLED_ON_OUTPUTS.iter().filter(|it| signal.attribute(it).is_some());
        if let Some(it) = unmodelled.find(|&&it| !(is_tie && it == "driver_type")) {
            return Err(format!("`{it}` on the pin `{name}`"));
        }
        let Some(text) = signal.attribute("function").or(signal.attribute("state_function")) else {
            return match signal.attribute("internal_node") {
                None => Err(format!("the pin `{name}` without a function")),
                Some(_) if signal.attribute("inverted_output") == Some("true") => {
                    Err(format!("`inverted_output` on the pin `{name}`"))
                }
                Some(node) => self.node(node, Some((name, signal))),
            };
        };
        if self.pending.contains(&name) {
            return Err(format!("a function of `{name}` that depends on itself"));
        }
        if self.pending.len() == MOST_SUBSTITUTIONS {
            return Err(format!("functions that name each other over {MOST_SUBSTITUTIONS} deep"));
        }
        self.pending.push(name);
        let value = self.parse(text, &signal.lanes);
        self.pending.pop();
        value
    }

    /// The node of the `statetable`, as `pin` sees it.
    fn node(&mut self, node: &str, pin: Option<(&str, &Signal<'a>)>) -> Result<Function, Refusal> {
        let table = Table::of(self.cell, node)?;
        self.spend(table.steps())?;
        let mut inputs = table.inputs.clone();
        if let Some((name, signal)) = pin {
            let mut map = words(signal.attribute("input_map").unwrap_or_default());
            inputs.iter_mut().zip(&mut map).for_each(|(input, mapped)| *input = mapped);
            if map.any(|state| state != name && state != node) {
                return Err(format!("an `input_map` that gives `{name}` another pin's state"));
            }
            if signal.lanes.iter().any(|lane| lane.width > 1)
                && signal.attribute("input_map").is_none()
            {
                return Err(format!("a `statetable` for the bus or bundle of `{name}`"));
            }
        }
        let index = *self.table_stores.entry(inputs.clone()).or_insert(self.stores.len());
        if index == self.stores.len() {
            if self.table_stores.len() > MOST_SUBSTITUTIONS {
                return Err(format!("a `statetable` for over {MOST_SUBSTITUTIONS} pins"));
            }
            self.stores.push(idle_store());
            // An input may depend on the store, which is no loop.
            let pending = std::mem::take(&mut self.pending);
            let inputs = inputs.iter().map(|input| self.meaning(input, &[]));
            self.stores[index] = table.latch(&inputs.collect::<Result<Vec<_>, _>>()?)?;
            self.pending = pending;
        }
        Ok(Function::Store { index, second: false })
    }

    fn spend(&mut self, steps: usize) -> Result<(), Refusal> {
        self.steps += steps;
        if self.steps > MOST_STEPS { Err("functions that are too large".into()) } else { Ok(()) }
    }
}

/// Keeps a store's place while its functions are read.
fn idle_store() -> Store {
    Store::latch(Function::Constant(false), Function::Constant(false))
}

/// The two variables of a flip-flop, latch or bank, and its width.
fn declaration(group: &Group) -> Result<([&str; 2], usize), Refusal> {
    let names = Vec::from_iter(group.names());
    let declared = match (&names[..], group.kind.ends_with("_bank")) {
        (&[first, second], false) => Some(([first, second], 1)),
        (&[first, second, width], true) => width.parse().ok().map(|it| ([first, second], it)),
        _ => None,
    };
    let refusal = || format!("`{} ({})`", group.kind, names.join(", "));
    declared.filter(|&(_, width)| width > 0).ok_or_else(refusal)
}

/// Which of the `width` bits of `name` is meant.
fn pick(name: &str, width: usize, lanes: &[Lane]) -> Result<usize, Refusal> {
    let mut positions = lanes.iter().filter(|lane| lane.width == width).map(|lane| lane.position);
    let agreed = positions.next().filter(|&first| positions.all(|it| it == first));
    let refusal = || format!("a function that does not say which bit of `{name}` it means");
    agreed.or((width == 1).then_some(0)).ok_or_else(refusal)
}
