//! Who sends to whom.

use std::fmt;

use serde::Serialize;

use crate::collectives::Algorithm;

/// A pattern of unicast writes, or a collective of which every port is a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Traffic {
    /// Each packet goes to a random port, which may be its own.
    #[default]
    Uniform,
    /// The same, with every length up to the longest equally often.
    Mixed,
    /// Each port sends to one other, and no two to the same.
    Permutation,
    /// Every port sends to port 0.
    Hotspot,
    /// Port 0 multicasts to all the others.
    Broadcast,
    /// Each port load-reduces its share of a buffer, and multicasts the sums.
    AllReduce,
    /// Each port load-reduces its share of a buffer.
    ReduceScatter,
    /// Each port multicasts its share of a buffer.
    AllGather,
    /// An all-reduce by unicast writes from each port to the next.
    RingAllReduce,
}

impl Traffic {
    /// Every pattern.
    pub const ALL: &[Self] = &[
        Self::Uniform,
        Self::Mixed,
        Self::Permutation,
        Self::Hotspot,
        Self::Broadcast,
        Self::AllReduce,
        Self::ReduceScatter,
        Self::AllGather,
        Self::RingAllReduce,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Mixed => "mixed",
            Self::Permutation => "permutation",
            Self::Hotspot => "hotspot",
            Self::Broadcast => "broadcast",
            Self::AllReduce => "all-reduce",
            Self::ReduceScatter => "reduce-scatter",
            Self::AllGather => "all-gather",
            Self::RingAllReduce => "ring-all-reduce",
        }
    }

    pub(super) fn collective(self) -> Option<Algorithm> {
        match self {
            Self::Uniform | Self::Mixed | Self::Permutation | Self::Hotspot => None,
            Self::Broadcast => Some(Algorithm::Broadcast),
            Self::AllReduce => Some(Algorithm::AllReduce),
            Self::ReduceScatter => Some(Algorithm::ReduceScatter),
            Self::AllGather => Some(Algorithm::AllGather),
            Self::RingAllReduce => Some(Algorithm::RingAllReduce),
        }
    }
}

impl fmt::Display for Traffic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
