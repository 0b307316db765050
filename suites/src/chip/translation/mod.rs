//! The tests of a chip with translation. The oracle judges every read, address and fault, so most
//! of them only have to steer the chip into a case.

mod faults;
pub mod hits;
pub mod invalidation;
pub mod misses;
pub mod requests;
mod spaces;
pub mod storms;

use flitforge_spec::registers::{Register, Window};
use flitforge_testbench::FailureKind::{self, Hang};
use flitforge_testbench::{Bench, Checked, Place};

use self::spaces::{Spaces, Spot};

fn read(bench: &mut Bench, register: Register, window: Window) -> Checked<u32> {
    bench.value_of(register.address(window, 0))
}

/// Requires a value that the test knows, where the scoreboard may allow several.
fn require(bench: &mut Bench, register: Register, port: usize, expected: u32) -> Checked {
    let actual = read(bench, register, Window::Port(port as u8))?;
    if actual == expected {
        return Ok(());
    }
    let (expected, actual) =
        (format!("{expected:#x} in {}", register.name), format!("{actual:#x}"));
    Err(bench.fail(FailureKind::Register, Place::Apb(Some(port)), expected, actual))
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
