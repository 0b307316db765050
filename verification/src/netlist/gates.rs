//! Gates on 0, 1 and X.

use crate::logic::{Algebra, Graph, Lit, Ternary, Trit, Values, Words};

#[derive(Clone, Copy)]
pub enum Gate {
    /// An input, a register's value, or the constant 0.
    Source,
    /// A wire that nothing drives, so far.
    Open,
    Wire(Lit),
    And(Lit, Lit),
    Xor(Lit, Lit),
    /// The condition, and what it picks if it is 1 and if it is 0.
    Mux(Lit, Lit, Lit),
    IsUnknown(Lit),
    /// The same, but 0 or 1 where that is X.
    Definite(Lit),
    /// `value`, but X unless `when` is 0. The site says why.
    Spoilt {
        value: Lit,
        when: Lit,
        site: u32,
    },
}

/// Once [sorted](Gates::sorted) there are no wires, and each gate comes after its operands.
#[derive(Clone)]
pub struct Gates(Vec<Gate>);

/// What becomes of the X of a site.
pub enum Unknowns<'a> {
    Kept,
    /// It is X only while the site's signal here is true.
    Switched(&'a [Lit]),
    /// It is a new variable, which is added here.
    Free(&'a mut Vec<Lit>),
}

impl Default for Gates {
    fn default() -> Self {
        Self(vec![Gate::Source])
    }
}

impl Gate {
    pub fn operands(self) -> [Lit; 3] {
        match self {
            Self::Source | Self::Open => [Lit::FALSE; 3],
            Self::Wire(a) | Self::IsUnknown(a) | Self::Definite(a) => [a; 3],
            Self::And(a, b) | Self::Xor(a, b) | Self::Spoilt { value: a, when: b, .. } => [a, b, b],
            Self::Mux(a, b, c) => [a, b, c],
        }
    }
}

impl Gates {
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn gate(&self, lit: Lit) -> Gate {
        self.0[lit.node()]
    }

    pub fn push(&mut self, gate: Gate) -> Lit {
        self.0.push(gate);
        Lit::of_node(self.0.len() - 1)
    }

    pub fn sources(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| self.push(Gate::Source)).collect()
    }

    pub fn replace(&mut self, lit: Lit, gate: Gate) {
        self.0[lit.node()] = gate;
    }

    pub fn is_unknown(&mut self, bit: Lit) -> Lit {
        if bit.constant().is_some() { Lit::FALSE } else { self.push(Gate::IsUnknown(bit)) }
    }

    pub fn definite(&mut self, bit: Lit) -> Lit {
        if bit.constant().is_some() { bit } else { self.push(Gate::Definite(bit)) }
    }

    pub fn any_unknown(&mut self, bits: &[Lit]) -> Lit {
        let each = Vec::from_iter(bits.iter().map(|&bit| self.is_unknown(bit)));
        self.any(&each)
    }

    pub fn spoilt(&mut self, value: Lit, when: Lit, site: u32) -> Lit {
        if when == Lit::FALSE { value } else { self.push(Gate::Spoilt { value, when, site }) }
    }

    pub fn drop_unknowns(&mut self) {
        for gate in &mut self.0 {
            if let Gate::Spoilt { value, .. } = *gate {
                *gate = Gate::And(value, Lit::TRUE);
            }
        }
    }

    /// The site of a bit that is X whatever happens.
    pub fn always_unknown(&self, bit: Lit) -> Option<u32> {
        match self.gate(bit) {
            Gate::Spoilt { when: Lit::TRUE, site, .. } => Some(site),
            _ => None,
        }
    }

    /// What drives a wire, through other wires. The count ends a loop of them.
    pub fn driver(&self, wire: Lit) -> Lit {
        let step = |lit: &Lit| match self.gate(*lit) {
            Gate::Wire(driver) => Some(driver.inverted_if(lit.is_inverted())),
            _ => None,
        };
        std::iter::successors(Some(wire), step).take(1000).last().unwrap_or(wire)
    }

    /// By node: whether `roots` depend on it. `behind` leads on from a source.
    pub fn cone(&self, roots: &[Lit], mut behind: impl FnMut(Lit, &mut Vec<Lit>)) -> Vec<bool> {
        let (mut is_needed, mut pending) = (vec![false; self.size()], roots.to_vec());
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut is_needed[lit.node()], true) {
                match self.gate(lit) {
                    Gate::Source => behind(lit, &mut pending),
                    gate => pending.extend(gate.operands()),
                }
            }
        }
        is_needed
    }

    /// Marks, by node, all that depends on what is marked or is `also` by itself.
    pub fn spread(&self, is_marked: &mut [bool], also: impl Fn(Gate) -> bool) {
        for (node, &gate) in self.0.iter().enumerate() {
            let is_reached = gate.operands().iter().any(|operand| is_marked[operand.node()]);
            is_marked[node] |= is_reached || also(gate);
        }
    }

    /// Starts a copy without wires. Cells come in no order, and a vector may feed itself bit by bit.
    pub fn sorted(&self, is_harness: bool) -> Sorter<'_> {
        let mut states = vec![State::Unseen; self.size()];
        states[0] = State::Done(Lit::FALSE);
        Sorter {
            draft: self,
            is_harness,
            gates: Self::default(),
            states,
            copied_sources: Vec::new(),
        }
    }

    /// Works out the wanted gates from the sources, as signals of `graph`.
    pub fn evaluate(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        graph: &mut Graph,
        values: &mut Values<Trit>,
        unknowns: &mut Unknowns,
    ) {
        for (node, &gate) in self.0.iter().enumerate().filter(|&(node, _)| is_wanted(node)) {
            let [a, b, c] = gate.operands().map(|operand| values.get(operand));
            let value = match gate {
                Gate::Source | Gate::Open | Gate::Wire(_) => continue,
                Gate::And(..) => Ternary(graph).and(a, b),
                Gate::Xor(..) => Ternary(graph).xor(a, b),
                Gate::Mux(..) => Ternary(graph).mux(a, b, c),
                Gate::IsUnknown(_) => a.unknown.into(),
                Gate::Definite(_) => a.value.into(),
                Gate::Spoilt { site, .. } => {
                    let when = graph.or(b.value, b.unknown);
                    unknowns.spoil(graph, a, when, site as usize)
                }
            };
            values.set(Lit::of_node(node), value);
        }
    }

    /// The same as if there were no X.
    pub fn evaluate_known<A: Algebra>(&self, algebra: &mut A, values: &mut Values<A::Value>) {
        for (node, &gate) in self.0.iter().enumerate() {
            let [a, b, c] = gate.operands().map(|operand| values.get(operand));
            let value = match gate {
                Gate::Source | Gate::Open | Gate::Wire(_) => continue,
                Gate::And(..) => algebra.and(a, b),
                Gate::Xor(..) => algebra.xor(a, b),
                Gate::Mux(..) => {
                    let (then, otherwise) = (algebra.and(a, b), algebra.and(!a, c));
                    !algebra.and(!then, !otherwise)
                }
                Gate::IsUnknown(_) => A::Value::default(),
                Gate::Definite(_) | Gate::Spoilt { .. } => a,
            };
            values.set(Lit::of_node(node), value);
        }
    }
}

