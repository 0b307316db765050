//! The tests that this program runs.

use flitforge_suites::chip;
use flitforge_testbench::Test;

pub struct Suite {
    /// `None` for flitforge's own.
    pub name: Option<&'static str>,
    pub tests: &'static [Test],
    /// What starts this program again, for a shell.
    pub program: String,
}

impl Suite {
    pub fn built_in() -> Self {
        Self { name: None, tests: chip::TESTS, program: "flitforge".into() }
    }
}
