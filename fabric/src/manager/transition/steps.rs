//! The accesses that phases are made of.

use flitforge_models::bits::bits;
use flitforge_spec::Field;
use flitforge_spec::registers::{
    CONTROL, MEMBER_RESET, PORT_STATUS, Register, WORDS_PER_SET, Window, fields,
};

use super::Pending;
use crate::Program;
use crate::program::Step;

impl Pending<'_> {
    /// A register that the chip lacks is passed over.
    pub fn write(
        &self,
        program: &mut Program,
        table: &Register,
        window: Window,
        index: usize,
        value: u128,
    ) {
        if table.entries(&self.manager.chip) > 0 {
            program.write(self.number, table.address(window, index), value as u32);
        }
    }

    /// Every word is written, whatever an interrupted run has left held, and the one that stores them last.
    pub fn write_set(&self, program: &mut Program, table: &Register, index: usize, set: u128) {
        for word in (0..self.manager.chip.ports().div_ceil(32)).rev() {
            let entry = index * WORDS_PER_SET + word;
            self.write(program, table, Window::AllPorts, entry, set >> (32 * word));
        }
    }

    pub fn reset_member(&self, program: &mut Program, member: usize) {
        let value = fields::MEMBER.set(0, member as u64);
        self.write(program, &MEMBER_RESET, Window::AllPorts, 0, value);
    }

    pub fn command(&self, program: &mut Program, ports: u128, command: Field) {
        for port in bits(ports) {
            self.write(program, &CONTROL, Window::Port(port as u8), 0, command.mask());
        }
    }

    pub fn wait(&self, program: &mut Program, ports: u128, status: Field, value: u64) {
        let (switch, mask, value) =
            (self.number, status.mask() as u32, status.set(0, value) as u32);
        let address = |port| PORT_STATUS.address(Window::Port(port as u8), 0);
        let wait = |port| Step::Wait { switch, address: address(port), mask, value };
        program.steps.extend(bits(ports).map(wait));
    }
}
