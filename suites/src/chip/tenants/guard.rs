//! Who may access which register. The model knows, so this only has to try everything.

use flitforge_spec::registers::{ALL, LOCK, PORT_STATUS, Scope, Window};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;

use crate::chip::registers;

pub fn every_access(bench: &mut Bench, random: &mut Random) -> Checked {
    let lock = LOCK.address(Window::Chip, 0);
    // A fault in each log, so that a read or a clearing which gets through shows.
    provoke_faults(bench, random)?;
    try_everything(bench, random)?;
    for (secure, value) in [(false, 1), (true, 1), (true, 0), (false, 0)] {
        bench.secure = secure;
        bench.write_at(lock, value)?;
        bench.secure = true;
        bench.read_at(lock)?;
    }
    try_everything(bench, random)?;

    bench.reset(1)?;
    provoke_faults(bench, random)?;
    try_everything(bench, random)
}

fn provoke_faults(bench: &mut Bench, random: &mut Random) -> Checked {
    for input in bench.streams() {
        bench.send(input, packets::unicast(random, input.class, 0));
    }
    bench.drain()?;
    bench.check_counters()
}

/// Writes and reads each register in both ways, and reads securely what came of it.
fn try_everything(bench: &mut Bench, random: &mut Random) -> Checked {
    for register in ALL.iter().filter(|&register| *register != LOCK) {
        let index = random.random_range(0..register.entries(bench.config).max(1) as usize);
        let port = Window::Port(bench.focus() as u8);
        let windows = match register.scope {
            Scope::Chip => vec![Window::Chip],
            Scope::Port => vec![port, Window::AllPorts],
        };
        for secure in [false, true] {
            for &window in &windows {
                bench.secure = secure;
                registers::write(
                    bench,
                    register.address(window, index),
                    random.random::<u32>() | 1,
                )?;
                bench.read_at(register.address(windows[0], index))?;
                bench.secure = true;
                bench.read_at(register.address(windows[0], index))?;
            }
            bench.read_at(PORT_STATUS.address(port, 0))?;
        }
    }
    Ok(())
}
