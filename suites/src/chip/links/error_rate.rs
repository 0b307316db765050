//! The fault that says that a link has too many errors.

use std::cell::Cell;
use std::rc::Rc;

use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{ERRORS, SPAN};
use flitforge_spec::registers::{Cause, FAULT_CAUSES, INTERRUPT_ENABLE, LINK_ERROR_LIMIT};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::value_at;
use crate::allowance;
use crate::chip::access::set;
use crate::chip::tenants::admission::read_log;

const CAUSE: u32 = 1 << Cause::LinkErrors.code();
const SHORT_SPAN: u64 = 9;

/// One cable corrupts a word when it is told to. The others stay quiet, and so must their logs.
pub fn threshold(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let cable = Noisy::lay(bench);
    set(bench, cable.port, INTERRUPT_ENABLE, CAUSE)?;

    let by_default = ERRORS.get(LINK_ERROR_LIMIT.reset.of(bench.config).into());
    cable.errors(bench, by_default - 1, false)?;
    cable.errors(bench, 1, true)?;
    cable.errors(bench, by_default + 1, false)?;
    // The link goes on working.
    for class in Class::ALL {
        let packet = packets::unicast(random, class, addressing.id(cable.port));
        bench.send(Stream { class, port: cable.port }, packet);
    }
    bench.drain()?;

    // A write closes the window. Then the last error comes just inside the next, or just outside.
    for (late, logs) in [(0, true), (1, false)] {
        cable.set_limit(bench, 3)?;
        let end = bench.cycle() + (1 << SHORT_SPAN);
        cable.errors(bench, 2, false)?;
        bench.run(end - 1 + late - bench.cycle())?;
        cable.errors(bench, 1, logs)?;
    }
    // That one has opened a window. Each has a fault of its own.
    cable.errors(bench, 1, false)?;
    cable.errors(bench, 1, true)?;
    bench.run(1 << SHORT_SPAN)?;
    cable.errors(bench, 2, false)?;
    cable.errors(bench, 1, true)?;

    for (limit, logs) in [(1, true), (0, false)] {
        cable.set_limit(bench, limit)?;
        cable.errors(bench, 1, logs)?;
        cable.errors(bench, 2, false)?;
    }
    Ok(())
}

struct Noisy {
    port: usize,
    corrupts_next: Rc<Cell<bool>>,
}

impl Noisy {
    fn lay(bench: &mut Bench) -> Self {
        let (port, corrupts_next) = (bench.focus(), Rc::new(Cell::new(false)));
        let order = corrupts_next.clone();
        bench.lines[port].tamper_to_chip =
            Some(Box::new(move |word| Some(word ^ u128::from(order.take()))));
        Self { port, corrupts_next }
    }

    fn set_limit(&self, bench: &mut Bench, errors: u64) -> Checked {
        let limit = SPAN.set(ERRORS.set(0, errors), SHORT_SPAN);
        set(bench, self.port, LINK_ERROR_LIMIT, limit as u32)
    }

    /// Makes `count` errors from the next cycle on, checks whether that `logs`, and clears the log.
    fn errors(&self, bench: &mut Bench, count: u64, logs: bool) -> Checked {
        for _ in 0..count {
            self.corrupts_next.set(true);
            bench.run(allowance::REALIGNMENT)?;
        }
        let (due, causes) =
            (if logs { CAUSE } else { 0 }, value_at(bench, self.port, FAULT_CAUSES)?);
        if causes != due {
            let (expected, actual) = (format!("FAULT_CAUSES = {due:#x}"), format!("{causes:#x}"));
            return Err(bench.fail(Register, Place::Apb(Some(self.port)), expected, actual));
        }
        read_log(bench, self.port)?;
        set(bench, self.port, FAULT_CAUSES, CAUSE)
    }
}
