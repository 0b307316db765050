//! Turns the `if` and `case` of a process into multiplexers.

use std::collections::{BTreeMap, BTreeSet};

use super::process::{Arm, Lowering, Process, Switch};
use crate::netlist::Bit;

/// By wire: what it has been given. The innermost arm comes last.
type Scopes = Vec<BTreeMap<usize, Bit>>;

/// Marks a module with an `x` in a `casez`, at a place where `read_slang` makes one of a `?`.
pub const DOUBTFUL_WILDCARD: &str = "doubtful_wildcard";

const NEVER: Bit = Bit::Constant(false);
const ALWAYS: Bit = Bit::Constant(true);

impl Lowering {
    pub fn drive_wires(&mut self, process: &Process) {
        let values = self.run(&process.root, &mut Scopes::new());
        // One connection for each net, which then says where an X stands.
        let net = |&(&wire, _): &(&usize, &Bit)| {
            self.module.net_of(wire).map(|(_, net, _)| net.wires.start)
        };
        let values = Vec::from_iter(&values);
        let words = values.chunk_by(|a, b| net(a) == net(b));
        let words =
            words.map(|word| word.iter().map(|&(&wire, &bit)| (Bit::Wire(wire), bit)).unzip());
        let words = Vec::from_iter(words.map(|(driven, driver)| [driven, driver]));
        self.module.connections.extend(words);
    }

    /// What the arm assigns.
    fn run(&mut self, arm: &Arm, scopes: &mut Scopes) -> BTreeMap<usize, Bit> {
        let pairs = arm.assignments.iter().flat_map(|[driven, driver]| driven.iter().zip(driver));
        let mut assigned = BTreeMap::new();
        pairs.for_each(|(driven, &driver)| {
            assigned.extend(driven.wire().map(|wire| (wire, driver)))
        });
        scopes.push(assigned);
        for switch in &arm.switches {
            let chosen = self.choose(switch, scopes);
            scopes.last_mut().into_iter().for_each(|assigned| assigned.extend(&chosen));
        }
        scopes.pop().unwrap_or_default()
    }

    fn choose(&mut self, switch: &Switch, scopes: &mut Scopes) -> BTreeMap<usize, Bit> {
        let has = |pragma| switch.attributes.get(pragma).is_some_and(|value| value.contains('1'));
        let (is_parallel, mut arms, mut default) = (has("parallel_case"), Vec::new(), None);
        for arm in &switch.arms {
            let matches = self.matches(switch, arm);
            if arm.patterns.is_empty() || matches == ALWAYS && !is_parallel {
                let is_real = arm.is_written || matches == ALWAYS && !arm.patterns.is_empty();
                default = (is_real || !has("full_case")).then(|| self.run(arm, scopes));
                break;
            }
            arms.extend((matches != NEVER).then(|| (matches, self.run(arm, scopes))));
        }
        let assigned = arms.iter().map(|(_, values)| values).chain(&default);
        let wires = BTreeSet::from_iter(assigned.flat_map(|values| values.keys().copied()));
        // A wire that an arm gives no value is not read after it.
        let value = |values: &BTreeMap<usize, Bit>, wire: &usize| {
            [values]
                .into_iter()
                .chain(scopes.iter().rev())
                .find_map(|values| values.get(wire).copied())
        };
        let is_full = default.is_none() && has("full_case");
        let mut result = Vec::from_iter(wires.iter().map(|wire| match &default {
            None if is_full => None,
            default => value(default.as_ref().unwrap_or(&BTreeMap::new()), wire),
        }));

        let mut attributes = switch.attributes.clone();
        attributes
            .retain(|name, _| name == "src" || name == "parallel_case" && may_overlap(switch));
        let arms = Vec::from_iter(arms.iter().map(|(matches, values)| {
            (*matches, Vec::from_iter(wires.iter().map(|it| value(values, it))))
        }));
        for group in arms.rchunks(if is_parallel { arms.len().max(1) } else { 1 }) {
            let given = |at: usize| group.iter().filter_map(move |(_, values)| values[at]);
            (0..result.len()).for_each(|at| result[at] = result[at].or(given(at).next()));
            let changed = Vec::from_iter(
                (0..result.len())
                    .filter(|&at| given(at).any(|bit| group.len() > 1 || Some(bit) != result[at])),
            );
            let word = |values: &[Option<Bit>]| {
                Vec::from_iter(changed.iter().filter_map(|&at| values[at].or(result[at])))
            };
            let inputs = vec![
                ("A", word(&result)),
                ("B", group.iter().flat_map(|(_, values)| word(values)).collect()),
                ("S", group.iter().map(|(matches, _)| *matches).collect()),
            ];
            if !changed.is_empty() {
                let kind = if group.len() > 1 { "$pmux" } else { "$mux" };
                let output = self.add_cell(kind, &attributes, inputs, changed.len());
                changed.into_iter().zip(output).for_each(|(at, bit)| result[at] = Some(bit));
            }
        }
        let (wires, mut result): (Vec<_>, Vec<_>) =
            wires.into_iter().zip(result).filter_map(|(wire, bit)| Some((wire, bit?))).unzip();
        if is_full && !wires.is_empty() {
            let any = self.add_cell(
                "$reduce_or",
                &attributes,
                vec![("A", arms.iter().map(|arm| arm.0).collect())],
                1,
            );
            attributes.insert("full_case".into(), "1".into());
            result = self.add_cell(
                "$mux",
                &attributes,
                vec![("A", vec![Bit::Unknown; wires.len()]), ("B", result), ("S", any)],
                wires.len(),
            );
        }
        wires.into_iter().zip(result).collect()
    }

