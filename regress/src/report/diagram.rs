//! The block diagram of a configuration. What it leaves out is not drawn.

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use maud::{Markup, html};

const WIDTH: usize = 1120;
const BOX: (usize, usize) = (136, 62);
/// The tops of the rows: into the crossbar, out of it, and what all ports share.
const ROWS: [usize; 3] = [44, 140, 256];
const PORT_FILL: &str = "#dce9f8";
const SHARED_FILL: &str = "#fdeec7";

/// A title, and a line below it.
type Part = (&'static str, String);

pub(super) fn svg(config: &Config) -> Markup {
    let (ports, [inward, outward, shared]) = (config.ports(), rows(config));
    let crossbar = WIDTH - 250;
    let right_of_ports = crossbar - 50;
    // The parts of a row are spread over the width of the port.
    let left = |index: usize, row: &[Part]| {
        80 + index * (right_of_ports - 100 - BOX.0) / (row.len() - 1).max(1)
    };
    let middle = |row: usize| ROWS[row] + BOX.1 / 2;
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " 330" } role="img" aria-label="Block diagram" font-family="sans-serif" {
            rect width="100%" height="100%" fill="#fff" {}
            marker #head viewBox="0 0 10 10" refX="10" refY="5" markerWidth="7" markerHeight="7" orient="auto" {
                path d="M0 0L10 5L0 10z" fill="#48525f" {}
            }
            @for shift in [12, 6, 0] {
                rect x=(60 + shift) y=(16 - shift) width=(right_of_ports - 60) height="204" rx="6" fill="#fafbfc" stroke="#aab3bf" {}
            }
            text x="80" y="35" font-size="14" fill="#48525f" { "Each of " (ports) " ports" }
            @for (row, parts) in [&inward, &outward].into_iter().enumerate() {
                @for (index, part) in parts.iter().enumerate() {
                    @let x = left(index, parts);
                    @let before = if index == 0 { 16 } else { left(index - 1, parts) + BOX.0 };
                    (arrow(before, x, middle(row), row == 1))
                    (block(x, ROWS[row], BOX, part, PORT_FILL))
                }
                (arrow(left(parts.len() - 1, parts) + BOX.0, crossbar, middle(row), row == 1))
            }
            (block(crossbar, ROWS[0], (230, ROWS[1] + BOX.1 - ROWS[0]),
                &("Crossbar and scheduler", format!("{ports} × {ports}, one for each class")), SHARED_FILL))
            @for (index, part) in shared.iter().enumerate() {
                @let x = 80 + index * (BOX.0 + 124);
                line x1=(x + 118) x2=(x + 118) y1="220" y2=(ROWS[2]) stroke="#48525f" stroke-dasharray="4" {}
                (block(x, ROWS[2], (BOX.0 + 100, BOX.1), part, SHARED_FILL))
            }
        }
    }
}

/// Each row from the pins inward.
fn rows(config: &Config) -> [Vec<Part>; 3] {
    let always = |title, detail| Some((title, detail));
    let with = |feature, title, detail| config.has(feature).then_some((title, detail));
    let pins = |link, stream| match (config.has(Feature::Links), config.has(Feature::Fec)) {
        (true, true) => always(link, "CRC, replay, FEC".into()),
        (true, false) => always(link, "CRC, replay".into()),
        _ => always(stream, "AXI4-Stream".into()),
    };
    let [requests, responses] = Class::ALL.map(|class| config.input_buffer_flits(class));
    let inward = vec![
        pins("Link in", "Streams in"),
        with(Feature::Isolation, "Admission", format!("{} tenants", config.tenants())),
        always("Routing", format!("{} endpoints", config.endpoints())),
        always("Input queues", format!("{requests} + {responses} flits")),
    ];
    let outward = vec![
        pins("Link out", "Streams out"),
        with(Feature::Translation, "TLB", format!("{} ways", config.tlb_ways())),
        with(Feature::Groups, "Reduction", format!("{} groups", config.groups())),
        always("Output buffers", format!("2 × {} flits", config.output_buffer_flits())),
    ];
    let shared = vec![
        always("Management", "APB4, to every port's tables".into()),
        with(Feature::Translation, "Page walker", "AXI4, for every TLB".into()),
    ];
    [inward, outward, shared].map(|row| row.into_iter().flatten().collect())
}

fn block(x: usize, y: usize, (width, height): (usize, usize), part: &Part, fill: &str) -> Markup {
    let (centre, middle) = (x + width / 2, y + height / 2);
    html! {
        rect x=(x) y=(y) width=(width) height=(height) rx="5" fill=(fill) stroke="#48525f" {}
        text x=(centre) y=(middle - 3) text-anchor="middle" font-size="14" font-weight="bold" { (part.0) }
        text x=(centre) y=(middle + 16) text-anchor="middle" font-size="12" { (part.1) }
    }
}

fn arrow(left: usize, right: usize, y: usize, points_left: bool) -> Markup {
    let (from, to) = if points_left { (right, left) } else { (left, right) };
    html! { line x1=(from) x2=(to) y1=(y) y2=(y) stroke="#48525f" stroke-width="1.5" marker-end="url(#head)" {} }
}
