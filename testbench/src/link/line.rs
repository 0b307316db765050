//! One port's link: the model's peer, the cable, and a watch on each of the chip's pins.
//!
//! The scoreboard judges packets at those pins. The line checks that the peer then gets the same ones.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_models::link::{Checkpoint, Control, Decoder, Peer, Word, class_of};
use flitforge_spec::Config;
use flitforge_spec::link::{FLITS_BEYOND_BUFFER, State, Topic};
use flitforge_spec::packet::{Class, Flit, MAX_PACKET_FLITS};
use flitforge_spec::registers::LINK_ERROR_LIMIT;
use rand::Rng;

use super::alarm::Alarm;
use super::counts::{distance, feedback, is_ahead};
use super::inbound::Inbound;
use super::outbound::Outbound;
use crate::Cable;
use crate::drivers::Wire;
use crate::random::Random;
use crate::scoreboard::{Backlog, Delivery, Expected};

/// Edits the words that enter a cable.
type Tamper = Box<dyn FnMut(Flit) -> Word>;

/// One port's link: the model's peer, the cable, and a watch on each of the chip's pins.
pub struct Line {
    /// The neighbour, behind which the port's sources and sinks stand.
    pub peer: Peer,
    /// The cable from it.
    pub to_chip: Wire,
    /// The cable to it.
    pub from_chip: Wire,
    /// Edits or drops each word that the neighbour sends.
    pub tamper_to_chip: Option<Tamper>,
    /// The same for those of the chip.
    pub tamper_from_chip: Option<Tamper>,
    /// In a chip with `link_skips`: the chance that a cycle has no word, each way.
    pub skip_rate: f64,
    /// The test has given the link cause to go down.
    pub may_fail: bool,
    /// The last cycle in which the chip may have lacked credit.
    pub(crate) last_starved: u64,
    /// For each of the link's counters: what the chip has counted besides, or `None` if that is open.
    pub(crate) offsets: [Option<u32>; 3],
    pub(crate) alarm: Alarm,
    pub(crate) inbound: Inbound,
    pub(crate) outbound: Outbound,
    /// The flits of the chip's buffers, which is all the credit that it may give.
    depth: u16,
    /// By class: the limit that the chip must reach, and the one that it has announced.
    full_limits: [u16; 2],
    limits: [u16; 2],
    /// By class: the packets in the chip's buffer, each with the limit that frees it and when it began.
    waiting: [VecDeque<(u16, u64)>; 2],
    /// The same, with the limits that take their headers and their ends beyond the stages after that buffer.
    staged_headers: [VecDeque<(u16, u64)>; 2],
    staged_ends: [VecDeque<(u16, u64)>; 2],
    /// The packets that have left the chip, until the peer accepts them; and by class until they are taken.
    on_cable: VecDeque<Passing>,
    buffered: [VecDeque<Passing>; 2],
    accepted: u64,
    has_been_ready: bool,
    /// Both ends are up, and have been in step at some time since.
    pub(crate) has_been_in_step: bool,
}

struct Passing {
    packet: Packet,
    deliveries: Vec<Delivery>,
}

/// What should have happened on a link, and what did.
pub(crate) type Broken = (String, String);

impl Line {
    pub(crate) fn new(
        config: &Config,
        cable: &Cable,
        added_latency: u64,
        random: &mut Random,
    ) -> Self {
        let depth = config.link_buffer_flits() as u16;
        Self {
            peer: Peer::new(cable.link_settings(config)),
            to_chip: Wire::new(cable, random.random()),
            from_chip: Wire::new(cable, random.random()),
            tamper_to_chip: None,
            tamper_from_chip: None,
            skip_rate: 0.0,
            may_fail: false,
            last_starved: 0,
            offsets: [Some(0); 3],
            alarm: Alarm::new(LINK_ERROR_LIMIT.reset.of(config)),
            inbound: Inbound::new(added_latency),
            outbound: Outbound::new(added_latency),
            depth,
            full_limits: [depth; 2],
            limits: [depth; 2],
            waiting: Default::default(),
            staged_headers: Default::default(),
            staged_ends: Default::default(),
            on_cable: VecDeque::new(),
            buffered: Default::default(),
            accepted: 0,
            has_been_ready: false,
            has_been_in_step: false,
        }
    }

    /// What the chip's words last said.
    pub fn chip_state(&self) -> State {
        self.outbound.state
    }

    /// Whether both ends are up and in step.
    pub fn is_up(&self) -> bool {
        self.both_say_up() && self.outbound.is_settled() && self.inbound.is_aligned()
    }

