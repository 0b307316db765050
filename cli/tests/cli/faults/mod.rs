//! Each co-simulation test fails on Verilog that has the kind of fault that it is there to find.
//!
//! All faults are in one build, and a file says at power-up which of them is on.

mod fault;
mod in_fabrics;
mod on_links;
mod on_streams;

use std::fs;

use tempfile::TempDir;

use self::fault::Fault;
use self::in_fabrics::{IN_FABRICS, SYSTEM};
use self::on_links::{IN_ECC, IN_LINKS};
use self::on_streams::{IN_GROUPS, IN_ISOLATION, IN_TELEMETRY, IN_TRANSLATION, LEAKS};
use crate::edited_verilog::{edit_files, generated_chip};
use crate::flitforge;

const NO_FAULT: usize = 9999;

const SELECTOR: &str = r#"
    integer active_fault, fault_file;
    initial begin
        fault_file = $fopen("fault", "r");
        if ($fscanf(fault_file, "%d", active_fault) != 1) $finish;
        $fclose(fault_file);
    end"#;

#[test]
fn on_streams_every_fault_is_caught() {
    let faults = [IN_GROUPS, IN_ISOLATION, IN_TRANSLATION, IN_TELEMETRY, LEAKS].concat();
    assert_all_caught(&chip_with("--set port_interface=stream", &faults), &faults);
}

#[test]
fn on_links_every_fault_is_caught() {
    let faults = [IN_LINKS, IN_ECC].concat();
    let work = chip_with("", &[&faults, IN_FABRICS].concat());
    assert_all_caught(&work, &faults);

    fs::write(work.path().join("system.toml"), SYSTEM).unwrap();
    let run = |fault: usize, command: &str| {
        fs::write(work.path().join("fault"), fault.to_string()).unwrap();
        flitforge(&work, &format!("{command} --json"))
    };
    let command = "fabric cosim system.toml --fail switch0:1 --verilog 'my copy'";
    run(NO_FAULT, command).expect(0);
    for (number, fault @ [.., phase]) in (faults.len()..).zip(IN_FABRICS) {
        let last_phase =
            |command| run(number, command).json()["phases"].as_array_mut().unwrap().pop().unwrap();
        let failed = last_phase(command);
        assert_eq!([&failed["verdict"], &failed["name"]], ["failed", phase], "{fault:?}");
        let replay = failed["failure"]["replay"].as_str().unwrap();
        assert_eq!(last_phase(replay.strip_prefix("flitforge ").unwrap()), failed);
    }
}

fn chip_with(design: &str, faults: &[Fault]) -> TempDir {
    let work = generated_chip(&format!("{design} --set fp8=false"));
    for (number, [module, old, new, ..]) in faults.iter().enumerate() {
        edit_files(&work, &format!("sw_{module}.v"), |text| {
            assert!(text.contains(old), "no `{old}` in {module}");
            let text =
                text.replace(old, &format!("(active_fault == {number} ? ({new}) : ({old}))"));
            match text.contains("fault_file") {
                true => text,
                false => text.replacen("\n);", &format!("\n);{SELECTOR}"), 1),
            }
        });
    }
    work
}

fn assert_all_caught(work: &TempDir, faults: &[Fault]) {
    let run = |fault: usize, options: &str| {
        fs::write(work.path().join("fault"), fault.to_string()).unwrap();
        flitforge(work, &format!("cosim --verilog 'my copy' --json {options}"))
    };
    run(NO_FAULT, "").expect(0);

    let missed = faults.iter().enumerate().filter_map(|(number, fault @ [.., test])| {
        let report = run(number, &format!("--test {test}")).json();
        let found = &report["tests"][0]["failure"]["kind"];
        let is_caught =
            report["verdict"] == "failed" && (found == "leak" || !LEAKS.contains(fault));
        (!is_caught).then(|| format!("{fault:?}: {} as {found}", report["verdict"]))
    });
    assert_eq!(Vec::from_iter(missed).join("\n"), "");
}
