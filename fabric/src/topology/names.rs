//! The parts of a system, and what each of its names stands for.

use std::collections::{BTreeMap, BTreeSet};

use super::device::{Device, End};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Device(Device),
    /// By its lower end.
    Link(End),
}

/// What the members of a numbered series consist of, and how many of those each has.
#[derive(Clone, Copy, Debug)]
pub(super) enum Series {
    Gpus(usize),
    Switches(usize),
    Nodes(usize),
    Planes,
}

/// The built-in names and those of `[[parts]]`, each in lower case.
#[derive(Debug, Default)]
pub(super) struct Names {
    pub(super) series: BTreeMap<String, Series>,
    pub(super) lists: BTreeMap<String, BTreeSet<Part>>,
}
