//! A report as JUnit XML, for CI systems.

use std::time::Duration;

use flitforge_spec::REVISION;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::report::{Report, TestReport};

impl Report {
    /// The report as a JUnit XML document. An inconclusive test is an error there, not a skipped
    /// test, so that CI does not show it as green.
    pub fn to_junit(&self) -> String {
        let mut suite = TestSuite::new("cosim");
        suite.add_property(("revision", REVISION.to_string().as_str()));
        suite.add_property(("simulator", self.simulator.to_string().as_str()));
        suite.add_property(("seed", self.seed.to_string().as_str()));
        suite.add_test_cases(self.tests.iter().map(test_case));
        let mut report = quick_junit::Report::new("flitforge");
        report.add_test_suite(suite);
        report.to_string().expect("writing to a string cannot fail")
    }
}

fn test_case(test: &TestReport) -> TestCase {
    let mut status = TestCaseStatus::success();
    if let Some(failure) = &test.failure {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(failure.kind.to_string()).set_message(failure.summary());
        status.set_description(failure.to_string());
    } else if let Some(reason) = test.reason {
        status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type("inconclusive").set_message(reason);
    }
    let mut case = TestCase::new(test.name, status);
    case.set_classname("cosim").set_time(Duration::from_secs_f64(test.seconds));
    case
}
