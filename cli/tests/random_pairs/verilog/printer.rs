//! A design, and the dialect to write it in.

use crate::tree::Design;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// What `equiv` is given.
    Source,
    /// The same without `$isunknown`, which Icarus gets wrong on a part of a signed vector.
    Simulation,
    /// Without checks, and with guards that never see an X. Yosys does the rest of that reading.
    Synthesis,
    /// Makes a simulator follow the manual: a branch on X gives X wherever its arms differ.
    Merging,
}

#[derive(Clone, Copy)]
pub(super) struct Printer<'a> {
    pub design: &'a Design,
    pub dialect: Dialect,
}
