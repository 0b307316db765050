//! A graph of AND and XOR gates, in which equal gates are one node.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A node of a [`Graph`], or its inverse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ u32::from(inverts))
    }

    pub fn constant(self) -> Option<bool> {
        (self.node() == 0).then_some(self.is_inverted())
    }

    pub fn of_node(node: usize) -> Self {
        Self(u32::try_from(2 * node).expect("memory runs out first"))
    }
}

impl From<bool> for Lit {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// A gate comes after its operands. Node 0 is a variable that is always false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Variable,
    And(Lit, Lit),
    Xor(Lit, Lit),
}

/// A meaning for the gates. Evaluating a graph in another graph copies it, and in [`Lanes`]
/// simulates it.
pub trait Algebra {
    /// Its default is false.
    type Value: Copy + Default + Not<Output = Self::Value>;

    fn and(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
    fn xor(&mut self, a: Self::Value, b: Self::Value) -> Self::Value;
}

/// 64 simulations at once.
pub struct Lanes;

impl Algebra for Lanes {
    type Value = u64;

    fn and(&mut self, a: u64, b: u64) -> u64 {
        a & b
    }

    fn xor(&mut self, a: u64, b: u64) -> u64 {
        a ^ b
    }
}

/// A value for each node of one graph.
pub struct Values<V>(Vec<V>);

impl<V: Copy + Default> Values<V> {
    /// All false.
    pub fn new(nodes: usize) -> Self {
        Self(vec![V::default(); nodes])
    }
}

impl<V: Copy + Not<Output = V>> Values<V> {
    #[inline]
    pub fn get(&self, lit: Lit) -> V {
        let value = self.0[lit.node()];
        if lit.is_inverted() { !value } else { value }
    }

    pub fn get_all(&self, lits: &[Lit]) -> Vec<V> {
        lits.iter().map(|&lit| self.get(lit)).collect()
    }

    pub fn set(&mut self, variable: Lit, value: V) {
        self.0[variable.node()] = value;
    }
}

#[derive(Clone)]
pub struct Graph {
    nodes: Vec<Node>,
    gates: FxHashMap<Node, Lit>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::Variable], gates: FxHashMap::default() }
    }
}

impl Graph {
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Each node, not inverted.
    pub fn signals(&self) -> impl Iterator<Item = Lit> + use<> {
        (0..self.size()).map(Lit::of_node)
    }

    pub fn node(&self, lit: Lit) -> Node {
        self.nodes[lit.node()]
    }

    pub fn variable(&mut self) -> Lit {
        self.nodes.push(Node::Variable);
        Lit::of_node(self.nodes.len() - 1)
    }

    pub fn variables(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| self.variable()).collect()
    }

    pub fn values<V: Copy + Default>(&self) -> Values<V> {
        Values::new(self.nodes.len())
    }

    /// Works out the gates from the variables.
    pub fn evaluate<A: Algebra>(&self, algebra: &mut A, values: &mut Values<A::Value>) {
        self.evaluate_where(|_| true, algebra, values);
    }

    pub fn evaluate_where<A: Algebra>(
        &self,
        is_wanted: impl Fn(usize) -> bool,
        algebra: &mut A,
        values: &mut Values<A::Value>,
    ) {
        for (index, &node) in self.nodes.iter().enumerate() {
            values.0[index] = match node {
                Node::And(a, b) if is_wanted(index) => algebra.and(values.get(a), values.get(b)),
                Node::Xor(a, b) if is_wanted(index) => algebra.xor(values.get(a), values.get(b)),
                _ => continue,
            };
        }
    }

    /// By node: whether `roots` depend on it. `behind` may lead on from a variable.
    pub fn cone(&self, roots: &[Lit], behind: impl Fn(usize) -> Option<[Lit; 2]>) -> Vec<bool> {
        let mut is_needed = vec![false; self.nodes.len()];
        let mut pending = roots.to_vec();
        while let Some(lit) = pending.pop() {
            if !std::mem::replace(&mut is_needed[lit.node()], true) {
                match self.node(lit) {
                    Node::And(a, b) | Node::Xor(a, b) => pending.extend([a, b]),
                    Node::Variable => pending.extend(behind(lit.node()).into_iter().flatten()),
                }
            }
        }
        is_needed
    }

    /// Copies of `roots` in which the nodes of `replacements` have given way to equal signals.
    pub fn with_replacements(
        &mut self,
        roots: &[Lit],
        replacements: &FxHashMap<usize, Lit>,
    ) -> Vec<Lit> {
        // A node that is met again within its own copy stands for itself.
        let (mut copies, mut is_begun) =
            (Values(Vec::from_iter(self.signals())), vec![false; self.size()]);
        let mut pending = Vec::from_iter(roots.iter().map(|&root| (root, false)));
        while let Some((lit, has_operands)) = pending.pop() {
            let (node, replacement) = (self.node(lit), replacements.get(&lit.node()).copied());
            match (node, replacement) {
                (Node::Variable, _) => {}
                (_, Some(new)) if has_operands => copies.set(lit, copies.get(new)),
                (Node::And(a, b), _) if has_operands => {
                    copies.set(lit, self.and(copies.get(a), copies.get(b)))
                }
                (Node::Xor(a, b), _) if has_operands => {
                    copies.set(lit, self.xor(copies.get(a), copies.get(b)))
                }
                _ if std::mem::replace(&mut is_begun[lit.node()], true) => {}
                (_, Some(new)) => pending.extend([(lit, true), (new, false)]),
                (Node::And(a, b) | Node::Xor(a, b), _) => {
                    pending.extend([(lit, true), (a, false), (b, false)])
                }
            }
        }
        copies.get_all(roots)
    }

    fn gate(&mut self, node: Node) -> Lit {
        *self.gates.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Lit::of_node(self.nodes.len() - 1)
        })
    }
}

impl Algebra for Graph {
    type Value = Lit;

    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Lit::FALSE || a == !b {
            Lit::FALSE
        } else if a == Lit::TRUE || a == b {
            b
        } else {
            self.gate(Node::And(a, b))
        }
    }

    /// Inversions move to the output, so a parity tree is shared whichever of its inputs are flipped.
    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let plain = match (a.node().min(b.node()), a.node().max(b.node())) {
            (low, high) if low == high => Lit::FALSE,
            (0, high) => Lit::of_node(high),
            (low, high) => self.gate(Node::Xor(Lit::of_node(low), Lit::of_node(high))),
        };
        plain.inverted_if(a.is_inverted() != b.is_inverted())
    }
}
