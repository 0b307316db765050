//! Verilog that is wrong, crashes its simulator or never returns.

use std::fs;

use tempfile::TempDir;

use super::junit_counts;
use crate::edited_verilog::{BARE, STREAMS, edit_files, generated_chip};
use crate::{Run, flitforge, program};

/// Awkward for a shell, and for XML.
const FOLDER: &str = "l'été <&> $HOME";

/// What it does wrong depends on a file, so that one build serves.
fn moody_chip() -> TempDir {
    let work = generated_chip(&format!("{BARE} {STREAMS}"));
    let moods = r#"
        integer mood, mood_file;
        initial begin
            mood_file = $fopen("mood", "r");
            if ($fscanf(mood_file, "%d", mood) != 1) $finish;
            $fclose(mood_file);
        end
        always @(posedge clk) if (!rst && |req_out_tvalid) begin
            if (mood == 1) $finish;
            if (mood == 2) $c("__builtin_trap();");
            if (mood == 3) $c("for (volatile bool ever = true; ever;) {}");
        end
        endmodule"#;
    edit_files(&work, "sw_switch.v", |text| text.replace("endmodule", moods));
    fs::rename(work.path().join("my copy"), work.path().join(FOLDER)).unwrap();
    work
}

#[test]
fn a_failure_a_crash_and_a_hang_each_cost_one_case_and_have_a_replay() {
    let work = moody_chip();
    let regress = |mood: u8, more: &str| {
        fs::write(work.path().join("mood"), mood.to_string()).unwrap();
        let folder = shlex::try_quote(FOLDER).unwrap();
        let selection = "--test poison --seeds 3 --junit j.xml --json";
        flitforge(&work, &format!("regress --verilog {folder} {selection} {more}"))
    };
    let junit = || junit_counts(&work.path().join("j.xml"));

    let problem = &regress(1, "--out failing").expect(1).json()["problems"][2];
    assert_eq!(junit(), [3, 3, 0]);
    let replay = ["-c", problem["replay"].as_str().unwrap()];
    let replayed = Run::of(program("sh", &work).args(replay)).expect(1).stdout;
    assert!(replayed.contains(problem["message"].as_str().unwrap()) && replayed.contains("seed 3"));
    assert_eq!(regress(0, "--out failing").expect(1).json()["resumed"], 3);

    let report = regress(2, "--out crashing").expect(1).json();
    assert!(report["problems"][0]["message"].as_str().unwrap().contains("crashed"), "{report}");
    assert_eq!(junit(), [3, 3, 0]);

    regress(3, "--case-time-limit 0.5").expect(3);
    assert_eq!(junit(), [3, 0, 3]);
    assert_eq!(regress(0, "").expect(0).json()["resumed"], 0);

    // Results of the Verilog as it was must not stand for an edit.
    let top = work.path().join(FOLDER).join("sw_switch.v");
    fs::write(&top, fs::read_to_string(&top).unwrap().replace("mood == 1", "mood == 0")).unwrap();
    regress(0, "").expect(1);
}
