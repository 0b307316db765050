//! Measures and draws the two plots of `docs/performance.md`, into the folder that it is given.

use std::error::Error;
use std::path::{Path, PathBuf};

use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_testbench::perf;
use flitforge_verification::synth;
use plotters::prelude::*;

const LOADS: [f64; 8] = [0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95];
const PORTS: [usize; 5] = [4, 18, 36, 54, 72];
const FONT: &str = "sans-serif";
const COLOURS: [RGBColor; 2] = [RGBColor(20, 100, 190), RGBColor(200, 90, 20)];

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
    let report = perf::run(&Config::from_preset("gen4", &[])?, &options, |_| {})?;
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
    let right = points.iter().map(|point| point.0).fold(0.0, f64::max);
    let top = points.iter().flat_map(|point| point.1).fold(0.0, f64::max);
    let canvas = SVGBackend::new(path, (640, 400)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = (ChartBuilder::on(&canvas).caption(title, (FONT, 22)).margin(16))
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d(0.0..1.06 * right, 0.0..1.06 * top)?;
    let short = |value: &f64| format!("{}", (value * 100.0).round() / 100.0);
    (chart.configure_mesh().max_light_lines(0).label_style((FONT, 15)).x_desc(x).y_desc(y))
        .x_label_formatter(&short)
        .y_label_formatter(&short)
        .draw()?;
    for (line, (name, colour)) in names.into_iter().zip(COLOURS).enumerate() {
        let pen = colour.stroke_width(2);
        let series = LineSeries::new(points.iter().map(|&(x, y)| (x, y[line])), pen).point_size(2);
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen);
        chart.draw_series(series)?.label(name).legend(key);
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()?;
    Ok(canvas.present()?)
}
