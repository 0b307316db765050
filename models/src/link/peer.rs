//! A whole end of a link: its state, its timer, and what it does with what it hears.

use flitforge_spec::link::control::REQUESTS;
use flitforge_spec::link::{State, Topic};
use flitforge_spec::packet::{Class, Flit};

use super::buffer::Buffer;
use super::count::MAX_AHEAD;
use super::sender::Sender;
use super::word::limited_class;
use super::{Checkpoint, Control, Decoder, Encoder, Receiver, Word, class_of};
use crate::Packet;

/// The sizes and registers of a [`Peer`].
#[derive(Clone, Debug)]
pub struct Settings {
    /// The size of each class's buffer. It uses at most 2,047 flits.
    pub buffer_flits: usize,
    /// The size of the replay buffer, which must hold the longest packet. It uses at most 2,047.
    pub replay_flits: usize,
    /// `LINK_TIMEOUT`.
    pub timeout: u32,
    /// `LINK_TRIES`.
    pub tries: u32,
    /// `LINK_MODE.fec`. A change starts the encoder and the decoder afresh, and loses a word.
    pub fec: bool,
    /// Whether the port is cut off.
    pub cut_off: bool,
}

/// What has ever befallen a [`Peer`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// `CRC_ERRORS`.
    pub errors: u64,
    /// `REPLAYS`: how often it went back, even by no flits.
    pub replays: u64,
    /// `FEC_CORRECTIONS`.
    pub corrections: u64,
    /// How often it went from up to down, for whatever reason.
    pub outages: u64,
    /// Packets that it would have accepted, but had no room for.
    pub overflows: u64,
}

/// One end of a link. In each cycle, call [`transmit`](Self::transmit) and then
/// [`receive`](Self::receive).
#[derive(Clone, Debug)]
pub struct Peer {
    /// All but the sizes may be changed at any time.
    pub settings: Settings,
    state: State,
    /// It is up only until the packet under way has ended.
    is_leaving: bool,
    cycles_down: u32,
    timer: u32,
    tries: u32,
    requests: u8,
    requests_heard: u8,
    has_heard_up: bool,
    sender: Sender,
    receiver: Receiver,
    buffers: [Buffer; 2],
    /// `settings.fec` as it was when the encoder and the decoder started.
    has_fec: bool,
    encoder: Encoder,
    decoder: Decoder,
    packets_accepted: u64,
    /// Without what the sender and the present decoder have counted.
    counts: Counts,
}

impl Peer {
    /// An end as after reset.
    pub fn new(settings: Settings) -> Self {
        Self {
            has_fec: settings.fec,
            settings,
            state: State::Down,
            is_leaving: false,
            cycles_down: 0,
            timer: 0,
            tries: 0,
            requests: 0,
            requests_heard: 0,
            has_heard_up: false,
            sender: Sender::default(),
            receiver: Receiver::default(),
            buffers: Default::default(),
            encoder: Encoder::default(),
            decoder: Decoder::default(),
            packets_accepted: 0,
            counts: Counts::default(),
        }
    }

    /// How far it has come.
    pub fn state(&self) -> State {
        self.state
    }

    /// This cycle's word.
    pub fn transmit(&mut self) -> Flit {
        self.follow_fec();
        self.count_cycle();
        self.go_down_if_due();
        let own = Control {
            state: self.state,
            requests: self.requests,
            position: 0,
            acknowledged: self.receiver.acknowledged(),
            limits: self.buffers.each_ref().map(|buffer| buffer.limit(self.buffer_flits())),
        };
        let mut next = || self.sender.word(own, self.settings.replay_flits.min(MAX_AHEAD));
        if self.has_fec { self.encoder.step(next) } else { next() }
    }

    /// Takes this cycle's word from the cable.
    pub fn receive(&mut self, word: Word) {
        self.follow_fec();
        if let Some(word) = if self.has_fec { self.decoder.step(word) } else { Some(word) } {
            self.hear(word);
        }
        self.go_down_if_due();
    }

    /// Queues a packet that a link [can carry](super::can_carry). A request that it has not begun
    /// outlasts an outage, and a response does not.
    pub fn send(&mut self, class: Class, packet: Packet) {
        if class == Class::Request || !self.is_in_outage() {
            self.sender.queues[class as usize].push_back(packet);
        }
    }

    /// Whether it has been up, and is not now.
    pub fn is_in_outage(&self) -> bool {
        self.counts.outages > 0 && self.state != State::Up
    }

    /// How many packets are queued and not yet begun.
    pub fn backlog(&self, class: Class) -> usize {
        self.sender.queues[class as usize].len()
    }

    /// How many flits of the packets that it has begun await acknowledgement; none unless it is up.
    pub fn unacknowledged(&self) -> usize {
        self.sender.window.unacknowledged()
    }

    /// How many flits it may still begin; none unless it is up.
    pub fn credits(&self, class: Class) -> usize {
        self.sender.window.credits(class)
    }

