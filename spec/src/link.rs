//! The words and the codes of a link. `docs/link.md` says what they mean.

use crate::Field;
use crate::codes::codes;
use crate::packet::MAX_PACKET_FLITS;

/// The bits of a position or a limit.
pub const COUNT_BITS: usize = 12;
/// The most flits of a class whose credit the chip has given back, and that its input has yet to take.
pub const FLITS_BEYOND_BUFFER: u16 = 2;
/// In a checkpoint: the packet before it has the poison mark.
pub const POISONED: Field = Field::new("poisoned", 95, 1);
/// In a checkpoint: covers the packet that it closes, and then its own lower bits.
pub const CRC: Field = Field::new("crc", 96, 32);
/// That of CRC-32C, without its top term.
pub const CRC_POLYNOMIAL: u32 = 0x1edc_6f41;

/// The control words in a row that align a receiver. No packet's body is as long.
pub const ALIGNING_WORDS: usize = MAX_PACKET_FLITS;
/// The control words of a run. The first may close a packet, and so not count.
pub const RUN_WORDS: usize = ALIGNING_WORDS + 1;

/// What a credit's round trip takes besides the cable and FEC: the packet and its check, a turn
/// among three long packets the other way, credit for a whole packet, and both ends' pipelines.
pub const TURNAROUND_CYCLES: usize = 104;

/// The words of a block with FEC.
pub const BLOCK_WORDS: usize = 32;
/// How many of those, at its end, are parity.
pub const PARITY_WORDS: usize = 2;
/// The modulus of the code's field, without its top term.
pub const FIELD_POLYNOMIAL: u8 = 0x1d;
/// The blocks in a row that are not clean with which a decoder loses its lock.
pub const UNLOCKING_BLOCKS: usize = 64;

/// The link's fields in a header.
pub mod header {
    use super::{COUNT_BITS, Field};

    /// The value of its [`Topic`](super::Topic).
    pub const VALUE: Field = Field::new("value", 82, COUNT_BITS);
}

/// The parts of a packet's sequence, which a CRC covers though it is not sent.
pub mod sequence {
    use super::{COUNT_BITS, Field};

    /// Its header's position.
    pub const POSITION: Field = Field::new("position", 0, COUNT_BITS);
    /// Its header's [`Topic`](super::Topic).
    pub const TOPIC: Field = Field::new("topic", COUNT_BITS, 2);
}

/// The fields of a control word.
pub mod control {
    use super::{COUNT_BITS, Field};

    /// Its sender's [`State`](super::State).
    pub const STATE: Field = Field::new("state", 4, 2);
    /// How often its sender has asked for a replay.
    pub const REQUESTS: Field = Field::new("requests", 6, 2);
    /// The position of the next flit that its sender will send.
    pub const POSITION: Field = Field::new("position", 8, COUNT_BITS);
    /// The position of the next flit that its sender needs.
    pub const ACKNOWLEDGED: Field = Field::new("acknowledged", 20, COUNT_BITS);
    /// How many flits of requests its sender can take in all.
    pub const REQUEST_LIMIT: Field = Field::new("request_limit", 32, COUNT_BITS);
    /// The same for responses.
    pub const RESPONSE_LIMIT: Field = Field::new("response_limit", 44, COUNT_BITS);
}

codes! {
    /// How far one end of a link has come.
    State {
        /// It waits to begin afresh.
        Down = 1 "down",
        /// It has done so, and waits for its neighbour.
        Ready = 2 "ready",
        /// It carries packets.
        Up = 3 "up",
    }
}

codes! {
    /// Which field of a control word a header carries. Headers take them in this order.
    Topic {
        /// [`control::ACKNOWLEDGED`].
        Acknowledged = 1 "acknowledged",
        /// [`control::REQUEST_LIMIT`].
        RequestLimit = 2 "request-limit",
        /// [`control::RESPONSE_LIMIT`].
        ResponseLimit = 3 "response-limit",
    }
}

/// A clock crossing has the chip send a skip once in so many cycles.
pub const SKIP_PERIOD: usize = 1024;
