//! The things that links join.

use std::fmt;

/// A GPU or a switch, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Device {
    /// Its number is also its endpoint ID.
    Gpu(usize),
    /// The leaves come first, node by node, and then the spines.
    Switch(usize),
}

/// One end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct End {
    /// Where it is.
    pub device: Device,
    /// A switch's port, or the number of a GPU's link.
    pub port: usize,
}

impl Device {
    /// Among its kind.
    pub fn number(self) -> usize {
        let (Self::Gpu(number) | Self::Switch(number)) = self;
        number
    }

    /// Its end of the link at `port`.
    pub fn port(self, port: usize) -> End {
        End { device: self, port }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpu(number) => write!(f, "gpu{number}"),
            Self::Switch(number) => write!(f, "switch{number}"),
        }
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.device, self.port)
    }
}
