//! Each co-simulation test fails on Verilog that has the kind of fault that it is there to find.
//!
//! The faults are made in the netlist. All are in one build, and a file says at power-up which is on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use flitforge_hdl::faults::Fault;
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use tempfile::TempDir;

use crate::edited_verilog::generated_chip;
use crate::flitforge;

const PORTS: usize = 3;
const NO_FAULT: usize = 9999;

const SELECTOR: &str = r#"
    integer active_fault, fault_file;
    initial begin
        fault_file = $fopen("fault", "r");
        if ($fscanf(fault_file, "%d", active_fault) != 1) $finish;
        $fclose(fault_file);
    end
    reg [1:0] phase = 0;
    always @(posedge clk) phase <= phase + 1;"#;

/// When and where the faults of a list are on, and the only kind of failure that counts for them.
fn terms(list: &str) -> (&str, Option<&str>) {
    match list {
        "leaks" => ("1", Some("leak")),
        "paths" => ("1", Some("combinational-path")),
        "slower" => ("sw_switch.phase == 0", Some("slow")),
        "slow" => ("1", Some("slow")),
        "one_port" => ("sw_port.number == 1", None),
        "one_engine" => ("sw_engine.number == 1", None),
        _ => ("1", None),
    }
}

/// Three leaves with one GPU each, under two spines.
const SYSTEM: &str = "
    nodes = 3
    gpus_per_node = 1
    planes = [{ links = 1, uplinks = 2, spines = 2 }]
    chip = { preset = 'mini', ports = 3, fp8 = false }";

struct Chip {
    work: TempDir,
    /// Each with the name of its list.
    faults: Vec<(String, [String; 4])>,
}

impl Chip {
    fn with(list: &str, interface: &str) -> Self {
        let path = format!("{}/tests/cli/faults/{list}", env!("CARGO_MANIFEST_DIR"));
        let lists: BTreeMap<String, Vec<[String; 4]>> =
            toml::from_str(&fs::read_to_string(path).unwrap()).unwrap();
        let faults =
            Vec::from_iter(lists.into_iter().flat_map(|(name, faults)| {
                faults.into_iter().map(move |fault| (name.clone(), fault))
            }));

        let settings =
            [&format!("ports={PORTS}"), &format!("port_interface={interface}"), "fp8=false"];
        let config = Config::from_preset("mini", &settings).unwrap();
        let design = generate(&config, Block::Switch, "sw_").unwrap();
        let (mut changes, mut refusals) = (Vec::new(), Vec::new());
        for (number, (list, [block, signal, becomes, _])) in faults.iter().enumerate() {
            let at = |port: usize| [signal, becomes].map(|it| it.replace('*', &port.to_string()));
            for [signal, becomes] in &BTreeSet::from_iter((0..PORTS).map(at)) {
                let switch =
                    format!("({}.active_fault == {number} && {})", design.top, terms(list).0);
                match design.changes(Fault { block, signal, becomes }) {
                    Ok(own) => changes.extend(own.into_iter().map(|it| (it, switch.clone()))),
                    Err(refusal) => refusals.push(refusal.to_string()),
                }
            }
        }
        assert!(refusals.is_empty(), "{}", refusals.join("\n"));

        let mut faulty = design.with(changes.iter().map(|(change, on)| (change, Some(&**on))));
        let top = &mut faulty.files.last_mut().unwrap().text;
        *top = top.replacen("\n);", &format!("\n);{SELECTOR}"), 1);
        let work = generated_chip(&format!("--set {}", settings[1..].join(" --set ")));
        for file in faulty.files {
            fs::write(work.path().join("my copy").join(file.name), file.text).unwrap();
        }
        Self { work, faults }
    }

    fn run(&self, fault: usize, command: &str) -> crate::Run {
        fs::write(self.work.path().join("fault"), fault.to_string()).unwrap();
        flitforge(&self.work, &format!("{command} --json"))
    }

    fn assert_cosim_catches_all(&self) {
        let command = "cosim --verilog 'my copy'";
        self.run(NO_FAULT, &format!("{command} --quick")).expect(0);
        let faults = self.faults.iter().enumerate().filter(|(_, (list, _))| list != "fabrics");
        let missed = faults.filter_map(|(number, (list, fault @ [.., test]))| {
            let report = self.run(number, &format!("{command} --test {test}")).json();
            let found = &report["tests"][0]["failure"]["kind"];
            let is_caught =
                report["verdict"] == "failed" && terms(list).1.is_none_or(|kind| found == kind);
            (!is_caught).then(|| format!("{fault:?}: {} as {found}", report["verdict"]))
        });
        assert_eq!(Vec::from_iter(missed).join("\n"), "");
    }
}

#[test]
fn on_streams_every_fault_is_caught() {
    Chip::with("on_streams.toml", "stream").assert_cosim_catches_all();
}

#[test]
fn on_links_every_fault_is_caught() {
    let chip = Chip::with("on_links.toml", "link");
    chip.assert_cosim_catches_all();

    fs::write(chip.work.path().join("system.toml"), SYSTEM).unwrap();
    let command = "fabric cosim system.toml --fail switch0:1 --verilog 'my copy'";
    chip.run(NO_FAULT, command).expect(0);
    let faults = chip.faults.iter().enumerate().filter(|(_, (list, _))| list == "fabrics");
    for (number, (_, fault @ [.., phase])) in faults {
        let last_phase = |command| {
            chip.run(number, command).json()["phases"].as_array_mut().unwrap().pop().unwrap()
        };
        let failed = last_phase(command);
        assert_eq!([&failed["verdict"], &failed["name"]], ["failed", phase], "{fault:?}");
        let replay = failed["failure"]["replay"].as_str().unwrap();
        assert_eq!(last_phase(replay.strip_prefix("flitforge ").unwrap()), failed);
    }
}
