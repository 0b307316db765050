//! Register accesses. The model answers them, but for the bits that depend on time.

use flitforge_spec::registers::fields::{DRAIN, DRAINING};
use flitforge_spec::registers::{
    Access, BusError, CONTROL, ECC_CORRECTIONS, ECC_FAILURES, ECC_INJECT, FAULT,
    FAULT_ADDRESS_HIGH, FAULT_ADDRESS_LOW, FAULT_CAUSES, FIRST_FAULT, INTERRUPT_ENABLE,
    INTERRUPTING_PORTS, MEMBER_RESET, PORT_STATUS, REFUSED_ACCESSES, Register, STATUS,
    STRAY_ANSWERS, SUSPECTS, TLB_MISSES, Window,
};

use super::Scoreboard;
use crate::pins::set_bits;
use crate::target::Target;
use crate::verdict::Checked;

impl Scoreboard {
    pub fn read_register(&mut self, address: u32, secure: bool) -> Result<u32, BusError> {
        self.books.model.read_as(address, secure)
    }

    /// An access that only the bus can tell is wrong.
    pub fn refuse_access(&mut self) {
        self.books.model.count_refused_access();
    }

    /// What a read of `target` in `cycle` should give, if the model gave `expected`. Where the pins
    /// have left that open, `actual` settles it.
    pub fn reconcile(&mut self, target: &Target, expected: u32, actual: u32, cycle: u64) -> u32 {
        let books = &mut self.books;
        if books.explain_excess(target.address, actual.wrapping_sub(expected)) {
            return actual;
        }
        let expected = books.exits.oracle.reconcile(target.address, expected, actual, cycle);
        let port = target.ports.trailing_zeros() as usize;
        match *target.register {
            FAULT => books.logs.read_entry(port, 0, actual, cycle),
            FAULT_ADDRESS_LOW => books.logs.read_entry(port, 1, actual, cycle),
            FAULT_ADDRESS_HIGH => books.logs.read_entry(port, 2, actual, cycle),
            FAULT_CAUSES => books.logs.read_causes(port, actual),
            FIRST_FAULT => books.logs.read_first(actual),
            INTERRUPTING_PORTS => {
                let [may, must] =
                    self.interrupting().map(|set| (set >> (32 * target.index)) as u32);
                actual & may | must
            }
            SUSPECTS => self.groups.read_suspects(&books.exits, target, actual, cycle),
            PORT_STATUS => expected | self.read_draining(target.ports, actual),
            STATUS => expected | self.read_draining(u128::MAX, actual),
            _ => expected,
        }
    }

    /// What a counter should read while packets are on their way: `actual`, if it may. The chip counts some
    /// events sooner than the model's `counted` has them, and others later, but it never counts back.
    pub fn moving_count(&mut self, target: &Target, counted: u32, actual: u32) -> Option<u32> {
        if [REFUSED_ACCESSES, TLB_MISSES, ECC_CORRECTIONS, ECC_FAILURES].contains(target.register) {
            return None;
        }
        let is_of_answers = *target.register == STRAY_ANSWERS;
        let lag = if is_of_answers {
            self.ports * self.books.most_waiting
        } else {
            self.books.most_waiting
        };
        let lead = self.books.doubt(target.address) as usize
            + self.owed().iter().sum::<usize>()
            + self.returns.len()
            + lag;
        let last = self.books.last_counts.entry(target.address).or_default();
        *last = actual.clamp(
            counted.saturating_sub(lag as u32).max(*last),
            counted.saturating_add(lead as u32).max(*last),
        );
        Some(*last)
    }

    /// The ports that may raise the interrupt, and those that must.
    pub fn interrupting(&self) -> [u128; 2] {
        let mut sets = [0; 2];
        for port in 0..self.ports {
            if let Some(mask) = self.setting(port, &INTERRUPT_ENABLE) {
                let (may, must) = self.books.logs.has_any(port, mask);
                sets = [sets[0] | u128::from(may) << port, sets[1] | u128::from(must) << port];
            }
        }
        sets
    }

    /// The value that software last gave one of `port`'s registers, if the chip has that.
    pub fn setting(&self, port: usize, register: &Register) -> Option<u32> {
        self.books.model.peek(register.address(Window::Port(port as u8), 0))
    }

    /// A write begins after `cycle`. Until [`end_write`](Self::end_write), packets may or may not
    /// see it, unless the chip `is_idle` and will stay so.
    pub fn begin_write(
        &mut self,
        target: &Target,
        value: u32,
        secure: bool,
        is_idle: bool,
        cycle: u64,
    ) -> Checked<Result<(), BusError>> {
        let books = &mut self.books;
        let is_setting = target.register.access == Access::ReadWrite;
        let before = (is_setting && !is_idle).then(|| books.model.clone());
        if let refused @ Err(_) = books.model.write_as(target.address, value, secure) {
            return Ok(refused);
        }
        books.exits.oracle.begin_write(target.address, value, cycle);
        self.groups.note_pardon(target, u64::MAX);
        if *target.register == FAULT_CAUSES {
            set_bits(target.ports).try_for_each(|port| books.logs.clear(port, value))?;
        } else if *target.register == CONTROL && DRAIN.get(value.into()) == 1 {
            self.draining |= target.ports;
        } else if *target.register == ECC_INJECT {
            // Only the chip knows how often it reads the word.
            set_bits(target.ports).for_each(|port| books.leave_open(port, &ECC_CORRECTIONS));
        } else if is_setting {
            self.groups.note_write(target, &books.model)?;
        }
        if let Some(before) = before {
            let links = 0..self.backlogs.len();
            let unjudged = Vec::from_iter(links.map(|port| self.oldest_unjudged(port)));
            let books = &mut self.books;
            books.rerouting.begin_write(
                &unjudged,
                before,
                &books.model,
                &mut self.outputs,
                cycle,
            )?;
        }
        Ok(Ok(()))
    }

    /// The chip has accepted a write, which has ended in `cycle`.
    pub fn follow_write(&mut self, target: &Target, value: u32, cycle: u64) {
        self.groups.note_pardon(target, cycle);
        if *target.register == MEMBER_RESET {
            self.groups.reset_member(target.ports, value);
        }
    }

    /// `oldest_header` is when the oldest packet that is still coming in began.
    pub fn end_write(&mut self, cycle: u64, oldest_header: Option<u64>) {
        self.books.exits.oracle.end_write(cycle);
        // The answer to a returned request is admitted at some time after that request came in.
        let may_return =
            |&began: &u64| (0..self.ports).any(|p| self.books.exits.may_return(p, began));
        let oldest = self.books.rerouting.has_history().then(|| self.oldest_packet()).flatten();
        let oldest = oldest.filter(may_return).into_iter().chain(oldest_header).min();
        self.books.rerouting.end_write(cycle, oldest);
    }

    /// A drain may last any time, but once it has been seen to end it does not come back.
    fn read_draining(&mut self, ports: u128, actual: u32) -> u32 {
        let bit = actual & DRAINING.mask() as u32;
        if bit == 0 {
            self.draining &= !ports;
        }
        if self.draining & ports == 0 { 0 } else { bit }
    }
}
