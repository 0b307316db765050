//! A regression as a Slurm job array.

use std::env;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use flitforge_eda::{Cache, Deadline, EdaError};
use flitforge_spec::Config;

use crate::campaign::{Campaign, Request, program};
use crate::worker::Worker;
use crate::{Error, Options};

pub(crate) const SCRIPT: &str = "slurm.sh";
/// For a shard that has reached its own limit to close its journal, before Slurm kills it.
const SPARE_MINUTES: u64 = 1;
/// A year, which keeps the script's arithmetic in range.
const MOST_MINUTES: u64 = 365 * 24 * 60;

/// Builds the simulator into the cache, and writes a script that runs every shard as a task of a
/// job array and merges them. Of `options.shard`, only the count matters.
pub fn slurm_script(
    config: &Config,
    options: &Options,
    junit: Option<&Path>,
) -> Result<PathBuf, Error> {
    let request = Request::new(config, options)?;
    let worker = Worker::start(&request, options, Deadline::NEVER)?.expect("there is no deadline");
    let campaign = Campaign::new(request, worker.build())?;
    worker.check_revision(options, Deadline::NEVER)?;

    // The script defines `flitforge` as the running program.
    let regress = campaign.request.without_program().command(
        "regress",
        &selection(options)?,
        campaign.simulator,
    );
    let tools = env::var_os("FLITFORGE_TOOLS").unwrap_or_default();
    let folder = campaign.folder(options)?;
    let junit = junit.map(|file| Ok::<_, Error>(format!(" --junit {}", absolute(file)?)));
    let script = format!(
        include_str!("slurm.sh.in"),
        name = campaign.name(),
        shards = campaign.request.shards,
        minutes =
            options.setup.time_limit.map(minutes).map(|it| it.to_string()).unwrap_or_default(),
        start = absolute(Path::new("."))?,
        folder = absolute(folder.path())?,
        program = absolute(&program()?)?,
        cache = absolute(Cache::from_env()?.folder())?,
        tools = quoted(Path::new(&tools))?,
        regress = regress,
        // Without a task plug-in, Slurm lets a task see cores that are not its own.
        jobs = options.jobs.map_or(" --jobs \"${SLURM_CPUS_ON_NODE:-1}\"", |_| ""),
        junit = junit.transpose()?.unwrap_or_default(),
    );
    let file = folder.file(SCRIPT)?.executable();
    file.write(script)?;
    Ok(file.path().to_owned())
}

/// What to ask of Slurm for a shard with this time limit.
fn minutes(limit: Duration) -> u64 {
    ((limit.as_secs_f64() / 60.0).ceil() as u64).min(MOST_MINUTES) + SPARE_MINUTES
}

/// What a task needs besides the design and its shard.
fn selection(options: &Options) -> Result<String, Error> {
    let (seed, seeds, out) = (options.setup.seed, options.seeds, absolute(&options.out)?);
    let seconds = |limit: Duration| limit.as_secs_f64().to_string();
    let optional = [
        ("test", options.filter.as_ref().map(|text| quoted(Path::new(text))).transpose()?),
        ("prove", options.proofs.as_ref().map(|text| quoted(Path::new(text))).transpose()?),
        ("packets", options.packets.map(|packets| packets.to_string())),
        ("jobs", options.jobs.map(|jobs| jobs.to_string())),
        ("time-limit", options.setup.time_limit.map(seconds)),
        ("case-time-limit", options.case_time_limit.map(seconds)),
    ];
    let optional = optional.into_iter().filter_map(|(flag, it)| Some(format!(" --{flag}={}", it?)));
    Ok(format!("--seed {seed} --seeds {seeds} --out {out}{}", String::from_iter(optional)))
}

fn absolute(path: &Path) -> Result<String, Error> {
    quoted(&path::absolute(path).map_err(EdaError::at(path))?)
}

fn quoted(path: &Path) -> Result<String, Error> {
    // Slurm would take a line that starts with `#SBATCH` for its own, and refuses a DOS line break.
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let problem = || Error::BadInput(format!("a job script cannot hold the name {path:?}"));
    Ok(text.and_then(|text| shlex::try_quote(text).ok()).ok_or_else(problem)?.into())
}
