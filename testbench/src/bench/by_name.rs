//! Registers and tables by their names. What the chip lacks or refuses is a misuse here.

use flitforge_models::{
    Neighbour, program_group, program_member, program_neighbour, program_route,
};
use flitforge_spec::registers::fields::{COUNT, PORT, VALID};
use flitforge_spec::registers::{PORT_LIST, Register, Scope, Window};

use super::Bench;
use crate::FailureKind;
use crate::drivers::Access;
use crate::verdict::Checked;

impl Bench<'_> {
    /// Reads a register. The scoreboard checks its value too.
    pub fn read(&mut self, window: Window, register: Register) -> Checked<u32> {
        self.read_entry(window, register, 0)
    }

    /// Writes a register.
    pub fn write(&mut self, window: Window, register: Register, value: u32) -> Checked {
        self.write_entry(window, register, 0, value)
    }

    /// Reads one entry of a table.
    pub fn read_entry(&mut self, window: Window, table: Register, index: usize) -> Checked<u32> {
        self.accepted(self.address_of(window, table, index)?, Access::Read)
    }

    /// Writes one entry of a table.
    pub fn write_entry(
        &mut self,
        window: Window,
        table: Register,
        index: usize,
        value: u32,
    ) -> Checked {
        self.accepted(self.address_of(window, table, index)?, Access::write(value)).map(drop)
    }

    /// Fails unless a register has the value `expected`.
    pub fn expect_register(
        &mut self,
        window: Window,
        register: Register,
        expected: u32,
    ) -> Checked {
        let actual = self.read(window, register)?;
        if actual == expected {
            return Ok(());
        }
        let place = self.place_of(register.address(window, 0));
        let expected = format!("{expected:#x} in {}", register.name);
        Err(self.fail(FailureKind::Register, place, expected, format!("{actual:#x}")))
    }

    /// Routes the endpoint ID `destination` to `ports`, from every input. Several share its packets
    /// by the hash, and with none it has no route.
    pub fn route(&mut self, destination: usize, ports: &[usize]) -> Checked {
        self.require_below("an endpoint ID", destination, self.config.endpoints())?;
        let first = self.list_for(ports)?;
        self.program(|bus| program_route(bus, Window::AllPorts, destination, first, ports))
    }

    /// Makes the endpoints at `ports` the members of `group`. Each has its port's number as a member.
    pub fn group(&mut self, group: usize, ports: &[usize]) -> Checked {
        self.require_below("a group", group, self.config.groups())?;
        for &port in ports {
            let first = self.list_for(&[port])?;
            self.program(|bus| program_member(bus, Window::AllPorts, port, first, &[port]))?;
            self.program(|bus| program_neighbour(bus, port, Some(Neighbour::Endpoint(port))))?;
        }
        let members = ports.iter().fold(0, |members, port| members | 1 << port);
        self.program(|bus| program_group(bus, Window::AllPorts, group, members))
    }

    /// The first of some entries of `PORT_LIST` that name `ports` already, or are free to.
    fn list_for(&self, ports: &[usize]) -> Checked<usize> {
        ports.iter().try_for_each(|&port| self.require_port(port))?;
        self.require_below("a number of ports", ports.len(), COUNT.max() as usize + 1)?;
        let suits = |index: usize, port: usize| {
            (0..self.ports()).all(|input| {
                let entry = self.model().peek(PORT_LIST.address(Window::Port(input as u8), index));
                entry
                    .map(u128::from)
                    .is_some_and(|entry| VALID.get(entry) == 0 || PORT.get(entry) == port as u64)
            })
        };
        let fits = |&first: &usize| (first..).zip(ports).all(|(index, &port)| suits(index, port));
        let entries = self.config.port_list_entries();
        (0..(entries + 1).saturating_sub(ports.len())).find(fits).ok_or_else(|| {
            self.misuse(format!("room for {ports:?} in PORT_LIST"), "its entries are in use")
        })
    }

    fn address_of(&self, window: Window, register: Register, index: usize) -> Checked<u32> {
        let (name, entries) = (register.name, register.entries(self.config) as usize);
        if entries == 0 {
            return Err(self.misuse("a register that this chip has", name));
        }
        self.require_below(&format!("an entry of {name}"), index, entries)?;
        match (register.scope, window) {
            (Scope::Port, Window::Port(port)) => self.require_port(port.into())?,
            (Scope::Port, Window::AllPorts) | (Scope::Chip, Window::Chip) => {}
            (scope, _) => {
                let expected = format!("{name} in `Window::{scope:?}`");
                return Err(self.misuse(expected, format!("`Window::{window:?}`")));
            }
        }
        Ok(register.address(window, index))
    }
}
