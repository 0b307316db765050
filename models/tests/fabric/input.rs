//! Files give the same result however they are saved, or a message that names the cause.

use std::fs;

use flitforge_models::fabric::{AllReduce, Plan, Schedule, Topology, parse_size};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::NamedTempFile;

use crate::{TWO_LEVEL, assert_refused};

const JOBS: &str = include_str!("../../../examples/fabric/jobs.toml");

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn sizes_are_read_as_people_write_them() {
    for text in ["16777216", "16_777_216", "0x100_0000", "16MiB", "16 mib", "16M", " 16384k "] {
        assert_eq!(parse_size(text), Ok(16 << 20), "{text}");
    }
    assert_eq!(parse_size("1.5 GB"), Ok(1_500_000_000));
    for text in ["", "-1", "16 MiBs", "0xg", "99999999999999999999", "1,5G"] {
        assert_refused(parse_size(text), &["is not a size"]);
    }
}

#[test]
fn files_from_windows_are_the_same_files() {
    let saved = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        [file(&text), file(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)))]
    };
    let links = |topology: Topology| Vec::from_iter(topology.links());
    for file in saved(TWO_LEVEL) {
        let clean = Topology::parse("", TWO_LEVEL).unwrap();
        assert_eq!(links(Topology::open(file.path(), &[]).unwrap()), links(clean));
    }
    for saved in saved(JOBS) {
        assert_eq!(
            Schedule::read(saved.path()).unwrap(),
            Schedule::read(file(JOBS).path()).unwrap()
        );
    }
}

#[test]
fn a_topology_that_cannot_be_built_is_refused_with_its_line() {
    for (old, new, parts) in [
        ("links = 1", "links = 2", &["t:10", "switch0 would have 10 links", "has 6 ports"][..]),
        ("nodes = 3", "nodes = 7", &["t:10", "spine switch7 would have 7 links", "need 3 spines"]),
        ("nodes = 3", "nodes = 1", &["t:10", "`nodes` is 1"]),
        ("nodes = 3", "nodes = 0", &["t:3", "`nodes` is 0, and must be 1 to 1024"]),
        ("nodes = 3", "nodes = -3", &["t:3", "-3"]),
        ("nodes = 3", "nodes = 65", &["260 GPUs", "256 `endpoints`"]),
        ("nodes = 3", "nodes = 1024", &["is 4096, and must be 2 to 1024"]),
        ("uplinks = 2", "uplink = 2", &["t:12", "unknown field `uplink`", "`uplinks`"]),
        ("uplinks = 2", "uplinks = 1", &["`spines` is 2"]),
        ("uplinks = 2", "uplinks = 2\ntrunks = 1", &["not both"]),
        ("uplinks = 2\nspines = 2", "", &["nothing joins its 3 nodes"]),
        ("links = 1", "links = 1\ncount = 129", &["`count` is 129"]),
        ("ports = 6", "ports = 600", &["t:8", "`ports` cannot be 600"]),
        ("ports = 6", "port_interface = 'stream'", &["need `port_interface = \"link\"`"]),
        ("\"mini\"", "\"gen5\"", &["t:7: there is no preset `gen5`"]),
        ("preset = \"mini\"", "", &["needs `chip.preset`"]),
        ("format = 1", "format = 2\nrings = 2", &["t:1", "`format` is 2"]),
        ("format = 1", "gpu.generation = 'h200'", &["[gpu]", "nearest is `h100`"]),
        ("format = 1", "gpu.ring_share = 1.5", &["`ring_share` is 1.5"]),
        ("format = 1", "gpu.ring = 1", &["unknown field `ring`"]),
        ("format = 1", "page_tables = 100", &["`page_tables` is 0x64"]),
        ("\"tray\"", "\"Node\"", &["t:15", "names a part already"]),
        ("\"tray\"", "\"tray1\"", &["ends in a digit"]),
        ("gpus = 2", "of = 'gpu12'", &["t:15", "there is no gpu12"]),
        ("gpus = 2", "", &["needs just one of"]),
    ] {
        assert!(TWO_LEVEL.contains(old));
        assert_refused(Topology::parse("t", &TWO_LEVEL.replacen(old, new, 1)), parts);
    }
    assert_refused(Topology::open("nvl27".as_ref(), &[]), &["nearest is `nvl72`", "no such file"]);
    assert_refused(Topology::open("none.toml".as_ref(), &[]), &["none.toml: cannot be read"]);
    assert_refused(Topology::named("nvl72").unwrap().only_plane(18), &["no plane 18"]);
    assert_refused(Schedule::read(file("# nothing").path()), &["starts no job"]);
    assert_refused(Schedule::read(file("[[jobs]]\nname = 'a'\ngpus = 0.5").path()), &[":3", "0.5"]);
}

#[test]
fn parts_go_by_numbers_ranges_series_and_lists() {
    let text = format!("{TWO_LEVEL}[[parts]]\nname = 'Süd-1'\nof = ['tray0', 7, 'switch4']");
    let topology = Topology::parse("", &text).unwrap();
    for (names, gpus) in [
        ("3", &[3][..]),
        ("GPU1-2, 11", &[1, 2, 11]),
        ("tray4-5 node0", &[0, 1, 2, 3, 8, 9, 10, 11]),
        ("Süd-1", &[0, 1, 7]),
    ] {
        assert_eq!(crate::System::running(&topology, &[("job", names)]).job(0).gpus(), gpus);
    }
}

/// `text` with a few of its words replaced by others that such a file could hold.
fn garbled(text: &'static str) -> impl Strategy<Value = String> {
    let word = prop_oneof![
        (0u64..9).prop_map(|number| number.to_string()),
        any::<i64>().prop_map(|number| number.to_string()),
        "\"(tray|gpu|switch|node|plane|all|é)?[0-9]{0,2}(-[0-9]{0,20})?(:[0-9-]{0,3})?\"",
        prop::sample::select(Vec::from_iter(text.split_whitespace().map(str::to_owned))),
        "\\PC{0,4}",
    ];
    prop::collection::vec((any::<prop::sample::Index>(), word), 1..3).prop_map(move |edits| {
        let mut lines = Vec::from_iter(
            text.lines().filter(|line| line.contains(['=', '['])).map(str::to_owned),
        );
        for (index, word) in edits {
            let line = index.get_mut(&mut lines);
            *line = line.split_once('=').map_or(word.clone(), |(key, _)| format!("{key}= {word}"));
        }
        lines.join("\n")
    })
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_topology_causes_a_panic(text in garbled(TWO_LEVEL)) {
        if let Ok(topology) = Topology::parse("", &text) {
            prop_assert!(topology.describe().to_string().contains("bisection"));
            prop_assert!(topology.picture().contains("</svg>"));
            prop_assert!(AllReduce::default().sweep(&topology, &[1]).is_ok());
        }
    }

    #[test]
    fn no_job_file_causes_a_panic_or_wrong_tables(text in garbled(JOBS)) {
        let topology = Topology::parse("", TWO_LEVEL).unwrap();
        if let Err(error) = Schedule::read(file(text).path()).and_then(|it| Plan::new(&topology, &it, 1)) {
            prop_assert!(!error.to_string().contains("tables are wrong"), "{error}");
        }
    }
}
