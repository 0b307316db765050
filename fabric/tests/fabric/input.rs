//! Files give the same result however they are saved, or a message that names the cause.

use std::fs;
use std::time::{Duration, Instant};

use flitforge_fabric::{AllReduce, Change, FabricError, Plan, Schedule, Topology, parse_size};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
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
    for text in ["", "-1", "16 MiBs", "0xg", "99999999999999999999", "1,5G", "1.024", "4.096 B"] {
        assert_refused(parse_size(text), &["is not a size"]);
    }
}

/// The plan of a topology file and a job file.
fn plan(topology: impl AsRef<[u8]>, jobs: impl AsRef<[u8]>) -> Result<Value, FabricError> {
    let topology = Topology::open(file(topology).path(), &[])?;
    let plan = Plan::new(&topology, &Schedule::read(file(jobs).path())?, 1)?;
    Ok(serde_json::to_value(plan).unwrap()["stages"].take())
}

#[test]
fn a_topology_that_cannot_be_built_is_refused_with_its_line() {
    for (old, new, parts) in [
        ("links = 1", "links = 2", &["t:10", "switch0 would have 10 links", "has 6 ports"][..]),
        ("nodes = 3", "nodes = 7", &["t:10", "spine switch7 would have 7 links", "need 3 spines"]),
        ("nodes = 3", "nodes = 1", &["t:10", "`nodes` is 1"]),
        ("nodes = 3", "nodes = 0", &["t:3", "`nodes` is 0, and must be 1 to 1024"]),
        ("nodes = 3", "nodes = -3", &["t:3", "-3"]),
        ("nodes = 3", "nodes = 65", &["t:4", "260 GPUs", "256 `endpoints`"]),
        ("nodes = 3", "nodes = 1024", &["t:4", "is 4096, and must be 2 to 1024"]),
        ("uplinks = 2", "uplink = 2", &["t:12", "unknown field `uplink`", "`uplinks`"]),
        ("uplinks = 2", "uplinks = 1", &["`spines` is 2"]),
        ("uplinks = 2", "uplinks = 2\ntrunks = 1", &["not both"]),
        ("uplinks = 2\nspines = 2", "", &["t:10", "nothing joins its 3 nodes"]),
        ("links = 1", "links = 1\ncount = 129", &["`count` is 129"]),
        ("ports = 6", "ports = 600", &["t:8", "`ports` cannot be 600"]),
        ("ports = 6", "port_interface = 'stream'", &["t:8", "need `port_interface = \"link\"`"]),
        ("\"mini\"", "\"gen5\"", &["t:7: there is no preset `gen5`"]),
        ("preset = \"mini\"", "", &["needs `chip.preset`"]),
        ("format = 1", "format = 2\nrings = 2", &["t:1", "`format` is 2"]),
        ("format = 1", "gpu.generation = 'h200'", &["t:1", "nearest is `h100`"]),
        ("format = 1", "gpu.ring_share = 1.5", &["t:1", "`ring_share` is 1.5"]),
        ("format = 1", "gpu.ring = 1", &["t:1", "no GPU key `ring`", "`ring_share`"]),
        ("format = 1", "timeout = 1024", &["t:1", "`timeout` is 1024, and must be at least"]),
        ("format = 1", "page_tables = 100", &["t:1", "`page_tables` is 0x64"]),
        ("\"tray\"", "\"Node\"", &["t:15", "names a part already"]),
        ("\"tray\"", "\"tray1\"", &["ends in a digit"]),
        ("gpus = 2", "of = 'gpu12'", &["t:15", "there is no gpu12"]),
        ("gpus = 2", "", &["needs just one of"]),
        ("nodes = 3", "nodes = '3'", &["t:3", "expected a whole number", "in `nodes = '3'`"]),
        ("nodes = 3", "nodes = 3\nNODES = 4", &["t:4: `nodes` is set twice"]),
        ("[[planes]]", "[planes]", &["t:10", "expected a list", "in `[planes]`"]),
        ("ports = 6", "groups = 0\nfp8 = true", &["t:9: `fp8` has no effect"]),
        ("ports = 6", "ports = 6\nendpoints = 5", &["t:9: `endpoints` is 5"]),
        ("links = 1", "links = 2\ncount = 65", &["t:10", "GPU's links is 130"]),
        ("format = 1", "gpu.ramp_us = 1\ngpu.ring_share = '1'", &["t:2", "`ring_share`"]),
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
fn the_least_timeout_grows_with_the_cable_and_is_named() {
    let with = |timeout: u32, chip| {
        Topology::parse(
            "t",
            &format!("timeout = {timeout}\n{}", TWO_LEVEL.replace("ports = 6", chip)),
        )
    };
    let [short, long] = ["ports = 6", "ports = 6\ncable_delay = 900"].map(|chip| {
        let least = with(u32::MAX, chip).unwrap().least_timeout();
        assert_eq!(with(least, chip).unwrap().timeout(), least);
        assert_refused(with(least - 1, chip), &[&format!("at least {least}")]);
        least
    });
    assert!(short < long);
    assert!(Topology::names().all(|name| crate::named(name).least_timeout() <= 1 << 20));
}

#[test]
fn a_direct_link_that_cannot_be_is_refused_with_its_line() {
    let text = "gpus_per_node = 3\n[direct]\ngb_s = 1\nlinks = [\n[0, 1],\n[1, 2],\n]";
    for (old, new, parts) in [
        ("[1, 2]", "[1, 3]", &["t:6", "does not join two"][..]),
        ("[1, 2]", "[1, 2, 0]", &["t:6", "does not join two"]),
        ("[1, 2]", "[1, 0]", &["t:2", "gpu2's links is 0"]),
    ] {
        assert_refused(Topology::parse("t", &text.replace(old, new)), parts);
    }
}

#[test]
fn a_job_or_change_that_cannot_be_is_refused_with_its_line() {
    for (old, new, parts) in [
        ("tray5", "tray6", &[":8: job `serve`: there is no tray6"][..]),
        ("tray5", "tray4", &[":8: job `serve`: gpu8-9 would be in two jobs"]),
        ("4GiB", "4GB", &[":8: job `serve`", "whole pages"]),
        ("\"4GiB\"", "4GiB", &[":11", "quoted", "in `memory = 4GiB`"]),
        ("fail = \"switch0", "fail = \"switch9", &[":15: there is no switch9"]),
        ("repair = \"switch0", "repair = \"switch1", &[":18: `switch1:4` cannot be repaired"]),
        ("remove = \"train", "remove = \"trian", &[":21: there is no job `trian`"]),
        ("\"test\"", "\"Serve\"", &[":24: job `Serve`", "of this name already"]),
        ("remove = \"train\"", "lock = false", &[":21", "`lock` can only be true"]),
        ("repair = \"switch0:4\"", "lock = true", &[":21", "locked, which forbids `remove train`"]),
        ("remove =", "fail = 3\nremove =", &[":21", "just one of `add`"]),
    ] {
        assert!(JOBS.contains(old));
        assert_refused(plan(TWO_LEVEL, JOBS.replacen(old, new, 1)), parts);
    }

    let mut schedule = Schedule::read(file(JOBS).path()).unwrap();
    schedule.changes[1] = Change::Remove("mine".into());
    let error = Plan::new(&Topology::parse("", TWO_LEVEL).unwrap(), &schedule, 1).unwrap_err();
    assert!(error.to_string().starts_with("there is no job `mine`"), "not from the file: {error}");
}

#[test]
fn a_name_in_another_encoding_is_refused_and_a_comment_is_not() {
    assert!(plan(TWO_LEVEL, b"# S\xfcd\njobs = [{ name = 'a', gpus = 0 }]").is_ok());
    let named = plan(TWO_LEVEL, b"jobs = [{ name = 'S\xfcd', gpus = 0 }]").unwrap();
    assert!(named.to_string().contains("S\u{fffd}d"));
}

#[test]
fn huge_files_and_counts_are_dealt_with_at_once() {
    let repeat = |count, each: fn(usize) -> String| String::from_iter((0..count).map(each));
    let parts = |count| repeat(count, |at| format!("[[parts]]\nname='p{at}'\nof=0\n"));
    let jobs = |count| repeat(count, |at| format!("[[jobs]]\nname='j{at}'\ngpus={at}\n"));
    let with = |old, new| TWO_LEVEL.replacen(old, new, 1);
    let start = Instant::now();
    for (topology, jobs, cause) in [
        (TWO_LEVEL.to_owned() + &parts(30_000), jobs(1), "number of parts is 30001"),
        (TWO_LEVEL.to_owned() + &parts(4095), jobs(25_000), "keeps only 8 `tenants`"),
        (TWO_LEVEL.to_owned() + &"[[planes]]\nlinks=1\n".repeat(50_000), jobs(1), "is 129"),
        (with("nodes = 3", "nodes = 0xffff_ffff_ffff_ffff"), jobs(1), "must be 1 to 1024"),
        (with("spines = 2", "spines = 0xffff_ffff_ffff_ffff"), jobs(1), "from 1 to `uplinks`"),
        (TWO_LEVEL.into(), jobs(1) + "groups = 0xffff_ffff_ffff_ffff", "the chip has 128"),
        (TWO_LEVEL.into(), jobs(1) + "base = '15EiB'\nmemory = '15EiB'", "below 512 GiB"),
        (TWO_LEVEL.into(), jobs(1) + "[[changes]]\nfail='0-18446744073709551615'", "no gpu1844"),
        (TWO_LEVEL.into(), jobs(1) + &"#".repeat(1 << 20), "over 1 MiB"),
    ] {
        assert_refused(plan(topology, jobs), &[cause]);
    }
    assert!(start.elapsed() < Duration::from_secs(20), "{:?}", start.elapsed());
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
        ("SÜD-1", &[0, 1, 7]),
        ("\r\n\t1,\r\n\t2\u{a0}3\n", &[1, 2, 3]),
    ] {
        assert_eq!(crate::System::running(&topology, &[("job", names)]).job(0).gpus(), gpus);
    }
}

/// `text` as some editor or person might save it.
fn respelled(text: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let lines = text.lines().count();
    let styles = prop::collection::vec((0..3, "[ \t]{0,2}", "( # \\PC{0,9})?\r?\n\n?"), lines);
    (styles, any::<bool>(), 0..4).prop_map(move |(styles, is_upper, encoding)| {
        let text = String::from_iter(text.lines().zip(styles).map(|(line, (radix, gap, end))| {
            let (key, value) = line.split_at(line.find('=').map_or(line.len(), |at| at + 1));
            let value = match (value.trim().parse::<u64>(), radix) {
                (Ok(number), 1) => format!("0x0_{number:x}"),
                (Ok(number), 2) => format!("+{number}"),
                (_, 1) => value.replace("GiB", " gib").replace('"', "'"),
                _ => value.replace("\"4GiB\"", "4_294_967_296").replace("tray", "TRAY"),
            };
            let key = if is_upper { key.to_uppercase() } else { key.to_owned() };
            format!("{gap}{key}{gap}{value}{end}")
        }));
        let marked = format!("\u{feff}{text}");
        match encoding {
            0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            2 => marked.into(),
            _ => text.into(),
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn files_give_the_same_plan_however_they_are_saved(topology in respelled(TWO_LEVEL), jobs in respelled(JOBS)) {
        prop_assert!(plan(topology, jobs).unwrap() == plan(TWO_LEVEL, JOBS).unwrap());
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
    fn damaged_bytes_give_a_system_or_a_message_of_one_line(
        text in prop::sample::select(&[TWO_LEVEL, include_str!("../../systems/dgx1.toml")][..]),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let file = file(bytes);
        match Topology::open(file.path(), &[]).map_err(|error| error.to_string()) {
            Ok(topology) => prop_assert!(topology.describe().to_string().contains("bisection")),
            Err(error) => prop_assert!(
                error.starts_with(file.path().to_str().unwrap()) && !error.contains(char::is_control),
                "{error}"
            ),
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
