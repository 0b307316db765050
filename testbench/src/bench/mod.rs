//! One powered-up chip with a driver on every input and a checker on every output.
//!
//! A test queues packets, sets paces and accesses registers. Every cycle that this takes is
//! checked, whatever the test is about.

mod apb;
mod by_name;
mod connections;
mod cut_off;
mod cycle;
mod directed;
mod endpoints;
mod link_registers;
mod links;
mod notes;
mod paths;
mod reset;
mod rig;
mod self_test;
mod skips;
mod stall_timers;
mod stalls;
mod stops;
mod streams;
mod telemetry;
mod tenants;
mod waiting;

use std::collections::{BTreeMap, VecDeque};

use flitforge_models::{Packet, Switch, link};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{self, Access as Permission, Register, Scope, Window};
use rand::seq::index;

use self::connections::Connections;
use self::paths::Shaker;
pub use self::rig::Rig;

use self::stall_timers::Stalls;
use self::telemetry::Telemetry;
use crate::Cable;
use crate::drivers::{Apb, Endpoint, Pace, Sink, Source};
use crate::link::Line;
use crate::logbook::Logbook;
use crate::pins::{self, Pin, Pins};
use crate::random::Random;
use crate::run::{Meter, share};
use crate::scoreboard::{Delivery, Scoreboard};
use crate::sim::Simulator;
use crate::sim::waves::Tape;
use crate::stream::{PerStream, Stream};
use crate::translation::PageMemory;
use crate::verdict::{Checked, FirstStop};

/// How many ports are drawn to have their counters read at the end of a run.
const COUNTED_PORTS: usize = 8;

/// One powered-up chip, with a driver on every input and a checker on every output.
///
/// Every cycle that a test runs is held against the golden model, whatever the test is about.
pub struct Bench<'a> {
    /// The chip's configuration.
    pub config: &'a Config,
    /// What drives each input.
    pub sources: PerStream<Source>,
    /// What takes from each output.
    pub sinks: PerStream<Sink>,
    /// If a test puts a queue here, every copy of a group request joins it, with the port that it
    /// left by.
    pub copies: Option<VecDeque<(usize, Packet)>>,
    /// Behind the page-table port, if the chip has one.
    pub memory: Option<PageMemory>,
    /// Whether register accesses are secure.
    pub secure: bool,
    /// By port, in a chip with links.
    pub lines: Vec<Line>,
    cable: Cable,
    /// Sets of ports: `skip_wanted` in this cycle and in the two before, and `skip_rx` in this one.
    wanted_skips: [u128; 3],
    arriving_skips: u128,
    /// Sources wait for this, so that no packet finds a link that has never been up.
    links_have_come_up: bool,
    /// The last cycle in which a packet moved, or no link had work to do.
    links_moved: u64,
    simulator: Box<dyn Simulator>,
    /// How many chips its test had powered up before it, and the seed of its contents.
    number: u64,
    power_up: u64,
    focus: usize,
    tried_ports: u128,
    added_latency: u64,
    shaker: Shaker,
    logbook: Logbook<'a>,
    /// With `--waves`.
    tape: Option<Tape>,
    deliveries: Vec<Delivery>,
    /// By output: the packets that the test has not received, or `None` once they were too many.
    kept: PerStream<Option<VecDeque<Packet>>>,
    /// By port: those that were attached.
    endpoints: BTreeMap<usize, Endpoint>,
    /// How many requests it has tagged.
    issued: u64,
    first_stop: FirstStop,
    telemetry: Telemetry,
    pins: Pins,
    apb: Apb,
    scoreboard: Scoreboard,
    connections: Connections,
    stalls: Stalls,
    /// [`send`](Self::send) keeps sources within the table of tenants.
    admits_everyone: bool,
    meter: &'a Meter<'a>,
    /// For pauses and junk. A test draws its stimulus elsewhere, so that the two stay independent.
    random: Random,
    /// The number of the latest rising edge.
    cycle: u64,
    /// The latest edge of a reset, until `ready` rises.
    clearing_since: Option<u64>,
    /// The latest edge of a reset.
    reset_at: u64,
    /// Cycles since a flit last moved, or may have moved unseen, or an access ended.
    quiet: u64,
    /// How much longer than usual this quiet may last, since the chip may be swallowing packets.
    hidden_cycles: u64,
    /// Page-table reads since a packet was last checked, and how many had been checked by then.
    fruitless_reads: (usize, u64),
}

impl<'a> Bench<'a> {
    /// How many ports the chip has.
    pub fn ports(&self) -> usize {
        self.config.ports()
    }

    /// Both classes at every port.
    pub fn streams(&self) -> impl Iterator<Item = Stream> + Clone + use<> {
        Stream::all(self.ports())
    }

    /// The number of the latest rising edge, from 0 at the first reset.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// The port that the test is about: each in turn if it runs [at each](crate::Test::at_each_port), and
    /// else one that the seed picks.
    pub fn focus(&self) -> usize {
        self.focus
    }

