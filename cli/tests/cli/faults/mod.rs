//! Each co-simulation test fails on Verilog that has the kind of fault that it is there to find.
//!
//! All faults are in one build, and a file says at power-up which of them is on.

mod on_links;
mod on_streams;

use std::fs;

use self::on_links::{IN_ECC, IN_LINKS};
use self::on_streams::{IN_GROUPS, IN_ISOLATION, IN_TELEMETRY, IN_TRANSLATION, LEAKS};
use crate::edited_verilog::{edit_files, generated_chip};
use crate::flitforge;

/// The module, an expression in it, what that becomes, and the test that shows it.
type Fault = [&'static str; 4];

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
    assert_all_caught("--set port_interface=stream", &faults);
}

#[test]
fn on_links_every_fault_is_caught() {
    assert_all_caught("", &[IN_LINKS, IN_ECC].concat());
}

fn assert_all_caught(design: &str, faults: &[Fault]) {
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
    let run = |fault: usize, options: &str| {
        fs::write(work.path().join("fault"), fault.to_string()).unwrap();
        flitforge(&work, &format!("cosim --verilog 'my copy' --json {options}"))
    };
    run(faults.len(), "").expect(0);

    let missed = faults.iter().enumerate().filter_map(|(number, fault @ [.., test])| {
        let report = run(number, &format!("--test {test}")).json();
        let found = &report["tests"][0]["failure"]["kind"];
        let is_caught =
            report["verdict"] == "failed" && (found == "leak" || !LEAKS.contains(fault));
        (!is_caught).then(|| format!("{fault:?}: {} as {found}", report["verdict"]))
    });
    assert_eq!(Vec::from_iter(missed).join("\n"), "");
}
