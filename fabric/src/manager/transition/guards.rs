//! What a program makes sure of before its first write, and the locks that it ends with.

use std::collections::BTreeSet;

use flitforge_spec::registers::{self as r, Register, Window, fields};

use crate::program::Step;
use crate::{Manager, Program};

const FACTS: [Register; 10] = [
    r::ID,
    r::VERSION,
    r::REVISION,
    r::PORTS,
    r::ENDPOINTS,
    r::PORT_LIST_ENTRIES,
    r::GROUPS,
    r::TENANTS,
    r::TLB_WAYS,
    r::FEATURES,
];

pub(super) fn around(body: Program, old: &Manager, new: &Manager) -> Program {
    let locks = |&switch: &usize| new.tables[switch].is_locked && !old.tables[switch].is_locked;
    let locking = Vec::from_iter((0..new.tables.len()).filter(locks));
    let written = body.steps.iter().filter_map(|step| match step {
        Step::Write { switch, .. } => Some(*switch),
        _ => None,
    });
    let touched = BTreeSet::from_iter(written.chain(locking.iter().copied()));
    let checks = touched.into_iter().flat_map(|switch| preconditions(old, switch));
    let mut steps = body.steps;
    steps.splice(0..0, checks);

    // A lock refuses a second run's writes. But if the first to be locked is so, and has its seed from
    // this plan, then only locks are left to do.
    if let Some(&first) = locking.first() {
        let is_done = skip_if(first, &r::HASH_SEED_LOW, new.hash_seed(first)[0], steps.len());
        steps.splice(0..0, [skip_if(first, &r::LOCK, 0, 1), is_done]);
    }
    for switch in locking {
        let address = r::LOCK.address(Window::Chip, 0);
        let lock = Step::Write { switch, address, count: 1, value: 1 };
        steps.extend([skip_if(switch, &r::LOCK, 1, 1), lock]);
    }
    Program { steps, timeout: new.topology().timeout() }
}

fn skip_if(switch: usize, register: &Register, value: u32, steps: usize) -> Step {
    let (address, mask) = (register.address(Window::Chip, 0), register.mask());
    Step::Skip { switch, address, mask, value, count: steps as u32 }
}

/// The chip is the planned one and takes the writes. If an earlier stage set it up, it still has the
/// seed from then, and so has not been reset since.
fn preconditions(old: &Manager, switch: usize) -> impl Iterator<Item = Step> {
    let (chip, tables) = (&old.chip, &old.tables[switch]);
    let facts = FACTS.into_iter().map(|fact| (fact, fact.reset.of(chip)));
    let seed = tables.is_set_up.then(|| (r::HASH_SEED_LOW, old.hash_seed(switch)[0]));
    let expected = facts.chain(seed).chain([(r::LOCK, tables.is_locked.into())]);
    let expect = move |(register, value): (Register, u32)| {
        let address = register.address(Window::Chip, 0);
        Step::Expect { switch, address, mask: register.mask(), value }
    };
    let (address, mask) = (r::STATUS.address(Window::Chip, 0), fields::READY.mask() as u32);
    let is_ready = Step::Wait { switch, address, mask, value: mask };
    expected.filter(|(it, _)| it.entries(chip) > 0).map(expect).chain([is_ready])
}
