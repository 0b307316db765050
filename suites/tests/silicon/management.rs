//! Register accesses to a chip that has no bench around it.

use std::collections::VecDeque;

use flitforge_spec::registers::{BusError, RegisterBus};
use flitforge_testbench::drivers::{Access, BareChip};

/// Notes the writes of a program, for a chip to make later.
pub struct Queue<'a>(pub &'a mut VecDeque<(u32, Access)>);

impl RegisterBus for Queue<'_> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        Err(BusError::NoAnswer(address))
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.0.push_back((address, Access::write(value)));
        Ok(())
    }
}

/// Runs the chip until it has accepted this access.
pub fn access(chip: &mut BareChip, address: u32, access: Access) -> u32 {
    chip.accesses.push_back((address, access));
    let has_ended = (0..10_000).any(|cycle| chip.step(cycle).is_ok() && chip.accesses.is_empty());
    assert!(has_ended, "no answer at {address:#x}");
    chip.replies.pop().flatten().expect("the chip allows it")
}
