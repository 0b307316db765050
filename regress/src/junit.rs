//! A regression as JUnit XML, for CI systems.

use std::time::Duration;

use flitforge_testbench::Verdict;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::summary::{NOT_RUN, ProofReport, Report};

impl Report {
    /// The report as a JUnit XML document. What is inconclusive or was not run is an error there,
    /// not a skipped test, so that CI does not show it as green.
    pub fn to_junit(&self) -> String {
        document([self.junit_suite(format!("regress{}", self.revision_remark()))])
    }

    pub(crate) fn junit_suite(&self, name: String) -> TestSuite {
        let case = |class: &str, name: String, status, milliseconds| {
            let mut case = TestCase::new(name, status);
            case.set_classname(class).set_time(Duration::from_millis(milliseconds));
            case
        };
        let mut suite = TestSuite::new(name);
        suite.add_property(("revision", self.revision.to_string().as_str()));
        suite.add_test_cases(self.lost_shards.iter().map(|shard| {
            let status = bad(NonSuccessKind::Failure, "it is missing, or did not end");
            case("shards", shard.to_string(), status, 0)
        }));
        suite.add_test_cases(self.problems.iter().map(|problem| {
            let kind = match problem.verdict {
                Verdict::Failed => NonSuccessKind::Failure,
                _ => NonSuccessKind::Error,
            };
            let status = bad(kind, &problem.to_string());
            case(&problem.test, format!("seed {}", problem.seed), status, problem.milliseconds)
        }));
        suite.add_test_cases(self.tests.iter().filter(|test| test.cases.not_run > 0).map(|test| {
            let text = format!("{} of its seeds were not run", test.cases.not_run);
            case(&test.name, "other seeds".into(), bad(NonSuccessKind::Error, &text), 0)
        }));
        let is_untried = |proof: &&ProofReport| proof.reason.as_deref() == Some(NOT_RUN);
        suite.add_test_cases(self.proofs.iter().filter(is_untried).map(|proof| {
            case(
                "proofs",
                format!("{} {}", proof.name, proof.size),
                bad(NonSuccessKind::Error, NOT_RUN),
                0,
            )
        }));
        suite.add_test_cases(self.passes.iter().map(|entry| {
            let name = format!("seed {}", entry.case.seed);
            case(&entry.case.test, name, TestCaseStatus::success(), entry.milliseconds)
        }));
        suite
    }
}

pub(crate) fn document(suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut report = quick_junit::Report::new("flitforge");
    report.add_test_suites(suites);
    report.to_string().expect("writing to a string cannot fail")
}

fn bad(kind: NonSuccessKind, text: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(text.lines().next().unwrap_or_default()).set_description(text);
    status
}
