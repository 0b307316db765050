//! The Verilator simulator, on small designs.

use std::collections::HashSet;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use flitforge_eda::{Cache, Deadline, EdaError, Sources, Tool, Toolbox};
use flitforge_hdl::PortDirection::{Input, Output};
use flitforge_hdl::prelude::*;
use flitforge_hdl::{Design, Port, PortDirection, folder};
use flitforge_sim::{BuildOptions, SimError, Simulator, VerilatorModel};
use tempfile::{TempDir, tempdir};

/// One design for most tests, as each build takes seconds.
const SAMPLER: &str = r#"
module sampler(
  input clk, input rst, input [2:0] command, input [3:0] address,
  input [39:0] long, input [9219:0] wide__bus,
  output reg [7:0] count, output [40:0] doubled, output reg [9219:0] delayed,
  output [71:0] stored, output [63:0] unreset, output [31:0] unknown, output ring
);
  reg [71:0] ram [0:15];
  reg [63:0] register;
  wire [3:0] lint_warning = long;
  assign #1 doubled = {1'b0, long} + {1'b0, long};
  assign stored = ram[address];
  assign unreset = register;
  assign unknown = command == 0 ? 32'bx : 32'b0;
  assign ring = command == 5 ? ~ring : 1'b0;
  always @(posedge clk) begin
    count <= rst ? 8'd0 : count + 8'd1;
    delayed <= wide__bus;
    case (command)
      1: begin
        $display("said by display");
        $fdisplay(1, "said to channel one");
        $fdisplay(32'h8000_0001, "said to descriptor one");
        ram[address] <= wide__bus[71:0];
        register <= wide__bus[63:0];
      end
      2: $finish;
      3: $stop;
      4: $fatal(1, "the reason");
      6: $readmemh("no-such-file.hex", ram);
    endcase
  end
endmodule
"#;

const COMMAND: usize = 0;
const ADDRESS: usize = 1;
const LONG: usize = 2;
const WIDE: usize = 3;
const COUNT: usize = 4;
const DOUBLED: usize = 5;
const DELAYED: usize = 6;
const STORED: usize = 7;
const UNRESET: usize = 8;
const UNKNOWN: usize = 9;

#[derive(LogicBlock, Default)]
struct Inverter {
    pub a: Signal<In, Bit>,
    pub y: Signal<Out, Bit>,
}

/// Inverts one bit.
#[exportable]
impl Logic for Inverter {
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = !self.a.val();
    }
}

fn inverter() -> Design {
    flitforge_hdl::export(&Inverter::default(), "my_").unwrap()
}

fn port(name: &str, direction: PortDirection, width: usize) -> Port {
    let mut port = inverter().ports.remove(0);
    (port.name, port.direction, port.width) = (name.into(), direction, width);
    port
}

fn sampler_ports() -> Vec<Port> {
    let inputs = [("command", 3), ("address", 4), ("long", 40), ("wide__bus", 9220)];
    let outputs = [
        ("count", 8),
        ("doubled", 41),
        ("delayed", 9220),
        ("stored", 72),
        ("unreset", 64),
        ("unknown", 32),
        ("ring", 1),
    ];
    let inputs = inputs.map(|(name, width)| port(name, Input, width));
    let outputs = outputs.map(|(name, width)| port(name, Output, width));
    [&inputs[..], &outputs].concat()
}

fn cache() -> Cache {
    Cache::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("un cache à espaces"), 64 << 20)
}

fn options() -> BuildOptions {
    BuildOptions::new(Toolbox::from_env().unwrap(), cache())
}

fn build_sampler(ports: &[Port], options: &BuildOptions) -> Result<VerilatorModel, SimError> {
    let sources = Sources::from_texts("sampler", [("sampler.v", SAMPLER)])?;
    VerilatorModel::build(&sources, ports, true, options)
}

static MODEL: LazyLock<VerilatorModel> =
    LazyLock::new(|| build_sampler(&sampler_ports(), &options()).unwrap());

static TRACED: LazyLock<VerilatorModel> =
    LazyLock::new(|| build_sampler(&sampler_ports(), &options().traced(true)).unwrap());

#[test]
fn outputs_are_sampled_after_the_inputs_and_before_the_edge() {
    let mut sim = MODEL.start(1, None).unwrap();
    sim.step(true).unwrap();
    let mut previous = vec![0; 289];
    for cycle in 0..5 {
        let mut wide: Vec<u32> = (0..289).map(|word| !(word * 1000 + cycle)).collect();
        sim.value_mut(WIDE).copy_from_slice(&wide);
        sim.value_mut(LONG).copy_from_slice(&[0x8000_0000 + cycle, u32::MAX]);
        sim.step(false).unwrap();
        assert_eq!(sim.value(COUNT), [cycle]);
        assert_eq!(sim.value(DOUBLED), [2 * cycle, 0x1ff]);
        assert_eq!(sim.value(DELAYED), previous);
        wide[288] &= 0xf;
        previous = wide;
    }
}

