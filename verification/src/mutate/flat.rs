//! A whole chip as one graph, in which a RAM holds anything.

use std::sync::Arc;

use flitforge_eda::Deadline;
use flitforge_hdl::Design;
use rustc_hash::FxHashMap;

use crate::logic::{Algebra, Graph, Lit, Node, Trit, Values, Words};
use crate::netlist::{Boxes, Circuit, Netlist, Obstacle, Semantics, Unknowns, View};

/// What the signals of two chips share by their names: the inputs, the registers and the fetched words.
#[derive(Clone, Default)]
pub struct Shared {
    pub graph: Graph,
    variables: FxHashMap<String, Lit>,
}

pub struct Flat {
    /// The RAMs' read registers too.
    pub bits: Vec<Bit>,
    /// The outputs, and what is written to the RAMs.
    pub effects: Vec<Lit>,
    pub reads: Vec<Read>,
}

pub struct Bit {
    pub word: Arc<str>,
    pub state: Lit,
    pub next: Lit,
    /// Unless an edge of reset leaves that open.
    pub after_reset: Option<bool>,
}

pub struct Read {
    pub enable: Lit,
    pub address: Vec<Lit>,
    /// Among the bits.
    pub register: std::ops::Range<usize>,
}

impl Shared {
    fn variable(&mut self, name: String) -> Lit {
        *self.variables.entry(name).or_insert_with(|| self.graph.variable())
    }

    /// Adds `netlist`, which is that of `design` or of a mutant.
    pub fn add(
        &mut self,
        design: &Design,
        netlist: &Netlist,
        most_gates: usize,
        deadline: Deadline,
    ) -> Result<Flat, Obstacle> {
        let (top, mut rams) = (&design.top, Vec::new());
        let is_ram = |module: &str| design.memories.iter().any(|memory| memory.module == module);
        find_instances(netlist, top, "", &is_ram, &mut rams);
        rams.sort();
        let boxes = Boxes::from_iter(rams.iter().map(|path| (path.clone(), path.clone())));
        let view = View { netlist, semantics: Semantics::default() };
        let Circuit { gates, inputs, mut outputs, registers, .. } =
            view.circuit(top, &boxes, most_gates, deadline)?;

        let mut values = Values::<Trit>::new(gates.size());
        for (name, bits) in &inputs {
            bits.iter().zip(0..).for_each(|(&bit, at)| {
                values.set(bit, self.variable(format!("{name}[{at}]")).into())
            });
        }
        registers.iter().for_each(|each| values.set(each.value, self.variable(each.name()).into()));
        // The only X is a selector's, for an index without an entry. It counts as a fixed value, which no entry always has.
        gates.evaluate(|_| true, &mut self.graph, &mut values, &mut Unknowns::Kept);
        let word = |bits: &[Lit]| Vec::from_iter(bits.iter().map(|&bit| values.get(bit).value));

        let mut flat = Flat { bits: Vec::new(), effects: Vec::new(), reads: Vec::new() };
        for register in &registers {
            let [state, next] = [register.value, register.next].map(|bit| values.get(bit).value);
            flat.bits.push(Bit {
                word: register.names[0].word.clone(),
                state,
                next,
                after_reset: None,
            });
        }
        for ram in rams {
            let mut pin =
                |name| word(&outputs.swap_remove(&format!("{ram}.{name}")).expect("a RAM has it"));
            let (write, enable, first) = (pin("write")[0], pin("read")[0], flat.bits.len());
            let written = [pin("write_address"), pin("write_data"), vec![write]].concat();
            flat.effects.extend(written.into_iter().map(|bit| self.graph.and(write, bit)));
            for (at, state) in word(&inputs[&format!("{ram}.read_data")]).into_iter().enumerate() {
                let fetched = self.variable(format!("{ram} fetches {at}"));
                let next = self.graph.mux(enable, fetched, state);
                flat.bits.push(Bit { word: ram.as_str().into(), state, next, after_reset: None });
            }
            flat.reads.push(Read {
                enable,
                address: pin("read_address"),
                register: first..flat.bits.len(),
            });
        }
        outputs.sort_keys();
        flat.effects.extend(outputs.values().flat_map(|bits| word(bits)));

        let reset = FxHashMap::from_iter([(self.reset(), Lit::TRUE)]);
        let in_reset = substituted(&mut self.graph.clone(), &reset);
        flat.bits.iter_mut().for_each(|bit| bit.after_reset = in_reset.get(bit.next).constant());
        Ok(flat)
    }

    pub fn reset(&self) -> Lit {
        self.variables["rst[0]"]
    }
}

/// What each signal so far becomes if some variables give way to others.
pub fn substituted(graph: &mut Graph, replacements: &FxHashMap<Lit, Lit>) -> Values<Lit> {
    let mut copies = graph.values();
    for signal in graph.signals() {
        let copy = match graph.node(signal) {
            Node::Variable => replacements.get(&signal).copied().unwrap_or(signal),
            Node::And(a, b) | Node::Xor(a, b) if (copies.get(a), copies.get(b)) == (a, b) => signal,
            Node::And(a, b) => graph.and(copies.get(a), copies.get(b)),
            Node::Xor(a, b) => graph.xor(copies.get(a), copies.get(b)),
        };
        copies.set(signal, copy);
    }
    copies
}

fn find_instances(
    netlist: &Netlist,
    module: &str,
    path: &str,
    is_wanted: &dyn Fn(&str) -> bool,
    found: &mut Vec<String>,
) {
    for (name, cell) in netlist.module(module).into_iter().flat_map(|module| &module.cells) {
        match is_wanted(&cell.kind) {
            true => found.push(format!("{path}{name}")),
            false => {
                find_instances(netlist, &cell.kind, &format!("{path}{name}."), is_wanted, found)
            }
        }
    }
}
