//! What makes a packet well formed.

use flitforge_spec::packet::header::{LENGTH, LINE_OFFSET, LINK, MASKED};
use flitforge_spec::packet::{Class, Header, Kind, LINE_FLITS, MAX_MASKED_FLITS};

use crate::Packet;

/// The rule that a malformed packet breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Malformation {
    /// `kind` is 0.
    #[error("its kind is 0")]
    NoKind,
    /// A request on a response stream, or the reverse.
    #[error("it is not of its stream's class")]
    WrongClass,
    /// `link` is not zero.
    #[error("its link field is not zero")]
    LinkBits,
    /// `length` is over 16.
    #[error("its length is over {LINE_FLITS}")]
    OverLength,
    /// A request that would cross a 256-byte line.
    #[error("it crosses a line")]
    CrossesLine,
    /// `masked` is set with a kind or a length that cannot have byte enables.
    #[error("its kind or length cannot be masked")]
    BadMask,
    /// It has more or fewer flits than its header says.
    #[error("it has more or fewer flits than its header says")]
    FlitCount,
}

/// How many flits `header` says will follow it.
pub fn body_flits(header: Header) -> usize {
    let data = match header.kind() {
        None | Some(Kind::Read | Kind::LoadReduce) => 0,
        Some(_) => header.get(LENGTH),
    };
    (header.get(MASKED) + data) as usize
}

/// The first rule that `packet` breaks on a stream of `class`.
pub(crate) fn malformation(class: Class, packet: &Packet) -> Option<Malformation> {
    let header = packet.header();
    let Some(kind) = header.kind() else {
        return Some(Malformation::NoKind);
    };
    let length = header.get(LENGTH) as usize;
    let maskable = (1..=MAX_MASKED_FLITS).contains(&length)
        && !matches!(kind, Kind::Read | Kind::LoadReduce | Kind::Response);

    if (kind == Kind::Response) != (class == Class::Response) {
        Some(Malformation::WrongClass)
    } else if header.get(LINK) != 0 {
        Some(Malformation::LinkBits)
    } else if length > LINE_FLITS {
        Some(Malformation::OverLength)
    } else if class == Class::Request && header.get(LINE_OFFSET) as usize + length > LINE_FLITS {
        Some(Malformation::CrossesLine)
    } else if header.get(MASKED) == 1 && !maskable {
        Some(Malformation::BadMask)
    } else if packet.body().len() != body_flits(header) {
        Some(Malformation::FlitCount)
    } else {
        None
    }
}
