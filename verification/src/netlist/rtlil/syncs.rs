//! Turns what a process stores into flip-flops, plain connections and initial values.

use rustc_hash::FxHashMap;

use super::problem::Problem;
use super::process::{Arm, Lowering, Process, Switch, Sync, Write, source};
use crate::netlist::{Bit, Cell};

/// An asynchronous reset is tested through no more operators than this.
const DEEPEST_TEST: usize = 8;

impl Lowering {
    pub fn add_syncs(&mut self, process: &Process) -> Result<(), Problem> {
        let refuse = |what| Problem::Unsupported { what, source: source(&process.attributes) };
        let mut edges = Vec::new();
        for sync in &process.syncs {
            let updates = sync.updates.iter().cloned();
            match sync.kind.as_str() {
                "posedge" | "negedge" if !sync.signal.is_empty() => edges.push(sync),
                "always" if sync.writes.is_empty() => self.module.connections.extend(updates),
                "init" => self.initials.extend(updates.map(|it| (it, source(&process.attributes)))),
                _ => return Err(refuse("this kind of block")),
            }
        }

        // Each but the clock settles what the block does, once those before it are inactive.
        let (mut loads, mut known) =
            (Vec::new(), Assumption { cells: Vec::new(), levels: FxHashMap::default() });
        if edges.len() > 1 {
            let cells = self
                .module
                .cells
                .values()
                .filter(|cell| cell.kind.starts_with('$') && cell.bits("Y").len() <= 32);
            known.cells = cells.filter(|cell| cell.bits("A").len() <= 32).collect();
        }
        while edges.len() > 1 {
            let test = known.first_test(&process.root);
            let settles = |sync: &&Sync| {
                test.is_some_and(|test| known.with(sync, true).taken(test).is_some())
            };
            let index =
                edges.iter().position(settles).ok_or_else(|| refuse("a block with two clocks"))?;
            let (sync, mut values) = (edges.remove(index), FxHashMap::default());
            known.with(sync, true).run(&process.root, &mut values, true);
            loads.push((sync, values));
            known = known.with(sync, false);
        }

        let Some(clock) = edges.pop() else { return Ok(()) };
        let is_high = |sync: &Sync| if sync.kind == "posedge" { "1" } else { "0" }.to_owned();
        for [stored, next] in clock.updates.iter().filter(|[stored, _]| !stored.is_empty()) {
            let mut cell = Cell {
                kind: "$dff".into(),
                attributes: process.attributes.clone(),
                ..Cell::default()
            };
            let mut connect = |pin: String, bits, sync: Option<&Sync>| {
                cell.parameters.extend(sync.map(|sync| (format!("{pin}_POLARITY"), is_high(sync))));
                cell.connections.insert(pin, bits);
            };
            connect("CLK".into(), clock.signal[..1].to_vec(), Some(clock));
            connect("D".into(), next.clone(), None);
            connect("Q".into(), stored.clone(), None);
            for (rank, (sync, values)) in loads.iter().enumerate() {
                let step = |bit: &Bit| values.get(&bit.wire()?).copied().flatten();
                let value = |&bit: &Bit| {
                    std::iter::successors(Some(bit), step)
                        .take(values.len() + 1)
                        .last()
                        .unwrap_or(bit)
                };
                connect(format!("LOAD{rank}"), sync.signal[..1].to_vec(), Some(sync));
                connect(format!("VALUE{rank}"), next.iter().map(value).collect(), None);
            }
            self.module.cells.insert(format!("$procdff${}", self.module.cells.len()), cell);
        }
        let first = self.writes.len();
        self.writes.extend(clock.writes.iter().map(|write| Write {
            clock: Some((clock.signal[0], clock.kind == "posedge")),
            overruled: write.overruled.iter().map(|earlier| first + earlier).collect(),
            ..write.clone()
        }));
        Ok(())
    }

    pub fn set_initial_values(&mut self) -> Result<(), Problem> {
        let resolve = (!self.initials.is_empty()).then(|| self.resolver());
        for ([wires, values], source) in std::mem::take(&mut self.initials) {
            for (wire, value) in wires.iter().filter_map(Bit::wire).zip(values) {
                let digit = match resolve.as_ref().map(|resolve| resolve(value)) {
                    Some(Bit::Constant(value)) => {
                        if value {
                            "1"
                        } else {
                            "0"
                        }
                    }
                    Some(Bit::Wire(other)) if other != wire => {
                        return Err(Problem::Unsupported {
                            what: "an initial value that is no constant",
                            source,
                        });
                    }
                    _ => continue,
                };
                let index = self.module.nets.partition_point(|_, net| net.wires.end <= wire);
                let net = &mut self.module.nets[index];
                let digits = net
                    .attributes
                    .entry("init".into())
                    .or_insert_with(|| "x".repeat(net.wires.len()));
                let place = net.wires.end - 1 - wire;
                digits.replace_range(place..=place, digit);
            }
        }
        Ok(())
    }
}

