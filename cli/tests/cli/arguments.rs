//! Bad input gets exit status 2 and a message that names the cause.

use std::fs;

use tempfile::tempdir;

use crate::flitforge;

#[test]
fn a_bad_file_is_named_with_its_key_and_what_is_allowed() {
    let folder = tempdir().unwrap();
    let cases: [(&str, &[&str]); 6] = [
        ("# nothing", &["chip.toml", "sets no key"]),
        ("preset = \"gen3\"\nports = 129", &["chip.toml:2", "`ports`", "2 to 128"]),
        ("prots = 8", &["chip.toml:1", "`prots`", "nearest is `ports`"]),
        ("request_buffer_flits = 16", &["chip.toml:1", "`request_buffer_flits`", "16", "17"]),
        ("preset = \"gen5\"", &["chip.toml:1", "`gen5`", "gen4"]),
        ("ports = ", &["chip.toml:1"]),
    ];
    for (text, parts) in cases {
        fs::write(folder.path().join("chip.toml"), text).unwrap();
        for command in ["generate --out v", "cosim", "perf"] {
            flitforge(&folder, &format!("{command} --config chip.toml")).expect_error(parts);
        }
        assert!(!folder.path().join("v").exists());
    }
}

#[test]
fn bad_arguments_are_named() {
    let cases: [(&str, &[&str]); 15] = [
        ("generate --out v --ports 1", &["`ports`", "2 to 128"]),
        ("generate --out v --ports -3", &["`ports`", "2 to 128"]),
        ("generate --out v --set ports", &["KEY=VALUE"]),
        ("generate --out v --config absent.toml", &["absent.toml"]),
        ("generate --out v --preset gen1 --config a.toml", &["--preset", "--config"]),
        ("generate --out v --block arbitre", &["arbitre", "arbiter"]),
        (
            "generate --out v --block arbiter --set endpoints=8",
            &["`endpoints` has no effect", "`ports`"],
        ),
        ("generate --out v --prefix 9_", &["`9_`"]),
        ("cosim --test absent", &["`absent`", "spraying"]),
        ("cosim --packets 0", &["packets", "at least 1"]),
        ("cosim --verilog absent", &["absent"]),
        ("cosim --verilog . --sim native", &["--verilog needs Verilator"]),
        ("cosim --junit absent/report.xml", &["absent/report.xml"]),
        ("cosim --time-limit -1", &["seconds"]),
        ("perf --load 1.5", &["load", "at most 1"]),
    ];
    let folder = tempdir().unwrap();
    for (arguments, parts) in cases {
        flitforge(&folder, arguments).expect_error(parts);
        let report = flitforge(&folder, &format!("{arguments} --json")).expect(2).json();
        assert_eq!(report["passed"], false);
        assert!(report["error"].as_str().unwrap().contains(parts[0]));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn no_output_is_written_over_an_input_or_another_output() {
    let work = tempdir().unwrap();
    flitforge(&work, "generate --block arbiter --out v").expect(0);
    fs::write(work.path().join("shard-1-of-1.jsonl"), "results").unwrap();
    for (arguments, file) in [
        ("cosim --verilog v --junit", "v/sw_arbiter.v"),
        ("perf --verilog v --waves", "v/manifest.json"),
        ("regress --verilog v --junit", "v/files.f"),
        ("regress --merge . --junit", "shard-1-of-1.jsonl"),
        ("perf --sweep load=1 --csv ./v/sw_arbiter.md --svg", "v/sw_arbiter.md"),
    ] {
        flitforge(&work, &format!("{arguments} {file}")).expect_error(&[file, "overwritten"]);
        assert!(!fs::read(work.path().join(file)).unwrap().is_empty());
    }
}
