//! Wherever the chip compares two values, they differ here in exactly one bit, and in each in turn.
//!
//! Two random values differ in many, so a comparison that lacks a bit would still tell them apart. The
//! scoreboard judges what comes of each.

pub mod admission;
pub mod answers;
pub mod pages;
