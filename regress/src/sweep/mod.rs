//! `perf` at every combination of some settings.

mod report;

use std::str::FromStr;
use std::time::Duration;

use flitforge_eda::Deadline;
use flitforge_spec::Config;
use flitforge_spec::config::Draft;
use flitforge_suites::perf;
use flitforge_testbench::run::Progress;
use serde_json::{Map, Value};

pub(crate) use self::report::picture;
pub use self::report::{Point, Report};
use crate::Error;

const MOST_POINTS: usize = 1000;

/// `KEY=A,B,C`: the values of `load`, of `bytes` or of a key of the configuration.
#[derive(Clone, Debug)]
pub struct Axis {
    key: String,
    values: Vec<String>,
}

impl FromStr for Axis {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, values) =
            text.split_once('=').ok_or("expected KEY=A,B,C, such as load=0.2,0.9")?;
        let key = key.trim().to_lowercase().replace('-', "_");
        Ok(Self { key, values: values.split(',').map(|value| value.trim().into()).collect() })
    }
}

/// Points that are known to be valid, and not yet measured.
#[derive(Clone, Debug)]
pub struct Sweep {
    keys: Vec<String>,
    runs: Vec<Run>,
    time_limit: Option<Duration>,
}

/// The settings of one point, as they were understood, and what to run for it.
type Run = (Map<String, Value>, Config, perf::Options);

impl Sweep {
    /// Each combination of the `axes`, of which the first changes fastest. The time limit of
    /// `options` is for all together.
    pub fn new(design: &Draft, axes: &[Axis], options: &perf::Options) -> Result<Self, Error> {
        let keys = Vec::from_iter(axes.iter().map(|axis| axis.key.clone()));
        let count = axes.iter().fold(1, |count, axis| axis.values.len().saturating_mul(count));
        if let Some(key) = keys.iter().find(|&key| keys.iter().filter(|&it| it == key).count() > 1)
        {
            return Err(Error::BadInput(format!("`{key}` is swept twice")));
        } else if count > MOST_POINTS {
            let problem = format!("the sweep has {count} points, and may have {MOST_POINTS}");
            return Err(Error::BadInput(problem));
        }
        let runs = (0..count).map(|number| prepare(design, axes, options, number));
        let runs = runs.collect::<Result<_, _>>()?;
        Ok(Self { keys, runs, time_limit: options.setup.time_limit })
    }

    /// Measures one point after another.
    pub fn run(self, progress: impl Fn(&Progress)) -> Result<Report, Error> {
        let deadline = self.time_limit.map(Deadline::after);
        let points = self.runs.into_iter().map(|(settings, config, mut options)| {
            options.setup.time_limit = deadline.map(Deadline::remaining);
            Ok(Point { settings, report: perf::run(&config, &options, &progress)? })
        });
        Ok(Report::new(self.keys, points.collect::<Result<_, Error>>()?))
    }
}

fn prepare(
    design: &Draft,
    axes: &[Axis],
    options: &perf::Options,
    mut number: usize,
) -> Result<Run, Error> {
    let (mut design, mut options) = (design.clone(), options.clone());
    for Axis { key, values } in axes {
        let value = &values[number % values.len()];
        number /= values.len();
        match key.as_str() {
            "load" => options.load = parse(key, value)?,
            "bytes" => options.bytes = parse(key, value)?,
            _ => {
                design = design.set(&format!("{key}={value}"))?;
                let value = shlex::try_quote(value).unwrap_or_default();
                options.setup.design_arguments += &format!(" --set {key}={value}");
            }
        }
    }
    let config = design.finish()?;
    perf::check(&config, &options)?;

    let mut all = serde_json::to_value(config.keys()).expect("a configuration is plain data");
    (all["load"], all["bytes"]) = (options.load.into(), options.bytes.into());
    let settings = axes.iter().map(|Axis { key, .. }| match all[key].take() {
        Value::Null => Err(Error::BadInput(format!("`{key}` cannot be swept"))),
        value => Ok((key.clone(), value)),
    });
    Ok((settings.collect::<Result<_, _>>()?, config, options))
}

fn parse<T: FromStr>(key: &str, value: &str) -> Result<T, Error> {
    value.parse().map_err(|_| Error::BadInput(format!("`{value}` is no value for `{key}`")))
}
