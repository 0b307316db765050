//! The sizes of the primitives that become modules.

/// Pairs of port signals, by position, such that the second follows the first within a cycle.
pub(crate) type Paths = Vec<(usize, usize)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RamShape {
    pub depth: usize,
    pub width: usize,
}

impl RamShape {
    pub(crate) fn name(self) -> String {
        format!("ram_{}x{}", self.depth, self.width)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SelectorShape {
    pub entries: usize,
    pub readers: usize,
    pub width: usize,
}

impl SelectorShape {
    pub(crate) fn name(self) -> String {
        format!("selector_{}_to_{}x{}", self.entries, self.readers, self.width)
    }

    pub(crate) fn paths(self) -> Paths {
        let Self { entries, readers, .. } = self;
        let inputs = |reader| (0..entries).chain([entries + reader]);
        let paths = |reader| inputs(reader).map(move |input| (input, entries + readers + reader));
        (0..readers).flat_map(paths).collect()
    }

    /// The selector of which this has one for each reader, so that synthesis maps it only once.
    pub(crate) fn part(self) -> Option<Self> {
        (self.readers > 1).then_some(Self { readers: 1, ..self })
    }
}
