//! What the fault log can report.

use crate::Config;
use crate::codes::codes;
use crate::config::Feature;

codes! {
    /// Why a packet was dropped or refused, or a port cut off. Code 0 stands for no fault.
    Cause {
        /// The packet breaks a rule of the format.
        Malformed = 1 "malformed",
        /// The port where it came in is not open.
        Closed = 2 "closed",
        /// Its source has no tenant, or that tenant may not use the port where it came in.
        Source = 3 "source",
        /// The chip lacks what it needs.
        Unsupported = 4 "unsupported",
        /// Its destination is not of its source's tenant.
        Destination = 5 "destination",
        /// Its address is outside the range.
        Range = 6 "range",
        /// The range does not allow its kind.
        Permission = 7 "permission",
        /// It has no route.
        NoRoute = 8 "no-route",
        /// It would leave by a port that its tenant may not use.
        Partition = 9 "partition",
        /// No valid entry maps its page.
        Unmapped = 10 "unmapped",
        /// The page does not allow its kind.
        PagePermission = 11 "page-permission",
        /// An entry on the way to its page is valid but ill-formed.
        BadEntry = 12 "bad-entry",
        /// Memory answered the walker with an error.
        WalkError = 13 "walk-error",
        /// The walk took too long.
        WalkTimeout = 14 "walk-timeout",
        /// The port's neighbour stalled for too long, and was cut off.
        Stall = 15 "stall",
        /// The request was for a port that is cut off, or whose link is not up.
        CutOff = 16 "cut-off",
        /// The port's link went down, and not because the port was cut off.
        LinkDown = 17 "link-down",
        /// One of the port's memories gave a word that its code cannot correct.
        Uncorrectable = 18 "uncorrectable",
        /// A group request timed out for want of a member's answer.
        SilentMember = 19 "silent-member",
        /// The port's link has more errors than its limit allows.
        LinkErrors = 20 "link-errors",
        /// A flip-flop has flipped, and the port has halted.
        Upset = 21 "upset",
    }
}

impl Cause {
    /// Whether a chip of this configuration can log it.
    pub fn occurs_in(self, config: &Config) -> bool {
        config.has(Feature::Supervision) && config.has(self.needs())
    }

    fn needs(self) -> Feature {
        use Cause::*;
        match self {
            Unmapped | PagePermission | BadEntry | WalkError | WalkTimeout => Feature::Translation,
            Closed | Source | Destination | Range | Permission | Partition => Feature::Isolation,
            LinkDown | LinkErrors => Feature::Links,
            SilentMember => Feature::Groups,
            Uncorrectable | Upset => Feature::Ecc,
            Malformed | Unsupported | NoRoute | Stall | CutOff => Feature::Supervision,
        }
    }
}
