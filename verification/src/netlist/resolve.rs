//! Replaces each wire of a draft by what drives it.
//!
//! Cells come in no order, and a vector may feed itself bit by bit. So a draft has a variable for
//! each bit of a wire, and only a loop among single bits is one.

use rustc_hash::FxHashMap;

use crate::logic::{Algebra, Graph, Lit, Node};

pub struct Resolver<'a> {
    draft: &'a Graph,
    drivers: &'a FxHashMap<usize, Lit>,
    pub graph: Graph,
    states: Vec<State>,
    /// The variables of the draft that had no driver, with what stands for them.
    pub free: Vec<(Lit, Lit)>,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Open,
    Done(Lit),
}

/// The nodes of the draft that led into a loop, and around it.
pub struct Loop(pub Vec<Lit>);

impl<'a> Resolver<'a> {
    pub fn new(draft: &'a Graph, drivers: &'a FxHashMap<usize, Lit>) -> Self {
        let mut states = vec![State::Unseen; draft.size()];
        states[0] = State::Done(Lit::FALSE);
        Self { draft, drivers, graph: Graph::default(), states, free: Vec::new() }
    }

    pub fn bit(&mut self, root: Lit) -> Result<Lit, Loop> {
        let mut path = vec![root];
        while let Some(&lit) = path.last() {
            if self.done(lit).is_some() {
                path.pop();
                continue;
            }
            self.states[lit.node()] = State::Open;
            match self.build(lit) {
                Ok(built) => self.states[lit.node()] = State::Done(built),
                Err(needed) if matches!(self.states[needed.node()], State::Open) => {
                    return Err(Loop(path));
                }
                Err(needed) => path.push(needed),
            }
        }
        Ok(self.done(root).expect("the path is empty"))
    }

    /// The node, or else an operand that must come first.
    fn build(&mut self, lit: Lit) -> Result<Lit, Lit> {
        let operand = |lit| self.done(lit).ok_or(lit);
        Ok(match (self.draft.node(lit), self.drivers.get(&lit.node())) {
            (Node::And(a, b), _) => {
                let (a, b) = (operand(a)?, operand(b)?);
                self.graph.and(a, b)
            }
            (Node::Xor(a, b), _) => {
                let (a, b) = (operand(a)?, operand(b)?);
                self.graph.xor(a, b)
            }
            (Node::Variable, Some(&driver)) => operand(driver)?,
            (Node::Variable, None) => {
                let variable = self.graph.variable();
                self.free.push((lit.inverted_if(lit.is_inverted()), variable));
                variable
            }
        })
    }

    fn done(&self, lit: Lit) -> Option<Lit> {
        match self.states[lit.node()] {
            State::Done(built) => Some(built.inverted_if(lit.is_inverted())),
            _ => None,
        }
    }
}
