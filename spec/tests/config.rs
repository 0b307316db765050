//! Good configurations in every spelling, and the message for each kind of bad one.

use std::time::{Duration, Instant};

use flitforge_spec::Config;
use flitforge_spec::config::{ConfigError, Draft, preset_names};
use proptest::prelude::*;

fn load(bytes: impl AsRef<[u8]>) -> Result<Config, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chip.toml");
    std::fs::write(&path, bytes).unwrap();
    Draft::file(&path)?.finish()
}

#[test]
fn presets_have_the_published_sizes() {
    let sizes = preset_names().map(|name| {
        let config = Config::from_preset(name, &[]).unwrap();
        (name, config.ports(), config.clock_ghz() * 16.0)
    });
    assert_eq!(
        sizes.collect::<Vec<_>>(),
        [
            ("mini", 4, 25.0),
            ("gen1", 18, 25.0),
            ("gen2", 36, 25.0),
            ("gen3", 64, 25.0),
            ("gen4", 72, 50.0)
        ]
    );
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let expected = Config::from_preset("gen3", &["ports=16"]).unwrap();
    assert_eq!((expected.ports(), expected.endpoints()), (16, 1024));
    let text = "ports = 16\npreset = \"gen3\"\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [Vec<u8>; 5] = [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        utf16,
        text.to_uppercase().into(),
        "# mine\n\nformat = 1\npreset = 'gen3'\nports = 0x10\nendpoints = 1_024".into(),
    ];
    for bytes in spellings {
        assert_eq!(load(bytes).unwrap(), expected);
    }
}

