//! A sweep as a table and as a picture.

use std::fmt;

use flitforge_suites::perf;
use flitforge_testbench::Verdict;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::plot::{self, Chart};

const COLUMNS: [&str; 9] = [
    "verdict",
    "offered",
    "throughput",
    "payload_gb_s",
    "min_latency",
    "mean_latency",
    "median_latency",
    "p99_latency",
    "max_latency",
];

/// The result of a sweep. It serialises to the JSON of `perf --sweep`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the points' verdicts.
    pub verdict: Verdict,
    /// What was swept.
    pub keys: Vec<String>,
    /// Each combination.
    pub points: Vec<Point>,
}

/// One measurement.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// The value of each swept key.
    pub settings: Map<String, Value>,
    /// What was measured.
    #[serde(flatten)]
    pub report: perf::Report,
}

impl Report {
    pub(super) fn new(keys: Vec<String>, points: Vec<Point>) -> Self {
        let verdicts = points.iter().map(|point| point.report.verdict);
        let verdict = verdicts.max().unwrap_or(Verdict::Inconclusive);
        Self { passed: verdict == Verdict::Passed, verdict, keys, points }
    }

    /// A row for each point. One that did not pass has no figures.
    pub fn to_csv(&self) -> String {
        // Every cell is a number or one of flitforge's own words, so none needs quotes.
        self.rows().map(|cells| cells.join(",") + "\n").collect()
    }

    /// Throughput and latency against the first key, with a line for each combination of the others.
    pub fn to_svg(&self) -> String {
        let values = |of: fn(&perf::Figures) -> f64| {
            let points = self.points.iter();
            points.filter_map(move |it| Some((&it.settings, of(it.report.figures.as_ref()?))))
        };
        plot::svg(&picture(
            &self.keys,
            values(|it| it.throughput),
            values(|it| it.latency_cycles.mean),
        ))
    }

    fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        let head = self.keys.iter().cloned().chain(COLUMNS.map(String::from)).collect();
        let rows = self.points.iter().map(|Point { settings, report }| {
            let mut cells = Vec::from_iter(self.keys.iter().map(|key| plain(&settings[key])));
            cells.push(report.verdict.to_string().to_lowercase());
            if let Some(figures) = &report.figures {
                let (idle, latency) = (figures.min_latency_cycles, figures.latency_cycles);
                cells.extend([figures.offered, figures.throughput].map(|it| format!("{it:.4}")));
                cells.extend([format!("{:.1}", figures.payload_gb_s), idle.to_string()]);
                cells.push(format!("{:.1}", latency.mean));
                cells.extend([latency.median, latency.p99, latency.max].map(|it| it.to_string()));
            }
            cells.resize(self.keys.len() + COLUMNS.len(), String::new());
            cells
        });
        [head].into_iter().chain(rows)
    }
}

type Settings = Map<String, Value>;

pub(crate) fn picture<'a>(
    keys: &'a [String],
    throughputs: impl Iterator<Item = (&'a Settings, f64)>,
    latencies: impl Iterator<Item = (&'a Settings, f64)>,
) -> [Chart<'a>; 2] {
    [
        chart("Throughput", "flits a port and cycle", keys, throughputs),
        chart("Mean latency", "cycles", keys, latencies),
    ]
}

/// `points` against the first of `keys` that is a number.
fn chart<'a>(
    title: &'a str,
    y: &'a str,
    keys: &'a [String],
    points: impl Iterator<Item = (&'a Settings, f64)>,
) -> Chart<'a> {
    let points = Vec::from_iter(points);
    let is_number = |key: &&String| {
        points.iter().all(|(settings, _)| settings.get(*key).is_some_and(Value::is_number))
    };
    let x = keys.iter().find(is_number).map_or("", String::as_str);
    let mut lines = IndexMap::<String, Vec<(f64, f64)>>::new();
    for (settings, y) in points {
        let others = settings.iter().filter(|(key, _)| *key != x);
        let name = Vec::from_iter(others.map(|(key, value)| format!("{key} = {}", plain(value))));
        let x = settings.get(x).and_then(Value::as_f64).unwrap_or(0.0);
        lines.entry(name.join(", ")).or_default().push((x, y));
    }
    lines.values_mut().for_each(|points| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    Chart { title, x, y, lines: lines.into_iter().collect() }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = Vec::from_iter(self.rows());
        for row in &rows {
            for (column, cell) in row.iter().enumerate() {
                let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
                write!(f, "{}{cell:>width$}", if column == 0 { "" } else { "  " })?;
            }
            writeln!(f)?;
        }
        for failure in self.points.iter().filter_map(|point| point.report.failure.as_ref()) {
            writeln!(f, "\n{failure}")?;
        }
        let passed = self.points.iter().filter(|point| point.report.passed).count();
        write!(f, "\n{}: {passed} of {} points measured", self.verdict, self.points.len())?;
        let reason = self.points.iter().find_map(|point| point.report.reason);
        reason.iter().try_for_each(|reason| write!(f, "; {reason}"))
    }
}
