//! Which pins a reader of the waves wants to see first.

use flitforge_hdl::Port;

use crate::Failure;
use crate::sim::waves::{PINS, Row, Slice};

/// How the names start of the pins that have a part for each port.
const PER_PORT: [&str; 3] = ["link_", "req_", "rsp_"];

fn is_per_port(pin: &Port) -> bool {
    PER_PORT.iter().any(|start| pin.name.starts_with(start))
}

/// Each port's own part of those.
pub(super) fn slices(pins: &[Port], ports: usize) -> Vec<Slice> {
    let of_port = |number: usize| {
        pins.iter().enumerate().filter(|(_, pin)| is_per_port(pin)).map(move |(port, pin)| {
            let width = pin.width / ports;
            Slice {
                scope: format!("port_{number}"),
                port,
                bits: number * width..(number + 1) * width,
            }
        })
    };
    (0..ports).flat_map(of_port).collect()
}

/// The port that has failed and the one where its packet came in, and then the chip's own pins.
pub(super) fn rows(pins: &[Port], ports: usize, failure: Option<&Failure>) -> Vec<Row> {
    let mut shown = Vec::from_iter(failure.iter().flat_map(|it| [it.input(), it.port]).flatten());
    shown.dedup();
    if shown.is_empty() {
        shown.extend(0..ports.min(4));
    }
    let mut rows = vec![Row::Decimal(format!("{PINS}.cycle"), u64::BITS as usize)];
    rows.extend(["clk", "rst"].map(|name| Row::Hex(format!("{PINS}.{name}"), 1)));
    for port in shown {
        rows.push(Row::Title(format!("port {port}")));
        let row =
            |pin: &Port| Row::Hex(format!("{PINS}.port_{port}.{}", pin.name), pin.width / ports);
        rows.extend(pins.iter().filter(|pin| is_per_port(pin)).map(row));
    }
    let mut own = Vec::from_iter(pins.iter().filter(|pin| !is_per_port(pin)));
    own.sort_by_key(|pin| failure.is_none_or(|it| !pin.name.starts_with(it.interface)));
    rows.push(Row::Title("chip".into()));
    rows.extend(own.into_iter().map(|pin| Row::Hex(format!("{PINS}.{}", pin.name), pin.width)));
    rows
}