#[test]
fn a_bad_file_is_named_with_its_line_key_and_allowed_values() {
    let cases = [
        (
            "\nports = 129",
            "chip.toml:2: `ports` cannot be 129; allowed: a whole number from 2 to 128",
        ),
        ("ports = 1", "`ports` cannot be 1"),
        ("ports = -4", "`ports` cannot be -4"),
        ("ports = \"8\"", "`ports` cannot be \"8\""),
        ("prots = 8", "chip.toml:1: there is no key `prots`; the nearest is `ports`"),
        ("[chip]\nports = 8", "there is no key `chip`"),
        ("preset = \"gen44\"", "chip.toml:1: there is no preset `gen44`; the nearest is `gen4`"),
        (
            "request_buffer_flits = 16",
            "cannot be 16; allowed: a whole number from 17, the flits of the longest packet",
        ),
        ("output_buffer_flits = 16", "cannot be 16; allowed: a whole number from 17"),
        ("port_interface = \"serial\"", "allowed: \"stream\""),
        ("clock_ghz = nan", "`clock_ghz` cannot be nan"),
        (
            "ports = 9\nendpoints = 8",
            "chip.toml:2: `endpoints` is 8, too few to reach every port; allowed: 9",
        ),
        ("novelty = 1\nformat = 2", "chip.toml:2: `format` cannot be 2"),
        ("ports = 8\nPORTS = 9", "chip.toml:2: `ports` is set twice"),
        ("\n\nports 8", "chip.toml:3: key with no value, expected `=`, in `ports 8`"),
        ("ports = 8\rgroups = 0", "in `ports = 8\\rgroups = 0`"),
        ("p\0o\0r\0t\0s\0", "in `p\\0o\\0r\\0t\\0s\\0`"),
    ];
    for (text, message) in cases {
        let error = load(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave: {error}");
    }
}

#[test]
fn a_setting_may_be_spelled_as_in_a_file() {
    let expected = Config::from_preset("mini", &["ports=16"]);
    for setting in ["PORTS=16", " ports = 0x10 ", "Ports=1_6"] {
        assert_eq!(Config::from_preset("MINI", &[setting]), expected);
    }
}

#[test]
fn a_huge_file_is_refused_at_once_and_in_few_words() {
    let keys = String::from_iter((0..100_000).map(|key| format!("k{key}=1\n")));
    let long = "x".repeat(500_000);
    let start = Instant::now();
    for (text, cause) in [
        (keys, "chip.toml:1: there is no key `k0`"),
        ("\n".repeat(1 << 20) + "ports = 8", "over 1 MiB"),
        (format!("ports = {}", "[".repeat(500_000)), "chip.toml:1"),
        (format!("{}a = 1", "a.".repeat(500_000)), "chip.toml"),
        (format!("ports = {}", "9".repeat(500_000)), "chip.toml:1"),
        (format!("ports = '{long}'"), "chip.toml:1: `ports` cannot be"),
        (format!("{long} = 1"), "chip.toml:1: there is no key"),
        (long, "chip.toml:1"),
    ] {
        let error = load(text).unwrap_err().to_string();
        assert!(error.contains(cause) && error.len() < 600, "{error:.700}");
    }
    assert!(start.elapsed() < Duration::from_secs(20), "{:?}", start.elapsed());
}

#[test]
fn a_setting_without_effect_is_refused() {
    let draft = || Draft::preset("gen1").unwrap();
    assert!(draft().set("ports=5").unwrap().only(&["ports"], "the arbiter").is_ok());
    let error = draft().set("endpoints=64").unwrap().only(&["ports"], "the arbiter").unwrap_err();
    assert_eq!(
        error.to_string(),
        "setting `endpoints=64`: `endpoints` has no effect on the arbiter; the nearest key that has is `ports`"
    );
}

#[test]
fn a_stored_configuration_of_format_1_opens() {
    let stored = r#"{"format":1,"ports":5,"port_interface":"link","cable_delay":7,"fec":true,"clock_ghz":3.125,"request_buffer_flits":40,"response_buffer_flits":50,"output_buffer_flits":17,"endpoints":9,"port_list_entries":11,"groups":3,"reduction_room":2,"fp8":true,"tenants":6,"tlb_ways":3,"tlb_sets":4,"tlb_large_sets":1,"ecc":true,"telemetry":false}"#;
    let config: Config = serde_json::from_str(stored).unwrap();
    assert_eq!(serde_json::to_string(&config).unwrap(), stored);
    assert_eq!(Draft::from_config(&config).finish().unwrap(), config);
    assert!(serde_json::from_str::<Config>(&stored.replace(":5,", ":500,")).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_a_legal_chip_or_an_error_that_names_the_file(
        text in r#"((ports|preset|endpoints|clock_ghz|\PC{0,3}) ?= ?(-?[0-9]{1,20}|"gen[0-9]"|\PC{0,6})\n){0,3}"#
    ) {
        match load(text) {
            Ok(config) => prop_assert!((2..=128).contains(&config.ports())),
            Err(error) => prop_assert!(error.to_string().contains("chip.toml"), "{error}"),
        }
    }

    #[test]
    fn a_preset_with_damaged_bytes_gives_a_legal_chip_or_a_message_of_one_line(
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)
    ) {
        let mut bytes = include_bytes!("../presets/gen4.toml").to_vec();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        match load(bytes).map_err(|error| error.to_string()) {
            Ok(config) => prop_assert!(config.ports() <= config.endpoints()),
            Err(error) => prop_assert!(
                error.contains("chip.toml:") && !error.contains(char::is_control),
                "{error}"
            ),
        }
    }
}

#[test]
fn a_key_of_a_feature_that_is_off_is_refused() {
    let error = load("groups = 0\nfp8 = true").unwrap_err().to_string();
    assert!(
        error.contains("chip.toml:2: `fp8` has no effect") && error.contains("`groups`"),
        "{error}"
    );
    assert!(Config::from_preset("gen1", &["reduction_room=2"]).is_err());
    assert_eq!(
        Config::from_preset("gen1", &["reduction_room=2", "groups=1"]).unwrap().reduction_lines(),
        30
    );
    assert!(!Config::from_preset("gen4", &["groups=0"]).unwrap().fp8());
}

#[test]
fn a_stored_chip_lacks_a_feature_that_it_does_not_name() {
    let stored: Config = serde_json::from_str(r#"{"format": 1, "ports": 4}"#).unwrap();
    assert_eq!((stored.groups(), stored.tenants(), stored.tlb_ways()), (0, 0, 0));
}

#[test]
fn a_tlb_needs_tenants_and_a_power_of_two_of_sets() {
    let error = |settings| Config::from_preset("gen1", settings).unwrap_err().to_string();
    assert!(error(&["tenants=0", "tlb_ways=2"]).contains("no effect while `tenants` is 0"));
    assert!(error(&["tenants=4", "tlb_sets=2"]).contains("no effect while `tlb_ways` is 0"));
    assert!(error(&["tenants=4", "tlb_ways=2", "tlb_sets=3"]).contains("a power of two"));
    assert_eq!(Config::from_preset("gen4", &["tenants=0"]).unwrap().tlb_ways(), 0);
}
