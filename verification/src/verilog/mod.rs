//! Verilog as text: what a simulator and a synthesis tool each read of it, and where they part.
//!
//! Yosys has only the second reading, and forgets what a simulator would trip over. So the text is
//! prepared here, and Yosys gets it without macros, pragmas in comments, prints or assertions.

mod accesses;
mod demands;
mod doubts;
mod macros;
mod misread;
mod outline;
mod preprocess;
mod prune;
mod readings;
mod regions;
mod rewrites;
pub(crate) mod slang;
mod statement;
mod text;
mod token;
mod unmodelled;
mod unread;

pub(crate) use outline::modules;
pub(crate) use readings::{Finding, ModuleOutline, Readings, Request};
pub(crate) use text::{Lines, TEXT_FILE, Text};
pub(crate) use token::{Lexer, Token};
