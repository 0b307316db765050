//! `cosim --verilog` judges the Verilog that it is given.

use std::fs;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::flitforge;

pub const BARE: &str = "--set groups=0 --set tenants=0 --set ecc=false --set telemetry=false";
pub const STREAMS: &str = "--set port_interface=stream";

fn edited(file_name: &str, old: &str, new: &str) -> TempDir {
    edited_chip(&format!("{BARE} {STREAMS}"), file_name, old, new)
}

/// A three-port chip in the folder `my copy`, with `old` replaced in each file whose name starts so.
fn edited_chip(design: &str, file_name: &str, old: &str, new: &str) -> TempDir {
    let work = generated_chip(design);
    edit_files(&work, file_name, |text| {
        assert_eq!(text.matches(old).count(), 1, "`{old}` in {file_name}");
        text.replace(old, new)
    });
    work
}

pub fn generated_chip(design: &str) -> TempDir {
    let work = tempdir().unwrap();
    flitforge(&work, &format!("generate --ports 3 {design} --out 'my copy'")).expect(0);
    work
}

pub fn edit_files(work: &TempDir, file_name: &str, edit: impl Fn(String) -> String) {
    let files = fs::read_dir(work.path().join("my copy")).unwrap().map(Result::unwrap);
    let files = Vec::from_iter(
        files.filter(|file| file.file_name().to_string_lossy().starts_with(file_name)),
    );
    assert!(!files.is_empty(), "no file is named like {file_name}");
    for file in files {
        let text = fs::read_to_string(file.path()).unwrap();
        fs::write(file.path(), edit(text)).unwrap();
    }
}

/// Random traffic fails in this way, and the command that it prints fails in the same way again.
fn assert_caught(work: &TempDir, kinds: &[&str]) {
    let failure = |arguments: &str| -> Value {
        let report = flitforge(work, &format!("{arguments} --json")).expect(1).json();
        assert_eq!(report["passed"], false);
        report["tests"][0]["failure"].clone()
    };
    let first = failure("cosim --verilog 'my copy' --test random-traffic");
    assert!(kinds.iter().any(|kind| first["kind"] == *kind), "{first:#}");
    assert_eq!(
        failure(first["replay"].as_str().unwrap().strip_prefix("flitforge ").unwrap()),
        first
    );
}

pub fn with_a_stuck_data_bit() -> TempDir {
    edited(
        "sw_input_buffer",
        "assign flit = leaving_flit",
        "assign flit = {1'b0, leaving_flit[126:0]}",
    )
}

#[test]
fn a_stuck_data_bit_is_caught() {
    let work = with_a_stuck_data_bit();
    assert_caught(&work, &["altered"]);

    let run =
        flitforge(&work, "cosim --verilog 'my copy' --test poison --junit report.xml").expect(1);
    for part in ["at cycle ", "_out, port ", "expected: ", "actual: ", "replay: "] {
        assert!(run.stdout.contains(part), "no `{part}` in {}", run.stdout);
    }
    assert!(fs::read_to_string(work.path().join("report.xml")).unwrap().contains("<failure"));
}

#[test]
fn a_wrong_route_is_caught() {
    let work =
        edited("sw_port_picker_route", "port = listed_port[1:0]", "port = listed_port[1:0] & 2'd1");
    assert_caught(&work, &["misrouted"]);
}

#[test]
fn a_dropped_packet_is_caught() {
    let work = edited(
        "sw_ingress_requests",
        "enqueue_discard = discards;",
        "enqueue_discard = discards | routed[128] & &routed[36:29];",
    );
    assert_caught(&work, &["lost", "reordered"]);
}

#[test]
fn a_duplicated_packet_is_caught() {
    // Now and then a lone response header stays in the pipeline for a second cycle.
    let again = "reg again; always @(posedge clk) again <= !rst & !again & !passed[4] & \
        is_header & !discards & routed[128] & &routed[33:29];
        assign enqueue_valid = passed[5] | again;";
    let work = generated_chip(&format!("{BARE} {STREAMS}"));
    edit_files(&work, "sw_ingress_responses", |text| {
        let text = text.replace(" routed <= ", " if (passed[4]) routed <= ");
        text.replace("assign enqueue_valid = passed_ingress_stages_minus_1;", again)
    });
    assert_caught(&work, &["duplicated"]);
}

#[test]
fn a_missing_reset_is_caught() {
    let work = edited("sw_backlog", "if (rst) spans_low_0", "if (1'b0) spans_low_0");
    assert_caught(&work, &["unexpected", "hang", "handshake"]);
    let run = flitforge(&work, "cosim --verilog 'my copy' --sim icarus --test poison").expect(1);
    assert!(run.stdout.contains("is X or Z, and valid"), "{}", run.stdout);
}

#[test]
fn a_withdrawn_flit_is_caught() {
    let shy = "reg waited; always @(posedge clk) waited <= to_tvalid & !to_tready;
        assign to_tvalid = !waited & (from_tvalid | !is_free);";
    let work = edited("sw_skid", "assign to_tvalid = from_tvalid | !is_free;", shy);
    assert_caught(&work, &["handshake"]);
}

#[test]
fn an_edit_that_reads_a_ram_as_it_is_written_is_caught() {
    // A RAM that gave the old entry would pass, since the packet may follow either.
    let work = edited(
        "sw_managed_table_route",
        "entries_collided ? entries_latest",
        "1'b0 ? entries_latest",
    );
    flitforge(&work, "cosim --verilog 'my copy' --test changing-tables").expect(1);
    flitforge(&work, "cosim --verilog 'my copy' --ports 4").expect_error(&["ports = 3", "4"]);
}

#[test]
fn verilog_that_never_returns_is_inconclusive() {
    let endless = r#"integer file;
        initial begin file = $fopen("spin", "r"); while (file != 0) $fflush(file); end
        endmodule"#;
    let work = edited("sw_manager", "endmodule", endless);
    flitforge(&work, "cosim --verilog 'my copy' --test poison").expect(0);
    fs::write(work.path().join("spin"), "").unwrap();
    let report =
        flitforge(&work, "cosim --verilog 'my copy' --time-limit 5 --json").expect(3).json();
    assert_eq!(report["reason"], "the simulation did not return by its time limit");
}

#[test]
fn registers_at_the_links_pins_pass_only_if_they_are_owned_up_to() {
    let work = generated_chip("--set groups=0 --set tenants=0 --set ecc=false");
    let stages = "
        reg [2:0] valid_1, valid_2;
        reg [383:0] data_1, data_2;
        always @(posedge clk) begin
            {valid_2, valid_1} <= rst ? 6'd0 : {valid_1, link_rx_valid};
            {data_2, data_1} <= {data_1, link_rx_data};
        end";
    edit_files(&work, "sw_switch.v", |text| {
        let text =
            text.replace("(link_rx_valid[", "(valid_2[").replace("(link_rx_data[", "(data_2[");
        text.replacen("\n);", &format!("\n);{stages}"), 1)
    });
    let cosim = |options| flitforge(&work, &format!("cosim --verilog 'my copy' {options} --json"));
    cosim("--quick --added-latency 2").expect(0);
    let report = cosim("--test latencies --added-latency 1").expect(1).json();
    assert_eq!(report["tests"][0]["failure"]["kind"], "slow");
}
