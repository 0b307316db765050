//! The manifest's partitions, held against the netlist that Yosys reads from the Verilog.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::{Run, flitforge, program};

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn listed(folder: &Path) -> Vec<String> {
    serde_json::from_value(read_json(&folder.join("manifest.json"))["partitions"].take()).unwrap()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().unwrap().iter()
}

/// Not the constants.
fn wires(bits: &Value) -> impl Iterator<Item = u64> {
    bits.as_array().into_iter().flatten().filter_map(Value::as_u64)
}

/// The cells outside the partitions, and the outputs of those that are not registers.
fn breaches(folder: &Path, partitions: &[String]) -> Vec<String> {
    let script = format!(
        "read_verilog *.v; blackbox sw_ram_*; hierarchy -top sw_switch; proc -noopt; \
         setattr -mod -set keep_hierarchy 1 {}; flatten; opt_expr; opt_clean -purge; \
         write_json netlist.json",
        partitions.join(" ")
    );
    Run::of(program("yosys", folder).args(["-q", "-p", &script])).expect(0);
    let modules = read_json(&folder.join("netlist.json"))["modules"].take();

    let kinds = entries(&modules["sw_switch"]["cells"]).map(|(_, cell)| &cell["type"]);
    let outside = kinds.filter(|kind| !partitions.iter().any(|partition| *kind == partition));
    let mut breaches = Vec::from_iter(outside.map(|kind| format!("{kind} in the top")));
    for partition in partitions {
        let cells = entries(&modules[partition]["cells"]).map(|(_, cell)| cell);
        let registers = cells.filter(|cell| cell["type"] == "$dff");
        let held =
            HashSet::<u64>::from_iter(registers.flat_map(|it| wires(&it["connections"]["Q"])));
        for (name, port) in entries(&modules[partition]["ports"]) {
            if port["direction"] == "output" && !wires(&port["bits"]).all(|it| held.contains(&it)) {
                breaches.push(format!("{partition}.{name}"));
            }
        }
    }
    breaches
}

#[test]
fn the_partitions_hold_all_logic_and_their_outputs_are_registers() {
    let work = tempdir().unwrap();
    flitforge(&work, "generate --preset gen4 --out .").expect(0);
    let partitions = listed(work.path());
    assert_eq!(HashSet::<&String>::from_iter(&partitions).len(), 10, "{partitions:?}");
    assert_eq!(breaches(work.path(), &partitions), [""; 0]);
}

#[test]
fn a_wrong_cut_is_found() {
    let work = tempdir().unwrap();
    flitforge(&work, "generate --ports 2 --set groups=0 --set ecc=false --out .").expect(0);
    let mut partitions = listed(work.path());
    assert_eq!(breaches(work.path(), &partitions), [""; 0]);

    partitions.retain(|partition| partition != "sw_crossbar_output");
    partitions.push("sw_granter".into());
    let breaches = breaches(work.path(), &partitions);
    for breach in ["\"$dff\" in the top", "sw_granter.sender"] {
        assert!(breaches.iter().any(|each| each == breach), "no {breach}");
    }
}
