//! The packet layout. `docs/protocol.md` says what the fields mean.

use std::fmt;

use crate::Field;
use crate::codes::codes;

/// One 128-bit unit of transfer. Byte `n` is bits `8n + 7` to `8n`.
pub type Flit = u128;

/// Bits in a flit.
pub const FLIT_BITS: usize = 128;
/// Bytes in a flit, and in one step of an address.
pub const FLIT_BYTES: usize = FLIT_BITS / 8;
/// Data flits in a 256-byte line, which no packet crosses.
pub const LINE_FLITS: usize = 16;
/// The most data flits that one byte-enable flit covers.
pub const MAX_MASKED_FLITS: usize = FLIT_BITS / FLIT_BYTES;
/// Flits in the longest packet: a header and a whole line.
pub const MAX_PACKET_FLITS: usize = 1 + LINE_FLITS;
/// Endpoint IDs that a header can name.
pub const MAX_ENDPOINTS: usize = 1 << header::DESTINATION.width;
/// Groups that a header can name.
pub const MAX_GROUPS: usize = 1 << header::GROUP.width;
/// The group requests that one port can have under way.
pub const GROUP_SLOTS: usize = 32;
/// The most time-out periods for which a group request waits for a switch that is busy.
pub const PATIENCE_FACTOR: u64 = 256;

/// The parts of a `stamp` field. The rest of a switch's stamp is a sequence number, in `tag`.
pub mod stamp {
    use super::Field;

    /// The port where the group request came in.
    pub const HOME: Field = Field::new("home", 0, 7);
    /// Steps when a request times out: a second guard against late answers.
    pub const ERA: Field = Field::new("era", 7, 2);
    /// [`boot::ODD`](super::boot::ODD).
    pub const ODD_BOOT: Field = Field::new("odd_boot", 9, 1);
}

/// What each part of [`BOOT`](crate::registers::BOOT) does to the stamps.
pub mod boot {
    use super::Field;

    /// Is in every stamp, so that two boots in a row share none.
    pub const ODD: Field = Field::new("odd", 0, 1);
    /// Is added to the era.
    pub const FIRST_ERA: Field = Field::new("first_era", 1, 2);
    /// Is added to the sequence number, above its slot.
    pub const FIRST_LAP: Field = Field::new("first_lap", 3, 5);
}

/// The fields of a header flit.
pub mod header {
    use super::Field;

    /// A [`Kind`](super::Kind). Code 0 is never a packet.
    pub const KIND: Field = Field::new("kind", 0, 3);
    /// Set when a byte-enable flit follows the header.
    pub const MASKED: Field = Field::new("masked", 3, 1);
    /// Data flits carried or, in a read or load-reduce, asked for.
    pub const LENGTH: Field = Field::new("length", 4, 5);
    /// The endpoint that a unicast request or a response goes to.
    pub const DESTINATION: Field = Field::new("destination", 9, 10);
    /// The endpoint that sent the packet.
    pub const SOURCE: Field = Field::new("source", 19, 10);
    /// The requester's number for a request, repeated in its response.
    pub const TAG: Field = Field::new("tag", 29, 10);
    /// Requests: an [`Operation`](super::Operation).
    pub const OPERATION: Field = Field::new("operation", 39, 4);
    /// Requests: a [`DataType`](super::DataType).
    pub const TYPE: Field = Field::new("type", 43, 4);
    /// Requests: the address of the first data flit, in units of 16 bytes.
    pub const ADDRESS: Field = Field::new("address", 47, 35);
    /// Kept for the link layer; zero on a stream.
    pub const LINK: Field = Field::new("link", 82, 46);

    /// The low bits of [`ADDRESS`]: the first data flit's place in its line.
    pub const LINE_OFFSET: Field = Field::new("line offset", 47, 4);
    /// The high bits of [`ADDRESS`]: the number of the line.
    pub const LINE: Field = Field::new("line", 51, 31);

    /// Group requests: the group, in the top bits of [`ADDRESS`].
    pub const GROUP: Field = Field::new("group", 72, 10);
    /// Group requests: the high half of a switch's stamp, in place of [`DESTINATION`].
    pub const REQUEST_STAMP: Field = Field::new("stamp", 9, 10);

    /// Responses: a [`Status`](super::Status).
    pub const STATUS: Field = Field::new("status", 39, 4);
    /// Responses: set in the answer to a switch's copy of a group request.
    pub const STAMPED: Field = Field::new("stamped", 43, 1);
    /// Responses: the [`REQUEST_STAMP`] of the copy that is answered.
    pub const RESPONSE_STAMP: Field = Field::new("stamp", 47, 10);
}