/// The register, the X and the sixteen RAM words.
fn power_up_state(seed: u64) -> Vec<Vec<u32>> {
    let mut sim = MODEL.start(seed, None).unwrap();
    sim.step(true).unwrap();
    let mut state = vec![sim.value(UNRESET).to_vec(), sim.value(UNKNOWN).to_vec()];
    for address in 0..16 {
        sim.value_mut(ADDRESS)[0] = address;
        sim.step(false).unwrap();
        assert!(sim.value(STORED)[2] <= 0xff, "bits above the width are set");
        state.push(sim.value(STORED).to_vec());
    }
    state
}

#[test]
fn every_register_ram_word_and_x_differs_with_the_seed() {
    let seeds = [0, 1, 2, 1 << 32, u64::MAX];
    let values: HashSet<_> = seeds.into_iter().flat_map(power_up_state).collect();
    assert_eq!(values.len(), seeds.len() * 18);
}

#[test]
fn a_seed_gives_the_same_state_on_any_thread() {
    let states = || (0..200).map(power_up_state).collect::<Vec<_>>();
    let alone = states();
    for thread in [(); 4].map(|()| thread::spawn(states)) {
        assert!(thread.join().unwrap() == alone);
    }
}

#[test]
fn a_design_that_ends_the_simulation_stops_it_for_good() {
    let cases = [
        (2, "sampler.v:27: $finish"),
        (3, "sampler.v:28: $stop"),
        (4, "the reason"),
        (5, "did not converge"),
        (6, "no-such-file.hex"),
    ];
    let mut bystander = MODEL.start(0, None).unwrap();
    for (command, reason) in cases {
        let mut sim = MODEL.start(0, None).unwrap();
        sim.step(true).unwrap();
        for command in [command, 0] {
            sim.value_mut(COMMAND)[0] = command;
            let result = sim.step(false);
            let stopped = matches!(&result, Err(SimError::Stopped(why)) if why.contains(reason));
            assert!(stopped, "expected `{reason}`, but got {result:?}");
        }
        bystander.step(false).unwrap();
    }
}

#[test]
fn what_a_design_prints_goes_to_standard_error() {
    // The test runs itself, to see the two streams apart.
    let mut sim = MODEL.start(0, None).unwrap();
    if env::var_os("PRINTING_CHILD").is_some() {
        sim.value_mut(COMMAND)[0] = 1;
        return sim.step(false).unwrap();
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "what_a_design_prints_goes_to_standard_error"])
        .env("PRINTING_CHILD", "1")
        .output()
        .unwrap();
    let said = |stream| String::from_utf8(stream).unwrap().matches("said ").count();
    assert_eq!((said(child.stdout), said(child.stderr)), (0, 3));
}

#[test]
fn waves_hold_every_cycle_up_to_a_stop_and_wide_buses_too() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mes ondes é.vcd");
    assert!(MODEL.start(0, Some(&path)).unwrap_err().to_string().contains("traced build"));

    let mut sim = TRACED.start(0, Some(&path)).unwrap();
    (0..7).for_each(|cycle| sim.step(cycle == 0).unwrap());
    sim.value_mut(COMMAND)[0] = 2;
    sim.step(false).unwrap_err();
    let waves = fs::read_to_string(&path).unwrap();
    assert!(waves.contains("wide__bus [9219:0]"));
    assert!(waves.contains("\n#13\n") && waves.contains("b00000110 "));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_stops_a_traced_simulation() {
    let mut sim = TRACED.start(0, Some(Path::new("/dev/full"))).unwrap();
    assert!(sim.step(true).unwrap_err().to_string().contains("cannot write the waves"));
}

#[test]
fn every_difference_in_the_ports_is_named() {
    let mut ports = sampler_ports();
    ports[COUNT].width = 9;
    ports[LONG].direction = Output;
    ports[ADDRESS].name = "index".into();
    assert_eq!(
        build_sampler(&ports, &options()).unwrap_err().to_string(),
        "`sampler` does not have the expected ports:\n  \
         `index` (input of width 4) is missing\n  \
         `long` is input of width 40, not output of width 40\n  \
         `count` is output of width 8, not output of width 9\n  \
         `address` (input of width 4) is not expected"
    );
}

const CONSTANT: &str = "module top(output [7:0] y);\n  assign y = `VALUE;\nendmodule\n";

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::Builder::new().prefix("ma puce é").tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn build_folder(path: &Path, options: &BuildOptions) -> Result<VerilatorModel, SimError> {
    let folder = folder::read(path).unwrap();
    let sources = Sources::from_files("top", &folder.path, &folder.files)?;
    VerilatorModel::build(&sources, &[port("y", Output, 8)], false, options)
}

