//! The tests of one chip. Each must hold for every legal configuration that it is for.

mod access;
mod bits;
mod blocking;
mod changes;
mod ecc;
mod entries;
mod fairness;
mod format;
mod groups;
mod handshake;
mod limits;
mod links;
mod list;
mod near_misses;
mod power_up;
mod random_traffic;
mod refusals;
mod registers;
mod reset;
mod routing;
mod self_test;
mod shrinking;
mod speed;
mod tables;
mod telemetry;
mod tenants;
mod trace;
mod traffic;
mod translation;
mod two_switches;

pub use self::list::TESTS;
