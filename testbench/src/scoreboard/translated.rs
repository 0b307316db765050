//! Finds the request behind a header whose address may have been translated.

use flitforge_models::is_group_request;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{Class, FLIT_BYTES, Header};

use super::packets::without_page;
use super::{Expected, Scoreboard, Seen};
use crate::Failure;
use crate::FailureKind::Mistranslated;
use crate::failure::Place;
use crate::stream::Stream;
use crate::translation::Traffic;
use crate::verdict::Checked;

impl Scoreboard {
    /// Checks one cycle of the page-table port.
    pub fn watch_walker(&mut self, traffic: &Traffic, cycle: u64) -> Checked {
        if !self.is_judging {
            return Ok(());
        }
        let Self { books, outputs, groups, .. } = self;
        let due = |port| {
            let unicast = outputs[Stream::request(port)].lanes().flatten();
            let rerouted = books.rerouting.candidates(Stream::request(port));
            Vec::from_iter(unicast.chain(rerouted).chain(groups.owing(port)).map(Expected::lookup))
        };
        Ok(books.exits.oracle.watch(traffic, cycle, due).map_err(|broken| broken.at(cycle))?)
    }

    /// Every packet that may yet leave by `output`, itself or as a copy.
    pub(super) fn candidates(&self, output: Stream) -> impl Iterator<Item = &Expected> {
        let copied = (output.class == Class::Request).then(|| self.groups.owing(output.port));
        (self.outputs[output].lanes().flatten())
            .chain(self.books.rerouting.candidates(output))
            .chain(copied.into_iter().flatten())
    }

    /// The header of `seen` with its network address. Fails if the only requests that it can be
    /// must have left with another address.
    pub(super) fn as_sent(&self, output: Stream, seen: &Seen, cycle: u64) -> Checked<Header> {
        let (oracle, port) = (&self.books.exits.oracle, output.port);
        if output.class == Class::Response || !oracle.is_translating(port, 0) {
            return Ok(seen.header);
        }
        let resembles = |each: &&Expected| {
            without_page(each.header_as(seen.header)) == without_page(seen.header)
                && each.packet.body().starts_with(seen.body)
        };
        let allowed =
            |each: &Expected| oracle.addresses(port, &each.lookup(), seen.offered, seen.taken);
        let address = seen.header.get(ADDRESS) * FLIT_BYTES as u64;
        let fits = |each: &&Expected| resembles(each) && allowed(each).any(|at| at == address);

        let likely = match is_group_request(seen.header) {
            true => self.groups.owing_like(port, seen.header).find(fits),
            false => self.outputs[output].heads_like(seen.header).find(fits),
        };
        if let Some(request) = likely.or_else(|| self.candidates(output).find(fits)) {
            return Ok(request.header_as(seen.header));
        }
        let Some(request) = self.candidates(output).find(resembles) else { return Ok(seen.header) };
        let addresses = Vec::from_iter(allowed(request).map(|address| format!("{address:#x}")));
        let expected = match addresses.is_empty() {
            true => format!(
                "nothing, as this port has no page that a walk has found, and no invalidation has taken since, for {request}"
            ),
            false => format!("the address {} for {request}", addresses.join(" or ")),
        };
        let place = Place::Output(output);
        Err(Failure::new(Mistranslated, cycle, place, expected, seen.to_packet())
            .about(request)
            .into())
    }

    /// For a report: `expected`, with the address that it must have if it leaves by `output` in `cycle`.
    pub(super) fn as_due(&self, output: Stream, expected: &Expected, cycle: u64) -> Expected {
        let (header, lookup) = (expected.packet.header(), expected.lookup());
        let address =
            (self.books.exits.oracle.addresses(output.port, &lookup, cycle, expected.began))
                .find(|&address| output.class == Class::Request && address != lookup.address);
        let translated = address.map(|address| header.with(ADDRESS, address / FLIT_BYTES as u64));
        Expected { translated, ..expected.clone() }
    }
}
