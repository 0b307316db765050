use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use flitforge_eda::{Check, Deadline, Sources, Toolbox};
use flitforge_hdl::folder;
use tempfile::tempdir;

use crate::flitforge;

fn contents(folder: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|file| {
            (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
        })
        .collect()
}

fn assert_accepted(design: &str) {
    let work = tempdir().unwrap();
    flitforge(&work, &format!("generate {design} --out v")).expect(0);
    let files = contents(&work.path().join("v")).into_iter();
    for (name, text) in files.filter(|(name, _)| name.ends_with(".v")) {
        assert!(text.is_ascii(), "{design}: {name} has a comment that not every tool can read");
        let code = String::from_iter(text.lines().filter(|line| !line.trim().starts_with("//")));
        for forbidden in ["lint_off", "initial", "$", "`"] {
            assert!(!code.contains(forbidden), "{design}: `{forbidden}` in {name}");
        }
    }
    let folder = folder::read(work.path().join("v")).unwrap();
    let sources =
        Sources::from_files(folder.top.as_ref().unwrap(), &folder.path, &folder.files).unwrap();
    for check in Check::ALL {
        let verdict = check.run(&Toolbox::from_env().unwrap(), &sources, Deadline::NEVER);
        verdict.unwrap_or_else(|error| panic!("{design}: {error}"));
    }
}

#[test]
fn the_tools_accept_small_chips() {
    let smallest = "--set request_buffer_flits=17 --set response_buffer_flits=17 \
        --set output_buffer_flits=17 --set endpoints=2 --set port_list_entries=2 \
        --set groups=1 --set reduction_room=1 --set cable_delay=0";
    let bare = "--set port_interface=stream --set tenants=0 --set ecc=false --set telemetry=false";
    for design in ["", bare, &format!("--ports 2 {smallest}")] {
        assert_accepted(design);
    }
}

#[test]
fn the_tools_accept_the_blocks() {
    for ports in [2, 5, 8] {
        assert_accepted(&format!("--block arbiter --ports {ports}"));
        assert_accepted(&format!("--block crossbar --ports {ports} --prefix ''"));
    }
    for block in [
        "tlb",
        "link",
        "link --preset gen1 --set ecc=false",
        "alu",
        "alu --set fp8=false",
        "fp-add-f16",
        "fp-add-bf16",
        "fp-add-f32",
        "fp-add-f64",
    ] {
        assert_accepted(&format!("--block {block}"));
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tools_accept_the_18_port_chip() {
    assert_accepted("--preset gen1");
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tools_accept_the_large_chips() {
    let odd = "--set request_buffer_flits=65536 --set response_buffer_flits=100 --set endpoints=33 --set groups=1024";
    for design in [
        odd,
        "--ports 3 --set port_interface=stream",
        "--ports 5",
        "--preset gen2",
        "--preset gen3",
        "--preset gen4",
        "--ports 128",
    ] {
        assert_accepted(design);
    }
}

#[test]
fn a_feature_that_is_off_leaves_no_module() {
    let work = tempdir().unwrap();
    let modules = |design: &str| {
        flitforge(&work, &format!("generate {design} --out v")).expect(0);
        contents(&work.path().join("v"))["files.f"].clone()
    };
    let all = modules("");
    for (setting, words) in [
        ("groups=0", &["engine", "alu", "multicast", "turns"][..]),
        ("fp8=false", &["e4m3", "e5m2"]),
        ("port_interface=stream", &["link_", "_link.v", "crc", "fec_", "flush"]),
        ("fec=false", &["fec_"]),
        ("ecc=false", &["codec", "monitor"]),
        ("telemetry=false", &["telemetry"]),
    ] {
        let fewer = modules(&format!("--set {setting}"));
        for word in words {
            assert!(all.contains(word) && !fewer.contains(word), "{word}");
        }
    }
}

#[test]
fn the_manifest_describes_the_chip_and_reproduces_it() {
    let work = tempdir().unwrap();
    let report = flitforge(&work, "generate --preset gen1 --ports 3 --prefix my_ --out a --json")
        .expect(0)
        .json();
    let files = contents(&work.path().join("a"));
    let manifest: serde_json::Value = serde_json::from_str(&files["manifest.json"]).unwrap();
    assert_eq!((&manifest["top"], &report["top"]), (&"my_switch".into(), &"my_switch".into()));
    assert_eq!(manifest["config"]["ports"], 3);
    let flit_buffers = serde_json::json!({"module": "my_ram_1024x138", "depth": 1024, "width": 138, "instances": 6});
    let mut memories = manifest["memories"].as_array().unwrap().clone();
    memories.iter_mut().for_each(|memory| _ = memory.as_object_mut().unwrap().remove("uses"));
    assert!(memories.contains(&flit_buffers));

    let keys = manifest["config"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("{key} = {value}\n"));
    fs::write(work.path().join("chip.toml"), String::from_iter(keys)).unwrap();
    flitforge(&work, "generate --config chip.toml --prefix my_ --out b").expect(0);
    assert!(files == contents(&work.path().join("b")));
}

#[test]
fn a_second_run_replaces_its_own_files_and_no_others() {
    let work = tempdir().unwrap();
    let (out, fresh) = (work.path().join("v"), work.path().join("fresh"));
    flitforge(&work, "generate --ports 5 --out v").expect(0);
    fs::write(out.join("sw_mine.v"), "mine").unwrap();
    flitforge(&work, "generate --block arbiter --out v").expect(0);
    flitforge(&work, "generate --block arbiter --out fresh").expect(0);
    fs::write(fresh.join("sw_mine.v"), "mine").unwrap();
    assert_eq!(contents(&out), contents(&fresh));

    for in_the_way in ["sw_switch.v", "sw_arbiter.v"] {
        fs::write(out.join(in_the_way), "edited").unwrap();
        let before = contents(&out);
        flitforge(&work, "generate --out v").expect_error(&[in_the_way]);
        assert_eq!(contents(&out), before);
        fs::remove_file(out.join(in_the_way)).unwrap();
    }
}
