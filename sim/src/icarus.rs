//! Simulates Verilog with four states, by talking to Icarus through pipes.

use std::fmt::Write as _;
use std::fs;
use std::io::{self, BufRead, Write};
use std::sync::Arc;

use flitforge_eda::{
    Deadline, Dialogue, EdaError, Program, Sources, Tool, Toolbox, temporary_folder,
};
use flitforge_files::ScratchFolder;
use flitforge_hdl::{Port, PortDirection};

use super::{SimError, Simulator};

/// Tells the bench's lines from what the design prints.
const MARK: &str = "flitforge:";

/// The ends of the names of outputs that may be X while another is low, each with the end of that one's.
const QUALIFIED: [(&str, &str); 8] = [
    ("_tdata", "_tvalid"),
    ("_tlast", "_tvalid"),
    ("_tuser", "_tvalid"),
    ("_tx_data", "_tx_valid"),
    ("_prdata", "_pready"),
    ("_pslverr", "_pready"),
    ("_araddr", "_arvalid"),
    ("_arid", "_arvalid"),
];

/// Compiled Verilog. Whatever is not reset starts as X, and from the second cycle on, an X on a valid
/// output stops the simulation.
#[derive(Clone)]
pub struct IcarusModel {
    icarus: Program,
    folder: Arc<ScratchFolder>,
    ports: Vec<Port>,
}

/// One simulation of an [`IcarusModel`].
pub struct IcarusSimulator {
    model: IcarusModel,
    dialogue: Dialogue,
    values: Vec<Vec<u32>>,
    has_started: bool,
}

impl IcarusModel {
    /// The top module of `sources` has `ports`, `clk` and `rst`.
    pub fn build(
        sources: &Sources,
        ports: &[Port],
        toolbox: &Toolbox,
        deadline: Deadline,
    ) -> Result<Self, SimError> {
        let (icarus, folder) = (toolbox.find(Tool::Icarus)?, temporary_folder()?);
        let path = folder.path().join("bench.v");
        fs::write(&path, bench(sources.top(), ports)).map_err(EdaError::at(&path))?;
        let job =
            icarus.job().args(["-g2012", "-grelative-include", "-s", "flitforge_bench", "-o"]);
        sources.give_to(job.arg(folder.path().join("model"))).arg(path).run(deadline)?;
        Ok(Self { icarus, folder: folder.into(), ports: ports.to_vec() })
    }

    /// Powers the design up.
    pub fn start(&self) -> Result<IcarusSimulator, SimError> {
        let dialogue =
            self.icarus.companion("vvp").arg("-n").arg(self.folder.path().join("model")).start()?;
        let values = self.ports.iter().map(|port| vec![0; port.width.div_ceil(32)]).collect();
        Ok(IcarusSimulator { model: self.clone(), dialogue, values, has_started: false })
    }
}

/// For each line of the reset and the inputs in hex, it prints the outputs in binary. Then it gives an edge, if
/// the line starts with 1.
fn bench(top: &str, ports: &[Port]) -> String {
    let named = |direction| {
        let ports = ports.iter().filter(move |port| port.direction == direction);
        ports.map(|port| port.name.as_str())
    };
    let inputs = Vec::from_iter(["is_edge", "rst"].into_iter().chain(named(PortDirection::Input)));
    let outputs = Vec::from_iter(named(PortDirection::Output));
    let (mut declarations, mut connections) = (String::new(), String::new());
    for Port { name, direction, width, .. } in ports {
        let kind = if *direction == PortDirection::Input { "reg" } else { "wire" };
        let _ = writeln!(declarations, "{kind} [{}:0] {name};", width - 1);
        let _ = write!(connections, ", .{name}({name})");
    }
    format!(
        "`timescale 1us / 1ps
        module flitforge_bench;
            reg clk = 0, is_edge, rst;
            {declarations}
            {top} dut (.clk(clk), .rst(rst){connections});
            initial while ($fscanf(32'h8000_0000, \"{}\", {}) == {}) begin
                #1 $display(\"\\n{MARK}{}\", {});
                $fflush;
                clk = is_edge;
                #1 clk = 0;
            end
        endmodule\n",
        " %h".repeat(inputs.len()),
        inputs.join(", "),
        inputs.len(),
        " %b".repeat(outputs.len()),
        outputs.join(", "),
    )
}

impl IcarusSimulator {
    /// Returns the bench's line.
    fn exchange(&mut self, is_edge: bool, reset: bool) -> io::Result<String> {
        let mut line = format!("{} {}", u8::from(is_edge), u8::from(reset));
        for (port, words) in self.model.ports.iter().zip(&self.values) {
            if port.direction == PortDirection::Input {
                line.push(' ');
                line.extend(words.iter().rev().map(|word| format!("{word:08x}")));
            }
        }
        line.push('\n');
        self.dialogue.input.write_all(line.as_bytes())?;
        for line in (&mut self.dialogue.output).lines() {
            match line? {
                line if line.starts_with(MARK) => return Ok(line),
                line if line.is_empty() => {}
                line => eprintln!("{line}"),
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }

    fn sample(&mut self, is_edge: bool, reset: bool) -> Result<(), SimError> {
        let line = self
            .exchange(is_edge, reset)
            .map_err(|_| SimError::Stopped("Icarus has ended".into()))?;
        let ports = &self.model.ports;
        let outputs =
            (0..ports.len()).filter(|&port| ports[port].direction == PortDirection::Output);
        let mut unknown = Vec::new();
        for (port, digits) in outputs.zip(line.split_whitespace().skip(1)) {
            self.values[port].fill(0);
            for (bit, digit) in digits.bytes().rev().take(ports[port].width).enumerate() {
                self.values[port][bit / 32] |= u32::from(digit == b'1') << (bit % 32);
                unknown.extend((!matches!(digit, b'0' | b'1')).then_some((&ports[port], bit)));
            }
        }
        let shown =
            unknown.into_iter().find(|&(port, bit)| self.has_started && self.is_valid(port, bit));
        self.has_started |= is_edge;
        shown.map_or(Ok(()), |(port, bit)| {
            Err(SimError::Stopped(format!("bit {bit} of `{}` is X or Z, and valid", port.name)))
        })
    }

    fn is_valid(&self, output: &Port, bit: usize) -> bool {
        let qualifier = QUALIFIED.iter().find_map(|(end, valid)| {
            let name = output.name.strip_suffix(end)?.to_owned() + valid;
            self.model.ports.iter().position(|port| port.name == name)
        });
        qualifier.is_none_or(|valid| {
            let lane = bit * self.model.ports[valid].width / output.width;
            self.values[valid][lane / 32] >> (lane % 32) & 1 == 1
        })
    }
}

impl Simulator for IcarusSimulator {
    fn ports(&self) -> &[Port] {
        &self.model.ports
    }

    fn value(&self, port: usize) -> &[u32] {
        &self.values[port]
    }

    fn value_mut(&mut self, port: usize) -> &mut [u32] {
        &mut self.values[port]
    }

    fn step(&mut self, reset: bool) -> Result<(), SimError> {
        self.sample(true, reset)
    }

    fn settle(&mut self, reset: bool) -> Result<(), SimError> {
        self.sample(false, reset)
    }
}
