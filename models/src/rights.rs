//! The kinds of access that a range or a page allows.

use flitforge_spec::packet::Kind;

/// What a request needs, or what it is allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rights {
    /// Reads and load-reduces.
    pub read: bool,
    /// Writes, unicast or multicast.
    pub write: bool,
    /// Atomics, unicast or multicast.
    pub atomic: bool,
}

impl Rights {
    /// Every right.
    pub const ALL: Self = Self { read: true, write: true, atomic: true };

    /// The one right that a request of this kind needs. A response needs none.
    pub fn needed_by(kind: Kind) -> Self {
        Self {
            read: matches!(kind, Kind::Read | Kind::LoadReduce),
            write: matches!(kind, Kind::Write | Kind::MulticastWrite),
            atomic: matches!(kind, Kind::Atomic | Kind::MulticastAtomic),
        }
    }

    /// Whether these include all of `needed`.
    pub fn include(self, needed: Self) -> bool {
        (self.read || !needed.read)
            && (self.write || !needed.write)
            && (self.atomic || !needed.atomic)
    }
}
