//! Each design's graph of states, as Icarus simulates it. It is filled in as far as it is asked for.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, Write};
use std::path::Path;

use flitforge_eda::Dialogue;

use super::bench::{self, MARK};
use crate::pair::Pair;
use crate::tools::{self, ICARUS};
use crate::tree::{CLOCK, Construct, SECOND_CLOCK};
use crate::verilog::{Dialect, Storage, Variable, Verilog};

/// Few enough to fit into a pipe, so that writing them cannot wait for answers to be read.
const REQUESTS_AT_ONCE: usize = 100;

/// An index into [`Simulator::nodes`].
pub type NodeId = usize;

/// A design that has settled.
pub struct Node {
    pub design: usize,
    pub inputs: u32,
    /// A symbol for each bit, as for the outputs.
    pub state: String,
    pub outputs: String,
    /// One for each move, once it is expanded.
    pub successors: Vec<NodeId>,
}

pub struct Simulator {
    /// The sets of input bits that may change together: any one, or both clocks.
    pub moves: Vec<u32>,
    pub nodes: Vec<Node>,
    pub gold: usize,
    /// The gold side in [`Dialect::Merging`], if it has an X from power-up.
    pub merging_gold: Option<usize>,
    /// The gate side, and its other reading if it has one.
    pub gates: Vec<usize>,
    designs: Vec<Verilog>,
    known_nodes: HashMap<(usize, u32, String), NodeId>,
    icarus: Dialogue,
}

struct Request {
    design: usize,
    inputs: u32,
    state: String,
}

impl Simulator {
    pub fn start(pair: &Pair, folder: &Path) -> Self {
        let mut designs = vec![pair.gold_verilog(Dialect::Simulation, &bench::prefix(0))];
        designs.push(pair.gate_verilog(Dialect::Simulation, &bench::prefix(1)));
        designs.extend(pair.other_gate_reading(&bench::prefix(2)));
        let gates = (1..designs.len()).collect();
        let merging_gold = pair.gold.constructs().contains(&Construct::Uninitialised).then(|| {
            designs.push(pair.gold_verilog(Dialect::Merging, &bench::prefix(designs.len())));
            designs.len() - 1
        });

        // Without state, power-up with all inputs is all there is to see.
        let mut moves = Vec::new();
        if designs.iter().any(|design| !design.state.is_empty()) {
            moves.extend((0..pair.width(&pair.inputs)).map(|bit| 1 << bit));
            let clocks = pair.mask(CLOCK) | pair.mask(SECOND_CLOCK);
            moves.extend((clocks.count_ones() == 2).then_some(clocks));
        }

        fs::write(folder.join("bench.sv"), bench::bench(pair, &designs, &moves)).unwrap();
        let flags = ["-g2012", "-gstrict-expr-width", "-sbench", "-obench.vvp", "bench.sv"];
        let compiled = ICARUS.job().args(flags).in_folder(folder).run(tools::deadline());
        compiled.unwrap_or_else(|error| panic!("{error}"));
        let job = ICARUS.companion("vvp").args(["-n", "bench.vvp"]).in_folder(folder);
        let (nodes, known_nodes, icarus) = (Vec::new(), HashMap::new(), job.start().unwrap());
        Self { moves, nodes, gold: 0, merging_gold, gates, designs, known_nodes, icarus }
    }

    /// For each value of the inputs, the nodes that the design may power up in.
    pub fn power_up(&mut self, design: usize, inputs: &[u32]) -> Vec<Vec<NodeId>> {
        let states = power_up_states(&self.designs[design].state, self.gates.contains(&design));
        let requests = inputs.iter().flat_map(|&inputs| {
            states.iter().map(move |state| Request { design, inputs, state: state.clone() })
        });
        let nodes = self.ask(&requests.collect::<Vec<_>>(), true);
        nodes.chunks(states.len()).map(<[_]>::to_vec).collect()
    }

    /// Finds the successors of these nodes.
    pub fn expand(&mut self, mut ids: Vec<NodeId>) {
        ids.retain(|&id| self.nodes[id].successors.len() < self.moves.len());
        ids.sort_unstable();
        ids.dedup();
        let requests = ids.iter().map(|&id| {
            let Node { design, inputs, state, .. } = &self.nodes[id];
            Request { design: *design, inputs: *inputs, state: state.clone() }
        });
        let mut successors = self.ask(&requests.collect::<Vec<_>>(), false).into_iter();
        for id in ids {
            self.nodes[id].successors.extend(successors.by_ref().take(self.moves.len()));
        }
    }

    fn ask(&mut self, requests: &[Request], is_power_up: bool) -> Vec<NodeId> {
        let moves = if is_power_up { vec![0] } else { self.moves.clone() };
        let mut nodes = Vec::new();
        for batch in requests.chunks(REQUESTS_AT_ONCE) {
            let mut text = String::new();
            for Request { design, inputs, state } in batch {
                text += &format!("{design} {} {inputs} 0{state}\n", u8::from(is_power_up));
            }
            // No design has this number, so the bench flushes its answers.
            text += "99 0 0 0\n";
            self.icarus.input.write_all(text.as_bytes()).unwrap();
            for request in batch {
                for bits in &moves {
                    nodes.push(self.read_answer(request.design, request.inputs ^ bits));
                }
            }
        }
        nodes
    }

    fn read_answer(&mut self, design: usize, inputs: u32) -> NodeId {
        let mut line = String::new();
        while !line.starts_with(MARK) {
            assert!(!line.starts_with("FATAL"), "{line}");
            line.clear();
            assert!(self.icarus.output.read_line(&mut line).unwrap() > 0, "Icarus has ended");
        }
        // The state has a leading 0, so that it is never empty.
        let (state, outputs) = line[MARK.len() + 1..].trim_end().split_once(' ').unwrap();
        *self.known_nodes.entry((design, inputs, state.to_owned())).or_insert_with(|| {
            let (state, outputs) = (state.to_owned(), outputs.to_owned());
            self.nodes.push(Node { design, inputs, state, outputs, successors: Vec::new() });
            self.nodes.len() - 1
        })
    }
}

/// A register without an initial value holds X on the gold side, and 0 or 1 on the gate side.
fn power_up_states(variables: &[Variable], is_gate: bool) -> Vec<String> {
    let mut states = vec![String::new()];
    for variable in variables {
        for bit in variable.initial.chars() {
            let is_free = is_gate && bit == 'x' && variable.storage != Storage::Stale;
            let values: &[char] = if is_free { &['0', '1'] } else { &[bit] };
            let extend = |state| values.iter().map(move |value| format!("{state}{value}"));
            states = states.into_iter().flat_map(extend).collect();
        }
    }
    states
}
