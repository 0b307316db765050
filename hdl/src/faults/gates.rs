//! A design that shows whether its clock gates could make a difference.

use crate::design::Design;
use crate::export::ports;
use crate::netlist::{BinaryOp, Definition, Module, NodeId, Usage, gather, modules, with_checks};
use crate::verilog;

impl Design {
    /// The same design with every clock running, and with these changes. It has two more outputs.
    ///
    /// `misses_edge` is high if a gate would hold back an edge at which a flip-flop behind it changes, or a RAM is
    /// read or written. If it never is, the gates change nothing. `is_awake` is high if any gate is open.
    pub fn with_gates_observed(&self, changes: &[super::Change]) -> Self {
        let plain = &self.netlist.0;
        let mut definitions =
            with_checks(&self.changed_definitions(changes.iter().map(|it| (it, None))));
        let mut missed = vec![Vec::new(); plain.len()];
        gather(&mut definitions, "needs_edge", |id, module, of_parts| {
            for &(part, needs_edge) in &of_parts {
                if let Some(enable) = enable_of(module, part, plain) {
                    let is_closed = module.graph.not(enable);
                    missed[id].push(module.graph.binary(BinaryOp::And, is_closed, needs_edge));
                }
            }
            let mut needs = own_needs(module, plain);
            needs.extend(of_parts.into_iter().map(|(_, needs_edge)| needs_edge));
            Some(module.graph.any(&needs))
        });
        gather(&mut definitions, "misses_edge", |id, module, of_parts| {
            missed[id].extend(of_parts.into_iter().map(|(_, misses)| misses));
            Some(module.graph.any(&missed[id]))
        });
        gather(&mut definitions, "is_awake", |_, module, of_parts| {
            let own = (0..module.instances.len()).filter_map(|part| enable_of(module, part, plain));
            let open =
                Vec::from_iter(own.chain(of_parts.into_iter().map(|(_, is_awake)| is_awake)));
            Some(module.graph.any(&open))
        });

        for (_, module) in modules(&mut definitions) {
            for part in 0..module.instances.len() {
                if enable_of(module, part, plain).is_some() {
                    module.instances[part].clock[0] = None;
                }
            }
            module.instances.retain(|part| plain[part.definition] != Definition::ClockGate);
        }
        let files = verilog::print(&definitions, &self.module_names());
        Self { files, ports: ports(&definitions), ..self.clone() }
    }
}

/// Of the gate that clocks one of the module's instances.
fn enable_of(module: &Module, part: usize, definitions: &[Definition]) -> Option<NodeId> {
    let path = module.instances[part].path.join("gate");
    let mut gates =
        module.instances.iter().filter(|it| definitions[it.definition] == Definition::ClockGate);
    Some(module.value(gates.find(|gate| gate.path == path)?.pins[0].1))
}

/// A reset opens every gate, so what it does need not count.
fn own_needs(module: &mut Module, definitions: &[Definition]) -> Vec<NodeId> {
    let (usage, mut needs) = (Usage::of(module), Vec::new());
    for register in module.registers.clone().iter().filter(|register| usage.is_read[register.q]) {
        let (d, q) = (module.value(register.d), module.read(register.q));
        needs.push(module.graph.differ(d, q));
    }
    let rams = module
        .instances
        .iter()
        .filter(|part| matches!(definitions[part.definition], Definition::Ram(_)));
    let enables =
        rams.flat_map(|ram| &ram.pins).filter(|(port, _)| ["write", "read"].contains(&&*port.0));
    needs.extend(enables.map(|&(_, net)| module.value(net)));
    needs
}
