//! The tests of a chip with links. The bench checks every word at the pins, so these mostly steer.

pub mod debts;
pub mod error_rate;
pub mod framing;
pub mod laggards;
pub mod noise;
pub mod outages;
pub mod strength;

use flitforge_models::link::sealed;
use flitforge_spec::packet::Flit;
use flitforge_spec::packet::header::KIND;
use flitforge_spec::registers::{Register, Window};
use flitforge_testbench::{Bench, Checked};

fn value_at(bench: &mut Bench, port: usize, register: Register) -> Checked<u32> {
    bench.read(Window::Port(port as u8), register)
}

/// A control word with a CRC of its own, unlike a flit that only looks like one.
pub fn is_lone_control(word: Flit) -> bool {
    KIND.get(word) == 0 && sealed(&[], word) == word
}
