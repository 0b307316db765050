//! `flitforge reduce`, on both engines.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::{Run, command};

const ENGINES: [&str; 2] = ["model", "rtl"];

fn reduce(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    Run::of(command(".".as_ref(), &format!("reduce {arguments}")).stdin(file))
}

fn spawn(arguments: &str) -> Child {
    let mut command = command(".".as_ref(), &format!("reduce {arguments}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn both_engines_give_every_reference_case() {
    let mut runs = BTreeMap::<_, Vec<_>>::new();
    for row in include_str!("../../../models/tests/data/reductions.csv").lines().skip(1) {
        let [op, data_type, operands, result] = Vec::from_iter(row.split(',')).try_into().unwrap();
        runs.entry(format!("--op {op} --type {data_type}")).or_default().push((operands, result));
    }
    assert_eq!(runs.values().map(Vec::len).sum::<usize>(), 6800);
    for (arguments, cases) in runs {
        let input = String::from_iter(cases.iter().map(|(operands, _)| format!("{operands}\n")));
        for engine in ENGINES {
            let run = reduce(&format!("{arguments} --engine {engine}"), &input).expect(0);
            assert_eq!(run.stdout.lines().count(), cases.len());
            for (result, (operands, expected)) in run.stdout.lines().zip(&cases) {
                assert_eq!(result, *expected, "{engine}: {arguments} of {operands}");
            }
        }
    }
}

#[test]
fn long_and_short_lines_mix() {
    let lengths = (0..600).map(|line| if line == 300 { 40_000 } else { 1 + line * 37 % 101 });
    let input = String::from_iter(lengths.clone().map(|length| "03 ".repeat(length) + "\n"));
    let sums = String::from_iter(lengths.map(|length| format!("{:04x}\n", 3 * length % 0x10000)));
    for engine in ENGINES {
        let run = reduce(&format!("--op add --type u16 --engine {engine}"), &input).expect(0);
        assert_eq!(run.stdout, sums, "{engine}");
    }
}

#[test]
fn a_caller_who_waits_gets_each_result() {
    for engine in ENGINES {
        let mut child = spawn(&format!("--op add --type u8 --engine {engine}"));
        let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, results) = mpsc::channel();
        thread::spawn(move || BufReader::new(stdout).lines().try_for_each(|x| sender.send(x)));
        for (operands, sum) in [("1\n", "01"), ("ff 3\n4", "02"), ("0 1\n", "41")] {
            stdin.write_all(operands.as_bytes()).unwrap();
            // The first may have to wait for Verilator.
            assert_eq!(results.recv_timeout(Duration::from_secs(600)).unwrap().unwrap(), sum);
        }
        drop(stdin);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_reader_who_leaves_ends_the_run() {
    let mut child = spawn("--op add --type u8");
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    assert!((0..1 << 24).any(|_| stdin.write_all(b"1 2\n").is_err()), "it went on reading");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn operands_may_be_spelled_as_editors_and_spreadsheets_do() {
    let utf16 = "\u{feff}3c00 4000\r\n1\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    for input in [
        "\u{feff}3c00 4000\r\n0001\r\n".as_bytes(),
        b"  0x3C00,\t0X4000\n\n00000001",
        b"\"3c00\";\"4000\"\n1;\n;\n",
        b"# sums\r3c_00 4000 // 1 + 2\r1\r",
        &Vec::from_iter(utf16),
    ] {
        assert_eq!(reduce("--op add --type F16", input).expect(0).stdout, "4200\n0001\n");
    }
}

#[test]
fn bad_input_is_named_with_its_line() {
    let cases: [(&str, &[u8], &[&str]); 10] = [
        ("add --type f16", b"1\n\n1.5 2\n", &["line 3", "1.5", "not hex"]),
        ("add --type i8", b"-1", &["line 1", "-1", "not hex"]),
        ("add --type i8", b"+1", &["line 1", "not hex"]),
        ("add --type i8", b"0x", &["line 1", "not hex"]),
        ("add --type i8", b"1\r2,#N/A,3\r", &["line 2", "#N/A", "not hex"]),
        ("add --type i8", b"1 \xff", &["line 1", "not hex"]),
        ("add --type e4m3", b"ff\n100\n", &["line 2", "100", "8 bits"]),
        ("add --type u64", b"10000000000000000", &["line 1", "64 bits"]),
        ("add --type u8", b" \n", &["no operands"]),
        ("xor --type f32", b"1 2\n", &["f32 has no `xor`"]),
    ];
    for (arguments, input, parts) in cases {
        reduce(&format!("--op {arguments}"), input).expect_error(parts);
        let report = reduce(&format!("--op {arguments} --json"), input).expect(2).json();
        assert!(report["error"].as_str().unwrap().contains(parts[0]));
    }
    assert_eq!(reduce("--op or --type u8", "1 2\nzz\n3\n").expect(2).stdout, "03\n");
}

#[test]
fn json_is_one_value() {
    let report = reduce("--op max --type i16 --json", "ffff 1\n8000\n").expect(0).json();
    assert_eq!(report, json!({ "results": ["0001", "8000"] }));
}
