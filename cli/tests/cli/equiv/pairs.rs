//! The pairs in the folder `pairs`, each of which stands for a kind of design.

use std::fs;

use tempfile::TempDir;

use super::expect;
use crate::{checkout, flitforge};

/// Each folder with its verdict, and what the report must say.
const PAIRS: [(&str, &str, &str); 30] = [
    ("async-reset-cell", "equivalent", "!rst_n"),
    ("bit-blasted-ports", "equivalent", ""),
    ("black-box-sram", "equivalent", r#""black_boxes":["sram"]"#),
    ("clock-gate-inserted", "equivalent", ""),
    ("clock-gate-inserted-bug", "different", ""),
    ("clock-gate-library-cell", "equivalent", ""),
    ("clock-tree-odd-inverter", "different", ""),
    ("constant-register-bits-removed", "equivalent", ""),
    ("divide-by-zero-in-gate", "different", "gate.v:2"),
    ("divide-three-bits", "equivalent", ""),
    ("flop-became-latch", "different", ""),
    ("fsm-one-hot-reset-named-rst-n", "equivalent", "`rst_n` is low"),
    ("gold-is-always-x", "inconclusive", "never compared"),
    ("liberty-bus-direction-on-pins", "equivalent", ""),
    ("loop-index-under-if", "equivalent", ""),
    ("negedge-for-posedge", "different", ""),
    ("parallel-case-in-gold", "inconclusive", "gold.v:4"),
    ("part-on-divided-clock", "different", ""),
    ("power-operator", "equivalent", ""),
    ("power-pins", "equivalent", ""),
    ("racing-ram-writes", "different", "two blocks write one word"),
    ("set-clear-priority-cells", "different", ""),
    ("short-sensitivity-list", "inconclusive", "`b` is missing"),
    ("simulation-only-checks", "equivalent", ""),
    ("tap-cell-not-in-library", "equivalent", ""),
    ("translate-off-changes-output", "inconclusive", "gold.v:5"),
    ("two-clocks-bug", "different", ""),
    ("two-constant-drivers", "inconclusive", "more than one driver"),
    ("x-guard-hides-a-bug", "different", ""),
    ("x-guard-in-gate", "equivalent", ""),
];

#[test]
fn each_kind_of_pair_gets_its_verdict() {
    let (folder, work) = (checkout().join("cli/tests/cli/equiv/pairs"), TempDir::new().unwrap());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), PAIRS.len() + 1);
    for (pair, verdict, words) in PAIRS {
        let waves = work.path().join("w.vcd");
        let arguments =
            format!("equiv gold.v gate.v --liberty ../cells.lib --json --waves {waves:?}");
        let report = expect(flitforge(folder.join(pair), &arguments), verdict).to_string();
        assert!(report.contains(words), "{pair}: {report}");
    }
}
