//! The page shows real results, and never more than was run.

use std::fs;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::{SMALL, checkout, flitforge};

fn save(work: &TempDir, name: &str, text: &str) {
    fs::create_dir_all(work.path().join("results")).unwrap();
    fs::write(work.path().join("results").join(name), text).unwrap();
}

fn run_and_save(work: &TempDir, name: &str, arguments: &str) -> Value {
    let run = flitforge(work, &format!("{arguments} --json")).expect(0);
    save(work, name, &run.stdout);
    run.json()
}

fn page(work: &TempDir, arguments: &str, status: i32) -> (String, Value) {
    let report = flitforge(work, &format!("report {arguments} --json")).expect(status).json();
    (fs::read_to_string(work.path().join("report.html")).unwrap(), report)
}

/// The status that stands last before `text`.
#[track_caller]
fn status_before<'a>(page: &'a str, text: &str) -> &'a str {
    let before = &page[..page.find(text).unwrap_or_else(|| panic!("the page lacks `{text}`"))];
    before.rsplit("class=\"status").next().unwrap().split(['>', '<']).nth(1).unwrap()
}

#[test]
fn with_no_results_nothing_has_passed() {
    let (page, report) = page(&tempdir().unwrap(), "--preset gen1", 3);
    assert_eq!(report["not_run"].as_array().unwrap().len(), 7);
    assert!(!page.contains("status good") && page.contains("Each of 18 ports"));
    assert!(page.contains(">Admission<") && !page.contains(">Page walker<"));
}

#[test]
fn the_page_has_the_figures_of_real_runs() {
    let work = tempdir().unwrap();
    let regress =
        run_and_save(&work, "a.json", &format!("regress {SMALL} --test re --seeds 2 --coverage"));
    run_and_save(&work, "b.json", "prove --test 'arbiter ports=3'");
    let (html, report) = page(&work, "", 0);
    assert_eq!(report["not_run"], json!(["Mutation", "Area", "Latency"]));
    for (check, status) in [
        ("<code>reset<", "passed"),
        ("<code>handshake<", "not run"),
        ("<code>regrouping<", "not for this chip"),
        ("<code>arbiter.one_grant<", "passed"),
        ("<code>tlb.one_result_each<", "not run"),
        ("With *k* steady requesters", "in part"),
    ] {
        assert_eq!(status_before(&html, check), status, "{check}");
    }
    let toggles = &regress["coverage"]["toggle"];
    assert!(html.contains(&format!("{} of {}", toggles["hit"], toggles["total"])));

    let log =
        "running 1 test\ntest a::the_arbiter_is_round_robin_at_any_size ... ok\ntest result: ok.";
    save(&work, "c.log", log);
    run_and_save(&work, "d.json", &format!("perf {SMALL} --cycles 2000 --sweep load=0.2,0.9"));
    let mutate = run_and_save(
        &work,
        "e.json",
        &format!("mutate {SMALL} --module framer --mutants 4 --test poison"),
    );
    let synth = run_and_save(&work, "f.json", "synth --block arbiter --ports 5");
    let (html, report) = page(&work, "", 0);
    assert_eq!(status_before(&html, "With *k* steady requesters"), "passed");
    assert!(
        html.contains(&format!("{} survived", mutate["survived"])) && html.contains("Mean latency")
    );
    assert!(html.contains(&format!("{} gates,", synth["gates"])) && html.contains("One block"));
    assert_eq!(report["not_run"], json!(["Area"]));
    assert!(!html.contains("src=") && !html.contains("href=\"http") && !html.contains("<script"));

    // Tests of one chip say nothing of another.
    assert_eq!(status_before(&page(&work, "--preset gen4", 0).0, "<code>reset<"), "not run");
    assert!(page(&work, "results/a.json --preset gen4", 3).0.contains("Another design"));
    save(&work, "c.log", &log.replace("ok", "FAILED"));
    assert_eq!(status_before(&page(&work, "", 1).0, "With *k* steady requesters"), "failed");
    flitforge(&work, "report --out results/a.json").expect_error(&["would be overwritten"]);
}

