//! The outside programs that the oracles run.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use flitforge_eda::{Deadline, Program, Tool, Toolbox};

pub static ICARUS: LazyLock<Program> = LazyLock::new(|| find(Tool::Icarus));
static YOSYS: LazyLock<Program> = LazyLock::new(|| find(Tool::Yosys));

fn find(tool: Tool) -> Program {
    Toolbox::from_env().unwrap().find(tool).unwrap()
}

pub fn deadline() -> Deadline {
    Deadline::after(Duration::from_secs(120))
}

/// Runs `script` in `folder`, and returns the log.
pub fn yosys(folder: &Path, script: &str) -> String {
    fs::write(folder.join("script.ys"), script).unwrap();
    let job = YOSYS.job().args(["-s", "script.ys"]).in_folder(folder);
    job.run(deadline()).unwrap_or_else(|error| panic!("{error}"))
}