impl Unknowns<'_> {
    fn spoil(&mut self, graph: &mut Graph, bit: Trit, when: Lit, site: usize) -> Trit {
        let when = match self {
            _ if when == Lit::FALSE => return bit,
            Self::Kept => when,
            Self::Switched(switches) => graph.and(when, switches[site]),
            Self::Free(variables) => {
                variables.push(graph.variable());
                return graph.mux(when, variables[variables.len() - 1], bit.value).into();
            }
        };
        Trit { unknown: graph.or(bit.unknown, when), ..bit }
    }
}

/// Only constants fold: `a ^ a` is not 0 if `a` is X.
impl Algebra for Gates {
    type Value = Lit;

    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (Lit::FALSE, _) => Lit::FALSE,
            (Lit::TRUE, other) => other,
            _ => self.push(Gate::And(a, b)),
        }
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        match a.min(b).constant() {
            Some(inverts) => a.max(b).inverted_if(inverts),
            None => self.push(Gate::Xor(a, b)),
        }
    }
}

impl Words for Gates {
    /// An arm that is always X leaves no logic behind, as in synthesis.
    fn mux(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        match (condition.constant(), self.always_unknown(then), self.always_unknown(otherwise)) {
            (Some(true), ..) | (_, Some(_), Some(_)) => then,
            (Some(false), ..) => otherwise,
            _ if then == otherwise => then,
            (_, Some(site), _) => self.spoilt(otherwise, condition, site),
            (_, _, Some(site)) => self.spoilt(then, !condition, site),
            _ => self.push(Gate::Mux(condition, then, otherwise)),
        }
    }
}

