//! Checkpoints and their CRC.

use crc::{CRC_32_ISCSI, Crc, Table};
use flitforge_spec::link::control::{
    ACKNOWLEDGED, POSITION, REQUEST_LIMIT, REQUESTS, RESPONSE_LIMIT, STATE,
};
use flitforge_spec::link::{CRC, State, Topic, sequence};
use flitforge_spec::packet::header::{KIND, LENGTH, LINK, MASKED};
use flitforge_spec::packet::{Class, Flit, Header, Kind, LINE_FLITS};

use crate::Packet;

static CRC_32C: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&CRC_32_ISCSI);

/// What a cable delivers in a cycle. `None` is a lost word.
pub type Word = Option<Flit>;

/// The fields of a control word, but for those that every checkpoint has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Control {
    /// How far its sender has come.
    pub state: State,
    /// How often its sender has asked for a replay.
    pub requests: u8,
    /// The position of the next flit that its sender will send.
    pub position: u16,
    /// The position of the next flit that its sender needs.
    pub acknowledged: u16,
    /// Its sender's limits, by `Class as usize`.
    pub limits: [u16; 2],
}

impl Control {
    /// The control word, not yet [`sealed`]. Each value is cut to its field.
    pub fn word(self) -> Flit {
        STATE.set(0, self.state.code())
            | REQUESTS.set(0, self.requests.into())
            | POSITION.set(0, self.position.into())
            | ACKNOWLEDGED.set(0, self.acknowledged.into())
            | REQUEST_LIMIT.set(0, self.limits[Class::Request as usize].into())
            | RESPONSE_LIMIT.set(0, self.limits[Class::Response as usize].into())
    }

    /// The fields of `word`, if its `kind` is 0 and its `state` is not.
    pub(super) fn of(word: Flit) -> Option<Self> {
        let state = State::from_code(STATE.get(word)).filter(|_| KIND.get(word) == 0)?;
        Some(Self {
            state,
            requests: REQUESTS.get(word) as u8,
            position: POSITION.get(word) as u16,
            acknowledged: ACKNOWLEDGED.get(word) as u16,
            limits: [REQUEST_LIMIT.get(word) as u16, RESPONSE_LIMIT.get(word) as u16],
        })
    }

    /// The field that a header with this topic carries.
    pub(super) fn value(self, topic: Topic) -> u16 {
        limited_class(topic).map_or(self.acknowledged, |class| self.limits[class as usize])
    }
}

/// What a good checkpoint says.
#[derive(Clone, Copy, Debug)]
pub enum Checkpoint {
    /// It is a control word.
    Control(Control),
    /// It begins a packet.
    Header {
        /// The packet's header, with its `link` bits zero.
        header: Header,
        /// The header's whole position.
        position: u16,
        /// Its topic and `value`.
        feedback: (Topic, u16),
    },
}

/// The sequence of a packet whose header has this position and topic.
pub fn sequence(position: u16, topic: Topic) -> Flit {
    sequence::POSITION.set(0, position.into()) | sequence::TOPIC.set(0, topic.code())
}

/// The `crc` that `checkpoint` must have. `closed` is the packet that it closes, with its
/// [`sequence()`] in the place of its header, and is empty after a control word.
pub fn crc(closed: &[Flit], checkpoint: Flit) -> u32 {
    let (&sequence, body) = closed.split_first().unwrap_or((&0, &[]));
    // The library is quick only on 16 bytes at a time, so each flit moves up behind the sequence.
    let (mut digest, mut carried) = (CRC_32C.digest(), sequence as u32);
    for flit in body.iter().chain([&checkpoint]) {
        digest.update(&(flit << u32::BITS | Flit::from(carried)).to_le_bytes());
        carried = (flit >> CRC.offset) as u32;
    }
    digest.finalize()
}

/// `checkpoint` with its [`crc()`].
pub fn sealed(closed: &[Flit], checkpoint: Flit) -> Flit {
    CRC.set(checkpoint, crc(closed, checkpoint).into())
}

/// The topic of a header that comes after so many others since the last control word.
pub(super) fn topic_after(headers: usize) -> Topic {
    Topic::ALL[headers % Topic::ALL.len()]
}

/// The class in which a link delivers the packet of `header`.
pub fn class_of(header: Header) -> Class {
    if header.kind() == Some(Kind::Response) { Class::Response } else { Class::Request }
}

/// Whether `packet` would arrive as it is, and in `class`. It may be malformed in other ways.
pub fn can_carry(class: Class, packet: &Packet) -> bool {
    let header = packet.header();
    class_of(header) == class
        && header.get(LINK) == 0
        && flits_after(header) == Some(packet.body().len())
}

/// How many flits follow `header` on a link, unless it can begin no packet there.
///
/// Unlike [`body_flits`](crate::body_flits), this gives a masked read no byte enables.
pub(super) fn flits_after(header: Header) -> Option<usize> {
    let flits = match header.kind()? {
        Kind::Read | Kind::LoadReduce => 0,
        _ => (header.get(LENGTH) + header.get(MASKED)) as usize,
    };
    (flits <= LINE_FLITS).then_some(flits)
}

/// The class whose limit `topic` is, if it is one.
pub(super) fn limited_class(topic: Topic) -> Option<Class> {
    match topic {
        Topic::RequestLimit => Some(Class::Request),
        Topic::ResponseLimit => Some(Class::Response),
        _ => None,
    }
}
