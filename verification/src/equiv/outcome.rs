//! What is known of each pair of modules.

use indexmap::IndexMap;

use super::Method;
use super::counterexample::Counterexample;
use super::model::Pin;
use super::pairing::{Pair, Part};
use super::runs::Equality;

/// Each pair of modules, after its parts.
pub type Nodes = IndexMap<Pair, Node>;

pub struct Node {
    pub parts: Vec<Part>,
    /// Whether it is equivalent if its parts are.
    pub is_unchanged: bool,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Proved(Proof),
    /// With `has_boxes`, the outputs of the parts that are equivalent were taken to be free.
    Differs {
        example: Box<Counterexample>,
        has_boxes: bool,
    },
    /// A limit was reached.
    OutOfReach(String),
    Undecided(String),
}

#[derive(Clone)]
pub struct Proof {
    pub method: Method,
    /// Whether X may reach a gold output also after the first cycles.
    pub keeps_unknowns: bool,
    /// Unless it holds from every state in which matched registers agree.
    pub runs: Option<Equality>,
}

impl Proof {
    pub fn exact(method: Method) -> Self {
        Self { method, keeps_unknowns: false, runs: None }
    }

    pub fn reset_edge(&self) -> Option<&(Pin, bool)> {
        self.runs.as_ref()?.reset_edge.as_ref()
    }
}
