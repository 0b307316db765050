//! The checks that Verilog must pass to be accepted by other people's flows.

use crate::temporary::temporary_folder;
use crate::{Deadline, EdaError, Sources, Tool, Toolbox};

/// One tool's opinion of some Verilog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// `verilator --lint-only -Wall` gives no warning.
    VerilatorLint,
    /// `iverilog -g2005` compiles it.
    IcarusCompile,
    /// Yosys passes `hierarchy -check; proc; check -assert`.
    YosysStructure,
}

impl Check {
    /// Every check.
    pub const ALL: &[Self] = &[Self::VerilatorLint, Self::IcarusCompile, Self::YosysStructure];

    /// Runs the check. Verilog that does not pass gives [`EdaError::Failed`].
    pub fn run(
        self,
        toolbox: &Toolbox,
        sources: &Sources,
        deadline: Deadline,
    ) -> Result<(), EdaError> {
        let top = sources.top();
        let scratch = temporary_folder()?;
        let job = match self {
            Self::VerilatorLint => {
                let job = toolbox.find(Tool::Verilator)?.job();
                let job = job.args(["--lint-only", "-Wall", "--relative-includes"]);
                sources.give_to(job.args(["--top-module", top]).arg("--Mdir").arg(scratch.path()))
            }
            Self::IcarusCompile => {
                let job = toolbox.find(Tool::Icarus)?.job();
                let job = job.args(["-g2005", "-grelative-include", "-s", top]);
                sources.give_to(job.arg("-o").arg(scratch.path().join("compiled")))
            }
            Self::YosysStructure => {
                let script = format!("hierarchy -check -top {top}; proc; check -assert");
                let job = toolbox.find(Tool::Yosys)?.job();
                sources.give_to_yosys(job.args(["-q", "-p", &script]), &[])?
            }
        };
        job.run(deadline).map(drop)
    }
}