/// The levels of some of a process's edge signals.
#[derive(Clone)]
struct Assumption<'a> {
    /// Those that may stand between such a signal and a test of it.
    cells: Vec<&'a Cell>,
    levels: FxHashMap<usize, bool>,
}

impl Assumption<'_> {
    fn with(&self, sync: &Sync, is_active: bool) -> Self {
        let mut new = self.clone();
        new.levels.extend(
            sync.signal[0].wire().map(|wire| (wire, is_active == (sync.kind == "posedge"))),
        );
        new
    }

    /// The first switch that it leaves open.
    fn first_test<'s>(&self, arm: &'s Arm) -> Option<&'s Switch> {
        arm.switches.iter().find_map(|switch| match self.taken(switch) {
            Some(arm) => self.first_test(arm?),
            None => Some(switch),
        })
    }

    /// By wire: its value, unless that is left open.
    fn run(&self, arm: &Arm, values: &mut FxHashMap<usize, Option<Bit>>, is_sure: bool) {
        for (driven, &driver) in
            arm.assignments.iter().flat_map(|[driven, driver]| driven.iter().zip(driver))
        {
            values.extend(driven.wire().map(|wire| (wire, is_sure.then_some(driver))));
        }
        for switch in &arm.switches {
            match self.taken(switch) {
                Some(arm) => arm.into_iter().for_each(|arm| self.run(arm, values, is_sure)),
                None => switch.arms.iter().for_each(|arm| self.run(arm, values, false)),
            }
        }
    }

    /// The arm, if any, unless that is left open.
    fn taken<'s>(&self, switch: &'s Switch) -> Option<Option<&'s Arm>> {
        for arm in &switch.arms {
            let matches = |pattern: &Vec<Option<Bit>>| {
                let pairs = switch
                    .subject
                    .iter()
                    .zip(pattern)
                    .filter_map(|(&ours, &theirs)| ours.zip(theirs));
                self.equal(pairs, DEEPEST_TEST)
            };
            if arm.patterns.is_empty() || any(arm.patterns.iter().map(matches))? {
                return Some(Some(arm));
            }
        }
        Some(None)
    }

    fn equal(&self, pairs: impl Iterator<Item = (Bit, Bit)>, depth: usize) -> Option<bool> {
        any(pairs.map(|(a, b)| Some(self.level(a, depth)? != self.level(b, depth)?)))
            .map(|differs| !differs)
    }

    fn level(&self, bit: Bit, depth: usize) -> Option<bool> {
        let wire = match bit {
            Bit::Constant(level) => return Some(level),
            _ => bit.wire()?,
        };
        if let Some(&level) = self.levels.get(&wire) {
            return Some(level);
        }
        let position = |cell: &Cell| cell.bits("Y").iter().position(|&it| it == bit);
        let (cell, at) = self.cells.iter().find_map(|&cell| Some((cell, position(cell)?)))?;
        let (depth, [a, b]) = (depth.checked_sub(1)?, ["A", "B"].map(|pin| cell.bits(pin)));
        let bit_of =
            |word: &[Bit], at: usize| word.get(at).copied().unwrap_or(Bit::Constant(false));
        let truth = |word: &[Bit]| any(word.iter().map(|&bit| self.level(bit, depth)));
        let not = |level: Option<bool>| level.map(|level| !level);
        let [x, y] = match cell.kind.as_str() {
            "$not" | "$and" | "$or" => [a, b].map(|word| self.level(bit_of(word, at), depth)),
            _ if at > 0 => return None,
            _ => [a, b].map(truth),
        };
        let equal = || {
            self.equal((0..a.len().max(b.len())).map(|at| (bit_of(a, at), bit_of(b, at))), depth)
        };
        match cell.kind.as_str() {
            "$not" | "$logic_not" => not(x),
            "$reduce_or" | "$reduce_bool" => x,
            "$or" | "$logic_or" => any([x, y]),
            "$and" | "$logic_and" => not(any([not(x), not(y)])),
            "$eq" | "$eqx" => equal(),
            "$ne" | "$nex" => not(equal()),
            _ => None,
        }
    }
}

fn any(levels: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_open = false;
    let is_true =
        levels.into_iter().inspect(|level| is_open |= level.is_none()).any(|it| it == Some(true));
    (is_true || !is_open).then_some(is_true)
}
