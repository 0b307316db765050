//! Which logic matters: that which reaches an output or a part, through any number of registers.

use std::collections::HashMap;

use super::graph::Op;
use super::module::{Module, Role};

pub(crate) struct Usage {
    /// How many times each node is used by logic that matters.
    pub readers: Vec<usize>,
    /// Whether such logic reads each net.
    pub is_read: Vec<bool>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        Self::with(module, [])
    }

    /// As if the values of `more` nets were outputs.
    pub fn with(module: &Module, more: impl IntoIterator<Item = usize>) -> Self {
        let mut usage =
            Self { readers: vec![0; module.graph.len()], is_read: vec![false; module.nets.len()] };
        let next_state: HashMap<_, _> =
            module.registers.iter().map(|register| (register.q, register.d)).collect();
        let outputs = module.nets.iter().filter(|net| net.role == Role::Output);
        let pins = module.instances.iter().flat_map(|instance| &instance.pins);
        let clocks = module.instances.iter().flat_map(|instance| instance.clock).flatten();
        let others = pins.map(|&(_, net)| net).chain(clocks).chain(more);
        let roots = outputs.chain(others.map(|net| &module.nets[net]));

        let mut pending: Vec<_> = roots.filter_map(|net| net.value).collect();
        while let Some(node) = pending.pop() {
            usage.readers[node] += 1;
            match module.graph.op(node) {
                _ if usage.readers[node] > 1 => {}
                &Op::Net(net) => {
                    usage.is_read[net] = true;
                    pending.extend(module.nets[*next_state.get(&net).unwrap_or(&net)].value);
                }
                op => pending.extend(op.operands()),
            }
        }
        usage
    }
}