    fn matches(&mut self, switch: &Switch, arm: &Arm) -> Bit {
        let mut attributes = switch.attributes.clone();
        attributes.retain(|name, _| name == "src");
        let is_wildcard = |bit: &Bit| match bit {
            Bit::Floating => switch.attributes.contains_key("matches_z"),
            Bit::Unknown => switch.attributes.contains_key("matches_x"),
            _ => false,
        };
        let is_lost = |bit: &Option<Bit>| *bit == Some(Bit::Unknown) && !is_wildcard(&Bit::Unknown);
        let mut each = Vec::new();
        for pattern in &arm.patterns {
            let has_signal = pattern.iter().flatten().any(|bit| bit.wire().is_some());
            if is_wildcard(&Bit::Floating)
                && (switch.subject.iter().any(is_lost) || has_signal && pattern.iter().any(is_lost))
            {
                self.module.attributes.insert(DOUBTFUL_WILDCARD.into(), "1".into());
            }
            let pairs =
                switch.subject.iter().zip(pattern).filter_map(|(&ours, &theirs)| ours.zip(theirs));
            let pairs = pairs.filter(|(ours, theirs)| !is_wildcard(ours) && !is_wildcard(theirs));
            let is_settled =
                |pair: &(Bit, Bit)| matches!(pair, (Bit::Constant(_), Bit::Constant(_)));
            let (settled, open): (Vec<_>, Vec<_>) = pairs.partition(is_settled);
            if settled.iter().any(|(ours, theirs)| ours != theirs) {
                continue;
            } else if open.is_empty() {
                return ALWAYS;
            }
            let (ours, theirs) = open.into_iter().unzip();
            each.extend(self.add_cell("$eqx", &attributes, vec![("A", ours), ("B", theirs)], 1));
        }
        match each[..] {
            [] => NEVER,
            [only] => only,
            _ => self.add_cell("$reduce_or", &attributes, vec![("A", each)], 1)[0],
        }
    }
}

/// Not if each pattern has a constant bit that sets it apart from each other.
fn may_overlap(switch: &Switch) -> bool {
    let are_apart = |a: &[Option<Bit>], b: &[Option<Bit>]| {
        a.iter()
            .zip(b)
            .any(|pair| matches!(pair, (Some(Bit::Constant(a)), Some(Bit::Constant(b))) if a != b))
    };
    let patterns = Vec::from_iter(switch.arms.iter().flat_map(|arm| &arm.patterns));
    (0..patterns.len())
        .any(|last| patterns[..last].iter().any(|other| !are_apart(other, patterns[last])))
}