    /// The ports on which the run tries every feature: all, unless it is quick or the chip is large.
    pub fn tried_ports(&self) -> impl Iterator<Item = usize> + use<> {
        pins::set_bits(self.tried_ports)
    }

    /// Of a test that runs at each port: whether this is the first time.
    pub fn is_first_round(&self) -> bool {
        self.tried_ports().next() == Some(self.focus)
    }

    /// Deals `cases` out to the rounds of such a test, and gives those of this one.
    pub fn share_of<I: IntoIterator>(&self, cases: I) -> impl Iterator<Item = I::Item> + use<I> {
        share(cases, self.tried_ports, self.focus)
    }

    /// For the report of what the run could not reach: a limit of `value` in `register` has run out.
    pub fn note_expiry(&self, register: Register, value: u32) {
        self.meter.reach(register.name, value);
    }

    /// The cycles by which the user says that the chip is slower than its data sheet.
    pub fn added_latency(&self) -> u64 {
        self.added_latency
    }

    /// The memory of a chip that has a page-table port.
    #[track_caller]
    pub fn memory(&mut self) -> &mut PageMemory {
        self.memory.as_mut().expect("only a chip with a TLB has page tables")
    }

    /// The golden model, whose registers are those of the chip.
    pub fn model(&self) -> &Switch {
        self.scoreboard.model()
    }

    /// The packets that this test has checked so far, on any chip.
    pub fn packets_checked(&self) -> u64 {
        self.meter.packets()
    }

    /// The packets that the sinks got in the latest cycle, or during the latest register access.
    pub fn deliveries(&self) -> &[Delivery] {
        &self.deliveries
    }

    /// Queues `packet` at `input`. On a link it passes over a malformed one that would not arrive as it is.
    pub fn send(&mut self, input: Stream, packet: Packet) {
        // The next cycle reports a misuse.
        if self.require_port(input.port).is_err()
            || (self.has_links() && !link::can_carry(input.class, &packet))
        {
            return;
        }
        let packet = if self.admits_everyone { self.with_known_source(packet) } else { packet };
        self.sources[input].send(packet);
    }

    /// Keeps `input` busy, if it is called before every cycle.
    pub fn top_up(&mut self, input: Stream, packet: impl FnOnce() -> Packet) {
        if self.sources[input].backlog() == 0 {
            self.send(input, packet());
        }
    }

    /// Draws a [`Pace`] for every source and sink.
    pub fn randomize_paces(&mut self, random: &mut Random) {
        self.sources.values_mut().for_each(|source| source.pace = Pace::random(random));
        self.sinks.values_mut().for_each(|sink| sink.pace = Pace::random(random));
    }

    /// Stalls every output of `class`, or opens them.
    pub fn stall_outputs(&mut self, class: Class, stalled: bool) {
        self.sinks.class_mut(class).iter_mut().for_each(|sink| sink.stalled = stalled);
    }

    /// Until a reset, the scoreboard judges nothing: every packet that leaves is a delivery, and every
    /// register but a link's counters may read anything. That is for errors whose effect only the test knows.
    pub fn stop_judging(&mut self) {
        self.scoreboard.stop_judging();
    }

    /// Reads every counter, log and status. The chip must be drained.
    pub fn check_counters(&mut self) -> Checked {
        self.with_hushed_cables(|bench| bench.read_counters(u128::MAX))
    }

    /// Of a large chip, only those of the tried ports and of a few others, which differ from run to run.
    fn check_some_counters(&mut self) -> Checked {
        let others =
            index::sample(&mut self.random.clone(), self.ports(), self.ports().min(COUNTED_PORTS));
        let ports = others.iter().fold(self.tried_ports, |set, port| set | 1 << port);
        self.with_hushed_cables(|bench| bench.read_counters(ports))
    }

    fn read_counters(&mut self, ports: u128) -> Checked {
        if self.config.has(Feature::Telemetry) {
            self.write(Window::AllPorts, registers::SNAPSHOT, 1)?;
        }
        let counters = (registers::ALL.iter())
            .filter(|each| matches!(each.access, Permission::ReadOnly | Permission::ClearByOne))
            .filter(|each| each.scope == Scope::Port || !each.needs.is_empty());
        // The ports first: what they hold narrows down what the chip's registers may.
        for counter in counters.rev() {
            let windows = match counter.scope {
                Scope::Chip => vec![Window::Chip],
                Scope::Port => (0..self.ports())
                    .filter(|port| ports >> port & 1 == 1)
                    .map(|port| Window::Port(port as u8))
                    .collect(),
            };
            for window in windows {
                for index in 0..counter.entries(self.config) as usize {
                    self.read_at(counter.address(window, index))?;
                }
            }
        }
        Ok(())
    }

    fn pin(&self, pin: Pin) -> u128 {
        pins::load(self.simulator.value(pin))
    }

    fn drive(&mut self, pin: Pin, value: impl Into<u128>) {
        pins::store(self.simulator.value_mut(pin), value.into());
    }
}
