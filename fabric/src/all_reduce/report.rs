//! The estimates as nccl-tests would print them, and as a plot.

use std::fmt;

use plotters::prelude::*;
use serde::Serialize;

use super::algorithm::Algorithm;
use crate::Topology;
use crate::gpu::Gpu;
use crate::input::format_size;
use crate::svg::{self, FONT};

/// A time, and the two bandwidths that nccl-tests derive from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// From start to end.
    pub time_us: f64,
    /// The buffer's size ÷ that time.
    pub algbw_gb_s: f64,
    /// That times 2(*N* − 1) ÷ *N*: what a ring would need of each GPU's links, each way.
    pub busbw_gb_s: f64,
}

impl Estimate {
    pub(super) fn new(bytes: u64, gpus: usize, time_us: f64) -> Self {
        let algbw_gb_s = 1e-3 * bytes as f64 / time_us;
        Self { time_us, algbw_gb_s, busbw_gb_s: algbw_gb_s * 2.0 * (gpus - 1) as f64 / gpus as f64 }
    }
}

/// The estimates for one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Of each GPU's buffer.
    pub bytes: u64,
    /// Never [`Algorithm::Auto`].
    pub algorithm: Algorithm,
    /// For real GPUs.
    #[serde(flatten)]
    pub prediction: Estimate,
    /// For GPUs that never keep the fabric waiting.
    pub fabric_limit: Estimate,
    pub(super) bottleneck: String,
}

/// It serialises to the JSON of `fabric all-reduce`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    system: String,
    gpus: usize,
    gpu: Gpu,
    /// So that one size needs no look into `rows`.
    #[serde(flatten)]
    last: Row,
    rows: Vec<Row>,
}

impl Sweep {
    pub(super) fn new(topology: &Topology, gpus: usize, rows: Vec<Row>) -> Self {
        let (system, gpu) = (topology.name().to_owned(), topology.gpu().clone());
        Self { system, gpus, gpu, last: rows[rows.len() - 1].clone(), rows }
    }

    /// One for each size.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Both bus bandwidths against the size, as SVG.
    pub fn plot(&self) -> String {
        let size = |row: &Row| (row.bytes as f64).log2();
        let sizes = || self.rows.iter().map(size);
        let (least, most) = (sizes().fold(f64::MAX, f64::min), sizes().fold(0.0, f64::max));
        let top = self.rows.iter().map(|row| row.fabric_limit.busbw_gb_s).fold(0.0, f64::max);
        svg::draw((800, 480), |canvas| {
            let mut chart = ChartBuilder::on(canvas)
                .caption(
                    format!("All-reduce over {} GPUs of {}", self.gpus, self.system),
                    (FONT, 22),
                )
                .margin(16)
                .margin_right(36)
                .x_label_area_size(48)
                .y_label_area_size(68)
                .build_cartesian_2d(
                    least.floor()..(least + 1.0).max(most).ceil(),
                    0.0..1.05 * top,
                )?;
            let label = |&power: &f64| match power.fract() == 0.0 && power < 64.0 {
                true => format_size(1 << power as u32),
                false => String::new(),
            };
            (chart.configure_mesh().max_light_lines(0).label_style((FONT, 15)))
                .x_label_formatter(&label)
                .y_label_formatter(&|rate| format!("{}", (rate * 1e3).round() / 1e3))
                .x_desc("buffer size")
                .y_desc("busbw in GB/s, each way")
                .draw()?;
            let mut line = |name: String, colour: RGBColor, of: fn(&Row) -> Estimate| {
                let points = self.rows.iter().map(|row| (size(row), of(row).busbw_gb_s));
                let (series, pen) =
                    (LineSeries::new(points, colour.stroke_width(2)), colour.stroke_width(2));
                let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen);
                chart
                    .draw_series(series.point_size(2))
                    .map(|drawn| _ = drawn.label(name).legend(key))
            };
            line("the fabric's limit".into(), RGBColor(120, 128, 140), |row| row.fabric_limit)?;
            line(
                format!("predicted for {}", self.gpu.generation),
                RGBColor(20, 100, 190),
                |row| row.prediction,
            )?;
            let mut legend = chart.configure_series_labels();
            legend.position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()
        })
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { system, gpus, gpu, last, rows } = self;
        writeln!(f, "# All-reduce over {gpus} GPUs of {system}. Bandwidths are each way.\n#")?;
        let predicted = format!("predicted for {}", gpu.generation);
        writeln!(f, "#{:56}{predicted:>30}{:>30}", "", "the fabric's limit")?;
        let mut line = |start: char,
                        [size, count, kind, op, root, algorithm]: [&str; 6],
                        rest: String| {
            writeln!(f, "{start}{size:>13}{count:>14}{kind:>8}{op:>7}{root:>6}{algorithm:>8}{rest}")
        };
        let twice =
            |[time, algbw, busbw]: [&str; 3]| format!("{time:>12}{algbw:>9}{busbw:>9}").repeat(2);
        line(
            '#',
            ["size", "count", "type", "redop", "root", "algo"],
            twice(["time", "algbw", "busbw"]),
        )?;
        line('#', ["(B)", "(elements)", "", "", "", ""], twice(["(us)", "(GB/s)", "(GB/s)"]))?;
        for Row { bytes, algorithm, prediction, fabric_limit, .. } in rows {
            let columns = |it: &Estimate| {
                format!("{:>12.2}{:>9.2}{:>9.2}", it.time_us, it.algbw_gb_s, it.busbw_gb_s)
            };
            let [size, count] = [*bytes, bytes.div_ceil(4)].map(|number| number.to_string());
            let algorithm = if *algorithm == Algorithm::Sharp { "sharp" } else { "ring" };
            line(
                ' ',
                [&size, &count, "float", "sum", "-1", algorithm],
                columns(prediction) + &columns(fabric_limit),
            )?;
        }
        write!(f, "#\n# The fabric's limit is set by {}.", last.bottleneck)
    }
}
