//! `regress` also runs the proofs, and draws configurations.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use super::junit_counts;
use crate::{SMALL, flitforge};

#[test]
fn proofs_are_cases_that_shard_resume_and_reach_the_report() {
    let work = tempdir().unwrap();
    let regress = |more: &str| {
        let selection = "--sim native --test identical --seeds 2 --quick --prove 'arbiter ports=3'";
        flitforge(&work, &format!("regress {SMALL} {selection} {more} --json"))
    };
    let cut_short = regress("--shard 1/2 --case-time-limit 0").expect(3).json();
    assert_eq!(cut_short["proofs"][0]["result"], "inconclusive");
    let replay = cut_short["problems"][1]["replay"].as_str().unwrap();
    flitforge(&work, replay.strip_prefix("flitforge ").unwrap()).expect(0);
    for shard in ["1/2", "2/2"] {
        assert_eq!(regress(&format!("--shard {shard}")).expect(0).json()["cases"]["passed"], 2);
    }
    assert_eq!(regress("--shard 1/2").json()["resumed"], 2);

    let merged = flitforge(&work, "regress --merge results --junit j.xml --json").expect(0);
    let proof =
        |size| json!({ "name": "arbiter", "size": size, "result": "proved", "reason": null });
    assert_eq!(merged.json()["proofs"], json!([proof("ports=3"), proof("fast-arbiter ports=3")]));
    assert_eq!(junit_counts(&work.path().join("j.xml")), [4, 0, 0]);
    fs::write(work.path().join("all.json"), merged.stdout).unwrap();
    flitforge(&work, "report all.json --out page.html").expect(0);
    assert!(fs::read_to_string(work.path().join("page.html")).unwrap().contains(">2 of "));

    flitforge(&work, &format!("generate {SMALL} --out v")).expect(0);
    flitforge(&work, "regress --verilog v --prove").expect_error(&["say nothing of other Verilog"]);
}

#[test]
fn configurations_are_drawn_around_the_fixed_keys_and_each_is_a_regression() {
    let work = tempdir().unwrap();
    let regress = |more: &str| {
        let selection = "--configs 4 --sim native --test identical --junit j.xml";
        flitforge(&work, &format!("regress {SMALL} {selection} {more} --json"))
    };
    let late = regress("--case-time-limit 0").expect(3).json();
    assert_eq!(
        (&late["pairs_passed"], junit_counts(&work.path().join("j.xml"))),
        (&json!(0), [4, 0, 4])
    );
    let replay = late["configurations"][3]["problems"][0]["replay"].as_str().unwrap();
    flitforge(&work, replay.strip_prefix("flitforge ").unwrap()).expect(0);

    let half = regress("--shard 2/2").expect(0).json();
    let whole = regress("").expect(0);
    fs::write(work.path().join("all.json"), &whole.stdout).unwrap();
    let (whole, all) = (whole.json(), whole.json()["configurations"].take());
    assert!(half["pairs_passed"].as_u64() < whole["pairs_passed"].as_u64());
    assert_eq!(json!([0, 1, 2, 3].map(|index| &all[index]["resumed"])), json!([0, 1, 0, 1]));
    assert!(
        all[0]["arguments"] != all[1]["arguments"]
            && all[1]["arguments"].to_string().contains("ports=3 ")
    );
    let report = flitforge(&work, "report all.json --out page.html --json").expect(3).json();
    assert_eq!(report["results"], json!(["all.json"]));
}
