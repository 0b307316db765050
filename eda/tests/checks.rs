//! The acceptance checks pass good Verilog, and each fails on bad.

use std::fs;

use flitforge_eda::{Check, Deadline, EdaError, Sources, Toolbox};

fn run(check: Check, sources: &Sources) -> Result<(), EdaError> {
    check.run(&Toolbox::from_env().unwrap(), sources, Deadline::NEVER)
}

fn top_with(body: &str) -> Sources {
    let text = format!("module top(input [3:0] a, output [3:0] y);\n{body}\nendmodule\n");
    Sources::from_texts("top", [("top.v", text)]).unwrap()
}

#[track_caller]
fn assert_refused(check: Check, sources: &Sources, reason: &str) {
    let result = run(check, sources);
    let refused =
        matches!(&result, Err(EdaError::Failed { message, .. }) if message.contains(reason));
    assert!(refused, "{check:?} should fail with `{reason}`, but gave {result:?}");
}

#[test]
fn good_verilog_passes_with_includes_and_defines_in_an_awkward_folder() {
    let folder = tempfile::Builder::new().prefix("mon modèle ").tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("headers")).unwrap();
    write("headers/width.vh", "`define WIDTH 4\n");
    write(
        "top.v",
        "`include \"width.vh\"\n\
         module top(input [`WIDTH-1:0] a, output [3:0] y);\n assign y = a ^ `MASK;\nendmodule\n",
    );
    let mut sources = Sources::from_files("top", folder.path(), ["top.v"]).unwrap();
    sources.add_include_folder("headers");
    sources.add_define("MASK=4'd5").unwrap();
    for &check in Check::ALL {
        run(check, &sources).unwrap();
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "a tool left a file behind");
}

#[test]
fn every_check_refuses_broken_verilog() {
    let wrong_top = Sources::from_texts("absent", [("top.v", "module top;\nendmodule\n")]).unwrap();
    for &check in Check::ALL {
        assert_refused(check, &top_with("assign y = ;"), "top.v:2");
        assert_refused(check, &top_with("absent child(.a(a), .y(y));"), "absent");
        assert_refused(check, &wrong_top, "absent");
    }
}

#[test]
fn verilator_refuses_a_warning_that_only_wall_gives() {
    assert_refused(Check::VerilatorLint, &top_with("assign y = {4{a[0]}};"), "UNUSED");
}

#[test]
fn icarus_refuses_system_verilog() {
    let sources = top_with("reg [3:0] r;\nalways_comb r = a;\nassign y = r;");
    assert_refused(Check::IcarusCompile, &sources, "top.v:3");
}

#[test]
fn yosys_refuses_loops_and_bad_drivers() {
    let check = Check::YosysStructure;
    assert_refused(check, &top_with("assign y = a + y;"), "logic loop");
    assert_refused(check, &top_with("assign y = ~a;\nassign y = -a;"), "conflicting drivers");
    assert_refused(check, &top_with("wire [3:0] w;\nassign y = a & w;"), "no driver");
}

#[test]
fn yosys_reads_the_file_that_is_named_and_none_that_the_name_matches() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a1.v"), "not Verilog").unwrap();
    let check = |name: &str| {
        fs::write(folder.path().join(name), "module top;\nendmodule\n").unwrap();
        run(Check::YosysStructure, &Sources::from_files("top", folder.path(), [name]).unwrap())
    };
    for name in ["a[1].v", "a?.v", "a*.v", "a\\1.v", "-a; \"b\" #é.v"] {
        check(name).unwrap();
    }
    assert!(check("a\nb.v").unwrap_err().to_string().contains("line break"));
}

#[test]
fn a_check_without_its_tool_is_no_pass() {
    let nowhere = Toolbox::in_folders([""; 0]);
    for check in Check::ALL {
        let result = check.run(&nowhere, &top_with("assign y = a;"), Deadline::NEVER);
        assert!(matches!(result, Err(EdaError::Missing(_))), "{result:?}");
    }
}

#[test]
fn senseless_sources_are_refused() {
    let problem = |sources: Result<Sources, EdaError>| sources.unwrap_err().to_string();
    assert!(problem(Sources::from_texts("top; stat", [("a.v", "")])).contains("module name"));
    assert!(problem(Sources::from_texts("top", [("", ""); 0])).contains("no Verilog file"));
    assert!(problem(Sources::from_texts("top", [("a/b.v", "")])).contains("plain file name"));
    assert!(problem(Sources::from_texts("top", [("a.v", ""); 2])).contains("given once"));
    assert!(problem(Sources::from_files("top", ".", ["absent.v"])).contains("absent.v"));
}
