//! Errors that nothing mends, and that so count each time they are read.

use flitforge_spec::config::Feature;
use flitforge_spec::registers::{Memory, ROUTE, Window};
use flitforge_testbench::{Bench, Checked};

use super::{ANY_PART, Upset};

/// Gives the next entry of every TLB one error.
pub fn in_next_mapping(bench: &mut Bench) -> Checked {
    match bench.config.has(Feature::Ecc) {
        true => Upset::single(Memory::Tlb, ANY_PART, 1).inject(bench, Window::AllPorts),
        false => Ok(()),
    }
}

/// Gives the route to `destination` two, at every port. It then reads as none.
pub fn in_route(bench: &mut Bench, destination: usize) -> Checked {
    Upset { memory: Memory::Tables, part: ANY_PART, bits: [0, 1], skip: 0 }
        .inject(bench, Window::AllPorts)?;
    bench.write_entry(Window::AllPorts, ROUTE, destination, 0)
}
