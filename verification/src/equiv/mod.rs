//! Formal equivalence of two designs. `docs/equivalence.md` is the manual.

mod agreement;
mod combinational;
mod comparison;
mod conclusion;
mod contract;
mod counterexample;
mod cuts;
mod edits;
mod hierarchy;
mod induction;
mod input;
mod model;
mod outcome;
mod pairing;
mod rams;
mod report;
mod runs;
mod session;

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use flitforge_eda::{Deadline, EdaError};
use flitforge_files::Writer;
use flitforge_hdl::folder;

pub use self::edits::edits;
pub use self::input::{Options, Reading};
pub use self::report::{Difference, Disagreement, Method, ModuleReport, Report, Verdict};
use self::session::STACK_BYTES;
use crate::Error;

/// After the time limit, for the work to notice it and say how far it came.
const GRACE: Duration = Duration::from_secs(1);

/// Compares two files, lists or folders of Verilog.
///
/// It returns within a second or so of the time limit. A step that cannot be interrupted then ends
/// in the background.
pub fn run(gold: &Path, gate: &Path, options: &Options) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let (paths, options) = ([gold, gate].map(Path::to_owned), options.clone());
    let (sender, receiver) = mpsc::channel();
    let work = move || {
        let inputs = paths.iter().flat_map(|path| folder::inputs(path));
        let inputs = inputs.chain(options.liberty.clone());
        let inputs = inputs.chain(options.include_folders.iter().flat_map(|it| files_in(it)));
        let waves = options.waves.as_deref().map(|path| Writer::sparing(inputs).claim(path));
        let result = waves
            .transpose()
            .map_err(Error::from)
            .and_then(|waves| Ok((waves, session::run(&paths, &options, deadline)?)));
        drop(sender.send(result));
    };
    let worker =
        thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(EdaError::at(gold))?;
    match receiver.recv_timeout(deadline.remaining().saturating_add(GRACE)) {
        Ok(Ok((file, (mut report, waves)))) => {
            if let Some((difference, waves)) = report.difference.as_mut().zip(waves) {
                difference.waves = waves.save(file.as_ref())?;
            }
            Ok(report)
        }
        Ok(Err(error)) if error.is_time_out() => Ok(Report::inconclusive(error.to_string())),
        Ok(Err(error)) => Err(error),
        Err(RecvTimeoutError::Timeout) => {
            Ok(Report::inconclusive("the time limit was reached".into()))
        }
        Err(RecvTimeoutError::Disconnected) => {
            panic::resume_unwind(worker.join().expect_err("it has sent nothing"))
        }
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let entries =
        walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    entries.filter(|path| path.is_file() && path.extension().is_none_or(|it| it != "vcd"))
}