#[test]
fn what_checked_less_than_it_seems_to_is_no_pass() {
    let work = tempdir().unwrap();
    let selection = format!("{SMALL} --test poison");
    run_and_save(&work, "a.json", &format!("cosim {selection} --sim native"));
    assert_eq!(status_before(&page(&work, "", 0).0, "<code>poison<"), "in part");
    run_and_save(&work, "a.json", &format!("regress {selection} --shard 1/2"));
    assert_eq!(status_before(&page(&work, "", 3).0, "<code>poison<"), "in part");
    run_and_save(&work, "a.json", &format!("cosim {selection}"));
    assert_eq!(status_before(&page(&work, "", 0).0, "<span>1 of "), "in part");
    // A user's test may have the name of one of the chip's.
    let mut own = run_and_save(&work, "a.json", &format!("cosim {selection}"));
    own["suite"] = json!("mine");
    save(&work, "a.json", &own.to_string());
    assert!(page(&work, SMALL, 3).0.contains("Other tests than flitforge"));
    run_and_save(&work, "a.json", &format!("cosim {selection}"));

    let proofs = shlex::try_quote(checkout().join("verification/proofs").to_str().unwrap())
        .unwrap()
        .into_owned();
    run_and_save(&work, "b.json", &format!("prove --proofs {proofs} --test 'arbiter ports=3'"));
    assert_eq!(status_before(&page(&work, "", 0).0, "<code>arbiter.one_grant<"), "not run");

    let passed = "Running a\nrunning 1 test\ntest a ... ok\ntest result: ok.\n";
    for (rest, status) in
        [("", 0), ("   Running b", 3), ("running 2 tests", 3), ("error: could not compile", 1)]
    {
        save(&work, "c.log", &format!("{passed}{rest}"));
        page(&work, "", status);
    }
}

#[test]
fn failures_show_and_users_words_stay_text() {
    let (work, evil) = (tempdir().unwrap(), "<img src=x onerror=alert(1)>");
    let mut result =
        run_and_save(&work, "a.json", &format!("cosim {SMALL} --sim native --test poison"));
    (result["verdict"], result["command"]) = (json!("failed"), json!(evil));
    result["tests"][0]["verdict"] = json!("failed");
    result["tests"][0]["failure"] = json!({ "expected": evil, "actual": evil, "replay": evil });
    save(&work, &format!("{evil}.json"), &result.to_string());
    let point = |x| json!({ "settings": { evil: x, "b": evil }, "throughput": 1e300, "latency_cycles": { "mean": -1, "p99": 0 } });
    (result["kind"], result["keys"]) = (json!("sweep"), json!([evil, "b"]));
    result["points"] = json!([point(1), point(2)]);
    save(&work, "sweep.json", &result.to_string());

    let (html, _) = page(&work, "", 1);
    assert_eq!(status_before(&html, "<code>poison<"), "failed");
    assert!(!html.contains("<img") && html.matches("&lt;img").count() >= 8);
}

#[test]
fn a_file_that_is_no_result_is_named_and_keeps_the_page_from_passing() {
    let work = tempdir().unwrap();
    let good = run_and_save(&work, "a.json", &format!("cosim {SMALL} --sim native --test poison"))
        .to_string();
    for (name, text, why) in [
        ("b.json", "", "did not end"),
        ("b.json", &good[..good.len() / 2], "EOF"),
        ("b.json", "[]", "no result of"),
        ("b.json", &good.replace("\"format\":1", "\"format\":2"), "format 2"),
        ("b.json", &good.replace("\"tests\"", "\"t\""), "damaged"),
        ("b.json", &flitforge(&work, "cosim --ports 1 --json").stdout, "could not run"),
        ("b.log", "error: could not compile", "no line of"),
    ] {
        save(&work, name, text);
        let (html, report) = page(&work, "", 3);
        assert!(
            report["unusable"][0].as_str().unwrap().contains(why) && html.contains(why),
            "{why}"
        );
        flitforge(&work, &format!("report --out results/{name}")).expect_error(&["overwritten"]);
        fs::remove_file(work.path().join("results").join(name)).unwrap();
    }
    flitforge(&work, "report absent").expect_error(&["absent"]);
}

#[test]
fn the_picture_of_the_readme_is_that_of_the_report() {
    let (page, _) = page(&tempdir().unwrap(), "--preset gen4", 3);
    let picture = page[page.find("<svg").unwrap()..page.find("</figure>").unwrap()]
        .replace("><", ">\n<")
        + "\n";
    roxmltree::Document::parse(&picture).unwrap();
    let file = checkout().join("docs/chip.svg");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &picture).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == picture, "run this test with UPDATE_DOCS=1");
}