codes! {
    /// What a packet is. A group request's code is its unicast twin's plus 4.
    Kind {
        Read = 1 "read",
        Write = 2 "write",
        Atomic = 3 "atomic",
        Response = 4 "response",
        LoadReduce = 5 "load-reduce",
        MulticastWrite = 6 "multicast-write",
        MulticastAtomic = 7 "multicast-atomic",
    }
}

codes! {
    /// How a request ended.
    Status {
        Ok = 0 "ok",
        /// A switch had no usable route to the destination.
        NoRoute = 1 "no-route",
        /// A switch or the target lacks what the request needs.
        Unsupported = 2 "unsupported",
        /// The request reached its target with the poison mark, and was not carried out.
        Poisoned = 3 "poisoned",
        /// The target failed for a reason of its own.
        TargetError = 4 "target-error",
        /// A member of the group did not answer in time.
        Timeout = 5 "timeout",
        /// The sender may not make this access.
        Denied = 6 "denied",
        /// The address could not be translated.
        Unmapped = 7 "unmapped",
        /// The port that leads to the target is cut off.
        CutOff = 8 "cut-off",
    }
}

codes! {
    /// What an atomic or a reduction does to each element.
    Operation {
        Add = 0 "add",
        Min = 1 "min",
        Max = 2 "max",
        And = 3 "and",
        Or = 4 "or",
        Xor = 5 "xor",
    }
}

codes! {
    /// The elements that an atomic or a reduction works on, packed little-endian.
    DataType {
        I8 = 0 "i8",
        U8 = 1 "u8",
        I16 = 2 "i16",
        U16 = 3 "u16",
        I32 = 4 "i32",
        U32 = 5 "u32",
        I64 = 6 "i64",
        U64 = 7 "u64",
        F16 = 8 "f16",
        Bf16 = 9 "bf16",
        F32 = 10 "f32",
        F64 = 11 "f64",
        E4m3 = 12 "e4m3",
        E5m2 = 13 "e5m2",
    }
}

impl DataType {
    /// The bits of one element.
    pub const fn bits(self) -> usize {
        match self {
            Self::I8 | Self::U8 | Self::E4m3 | Self::E5m2 => 8,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }
}

/// The two kinds of traffic, which never share a buffer or a crossbar plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Class {
    /// Every [`Kind`] but [`Kind::Response`].
    Request,
    /// [`Kind::Response`].
    Response,
}

impl Class {
    /// Both classes.
    pub const ALL: [Self; 2] = [Self::Request, Self::Response];
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Request => "request",
            Self::Response => "response",
        })
    }
}

/// Any flit read as a header, well formed or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Header(pub Flit);

impl Header {
    /// A header of this kind, with every other field zero.
    pub const fn new(kind: Kind) -> Self {
        Self(header::KIND.set(0, kind.code()))
    }

    /// The value of `field`.
    pub const fn get(self, field: Field) -> u64 {
        field.get(self.0)
    }

    /// This header with `field` replaced by the low bits of `value`.
    #[must_use]
    pub const fn with(self, field: Field, value: u64) -> Self {
        Self(field.set(self.0, value))
    }

    /// The kind, unless the flit is no header.
    pub const fn kind(self) -> Option<Kind> {
        Kind::from_code(self.get(header::KIND))
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use header::*;
        let Some(kind) = self.kind() else {
            return write!(f, "not a header: {:#034x}", self.0);
        };
        let own: &[Field] = match kind {
            Kind::Response => &[DESTINATION, STATUS, STAMPED, RESPONSE_STAMP],
            Kind::Read | Kind::Write | Kind::Atomic => &[DESTINATION, ADDRESS, OPERATION, TYPE],
            _ => &[REQUEST_STAMP, ADDRESS, OPERATION, TYPE],
        };
        write!(f, "{kind}")?;
        let mut rest = self.0 & !KIND.mask();
        for &field in [SOURCE].iter().chain(own).chain(&[TAG, LENGTH, MASKED]) {
            let (name, value) = (field.name, self.get(field));
            rest &= !field.mask();
            let meaning = match (field, kind) {
                (STATUS, _) => Status::from_code(value).map(|status| status.to_string()),
                (ADDRESS, _) => Some(format!("{:#x}", value * FLIT_BYTES as u64)),
                (OPERATION | TYPE, Kind::Read | Kind::Write | Kind::MulticastWrite)
                | (MASKED | STAMPED | RESPONSE_STAMP | REQUEST_STAMP, _)
                    if value == 0 =>
                {
                    continue;
                }
                (OPERATION, _) => Operation::from_code(value).map(|op| op.to_string()),
                (TYPE, _) => DataType::from_code(value).map(|data| data.to_string()),
                _ => None,
            };
            write!(f, " {name}={}", meaning.unwrap_or_else(|| value.to_string()))?;
        }
        // Two headers that differ must never print alike.
        if rest != 0 {
            write!(f, " other-bits={rest:#x}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
