//! What an induction is to show, and with what.

use flitforge_eda::Deadline;

use crate::equiv::model::{Miter, Partner};
use crate::logic::Lit;
use crate::netlist::Circuit;
use crate::solve::Abc;

pub struct Induction<'a> {
    pub abc: &'a Abc,
    pub miter: &'a Miter,
    /// Any output differs.
    pub goal: Lit,
    pub circuits: &'a [Circuit; 2],
    /// By gold register.
    pub partners: &'a [Option<Partner>],
    /// Whether to guess nothing more of partners than that they are equal. That is quicker, and
    /// enough for what synthesis does.
    pub is_modest: bool,
    /// The steps after power-up in which the relation need not hold yet. At least 1.
    pub settling: usize,
    pub deadline: Deadline,
}