pub struct Sorter<'a> {
    draft: &'a Gates,
    /// There an X is a free choice, which all its readers must see alike and none may drop.
    is_harness: bool,
    pub gates: Gates,
    states: Vec<State>,
    /// As the draft has them.
    pub copied_sources: Vec<Lit>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Open,
    Done(Lit),
}

impl Sorter<'_> {
    /// The copy of `root`, or else the nodes that lead into a loop and around it.
    pub fn copy(
        &mut self,
        root: Lit,
        undriven: &mut impl FnMut(Lit) -> u32,
    ) -> Result<Lit, Vec<Lit>> {
        let mut path = vec![root];
        while let Some(&lit) = path.last() {
            if self.copied(lit).is_some() {
                path.pop();
                continue;
            }
            self.states[lit.node()] = State::Open;
            match self.build(lit, undriven) {
                Ok(built) if self.is_harness && self.gates.always_unknown(built).is_some() => {
                    self.states[lit.node()] = State::Done(self.gates.definite(built))
                }
                Ok(built) => self.states[lit.node()] = State::Done(built),
                Err(needed) if matches!(self.states[needed.node()], State::Open) => {
                    return Err(path);
                }
                Err(needed) => path.push(needed),
            }
        }
        Ok(self.copied(root).expect("the path is empty"))
    }

    pub fn copied(&self, lit: Lit) -> Option<Lit> {
        match self.states[lit.node()] {
            State::Done(built) => Some(built.inverted_if(lit.is_inverted())),
            _ => None,
        }
    }

    /// The node, or else an operand that must come first.
    fn build(&mut self, lit: Lit, undriven: &mut impl FnMut(Lit) -> u32) -> Result<Lit, Lit> {
        let gate = self.draft.gate(lit);
        let [a, b, c] = gate.operands().map(|operand| self.copied(operand).ok_or(operand));
        let gates = &mut self.gates;
        Ok(match (gate, a?) {
            (Gate::Source, _) => {
                self.copied_sources.push(Lit::of_node(lit.node()));
                gates.push(Gate::Source)
            }
            (Gate::Open, _) => gates.spoilt(Lit::FALSE, Lit::TRUE, undriven(lit)),
            (Gate::Wire(_), a) => a,
            (Gate::And(..), Lit::FALSE) => Lit::FALSE,
            (Gate::And(..), a) => gates.and(a, b?),
            (Gate::Xor(..), a) => gates.xor(a, b?),
            (Gate::Mux(..), Lit::TRUE) => b?,
            (Gate::Mux(..), Lit::FALSE) => c?,
            (Gate::Mux(..), a) => gates.mux(a, b?, c?),
            // Never folded to 1: an X that is passed on must lead back to the site that made it.
            (Gate::IsUnknown(_), a) => gates.is_unknown(a),
            (Gate::Definite(_), a) => gates.definite(a),
            (Gate::Spoilt { site, .. }, a) => gates.spoilt(a, b?, site),
        })
    }
}
