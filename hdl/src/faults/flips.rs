//! A design in which any flip-flop can be flipped while it runs.

use crate::design::Design;
use crate::export::ports;
use crate::netlist::{BinaryOp, Definition, Module, NodeId, Register, Usage, modules, with_checks};
use crate::verilog;

const NUMBER_BITS: usize = 32;

/// A register of one instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlipFlops {
    /// The instances that lead there from the top, and its name.
    pub path: String,
    /// The numbers of its bits.
    pub numbers: std::ops::Range<u32>,
}

impl Design {
    /// The same design with the input `flip`, and all its registers. The flip-flop of that number takes the wrong
    /// value at an edge. None has the number 0.
    pub fn with_flips(&self) -> (Self, Vec<FlipFlops>) {
        let mut definitions = with_checks(&self.netlist.0);
        // By definition: its registers, with their widths.
        let mut lists = vec![Vec::<(String, usize)>::new(); definitions.len()];
        for (id, module) in modules(&mut definitions) {
            let (flip, usage) = (module.add_input("flip", NUMBER_BITS), Usage::of(module));
            let (mut list, mut first) = (Vec::new(), 1);
            for register in module.registers.clone().iter().filter(|it| usage.is_read[it.q]) {
                let width = module.nets[register.q].width;
                let bit = less(module, flip, first);
                flip_bit(module, register, bit);
                list.push((register.path.flat(), width));
                first += width;
            }
            for at in 0..module.instances.len() {
                let part = &module.instances[at];
                let (name, inner) = (part.name(), &lists[part.definition]);
                if matches!(self.netlist.0[part.definition], Definition::Logic(_)) {
                    let within = less(module, flip, first - 1);
                    module.drive_pin(at, "flip", within);
                }
                list.extend(inner.iter().map(|(path, width)| (format!("{name}.{path}"), *width)));
                first += inner.iter().map(|(_, width)| width).sum::<usize>();
            }
            lists[id] = list;
        }

        let registers = lists.pop().into_iter().flatten().scan(1, |next, (path, width)| {
            let first = std::mem::replace(next, *next + width as u32);
            Some(FlipFlops { path, numbers: first..*next })
        });
        let files = verilog::print(&definitions, &self.module_names());
        (Self { files, ports: ports(&definitions), ..self.clone() }, registers.collect())
    }
}

/// A number below `amount` wraps, and so names nothing.
fn less(module: &mut Module, number: NodeId, amount: usize) -> NodeId {
    let amount = module.graph.constant(amount, NUMBER_BITS);
    module.graph.binary(BinaryOp::Sub, number, amount)
}

fn flip_bit(module: &mut Module, register: &Register, bit: NodeId) {
    let (next, graph) = (module.value(register.d), &mut module.graph);
    let width = graph.width(next);
    let (one, limit) = (graph.constant(1_u8, width), graph.constant(width, NUMBER_BITS));
    let (mask, is_hit) =
        (graph.binary(BinaryOp::Shl, one, bit), graph.binary(BinaryOp::Lt, bit, limit));
    let wrong = graph.binary(BinaryOp::Xor, next, mask);
    module.nets[register.d].value = Some(graph.mux(is_hit, wrong, next));
    module.purposes.resize(module.graph.len(), register.d);
}
