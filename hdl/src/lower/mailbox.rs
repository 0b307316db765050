//! How a block answers the scan. rust-hdl's `hdl()` is the only way into a `dyn Block`, and it takes
//! nothing and gives only rust-hdl's own types.

use std::cell::Cell;

use rust_hdl::core::prelude::{Block, Verilog};

use super::builder::{Builder, Term};
use super::lowering::{Described, Refusal};
use super::scope::{Scope, Source};
use crate::netlist::{RamShape, Reset, SelectorShape};

pub(crate) enum Primitive {
    Reg { reset: Option<Reset> },
    Ram(RamShape),
    Selector(SelectorShape),
    Sentinel,
    Broadcast { name: &'static str, is_source: bool },
}

pub(super) enum Answer {
    Logic(Box<Result<Described, Refusal>>),
    Primitive(Primitive),
    /// It is not one of ours, and gave only this.
    Foreign(Verilog),
}

thread_local! {
    static QUESTION: Cell<Option<Scope>> = const { Cell::new(None) };
    static ANSWER: Cell<Option<Answer>> = const { Cell::new(None) };
}

pub(super) fn ask(block: &dyn Block, scope: Scope) -> Answer {
    QUESTION.set(Some(scope));
    let own = block.hdl();
    QUESTION.take();
    ANSWER.take().unwrap_or(Answer::Foreign(own))
}

/// Follows `update`, unless it is rust-hdl that asks and not the export.
pub fn describe(source: Source, update: &dyn Fn(&Builder) -> Term) -> Option<Verilog> {
    let builder = Builder::new(&QUESTION.take()?, source);
    update(&builder);
    ANSWER.set(Some(Answer::Logic(builder.finish().into())));
    Some(Verilog::Empty)
}

pub(crate) fn announce(primitive: Primitive) -> Verilog {
    if QUESTION.take().is_some() {
        ANSWER.set(Some(Answer::Primitive(primitive)));
    }
    Verilog::Empty
}
