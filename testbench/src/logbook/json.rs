//! An event as JSON. `docs/debugging.md` has the fields.

use flitforge_spec::Config;
use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{DataType, FLIT_BYTES, Flit, Kind, Operation, Status};
use serde_json::{Map, Value, json};

use super::event::{Access, Arrival, Event, Happening, Outline, fields_of};
use crate::stream::input_name;
use crate::target::Target;
use crate::translation::Reply;

pub(super) fn of(config: &Config, event: &Event, body: &[Flit]) -> Value {
    let (name, mut all) = match &event.what {
        Happening::Reset => ("reset", json!({})),
        Happening::Arrival(Arrival { packet, began, outcome, entries, .. }) => {
            let entries = entries.iter().map(|&(address, value)| entry(config, address, value));
            let (outcome, entries) = (outcome.map(|it| it.to_string()), Vec::from_iter(entries));
            let packet = packet_of(packet, body);
            (
                "in",
                json!({ "packet": packet, "began": began, "outcome": outcome, "entries": entries }),
            )
        }
        Happening::Departure(departure) => {
            let origin = departure.origin.map(|(input, began, _)| {
                json!({ "interface": input_name(input.class), "port": input.port, "began": began })
            });
            let (packet, address) =
                (packet_of(&departure.packet, body), departure.network_address());
            ("out", json!({ "packet": packet, "origin": origin, "network_address": address }))
        }
        Happening::Access(Access { address, value, is_write, is_secure, is_refused }) => {
            let mut all = entry(config, *address, *value);
            (all["secure"], all["refused"]) = ((*is_secure).into(), (*is_refused).into());
            (if *is_write { "write" } else { "read" }, all)
        }
        Happening::Walk(Reply { address, entry, is_second, .. }) => {
            let (entry, level) =
                (entry.map(|entry| format!("{entry:#x}")), 1 + u8::from(*is_second));
            ("walk", json!({ "address": address, "level": level, "entry": entry }))
        }
        Happening::Connection { is_up, .. } => (if *is_up { "up" } else { "down" }, json!({})),
    };
    let (interface, port) = event.place();
    (all["cycle"], all["event"]) = (event.cycle.into(), name.into());
    (all["interface"], all["port"]) = (interface.into(), port.into());
    all
}

fn entry(config: &Config, address: u32, value: u32) -> Value {
    let target = Target::at(config, address);
    let fields = target.iter().flat_map(|target| fields_of(target.register, value));
    json!({
        "address": address,
        "register": target.as_ref().map(|target| target.register.name),
        "index": target.as_ref().map(|target| target.index),
        "value": value,
        "fields": Map::from_iter(fields.map(|(name, value)| (name.into(), value.into()))),
    })
}

fn packet_of(&Outline { header, is_poisoned, .. }: &Outline, body: &[Flit]) -> Value {
    let flits = [header.0].into_iter().chain(body.iter().copied());
    let flits = Vec::from_iter(flits.map(|flit| format!("{flit:#034x}")));
    let mut all = json!({ "flits": flits, "poisoned": is_poisoned });
    let Some(kind) = header.kind() else { return all };
    let own: &[_] = match kind {
        Kind::Response => &[DESTINATION, STATUS, STAMPED, RESPONSE_STAMP],
        Kind::Read | Kind::Write | Kind::Atomic => &[DESTINATION, ADDRESS, OPERATION, TYPE],
        _ => &[REQUEST_STAMP, GROUP, ADDRESS, OPERATION, TYPE],
    };
    all["kind"] = kind.to_string().into();
    for &field in [SOURCE, TAG, LENGTH, MASKED].iter().chain(own) {
        let value = header.get(field);
        let name = match field {
            STATUS => Status::from_code(value).map(|it| it.to_string()),
            OPERATION => Operation::from_code(value).map(|it| it.to_string()),
            TYPE => DataType::from_code(value).map(|it| it.to_string()),
            _ => None,
        };
        let number = if field == ADDRESS { value * FLIT_BYTES as u64 } else { value };
        all[field.name] = name.map_or(number.into(), Value::from);
    }
    all
}
