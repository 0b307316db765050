//! What a directed test does with packets: it sends them, holds them up, and expects them.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_spec::packet::header::{SOURCE, TAG};

use super::Bench;
use crate::FailureKind::{Hang, UnmetExpectation};
use crate::failure::Place;
use crate::request::Request;
use crate::stream::Stream;
use crate::verdict::Checked;

/// At one output. A long test that never asks for its packets must not fill the memory with them.
const MOST_KEPT: usize = 1024;

impl Bench<'_> {
    /// Queues `request` at `port`, with the port's number as its source and a new tag, and returns the
    /// packet. It goes in as the test runs on.
    pub fn issue(&mut self, port: usize, request: Request) -> Checked<Packet> {
        self.require_port(port)?;
        let packet =
            request.packet().map_err(|(expected, actual)| self.misuse(expected, actual))?;
        self.issued += 1;
        let header = packet.header().with(SOURCE, port as u64).with(TAG, self.issued);
        let packet = packet.with_header(header);
        self.send(Stream::request(port), packet.clone());
        Ok(packet)
    }

    /// Has the neighbour take nothing from `output`.
    pub fn stall(&mut self, output: Stream) -> Checked {
        self.require_port(output.port).map(|()| self.sinks[output].stalled = true)
    }

    /// Ends that.
    pub fn release(&mut self, output: Stream) -> Checked {
        self.require_port(output.port).map(|()| self.sinks[output].stalled = false)
    }

    /// The first packet from `output` that the test has not yet received. It runs until there is one,
    /// and fails if none comes.
    pub fn receive(&mut self, output: Stream) -> Checked<Packet> {
        self.next_packet(output, None)
    }

    /// Fails unless that packet is `expected`.
    pub fn expect(&mut self, output: Stream, expected: &Packet) -> Checked {
        let actual = self.next_packet(output, Some(expected))?;
        if actual == *expected {
            return Ok(());
        }
        let (header, [expected, actual]) = (actual.header(), [expected, &actual].map(with_data));
        Err(self.fail_for(header, UnmetExpectation, Place::Output(output), expected, actual))
    }

    /// Runs for `cycles`, and fails if there is a packet to receive from `output` by then.
    pub fn expect_nothing(&mut self, output: Stream, cycles: u64) -> Checked {
        self.require_port(output.port)?;
        self.hold_up(cycles)?;
        self.unreceived(output)?.pop_front().map_or(Ok(()), |packet| {
            let (place, actual) = (Place::Output(output), with_data(&packet));
            Err(self.fail_for(packet.header(), UnmetExpectation, place, "no packet", actual))
        })
    }

    fn next_packet(&mut self, output: Stream, expected: Option<&Packet>) -> Checked<Packet> {
        self.require_port(output.port)?;
        let mut has_one =
            |bench: &Self| !bench.kept[output].as_ref().is_some_and(VecDeque::is_empty);
        if !self.wait(&mut has_one)? {
            let (place, actual) = (Place::Output(output), Self::emptiness());
            return Err(match expected {
                Some(packet) => self.fail_for(packet.header(), Hang, place, packet, actual),
                None => self.fail(Hang, place, "a packet", actual),
            });
        }
        Ok(self.unreceived(output)?.pop_front().expect("the wait has ended"))
    }

    fn unreceived(&mut self, output: Stream) -> Checked<&mut VecDeque<Packet>> {
        if self.kept[output].is_none() {
            let expected = format!("at most {MOST_KEPT} packets to wait for the test at an output");
            return Err(self.misuse(expected, format!("more at port {}", output.port)));
        }
        Ok(self.kept[output].get_or_insert_default())
    }

    /// Keeps the deliveries from `first` on, for [`receive`](Self::receive).
    pub(super) fn keep_deliveries(&mut self, first: usize) {
        for delivery in &self.deliveries[first..] {
            let kept = &mut self.kept[delivery.output];
            kept.take_if(|packets| packets.len() == MOST_KEPT);
            kept.iter_mut().for_each(|packets| packets.push_back(delivery.packet.clone()));
        }
    }
}

fn with_data(packet: &Packet) -> String {
    format!("{packet} with data {:x?}", packet.body())
}
