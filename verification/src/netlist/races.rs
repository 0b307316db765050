//! Puts an X where a simulator's result depends on the order in which it runs the blocks.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::{Circuit, Register};
use crate::logic::Lit;
use crate::verilog::Finding;

const LATE: &str = "the clock comes late, through a non-blocking assignment";

impl Draft<'_> {
    /// Doubts the late clocks of boxes, and returns by register whether its clock comes late.
    pub fn find_late_clocks(&mut self) -> Vec<bool> {
        let late = self.late_wires();
        if late.is_empty() {
            return vec![false; self.circuit.registers.len()];
        }
        self.doubt_late_pins(&late);
        let (gates, mut answers) = (&self.circuit.gates, FxHashMap::default());
        let is_late = |clock| {
            let cone = gates.cone(&[clock], |_, _| {});
            late.iter().any(|wire| cone[wire.node()])
        };
        let clocks = self.circuit.registers.iter().map(|it| it.clock);
        clocks.map(|clock| *answers.entry(clock).or_insert_with(|| is_late(clock))).collect()
    }

    /// The wires that get a non-blocking assignment that is no register's or latch's.
    fn late_wires(&self) -> Vec<Lit> {
        let (gates, delayed) = (&self.circuit.gates, &self.view.netlist.delayed);
        let registers =
            FxHashSet::from_iter(self.circuit.registers.iter().map(|it| it.value.node()));
        let mut late = Vec::new();
        for scope in &self.scopes {
            let nets = scope
                .module
                .nets
                .iter()
                .filter(|(name, _)| delayed.iter().any(|it| is_variable(name, it)));
            let wires = nets.flat_map(|(_, net)| net.wires.clone()).map(|wire| scope.wire(wire));
            late.extend(wires.filter(|&wire| !registers.contains(&gates.driver(wire).node())));
        }
        late
    }

    /// What a box samples is hidden, so its clock itself is put in doubt if that comes late.
    fn doubt_late_pins(&mut self, late: &[Lit]) {
        let gates = &mut self.circuit.gates;
        let clocks = Vec::from_iter(self.circuit.registers.iter().map(|it| it.clock));
        let feeds_clock = gates.cone(&clocks, |_, _| {});
        for (name, bits) in self.circuit.outputs.iter_mut() {
            let (Some((part, pin)), [bit]) = (name.rsplit_once('.'), &mut bits[..]) else {
                continue;
            };
            let mut is_clock =
                ["clk", "clock", "ck"].iter().any(|it| pin.to_lowercase().contains(it));
            let cone = gates.cone(&[*bit], |source, _| {
                is_clock |= source.node() > 0 && feeds_clock[source.node()]
            });
            if is_clock && late.iter().any(|wire| cone[wire.node()]) {
                let site = add_site(&mut self.circuit.sites, format!("`{part}`"), LATE.into());
                *bit = gates.spoilt(*bit, Lit::TRUE, site);
            }
        }
    }

    /// `circuit` is sorted, and has the registers that are not `live` still.
    pub fn doubt_timing(&self, circuit: &mut Circuit, live: &[bool], are_late: &[bool]) {
        let (netlist, all) =
            (self.view.netlist, Vec::from_iter((0..live.len()).filter(|&it| live[it])));
        let place = |index: usize| netlist.lines.place(self.origins[index].1.source());
        // With the path that its name has: `read_slang` flattens, so only that tells instances apart.
        let hasty_block = |index: usize| {
            let (register, (scope, cell)) = (&circuit.registers[index], self.origins[index]);
            let variables =
                netlist.blocking.iter().filter(|(at, _)| cell.is_memory() || *at == place(index));
            let mut names = variables.flat_map(|(_, variable)| {
                register.names.iter().filter(|it| is_variable(&it.word, variable))
            });
            let word = &names.next().filter(|_| register.clock != Lit::FALSE)?.word;
            Some((
                scope,
                cell.source(),
                word[..word.rfind('.').map_or(0, |dot| dot + 1)].to_owned(),
            ))
        };
        let blocks =
            Vec::from_iter((0..live.len()).map(|index| hasty_block(index).filter(|_| live[index])));
        let mut hasty = IndexMap::<_, Vec<usize>>::new();
        blocks.iter().zip(0..).for_each(|(block, index)| {
            block.iter().for_each(|it| hasty.entry(it).or_default().push(index))
        });
        for (writer, written) in hasty {
            let first = circuit.registers[written[0]].clone();
            let is_downstream = downstream(circuit, written.iter().copied());
            let peers =
                all.iter().copied().filter(|&it| circuit.registers[it].clock == first.clock);
            let is_after_peer = downstream(circuit, peers);
            let cause =
                format!("another block races with the blocking assignment to `{}`", first.name());
            let site = add_site(&mut circuit.sites, place(written[0]), cause);
            let is_own = |index: usize| match &blocks[index] {
                Some(block) => block == writer,
                None => {
                    let (names, (scope, cell)) =
                        (&circuit.registers[index].names, self.origins[index]);
                    (scope, cell.source()) == (writer.0, writer.1)
                        && names.iter().any(|it| it.word.starts_with(&writer.2))
                }
            };
            for index in Vec::from_iter(all.iter().copied().filter(|&index| !is_own(index))) {
                let Register { clock, next, .. } = circuit.registers[index];
                // A clock that comes from it does not wait for the non-blocking assignments.
                let races = match is_downstream[clock.node()] {
                    true => is_after_peer[next.node()],
                    false => is_downstream[next.node()] && clock != !first.clock,
                };
                circuit.registers[index].next = circuit.gates.spoilt(next, races.into(), site);
            }
        }

        let is_after_register = downstream(circuit, all.iter().copied());
        for &index in all.iter().filter(|&&it| are_late[it]) {
            let site = add_site(&mut circuit.sites, place(index), LATE.into());
            let next = circuit.registers[index].next;
            circuit.registers[index].next =
                circuit.gates.spoilt(next, is_after_register[next.node()].into(), site);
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
                let site = add_site(&mut circuit.sites, place(index), cause.into());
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

fn add_site(sites: &mut Vec<Finding>, place: String, cause: String) -> u32 {
    sites.push(Finding { place, cause });
    sites.len() as u32 - 1
}

fn is_variable(path: &str, variable: &str) -> bool {
    path.split(['.', '[']).any(|part| part == variable)
}
