//! Puts an X where a simulator's result depends on the order in which it runs the blocks.

use indexmap::IndexMap;

use super::draft::Draft;
use super::{Circuit, Register};
use crate::logic::Lit;
use crate::verilog::Finding;

impl Draft<'_> {
    /// `circuit` is sorted, and has the registers that are not `live` still.
    pub fn doubt_timing(&self, circuit: &mut Circuit, live: &[bool]) {
        let (netlist, all) =
            (self.view.netlist, Vec::from_iter((0..live.len()).filter(|&it| live[it])));
        let place = |index: usize| netlist.lines.place(self.origins[index].1.source());
        let block = |index: usize| (self.origins[index].0, self.origins[index].1.source());

        let mut hasty = IndexMap::<_, Vec<usize>>::new();
        for &index in &all {
            let register = &circuit.registers[index];
            let is_named = |(at, variable): &(String, String)| {
                let is_it = |word: &str| word.split(['.', '[']).any(|part| part == variable);
                let is_memory = self.origins[index].1.is_memory();
                register.names.iter().any(|it| is_it(&it.word))
                    && (is_memory || *at == place(index))
            };
            if register.clock != Lit::FALSE && netlist.blocking.iter().any(is_named) {
                hasty.entry(block(index)).or_default().push(index);
            }
        }
        for (writer, written) in hasty {
            let first = circuit.registers[written[0]].clone();
            let is_downstream = downstream(circuit, written.iter().copied());
            let peers =
                all.iter().copied().filter(|&it| circuit.registers[it].clock == first.clock);
            let is_after_peer = downstream(circuit, peers);
            let cause =
                format!("another block races with the blocking assignment to `{}`", first.name());
            let site = add_site(circuit, place(written[0]), cause);
            for &index in all.iter().filter(|&&index| block(index) != writer) {
                let Register { clock, next, .. } = circuit.registers[index];
                // A clock that comes from it does not wait for the non-blocking assignments.
                let races = match is_downstream[clock.node()] {
                    true => is_after_peer[next.node()],
                    false => is_downstream[next.node()] && clock != !first.clock,
                };
                circuit.registers[index].next = circuit.gates.spoilt(next, races.into(), site);
            }
        }

        for &index in all.iter().filter(|&&it| self.origins[it].1.loads_signal()) {
            let Register { value, loaded, .. } = circuit.registers[index];
            let is_fed = |source: Lit| source.node() != value.node();
            let loads = circuit.gates.cone(&[circuit.registers[index].load], |_, _| {});
            let mut has_data = false;
            circuit.gates.cone(&[loaded], |source, _| {
                has_data |= is_fed(source) && !loads[source.node()] && source.node() > 0
            });
            if has_data {
                let cause = "a simulator loads this register only at the edge of its reset";
                let site = add_site(circuit, place(index), cause.into());
                circuit.registers[index].loaded = circuit.gates.spoilt(loaded, Lit::TRUE, site);
            }
        }
    }
}

/// By node: whether it depends on one of these registers.
fn downstream(circuit: &Circuit, registers: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut is_marked = vec![false; circuit.gates.size()];
    registers.for_each(|index| is_marked[circuit.registers[index].value.node()] = true);
    circuit.gates.spread(&mut is_marked, |_| false);
    is_marked
}

fn add_site(circuit: &mut Circuit, place: String, cause: String) -> u32 {
    circuit.sites.push(Finding { place, cause });
    circuit.sites.len() as u32 - 1
}
