//! Waits for the chip, and says what is stuck if it stops moving.

use flitforge_models::Packet;
use flitforge_models::link::Peer;
use flitforge_spec::packet::{Class, Header, MAX_PACKET_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_spec::rate::Rates;

use super::Bench;
use crate::FailureKind::{Capacity, Hang, Lost};
use crate::allowance;
use crate::drivers::Pace;
use crate::failure::Place;
use crate::scoreboard::Overdue;
use crate::stream::Stream;
use crate::translation::PageMemory;
use crate::verdict::{Checked, Stop};

/// A chip that owes something and moves no flit for this many cycles has hung.
pub(super) const PATIENCE: u64 = 1024;
/// A chip that moves no flit for this many cycles is taken to have nothing in its pipelines.
const SETTLED: u64 = Pace::LONGEST_PAUSE as u64 + allowance::EMPTYING;
/// Two for each of a home's slots.
const READS_PER_PAIR_OF_PORTS: usize = 64;

impl Bench<'_> {
    /// Runs until `done`. Nothing is sent meanwhile, so the wait fails if the chip runs empty first.
    pub fn run_until(&mut self, mut done: impl FnMut(&Self) -> bool) -> Checked {
        match self.wait(&mut done)? {
            true => Ok(()),
            false => {
                Err(self.fail(Hang, Place::Clock, "what the test waits for", Self::emptiness()))
            }
        }
    }

    /// What a wait that was in vain has seen.
    pub(super) fn emptiness() -> String {
        format!("the chip has been empty for {PATIENCE} cycles")
    }

    /// Says whether `done` has come true.
    pub(super) fn wait(&mut self, done: &mut dyn FnMut(&Self) -> bool) -> Checked<bool> {
        let mut idle = 0;
        while !done(self) {
            idle = if self.is_at_rest() { idle + 1 } else { 0 };
            if idle > PATIENCE {
                return Ok(false);
            }
            self.step()?;
        }
        Ok(true)
    }

    /// Runs for `cycles`, in which the test holds the chip up on purpose.
    pub fn hold_up(&mut self, cycles: u64) -> Checked {
        (0..cycles).try_for_each(|_| {
            self.excuse_standstill();
            self.step()
        })
    }

    /// The test holds the chip up on purpose in the next cycle.
    pub fn excuse_standstill(&mut self) {
        self.quiet = 0;
    }

    /// Runs until the chip has taken and given all that it will. No walk may wait for a silent memory.
    pub fn settle(&mut self) -> Checked {
        let is_in_vain = |bench: &Self| bench.memory.iter().any(PageMemory::withholds_a_reply);
        self.quiet = 0;
        self.run_until(|bench| bench.quiet >= SETTLED || is_in_vain(bench))?;
        match is_in_vain(self) {
            true => Err(self.misuse("a chip that can settle", "a walk waits for a silent memory")),
            false => Ok(()),
        }
    }

    /// Opens every output, and runs until nothing is left and nothing more comes.
    pub fn drain(&mut self) -> Checked {
        self.sinks.values_mut().for_each(|sink| sink.stalled = false);
        self.memory.iter_mut().for_each(PageMemory::wake);
        self.run_until(Self::is_at_rest)
    }

    fn is_at_rest(&self) -> bool {
        self.quiet >= SETTLED && self.is_ready() && self.is_empty()
    }

    /// The most cycles for which an invalidation, or a reset, keeps a TLB from its lookups.
    pub fn longest_pause(&self) -> u64 {
        PageSize::ALL.iter().map(|&size| self.config.tlb_sets(size) as u64).max().unwrap_or(0)
    }

    /// Sends on `inputs`, toward stalled outputs, until the chip takes no more.
    pub fn fill(&mut self, inputs: &[Stream], mut packet: impl FnMut(Stream) -> Packet) -> Checked {
        // A chip that loses packets never fills. The next drain names the loss.
        let room = Class::ALL.map(|class| self.config.input_buffer_flits(class));
        let on_links = self
            .lines
            .iter()
            .map(|line| line.peer.settings.buffer_flits + self.config.link_buffer_flits());
        let room = room[0]
            + room[1]
            + self.ports() * self.config.output_buffer_flits()
            + on_links.sum::<usize>();
        let taken = |bench: &Self| {
            inputs.iter().map(|&input| bench.sources[input].flits_taken()).sum::<u64>()
        };
        let give_up = taken(self) + (2 * room * inputs.len()) as u64;
        self.quiet = 0;
        while self.quiet < SETTLED && taken(self) < give_up {
            inputs.iter().for_each(|&input| self.top_up(input, || packet(input)));
            self.step()?;
        }
        Ok(())
    }

    /// Whether nothing of `class` waits to go in or to come out.
    pub fn is_clear_of(&self, class: Class) -> bool {
        let is_clear = |stream: Stream| match self.has_links() {
            true => self.link_is_clear_of(stream),
            false => {
                self.is_cut_off(stream.port)
                    || (self.sources[stream].backlog() == 0 && !self.sinks[stream].is_busy())
            }
        };
        self.scoreboard.owed()[class as usize] == 0
            && Stream::of_class(class, self.ports()).all(is_clear)
    }

    /// Whether the chip has taken, and admitted or refused, all that was sent.
    pub fn has_taken_all(&self) -> bool {
        let peer_is_done = |peer: &Peer| {
            peer.unacknowledged() == 0 && Class::ALL.iter().all(|&class| peer.backlog(class) == 0)
        };
        self.sources.iter().all(|(_, source)| source.backlog() == 0)
            && self.lines.iter().all(|line| peer_is_done(&line.peer))
            && self.oldest_partial_packet().is_none()
    }

    /// Whether nothing waits to go in or to come out.
    pub fn is_empty(&self) -> bool {
        Class::ALL.into_iter().all(|class| self.is_clear_of(class))
    }

    /// When the oldest packet that the chip holds, whole or in part, began to come in.
    pub fn oldest_packet(&self) -> Option<u64> {
        self.scoreboard.oldest_packet().into_iter().chain(self.oldest_partial_packet()).min()
    }

    pub(super) fn oldest_partial_packet(&self) -> Option<u64> {
        self.sources
            .iter()
            .filter_map(|(_, source)| source.began())
            .chain(self.oldest_on_links())
            .min()
    }

    pub(super) fn check_progress(&mut self) -> Checked {
        if let Some(loss) = self.scoreboard.suspected_loss() {
            return Err(self.flush_out_overtaken().unwrap_or_else(|| loss.into()));
        }
        if self.quiet < SETTLED {
            return Ok(());
        }
        if self.quiet == SETTLED {
            let rates = Rates::new(self.config, self.added_latency);
            self.hidden_cycles = self.scoreboard.hidden_cycles(rates, self.cycle);
        }
        if self.is_empty()
            || !self.scoreboard.is_judging()
            || self.scoreboard.may_be_waiting(self.cycle)
        {
            self.quiet = SETTLED;
        } else if self.may_write_off() && self.scoreboard.write_off(None, self.cycle)? {
            self.quiet = 0;
        }
        match self.quiet < PATIENCE + self.hidden_cycles + self.longest_pause() {
            true => Ok(()),
            false => Err(self.explain_standstill()),
        }
    }

    /// A busy walker counts as progress, so one that walks in circles needs a limit of its own.
    pub(super) fn count_read(&mut self, port: usize) -> Checked {
        let ((reads, packets_then), packets) = (self.fruitless_reads, self.packets_checked());
        let is_fruitless = packets == packets_then && self.scoreboard.is_judging();
        let reads = if is_fruitless { reads + 1 } else { 0 };
        self.fruitless_reads = (reads, packets);
        // Each port's group requests may have a copy at every port, and those show only if they leave.
        let unseen = READS_PER_PAIR_OF_PORTS * self.ports().pow(2);
        if reads <= unseen || reads <= unseen + 4 * self.scoreboard.owed().iter().sum::<usize>() {
            return Ok(());
        }
        let actual = format!("{reads} reads, and no packet");
        Err(self.fail(Hang, Place::Axi(Some(port)), "its walks to end", actual))
    }

    /// Whether the chip has had the time to swallow all that it may, and nothing held it up.
    fn may_write_off(&self) -> bool {
        self.hidden_cycles > 0
            && self.quiet >= SETTLED + self.hidden_cycles
            && self.quiet.is_multiple_of(SETTLED)
            && self
                .sinks
                .iter()
                .all(|(_, sink)| !(sink.is_busy() || (sink.stalled && self.has_links())))
            && self.oldest_partial_packet().is_none()
    }

    /// Lets the chip run empty, to see whether an overtaken packet still leaves.
    fn flush_out_overtaken(&mut self) -> Option<Stop> {
        for sink in self.sinks.values_mut() {
            (sink.stalled, sink.pace) = (false, Pace::Full);
        }
        let owed: usize = self.scoreboard.owed().iter().sum();
        let give_up = self.cycle + PATIENCE + (2 * owed * MAX_PACKET_FLITS) as u64;
        while self.quiet < PATIENCE && self.cycle < give_up {
            match self.exchange() {
                Ok(()) => {}
                Err(failure @ Stop::Failed(_)) => return Some(failure),
                Err(_) => break,
            }
        }
        None
    }

    fn explain_standstill(&self) -> Stop {
        let stalled = self.sinks.iter().filter(|(_, sink)| sink.stalled).count();
        let mut actual = format!("no flit has moved for {} cycles", self.quiet);
        if stalled > 0 {
            actual += &format!(", while the test stalls {stalled} of the outputs");
        }
        let broken_off = (self.sinks.iter().filter(|(_, sink)| !sink.stalled))
            .find_map(|(output, sink)| Some((output, Header(*sink.partial().first()?))));
        // Inputs that the test has filled on purpose come last.
        let blocked = (self.sources.iter())
            .filter(|(_, source)| source.offering().is_some())
            .min_by_key(|(_, source)| source.flits_taken())
            .and_then(|(input, source)| Some((input, source.offering()?)));
        let overdue = self.scoreboard.overdue(|output| self.sinks[output].stalled, self.cycle);

        match (broken_off, overdue, blocked) {
            (Some((output, header)), ..) => self.fail_for(
                header,
                Hang,
                Place::Output(output),
                format!("the rest of {header}"),
                actual,
            ),
            (_, Some(Overdue { output, expected, subject }), None) if stalled == 0 => self
                .fail_about(
                    subject,
                    Lost,
                    Place::Output(output),
                    expected,
                    format!("it never left: {actual}"),
                ),
            (_, Some(Overdue { output, expected, subject }), _) if !self.sinks[output].stalled => {
                self.fail_about(subject, Hang, Place::Output(output), expected, actual)
            }
            (.., Some((input, packet))) => {
                self.fail(Hang, Place::Input(input), format!("tready for {packet}"), actual)
            }
            _ => match self.missing_credit() {
                Some((Stream { class, port }, flits)) => self.fail(
                    Capacity,
                    Place::Link(port),
                    format!("credit for {flits} more flits of {class}s"),
                    actual,
                ),
                None => self.fail(Hang, Place::Clock, "a flit to move", actual),
            },
        }
    }
}