/// The real tools, but for one that gives `banner` as its version and fails at everything else.
fn with_broken_tool(name: &str, banner: &str) -> (TempDir, BuildOptions) {
    let folder = folder_with(&[("banner", banner)]);
    let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("../eda/tests/stand-in.sh");
    symlink(stand_in.canonicalize().unwrap(), folder.path().join(name)).unwrap();
    let real = [Tool::Verilator, Tool::Cxx, Tool::Make].map(|tool| {
        Toolbox::from_env().unwrap().find(tool).unwrap().path().parent().unwrap().to_owned()
    });
    let toolbox = Toolbox::in_folders([&[folder.path().to_owned()][..], &real].concat());
    (folder, BuildOptions::new(toolbox, cache()))
}

#[test]
fn an_edited_include_is_noticed() {
    let top = format!("`include \"value.vh\"\n{CONSTANT}");
    let folder = folder_with(&[("mon modèle.v", &top)]);
    for value in [1, 2, 1] {
        fs::write(folder.path().join("value.vh"), format!("`define VALUE {value}\n")).unwrap();
        let mut sim = build_folder(folder.path(), &options()).unwrap().start(0, None).unwrap();
        sim.step(false).unwrap();
        assert_eq!(sim.value(0), [value]);
    }
}

#[test]
fn a_design_is_compiled_again_only_for_another_compiler() {
    LazyLock::force(&MODEL);
    let (_folder, broken_make) = with_broken_tool("gmake", "GNU Make 4.3");
    build_sampler(&sampler_ports(), &broken_make).unwrap();
    let (_folder, other_compiler) = with_broken_tool("c++", "c++ 99.0");
    let result = build_sampler(&sampler_ports(), &other_compiler);
    assert!(matches!(result, Err(SimError::Tool(EdaError::Failed { .. }))), "{result:?}");
}

#[test]
fn verilog_that_cannot_be_simulated_as_given_is_refused() {
    let good = &CONSTANT.replace("`VALUE", "1");
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("modèle.v", &CONSTANT.replace("`VALUE", ""))], "modèle.v:2"),
        (&[("top.v", "`include \"absent.vh\"\n")], "absent.vh"),
        (&[("top.v", "module top(output [7:0] y); absent child(y); endmodule")], "absent"),
        (&[("top.v", &good.replace("top", "other"))], "'top' was not found"),
        (&[("top.v", good), ("netlist.v", good)], "Duplicate declaration of module"),
        (&[("top.v", &good.replace("y)", "y, inout pad)"))], "`pad` (inout of width 1)"),
        (&[("top.v", &good.replace("y)", "y, input [1:0] row [0:1])"))], "`row` (not a plain"),
    ];
    for (files, reason) in cases {
        let error = build_folder(folder_with(files).path(), &options()).unwrap_err().to_string();
        assert!(error.contains(reason), "expected `{reason}` in:\n{error}");
    }
}

#[test]
fn a_missing_tool_and_a_passed_deadline_are_told_apart() {
    let no_tools = BuildOptions::new(Toolbox::in_folders([""; 0]), cache());
    let result = build_sampler(&[], &no_tools);
    assert!(matches!(result, Err(SimError::Tool(EdaError::Missing(_)))), "{result:?}");
    let result = build_sampler(&[], &options().deadline(Deadline::after(Duration::ZERO)));
    assert!(matches!(result, Err(SimError::Tool(EdaError::TimedOut { .. }))), "{result:?}");
}

#[test]
fn a_users_replacement_is_simulated_and_never_the_generated_module() {
    let output_for_zero = |model: Result<VerilatorModel, SimError>| {
        let mut sim = model?.start(0, None)?;
        sim.step(false).map(|()| sim.value(1)[0])
    };
    let design = inverter();
    assert_eq!(output_for_zero(VerilatorModel::of_design(&design, &options())).unwrap(), 1);

    let mine = "`include \"gate.vh\"\n\
                module my_inverter(input a, output y);\n  assign y = a `GATE `OTHER;\nendmodule\n";
    let (copy, headers) = (folder_with(&[("mine.v", mine)]), tempdir().unwrap());
    fs::write(headers.path().join("gate.vh"), "`define GATE &\n").unwrap();
    symlink(headers.path(), copy.path().join("headers")).unwrap();
    folder::write(&design, &(), &copy).unwrap();
    let output_with = |list: &str| {
        let list = format!("+incdir+headers +define+OTHER=1'b1\n{list}\n");
        fs::write(copy.path().join("files.f"), list).unwrap();
        let folder = folder::read(&copy).unwrap();
        output_for_zero(VerilatorModel::of_folder(&folder, &design, &options()))
    };
    assert!(output_with("my_inverter.v").unwrap_err().to_string().contains("Duplicate"));
    assert_eq!(output_with("mine.v").unwrap(), 0);
}
