//! Measures and draws the two plots of `docs/performance.md`, into the folder that it is given.

use std::error::Error;
use std::path::{Path, PathBuf};

use flitforge_regress::plot::{self, Chart};
use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_suites::perf;
use flitforge_verification::synth;

const LOADS: [f64; 8] = [0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
const PORTS: [usize; 5] = [4, 18, 36, 54, 72];

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// An x, and the y of each of two lines.
type Point = (f64, [f64; 2]);

fn main() -> Outcome {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: plots FOLDER")?);
    draw(
        &folder.join("latency.svg"),
        ["Latency of gen4 under uniform 256 B traffic", "load", "cycles"],
        ["mean", "99th percentile"],
        &LOADS.into_iter().map(latency).collect::<Outcome<Vec<_>>>()?,
    )?;
    draw(
        &folder.join("area.svg"),
        ["Size of a chip with the features of gen4", "ports", "millions"],
        ["gates", "flip-flops"],
        &PORTS.into_iter().map(size).collect::<Outcome<Vec<_>>>()?,
    )
}

fn latency(load: f64) -> Outcome<Point> {
    let mut options = perf::Options::default();
    (options.load, options.warmup, options.cycles) = (load, Some(5000), Some(10_000));
    let report = perf::run(&Config::from_preset("gen4", &[])?, &options, &|_| {})?;
    let latency = report.figures.as_ref().ok_or_else(|| report.to_string())?.latency_cycles;
    Ok((load, [latency.mean, latency.p99 as f64]))
}

fn size(ports: usize) -> Outcome<Point> {
    let config = Config::from_preset("gen4", &[&format!("ports={ports}")])?;
    let total = synth::run(&config, Block::Switch, &synth::Options::default())?.total;
    Ok((ports as f64, [total.gates, total.flops].map(|count| count as f64 / 1e6)))
}

fn draw(path: &Path, [title, x, y]: [&str; 3], names: [&str; 2], points: &[Point]) -> Outcome {
    println!("{x}, {names:?}: {points:.3?}");
    let line = |(line, name): (usize, &str)| {
        (name.to_owned(), points.iter().map(|&(x, y)| (x, y[line])).collect())
    };
    let lines = names.into_iter().enumerate().map(line).collect();
    Ok(std::fs::write(path, plot::svg(&[Chart { title, x, y, lines }]))?)
}
