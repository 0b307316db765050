//! Turns a block's `update` into Rust that tells the export what it does.
//!
//! That Rust calls `flitforge_hdl::lower::Builder` for whatever depends on a signal. All else, such
//! as loops, optional parts and constants, stays as it is, so Rust itself works it out.

mod comments;
mod expression;
mod scope;
mod statement;
#[cfg(test)]
mod tests;

pub(crate) use expression::{describer_of, term_of};
pub(crate) use statement::{describe, describe_method};