    pub(crate) fn note_step(&mut self) {
        self.has_been_in_step = self.is_up() || (self.has_been_in_step && self.both_say_up());
    }

    fn both_say_up(&self) -> bool {
        self.chip_state() == State::Up && self.peer.state() == State::Up
    }

    /// How often either end has gone back.
    pub(crate) fn replays(&self) -> u64 {
        self.outbound.replays + self.peer.counts().replays
    }

    /// The position of the chip's next new flit.
    pub fn chip_position(&self) -> u16 {
        self.outbound.sent_in_all()
    }

    /// Pulls the cable, or plugs it in again.
    pub fn pull(&mut self, is_pulled: bool) {
        (self.to_chip.is_pulled, self.from_chip.is_pulled) = (is_pulled, is_pulled);
        self.may_fail |= is_pulled;
    }

    pub(crate) fn set_fec(&mut self, is_on: bool) {
        if self.peer.settings.fec != is_on {
            self.peer.settings.fec = is_on;
            self.inbound.decoder = is_on.then(Decoder::default);
        }
        self.outbound.set_fec(is_on);
    }

    /// Resets the neighbour, which forgets its packets.
    pub(crate) fn reset_peer(&mut self) {
        self.peer = Peer::new(self.peer.settings.clone());
        (self.on_cable, self.buffered, self.accepted) = Default::default();
    }

    /// The word for the chip's pins in this cycle.
    pub(crate) fn word_to_chip(&mut self) -> Word {
        let word = self.peer.transmit();
        let word = self.tamper_to_chip.as_mut().map_or(Some(word), |tamper| tamper(word));
        self.to_chip.carry(word)
    }

    /// The chip has accepted `packet`.
    pub(crate) fn note_entry(&mut self, packet: &Expected) {
        let class = packet.input.class as usize;
        let (before, flits) = (self.full_limits[class], packet.packet.flits() as u16);
        let at = |flits| (distance(0, before + flits), packet.began);
        self.full_limits[class] = at(flits).0;
        self.waiting[class].push_back(at(flits));
        self.staged_headers[class].push_back(at(1 + FLITS_BEYOND_BUFFER));
        self.staged_ends[class].push_back(at(flits + FLITS_BEYOND_BUFFER));
    }

    /// Holds what the chip says of its receiving side against what it was sent. Says whether it has freed any room.
    pub(crate) fn check_report(
        &mut self,
        checkpoint: Checkpoint,
        cycle: u64,
    ) -> Result<bool, Broken> {
        let before = self.limits;
        // Its buffers go on emptying while it is down.
        let report = match checkpoint {
            Checkpoint::Control(word) if self.has_been_ready => {
                Checkpoint::Control(Control { state: State::Up, ..word })
            }
            other => other,
        };
        for (topic, value) in feedback(report) {
            let class = match topic {
                Topic::RequestLimit => Class::Request as usize,
                Topic::ResponseLimit => Class::Response as usize,
                _ if is_ahead(value, self.inbound.accepted()) => {
                    return Err((
                        format!("`acknowledged` up to {}", self.inbound.accepted()),
                        value.to_string(),
                    ));
                }
                _ => {
                    self.inbound.note_acknowledged(value, cycle);
                    continue;
                }
            };
            let most =
                distance(0, self.full_limits[class] + self.inbound.held_flits(Class::ALL[class]));
            if is_ahead(value, most) || is_ahead(self.limits[class], value) {
                return Err((
                    format!("a {topic} from {} to {most}", self.limits[class]),
                    value.to_string(),
                ));
            }
            self.limits[class] = value;
            for by_class in [&mut self.waiting, &mut self.staged_headers, &mut self.staged_ends] {
                let packets = &mut by_class[class];
                while packets.front().is_some_and(|&(limit, _)| !is_ahead(limit, value)) {
                    packets.pop_front();
                }
            }
        }
        Ok(self.limits != before)
    }

    /// The chip counts from 0 again, so its buffers are empty.
    pub(crate) fn restart(&mut self) {
        self.inbound.restart();
        self.has_been_ready = true;
        (self.full_limits, self.limits) = ([self.depth; 2], [self.depth; 2]);
        (self.waiting, self.staged_headers, self.staged_ends) = Default::default();
    }

    pub(crate) fn note_departure(&mut self, packet: Packet, deliveries: Vec<Delivery>) {
        self.on_cable.push_back(Passing { packet, deliveries });
    }

