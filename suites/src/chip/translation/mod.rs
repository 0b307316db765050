//! The tests of a chip with translation. The oracle judges every read, address and fault, so most
//! of them only have to steer the chip into a case.

mod faults;
pub mod hits;
pub mod invalidation;
pub mod misses;
pub mod probe;
pub mod requests;
mod spaces;
pub mod storms;

use flitforge_spec::registers::{Register, Window};
use flitforge_testbench::FailureKind::Hang;
use flitforge_testbench::{Bench, Checked, Place};

pub use self::spaces::{Spaces, Spot};

/// Requires a value that the test knows, where the scoreboard may allow several.
fn require(bench: &mut Bench, register: Register, port: usize, expected: u32) -> Checked {
    bench.expect_register(Window::Port(port as u8), register, expected)
}

/// Runs until `count` packets have left. The bench's own patience does not run out while memory
/// keeps the chip waiting.
fn await_packets(bench: &mut Bench, count: usize, limit: u64, what: &str) -> Checked {
    let mut left = 0;
    for _ in 0..limit {
        bench.step()?;
        left += bench.deliveries().len();
        if left >= count {
            return Ok(());
        }
    }
    let actual = format!("{left} of {count} packets in {limit} cycles");
    Err(bench.fail(Hang, Place::Clock, format!("{what} to leave"), actual))
}
