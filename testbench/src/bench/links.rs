//! The part of a cycle that concerns a chip's links. Sources and sinks stand behind the model's peers.

use flitforge_models::link::{Checkpoint, class_of};
use flitforge_spec::latency;
use flitforge_spec::link::{BLOCK_WORDS, State, UNLOCKING_BLOCKS};
use flitforge_spec::packet::{Class, Flit, MAX_PACKET_FLITS};
use flitforge_spec::registers::{LINK_TIMEOUT, LINK_TRIES};
use rand::Rng;

use super::Bench;
use super::telemetry::Count;
use crate::FailureKind::{BrokenLink, Hang};
use crate::drivers::Pace;
use crate::failure::Place;
use crate::link::{Broken, Line};
use crate::pins::{has_bit, load_flit, store_flit};
use crate::scoreboard::Seen;
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};

/// A decoder may have to lose a wrong lock, and then try each place in a block a few times.
const LONGEST_SEARCH: u64 = (BLOCK_WORDS * (UNLOCKING_BLOCKS + 16 * BLOCK_WORDS)) as u64;

impl Bench<'_> {
    /// Whether the chip has links, and not streams.
    pub fn has_links(&self) -> bool {
        self.pins.links.is_some()
    }

    pub(super) fn plug_in_links(&mut self) {
        let ports = if self.has_links() { self.ports() } else { 0 };
        self.lines = (0..ports)
            .map(|_| Line::new(self.config, &self.cable, self.added_latency, &mut self.random))
            .collect();
        (self.links_have_come_up, self.wanted_skips, self.arriving_skips) = Default::default();
    }

    /// Runs until every link is up that can be.
    pub fn await_links(&mut self) -> Checked {
        let is_due =
            |bench: &Self, port: usize| !bench.has_come_up(port) && bench.may_come_up(port);
        let (start, limit) = (self.cycle, self.link_patience());
        while let Some(port) = (0..self.lines.len()).find(|&port| is_due(self, port)) {
            if self.cycle - start > limit {
                return Err(self.blame_link(
                    port,
                    Hang,
                    "the link to come up",
                    format!("it is not after {limit} cycles"),
                ));
            }
            self.quiet = 0;
            self.step_within()?;
        }
        Ok(())
    }

    /// Under noise, the links of a large chip are never all in step in the same cycle.
    fn has_come_up(&self, port: usize) -> bool {
        let line = &self.lines[port];
        line.is_up() || (self.cable.is_noisy() && line.has_been_in_step)
    }

    pub(super) fn may_come_up(&self, port: usize) -> bool {
        !self.is_cut_off(port)
            && !self.lines[port].to_chip.is_pulled
            && !self.lines[port].from_chip.is_pulled
    }

    /// The longest that a link may work, or fail and come up again, with no packet getting through.
    fn link_patience(&self) -> u64 {
        let settings = self.cable.link_settings(self.config);
        let longest = |register| {
            (0..self.ports()).filter_map(|port| self.scoreboard.setting(port, register)).max()
        };
        let timeout = settings.timeout.max(longest(&LINK_TIMEOUT).unwrap_or(0));
        let tries = settings.tries.max(longest(&LINK_TRIES).unwrap_or(0));
        u64::from(timeout) * u64::from(tries + 8) + LONGEST_SEARCH
    }

    /// Enough noise keeps the best link down.
    fn blame_link(
        &self,
        port: usize,
        kind: crate::FailureKind,
        expected: &str,
        actual: String,
    ) -> Stop {
        match self.cable.is_noisy() {
            true => Stop::Inconclusive("a link was down, perhaps for the noise on its cable"),
            false => self.fail(kind, Place::Link(port), expected, actual),
        }
    }

    pub(super) fn drive_links(&mut self) {
        let pins = self.pins.links.expect("the chip has links");
        self.links_have_come_up =
            self.links_have_come_up || (0..self.lines.len()).all(|port| self.has_come_up(port));
        self.drive_skips();
        let (mut valid, junk) = (0u128, self.random.random::<Flit>());
        for (port, line) in self.lines.iter_mut().enumerate() {
            if line.peer.is_in_outage() {
                self.sources[Stream::response(port)].restart();
            }
            for class in Class::ALL {
                let may_send = self.links_have_come_up && line.peer.backlog(class) == 0;
                if let Some(packet) =
                    self.sources[Stream { class, port }].hand_over(may_send, &mut self.random)
                {
                    line.peer.send(class, packet);
                }
            }
            let word = if has_bit(self.arriving_skips, port) { None } else { line.word_to_chip() };
            store_flit(self.simulator.value_mut(pins.rx_data), port, word.unwrap_or(junk));
            valid |= u128::from(word.is_some()) << port;
        }
        self.drive(pins.rx_valid, valid);
    }

    pub(super) fn sample_links(&mut self) -> Checked {
        let pins = self.pins.links.expect("the chip has links");
        let [rx_valid, tx_valid] = [pins.rx_valid, pins.tx_valid].map(|pin| self.pin(pin));
        let (skipping, mut at_work) = (self.sample_skips(tx_valid)?, None);
        for port in 0..self.lines.len() {
            let word = |valid, data| {
                has_bit(valid, port).then(|| load_flit(self.simulator.value(data), port))
            };
            let (arriving, leaving) = (word(rx_valid, pins.rx_data), word(tx_valid, pins.tx_data));
            let replays = self.lines[port].replays();
            if !has_bit(skipping, port) {
                self.sample_sender(port, leaving)?;
                self.lines[port]
                    .pass_to_peer(leaving)
                    .map_err(|broken| self.broken_link(port, broken))?;
            }
            self.sample_receiver(port, arriving)?;
            Class::ALL.into_iter().try_for_each(|class| self.feed_sink(Stream { class, port }))?;

            let may_come_up = self.may_come_up(port);
            let line = &mut self.lines[port];
            line.note_step();
            self.meter.count_replays(line.replays().saturating_sub(replays));
            self.scoreboard.note_backlog(port, line.backlog(), self.cycle);
            // The chip knows of its own packets and state sooner than the pins show them, and of credit later.
            let lacks_credit = |class| line.may_starve(class, 2 * MAX_PACKET_FLITS);
            if line.chip_state() == State::Ready || Class::ALL.into_iter().any(lacks_credit) {
                line.last_starved = self.cycle;
            }
            if self.cycle <= line.last_starved + latency::CREDIT + self.added_latency {
                self.telemetry.allow(port, Count::Stalls);
            }
            let backlog =
                |class| line.peer.backlog(class) + self.sources[Stream { class, port }].backlog();
            let has_packets = || Class::ALL.into_iter().any(|class| backlog(class) > 0);
            if line.is_at_work() || (!line.is_up() && has_packets() && may_come_up) {
                at_work = Some(port);
            }
        }
        if self.quiet == 0 || at_work.is_none() {
            self.links_moved = self.cycle;
        }
        match at_work.filter(|_| self.scoreboard.is_judging()) {
            Some(port)
                if self.cycle - self.links_moved > LONGEST_SEARCH
                    && self.cycle - self.links_moved > self.link_patience() =>
            {
                let actual = format!("none for {} cycles", self.link_patience());
                return Err(self.blame_link(
                    port,
                    Hang,
                    "packets, acknowledgements and credits to get through",
                    actual,
                ));
            }
            Some(_) => self.quiet = 0,
            None => {}
        }
        Ok(())
    }

    fn sample_sender(&mut self, port: usize, word: Option<Flit>) -> Checked {
        let line = &mut self.lines[port];
        let was_up = line.chip_state() == State::Up;
        let shown = line.outbound.watch(word, self.cycle);
        let is_up = line.chip_state() == State::Up;
        if let Some(expected) = shown.broken_rule {
            let actual = word.map_or("tx_valid=0".to_owned(), |word| format!("{word:#034x}"));
            return Err(self.fail(BrokenLink, Place::Link(port), expected, actual));
        }
        if shown.restarts {
            line.restart();
        }
        if let Some((packet, began)) = shown.packet {
            let output = Stream { class: class_of(packet.header()), port };
            let seen = Seen {
                header: packet.header(),
                translated: None,
                body: packet.body(),
                poisoned: packet.is_poisoned(),
                offered: began,
                taken: began,
            };
            let deliveries = self.leave(output, &seen)?;
            self.telemetry.add(port, Count::FlitsOut, packet.flits() as u64);
            self.lines[port].note_departure(packet, deliveries);
            self.quiet = 0;
        }
        let Some(checkpoint) = shown.checkpoint else { return Ok(()) };
        let freed = self.lines[port]
            .check_report(checkpoint, self.cycle)
            .map_err(|broken| self.broken_link(port, broken))?;
        if freed {
            self.quiet = 0;
        }
        if was_up != is_up {
            self.note_connection(port, is_up);
        }
        match checkpoint {
            Checkpoint::Control(word) if was_up && !is_up => {
                self.note_outage(port, word.acknowledged)?
            }
            _ if is_up && !was_up => self.scoreboard.connect(port, self.cycle),
            _ => {}
        }
        Ok(())
    }

    /// The chip says that its link is down, and what it had accepted.
    fn note_outage(&mut self, port: usize, acknowledged: u16) -> Checked {
        let (is_cut_off, line) = (self.connections.is_leaving(port), &mut self.lines[port]);
        let may_fail = line.may_fail;
        if !line.inbound.end(acknowledged) {
            let expected =
                format!("`acknowledged` to be about {} in its last words", line.inbound.accepted());
            return Err(self.fail(BrokenLink, Place::Link(port), expected, acknowledged));
        }
        if !is_cut_off && !may_fail && self.scoreboard.is_judging() {
            return Err(self.blame_link(
                port,
                BrokenLink,
                "the link to stay up",
                "state=down".to_owned(),
            ));
        }
        if may_fail {
            self.scoreboard.log_outage(port, self.cycle, !is_cut_off);
        }
        if is_cut_off {
            self.lines[port].reset_peer();
            if let Some(earliest) = self.connections.has_left(port) {
                self.scoreboard.log_stall(port, earliest..=self.cycle);
            }
        }
        self.scoreboard.cut_off(port, self.cycle);
        self.quiet = 0;
        Ok(())
    }

    fn sample_receiver(&mut self, port: usize, word: Option<Flit>) -> Checked {
        let line = &mut self.lines[port];
        let (errors, is_up) = (line.inbound.errors, line.outbound.state == State::Up);
        if !has_bit(self.arriving_skips, port) {
            line.inbound.watch(word, port, is_up, self.cycle);
        }
        if line.inbound.errors > errors {
            line.alarm.note_error(self.cycle);
            if is_up {
                line.outbound.conduct.note_error(self.cycle);
            }
        }
        if let Some((error, is_sure)) = line.alarm.fault(self.cycle) {
            self.scoreboard.log_noise(port, error..=self.cycle, is_sure);
        }
        if let Some(packet) = line.inbound.release(self.cycle) {
            line.note_entry(&packet);
            self.telemetry.add(port, Count::FlitsIn, packet.packet.flits() as u64);
            self.quiet = 0;
            self.enter(packet)?;
        }
        Ok(())
    }

    /// A sink at full pace has a packet as soon as the peer has accepted it.
    fn feed_sink(&mut self, output: Stream) -> Checked {
        let (line, sink) = (&mut self.lines[output.port], &mut self.sinks[output]);
        if line.peer.front(output.class).is_none() || !sink.is_ready_behind_link(&mut self.random) {
            return Ok(());
        }
        self.quiet = 0;
        loop {
            sink.count_flit();
            match line.take_flit(output.class, self.scoreboard.is_judging()) {
                Ok(Some(deliveries)) => break self.deliveries.extend(deliveries),
                Ok(None) if sink.pace == Pace::Full => {}
                Ok(None) => break,
                Err(broken) => return Err(self.broken_link(output.port, broken)),
            }
        }
        Ok(())
    }

    fn broken_link(&self, port: usize, (expected, actual): Broken) -> Stop {
        self.fail(BrokenLink, Place::Link(port), expected, actual)
    }

    pub(super) fn link_is_clear_of(&self, Stream { class, port }: Stream) -> bool {
        let line = &self.lines[port];
        let has_none_to_send =
            self.sources[Stream { class, port }].backlog() + line.peer.backlog(class) == 0;
        line.is_clear_of(class) && (has_none_to_send || !self.may_come_up(port))
    }

    /// The flits that can leave by an output whose sink is stalled.
    pub fn room_beyond_output(&self) -> usize {
        self.lines.first().map_or(0, |line| line.peer.settings.buffer_flits)
    }

    /// When the oldest packet began that a link may still hold for the chip.
    pub(super) fn oldest_on_links(&self) -> Option<u64> {
        self.lines.iter().filter_map(Line::oldest_unjudged).min()
    }

    /// A link whose credit the chip has not given back, and how much that is.
    pub(super) fn missing_credit(&self) -> Option<(Stream, u16)> {
        let streams = self.streams().filter(|_| self.has_links());
        streams
            .map(|stream| (stream, self.lines[stream.port].missing_credit(stream.class)))
            .find(|&(_, flits)| flits > 0)
    }
}