    /// The flits of all the packets that it has ever begun, without replays.
    pub fn flits_begun(&self, class: Class) -> u64 {
        self.sender.flits_begun[class as usize]
    }

    /// The oldest accepted packet that is still in its buffer.
    pub fn front(&self, class: Class) -> Option<&Packet> {
        self.buffers[class as usize].front()
    }

    /// Frees one flit of [`front`](Self::front), if there is one, and gives it with its last flit.
    pub fn take_flit(&mut self, class: Class) -> Option<Packet> {
        self.buffers[class as usize].take_flit()
    }

    /// How many packets it has ever accepted.
    pub fn packets_accepted(&self) -> u64 {
        self.packets_accepted
    }

    /// Its counters.
    pub fn counts(&self) -> Counts {
        let corrections = self.counts.corrections + self.decoder.corrections();
        Counts { replays: self.sender.replays, corrections, ..self.counts }
    }

    fn buffer_flits(&self) -> usize {
        self.settings.buffer_flits.min(MAX_AHEAD)
    }

    fn follow_fec(&mut self) {
        if self.has_fec != self.settings.fec {
            self.has_fec = self.settings.fec;
            self.encoder = Encoder::default();
            self.counts.corrections += std::mem::take(&mut self.decoder).corrections();
            self.hear(None);
        }
    }

    fn count_cycle(&mut self) {
        if self.state != State::Up {
            self.cycles_down = self.cycles_down.saturating_add(1);
        } else if self.unacknowledged() == 0 && self.receiver.is_aligned() && self.has_heard_up {
            (self.timer, self.tries) = (0, 0);
        } else {
            self.timer += 1;
            if self.timer >= self.settings.timeout {
                self.begin_try();
            }
        }
    }

    fn begin_try(&mut self) {
        self.timer = 0;
        if self.tries < self.settings.tries {
            self.tries += 1;
            self.sender.replay();
        } else {
            self.is_leaving = true;
        }
    }

    fn go_down_if_due(&mut self) {
        self.is_leaving |= self.settings.cut_off && self.state != State::Down;
        if self.is_leaving && !self.sender.is_under_way() {
            self.counts.outages += u64::from(self.state == State::Up);
            self.state = State::Down;
            self.is_leaving = false;
            self.cycles_down = 0;
            self.sender.stop();
            if self.is_in_outage() {
                self.sender.queues[Class::Response as usize].clear();
            }
        }
    }

    fn hear(&mut self, word: Word) {
        let (is_up, size) = (self.state == State::Up, self.buffer_flits());
        let heard = self.receiver.step_if(word, |packet| {
            let buffer = &self.buffers[class_of(packet.header()) as usize];
            let fits = buffer.held() + packet.flits() <= size;
            self.counts.overflows += u64::from(is_up && !fits);
            is_up && fits
        });
        if heard.error {
            self.counts.errors += 1;
            self.requests = (self.requests + u8::from(is_up)) & REQUESTS.max() as u8;
            self.sender.run();
        }
        if let Some(packet) = heard.accepted {
            self.packets_accepted += 1;
            self.buffers[class_of(packet.header()) as usize].push(packet);
        }
        match heard.checkpoint {
            Some(Checkpoint::Control(control)) => self.hear_control(control),
            Some(Checkpoint::Header { feedback: (topic, value), .. }) if is_up => {
                self.heed(topic, value);
            }
            _ => {}
        }
    }

    fn hear_control(&mut self, control: Control) {
        match (self.state, control.state) {
            (State::Down, State::Down | State::Ready) if self.may_be_ready() => self.be_ready(),
            (State::Ready, State::Ready | State::Up) if !self.settings.cut_off => {
                self.state = State::Up;
            }
            (State::Up, State::Down) => self.is_leaving = true,
            (State::Up, State::Up) => {
                self.has_heard_up = true;
                // The acknowledgement comes first, so that the try that it asks for still counts.
                for &topic in Topic::ALL {
                    self.heed(topic, control.value(topic));
                }
                if control.requests != self.requests_heard {
                    self.requests_heard = control.requests;
                    self.begin_try();
                }
            }
            _ => {}
        }
    }

    fn heed(&mut self, topic: Topic, value: u16) {
        if let Some(class) = limited_class(topic) {
            self.sender.window.hear_limit(class, value);
        } else if self.sender.window.hear_acknowledged(value) {
            (self.timer, self.tries) = (0, 0);
        }
    }

    fn may_be_ready(&self) -> bool {
        self.cycles_down >= self.settings.timeout
            && self.buffers.iter().all(|buffer| buffer.held() == 0)
            && !self.settings.cut_off
    }

    /// The sender's counts have been 0 since it stopped.
    fn be_ready(&mut self) {
        self.state = State::Ready;
        (self.timer, self.tries) = (0, 0);
        (self.requests, self.requests_heard) = (0, 0);
        self.has_heard_up = false;
        self.receiver.restart();
        self.buffers = Default::default();
    }
}
