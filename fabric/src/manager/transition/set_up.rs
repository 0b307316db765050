//! Takes a switch from whatever state it is in to the settings that follow from the wiring alone.

use flitforge_models::Identity;
use flitforge_spec::registers::{self as r, Access, Register, Scope, Window, fields};

use super::Pending;
use crate::program::Step;
use crate::{Device, Program};

impl Pending<'_> {
    pub fn cut_off_all(&self, program: &mut Program) {
        self.write(program, &r::CONTROL, Window::AllPorts, 0, fields::CUT_OFF.mask());
    }

    /// Gives every setting and table its value after reset.
    pub fn wipe(&self, program: &mut Program) {
        let (switch, chip) = (self.number, &self.manager.chip);
        let is_wiped = |it: &&Register| it.access == Access::ReadWrite && **it != r::LOCK;
        for table in r::ALL.iter().filter(is_wiped).filter(|it| it.entries(chip) > 0) {
            let window = if table.scope == Scope::Chip { Window::Chip } else { Window::AllPorts };
            let (address, value) = (table.address(window, 0), table.reset.of(chip));
            program.steps.push(Step::Write { switch, address, count: table.entries(chip), value });
            // The first set was stored with the words that had been held before.
            if [r::GROUP, r::PARTITION].contains(table) {
                program.write(switch, address, value);
            }
        }
        // A drain would wait for the group requests that it has under way.
        self.write(program, &r::GROUP_TIMEOUT, Window::AllPorts, 0, 1);
    }

    pub fn drain_all(&self, program: &mut Program) {
        self.write(program, &r::CONTROL, Window::AllPorts, 0, fields::DRAIN.mask());
    }

    pub fn wait_until_quiet(&self, program: &mut Program) {
        let address = r::STATUS.address(Window::Chip, 0);
        let mask = (fields::DRAINING.mask() | fields::INVALIDATING.mask()) as u32;
        program.steps.push(Step::Wait { switch: self.number, address, mask, value: 0 });
    }

    /// It holds no packet by now. Every port is left cut off.
    pub fn set_up(&self, program: &mut Program) {
        let (manager, topology) = (self.manager, self.manager.topology());
        let timeouts = topology.timeouts(topology.plane_of(self.number));
        (0..manager.chip.ports()).for_each(|member| self.reset_member(program, member));
        let mut write =
            |register, window, value: u32| self.write(program, register, window, 0, value.into());
        let [low, high] = manager.hash_seed(self.number);
        write(&r::HASH_SEED_LOW, Window::Chip, low);
        write(&r::HASH_SEED_HIGH, Window::Chip, high);
        write(&r::WALK_TIMEOUT, Window::Chip, timeouts.walk);
        write(&r::DIRECTORY, Window::AllPorts, manager.pages.directory.unwrap_or(0));
        let everything = fields::ALL_PAGES.mask() | fields::ALL_TENANTS.mask();
        write(&r::INVALIDATE, Window::AllPorts, everything as u32);
        write(&r::BOOT, Window::AllPorts, manager.boot_of(self.number) as u32 & r::BOOT.mask());
        write(&r::FAULT_CAUSES, Window::AllPorts, r::FAULT_CAUSES.mask());
        write(&r::INTERRUPT_ENABLE, Window::AllPorts, r::INTERRUPT_ENABLE.mask());
        // What most ports need goes to all, and trunks then get their own.
        write(&r::TRANSLATION, Window::AllPorts, 1);
        write(&r::GROUP_TIMEOUT, Window::AllPorts, timeouts.at_gpus);
        write(&r::STALL_TIMEOUT, Window::AllPorts, timeouts.stall);
        for (port, far) in topology.far_ends(Device::Switch(self.number)).iter().enumerate() {
            let window = Window::Port(port as u8);
            let Device::Switch(neighbour) = far.device else {
                write(&r::IDENTITY, window, Identity::Access(far.device.number()).encode());
                continue;
            };
            write(&r::IDENTITY, window, Identity::Trunk.encode());
            write(&r::TRANSLATION, window, 0);
            // A stall spreads along trunks, so only the port where it starts may cut anything off.
            write(&r::STALL_TIMEOUT, window, 0);
            let is_spine = |switch| topology.spines(topology.plane_of(switch)).contains(&switch);
            let is_root = is_spine(self.number) || !is_spine(neighbour) && neighbour > self.number;
            let timeout = if is_root { timeouts.toward_root } else { timeouts.from_root };
            write(&r::GROUP_TIMEOUT, window, timeout);
            if topology.has_fec(*far) {
                write(&r::LINK_MODE, window, fields::FEC.mask() as u32);
            }
        }
    }
}