    /// Carries the chip's word to the peer.
    pub(crate) fn pass_to_peer(&mut self, word: Word) -> Result<(), Broken> {
        let word = match &mut self.tamper_from_chip {
            Some(tamper) => word.and_then(tamper),
            None => word,
        };
        let word = self.from_chip.carry(word);
        self.peer.receive(word);
        if self.peer.packets_accepted() > self.accepted {
            self.accepted += 1;
            let never_sent = || {
                (
                    "each packet once".to_owned(),
                    "the peer got one that was no longer due".to_owned(),
                )
            };
            let passing = self.on_cable.pop_front().ok_or_else(never_sent)?;
            self.buffered[class_of(passing.packet.header()) as usize].push_back(passing);
        }
        if self.chip_state() == State::Down && self.peer.state() != State::Up {
            self.on_cable.clear();
        }
        match self.peer.counts().overflows {
            0 => Ok(()),
            _ => Err((
                "no packet without credit".to_owned(),
                "one did not fit the peer's buffer".to_owned(),
            )),
        }
    }

    /// Takes a flit from the peer's buffer. With a packet's last, gives what the scoreboard made of that.
    pub(crate) fn take_flit(
        &mut self,
        class: Class,
        is_judging: bool,
    ) -> Result<Option<Vec<Delivery>>, Broken> {
        let Some(arrived) = self.peer.take_flit(class) else { return Ok(None) };
        match self.buffered[class as usize].pop_front() {
            Some(sent) if sent.packet == arrived => Ok(Some(sent.deliveries)),
            Some(mut sent) if !is_judging => {
                sent.deliveries[0].packet = arrived;
                Ok(Some(sent.deliveries))
            }
            sent => {
                let sent = sent.map_or("nothing".to_owned(), |sent| sent.packet.to_string());
                Err((format!("{sent} at the peer, as it first left"), arrived.to_string()))
            }
        }
    }

    pub(crate) fn backlog(&self) -> Backlog {
        let oldest = |packets: &VecDeque<(u16, u64)>| Some(packets.front()?.1);
        Backlog {
            buffered: self.oldest_unjudged(),
            headers: self.staged_headers.each_ref().map(oldest),
            ends: self.staged_ends.each_ref().map(oldest),
        }
    }

    /// When the oldest packet began that may not yet have left the link's buffers.
    pub fn oldest_unjudged(&self) -> Option<u64> {
        let waiting = self.waiting.iter().filter_map(|packets| Some(packets.front()?.1));
        waiting.chain(self.inbound.oldest()).min()
    }

    /// Whether the chip may lack the credit for a packet of `class`.
    pub(crate) fn may_starve(&self, class: Class, margin: usize) -> bool {
        let credit =
            distance(self.outbound.sent[class as usize], self.inbound.heard[1 + class as usize]);
        self.chip_state() == State::Up && usize::from(credit) < MAX_PACKET_FLITS + margin
    }

    fn chip_awaits_acknowledgement(&self) -> bool {
        self.chip_state() == State::Up && self.outbound.sent_in_all() != self.inbound.heard[0]
    }

    /// Whether responses may be waiting on either side of this link, for all that the pins show.
    pub(crate) fn may_hold_responses(&self) -> bool {
        !self.waiting[Class::Response as usize].is_empty()
            || self.inbound.oldest().is_some()
            || self.may_starve(Class::Response, 0)
            || self.chip_awaits_acknowledgement()
    }

    /// Whether packets are on their way between the two ends, or their acknowledgements or credits.
    pub(crate) fn is_at_work(&self) -> bool {
        let is_due = |class: Class| {
            let at = class as usize;
            let at_chip = distance(self.outbound.sent[at], self.inbound.heard[1 + at]);
            let in_chip = distance(self.limits[at], self.full_limits[at]);
            (self.buffered[at].is_empty() && usize::from(at_chip) < self.peer.settings.buffer_flits)
                || self.peer.credits(class) + usize::from(in_chip) < self.depth.into()
        };
        let is_up = self.chip_state() == State::Up && self.peer.state() == State::Up;
        self.peer.unacknowledged() > 0
            || self.chip_awaits_acknowledgement()
            || !self.on_cable.is_empty()
            || (is_up && Class::ALL.into_iter().any(is_due))
    }

    /// Whether it holds no packet of `class`, either way, and the chip has given all credit back.
    pub(crate) fn is_clear_of(&self, class: Class) -> bool {
        let at = class as usize;
        self.waiting[at].is_empty()
            && self.buffered[at].is_empty()
            && self.on_cable.iter().all(|each| class_of(each.packet.header()) != class)
            && self.inbound.oldest().is_none()
            && self.peer.unacknowledged() == 0
    }

    /// The credit of `class` that the chip has not given back.
    pub(crate) fn missing_credit(&self, class: Class) -> u16 {
        distance(self.limits[class as usize], self.full_limits[class as usize])
    }
}
