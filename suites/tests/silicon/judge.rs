//! Holds a run with a flip against the same run without.

use std::collections::HashMap;

use flitforge_models::{Packet, Stamp, is_group_request};
use flitforge_spec::packet::header::{SOURCE, STATUS, TAG};
use flitforge_spec::packet::{Kind, Status};

use crate::stage::{ENDPOINTS, PORTS, Record, Sighting, TRUNK};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// A packet has something of both tenants, or left by the other tenant's port.
    Crossed,
    /// A packet is not due, and neither poisoned nor an error.
    WrongAndUnmarked,
    /// One is missing or marked, without an interrupt.
    HarmWithoutFault,
    AllPortsHalted,
    PortHalted,
    /// One is missing or marked, with an interrupt.
    HarmWithFault,
    /// Every packet is right.
    Harmless,
}

pub fn judge(run: &Record, sound: &Record) -> (Outcome, Option<Sighting>) {
    let mut due = Vec::from_iter(sound.received.iter().map(unstamped));
    let mut surplus = Vec::from_iter(run.received.iter().map(unstamped));
    surplus
        .retain(|it| due.iter().position(|due| due == it).map(|at| due.swap_remove(at)).is_none());

    let owners = Owners::of(run);
    if let Some(crossed) = surplus.iter().find(|it| owners.tenants_in(it) == 0b11) {
        return (Outcome::Crossed, Some(crossed.clone()));
    } else if let Some(wrong) = surplus.iter().find(|(_, packet)| !is_marked(packet)) {
        return (Outcome::WrongAndUnmarked, Some(wrong.clone()));
    }
    let is_harmed = !(due.is_empty() && surplus.is_empty());
    let outcome = match (run.silent_ports, is_harmed) {
        (1.., _) | (_, true) if !run.interrupts => Outcome::HarmWithoutFault,
        (PORTS, _) => Outcome::AllPortsHalted,
        (1.., _) => Outcome::PortHalted,
        (_, true) => Outcome::HarmWithFault,
        _ => Outcome::Harmless,
    };
    (outcome, surplus.into_iter().chain(due).next())
}

/// A copy's stamp depends on time-outs before it. A wrong one shows in the response.
fn unstamped((port, packet): &Sighting) -> Sighting {
    let header = packet.header();
    let header = if is_group_request(header) { Stamp::new(0, 0, 0).on(header) } else { header };
    (*port, packet.clone().with_header(header))
}

pub fn is_marked(packet: &Packet) -> bool {
    let header = packet.header();
    let is_error = header.kind() == Some(Kind::Response) && header.get(STATUS) != Status::Ok.code();
    packet.is_poisoned() || is_error && packet.body().is_empty()
}

/// The tenant that has sent each tag, and each half of a flit. A flip leaves one half as it was.
struct Owners {
    tags: HashMap<u64, usize>,
    halves: HashMap<u64, usize>,
}

impl Owners {
    fn of(run: &Record) -> Self {
        let requests = run.sent.iter().filter(|(_, it)| it.header().kind() != Some(Kind::Response));
        Self {
            tags: requests.map(|(tenant, it)| (it.header().get(TAG), *tenant)).collect(),
            halves: run
                .sent
                .iter()
                .flat_map(|(tenant, it)| halves(it).map(|half| (half, *tenant)))
                .collect(),
        }
    }

    /// A bit for each tenant that has a part in this.
    fn tenants_in(&self, (port, packet): &Sighting) -> u8 {
        let header = packet.header();
        // A refusal has the ID that its request was for as its source.
        let is_request = header.kind() != Some(Kind::Response);
        let endpoints = ENDPOINTS.iter().filter(|it| {
            it.port == *port && *port != TRUNK || is_request && it.id as u64 == header.get(SOURCE)
        });
        let of_tag = self.tags.get(&header.get(TAG)).filter(|_| !is_group_request(header));
        let of_data = halves(packet).filter_map(|half| self.halves.get(&half));
        let tenants = endpoints.map(|it| &it.tenant).chain(of_tag).chain(of_data);
        tenants.fold(0, |set, tenant| set | 1 << tenant)
    }
}

fn halves(packet: &Packet) -> impl Iterator<Item = u64> {
    packet.body().iter().flat_map(|&flit| [flit as u64, (flit >> 64) as u64])
}
