//! The crates depend on each other only as the table in `ARCHITECTURE.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

type Layers = BTreeMap<String, BTreeSet<String>>;

fn documented() -> Layers {
    let rows =
        include_str!("../../../ARCHITECTURE.md").lines().filter(|line| line.starts_with("| `"));
    let names =
        |cell: &str| BTreeSet::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let cells = rows.map(|row| Vec::from_iter(row.split('|')));
    cells.map(|cells| (names(cells[1]).pop_first().unwrap(), names(cells[3]))).collect()
}

pub fn metadata() -> Value {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1"])
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn actual() -> Layers {
    let metadata = metadata();
    let root = format!("{}/", metadata["workspace_root"].as_str().unwrap());
    let folder = |path: &Value| {
        Some(path.as_str()?.strip_prefix(&root)?.trim_end_matches("/Cargo.toml").to_owned())
    };
    let layer = |package: &Value| {
        let used = package["dependencies"].as_array().unwrap().iter().filter_map(|dependency| {
            folder(&dependency["path"])
                .or((dependency["name"] == "rust-hdl").then(|| "rust-hdl".into()))
        });
        (folder(&package["manifest_path"]).unwrap(), used.collect())
    };
    metadata["packages"].as_array().unwrap().iter().map(layer).collect()
}

#[test]
fn dependencies_are_as_documented() {
    assert_eq!(actual(), documented());
}
