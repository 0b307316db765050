//! The sections about size and speed.

use maud::{PreEscaped, html};

use super::saved::{Body, Measurement, Module, Synthesis};
use super::section::{Card, Scope, Section, count};
use super::status::Status;
use crate::{plot, sweep};

const LARGEST_MODULES: usize = 12;

pub(super) fn area(scope: Scope) -> Section {
    scope.section("Area", "synth", |saved| {
        let Body::Synth(Synthesis { total, longest_path, modules, check }) = &saved.body else {
            return None;
        };
        let status = Status::from(saved.verdict).max(Status::Measured);
        if modules.is_empty() {
            return Some(Card { status, headline: String::new(), body: html! {} });
        }
        let headline = format!("{} gates", count(total.gates));
        let body = html! {
            p {
                (headline) ", " (count(total.flops)) " flip-flops and " (count(total.ram_bits)) " bits of RAM."
                @if let Some(area) = total.area { " The library's area is " (count(area as u64)) "." }
                @if let Some(path) = longest_path { " The longest path has " (path.gates) " gates." }
                " The check against the RTL: "
                @match check { Some(check) => b { (check.verdict) }, None => (Status::NotRun) }
            }
            table.numbers {
                tr { th { "largest modules" } th { "instances" } th { "gates in all" } th { "share" } }
                @for Module { name, instances, own } in modules.iter().take(LARGEST_MODULES) {
                    @let gates = instances.saturating_mul(own.gates);
                    tr { td { code { (name) } } td { (instances) } td { (count(gates)) }
                        td { meter value=(gates) max=(total.gates) {} } }
                }
            }
        };
        Some(Card { status, headline, body })
    })
}

pub(super) fn latency(scope: Scope) -> Section {
    scope.section("Latency", "perf --sweep load=0.1,0.3,0.5,0.7,0.9", |saved| {
        let (keys, points) = match &saved.body {
            Body::Sweep { keys, points } => (keys.as_slice(), points.as_slice()),
            Body::Perf(point) => (&[][..], std::slice::from_ref(point)),
            _ => return None,
        };
        let values = |of: fn(&Measurement) -> Option<f64>| {
            points.iter().filter_map(move |point| Some((&point.settings, of(point)?)))
        };
        let means = values(|point| Some(point.latency_cycles.as_ref()?.mean));
        let picture = sweep::picture(keys, values(|point| point.throughput), means);
        let body = html! {
            // The plotting library escapes its text.
            @if !keys.is_empty() { figure { (PreEscaped(plot::svg(&picture))) } }
            details open[keys.is_empty()] { summary { "Figures" } table.numbers {
                tr {
                    @for key in keys { th { (key) } }
                    th { "offered" } th { "throughput" } th { "mean cycles" } th { "99th percentile" }
                }
                @for Measurement { settings, offered, throughput, latency_cycles } in points { tr {
                    @for key in keys { td { @if let Some(value) = settings.get(key) { (value) } } }
                    @if let (Some(offered), Some(throughput), Some(latency)) = (offered, throughput, latency_cycles) {
                        td { (format!("{offered:.3}")) } td { (format!("{throughput:.3}")) }
                        td { (format!("{:.1}", latency.mean)) } td { (latency.p99) }
                    } @else { td colspan="4" { "not measured" } }
                } }
            } }
        };
        let own = points.iter().filter(|point| point.is_of(scope.config));
        let own = own.filter_map(|point| Some(point.latency_cycles.as_ref()?.mean));
        let extreme = |pick| own.clone().reduce(pick).map(|mean| format!("{mean:.0}"));
        let mut range = Vec::from_iter(extreme(f64::min as fn(_, _) -> _).into_iter().chain(extreme(f64::max)));
        range.dedup();
        let headline = if range.is_empty() { "".into() } else { range.join(" to ") + " cycles" };
        Some(Card { status: Status::from(saved.verdict).max(Status::Measured), headline, body })
    })
}
