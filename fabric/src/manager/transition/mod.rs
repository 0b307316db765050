//! The order in which switches go from their old tables to their new ones, while jobs run.
//!
//! A program may stop after any step and be run again. So no step relies on the old tables' still
//! being there, and whatever is unsafe under traffic comes after steps that stop that traffic.

mod guards;
mod moves;
mod pending;
mod set_up;
mod steps;

use std::collections::BTreeSet;

use flitforge_spec::registers::fields;

use self::moves::Moves;
use self::pending::{Hop, Pending};
use super::state::Manager;
use crate::Program;
use crate::program::Step;

/// One round empties a switch's inputs into its outputs, and the next empties those.
const ROUNDS_IN_A_SWITCH: usize = 2;
/// A path has two trunks at most, and each is drained at both its ends.
const ROUNDS_ON_TRUNKS: usize = 4;

pub(super) fn between(old: &Manager, new: &Manager) -> Program {
    let moves = Moves::between(old, new);
    let switches = (0..new.tables.len()).filter(|&it| new.tables[it].is_set_up);
    let switches = switches.map(|number| Pending::new(number, old, new, &moves)).collect();
    let mut fabric = Transition { old, new, switches, program: Program::default() };

    fabric.each(Pending::cut_off_lost_ports);
    fabric.evict(&moves.leaving);
    fabric.set_up_fresh_switches();
    fabric.hand_over_memory();
    fabric.each(Pending::invalidate);

    // A port is ready at both ends before a route leads over it.
    fabric.each(Pending::prepare);
    fabric.each(|at, program| at.wait(program, at.opening(), fields::LINK_UP, 1));

    // A request that met both an old tree and its successor could count a member twice, and one on a
    // new path could overtake another for the same line on the old path.
    fabric.each(|at, program| at.close_groups(program, &at.moves.groups));
    fabric.each(Pending::close_destinations);
    fabric.sweep(|at| at.old_ports_of(&at.moves.diverted));
    for hop in [Hop::Last, Hop::Middle, Hop::First] {
        fabric.each(|at, program| at.reroute(program, hop));
    }

    // The last responses and answers leave the old paths. Any answer that is still owed has been lost.
    fabric.sweep(|at| at.old_ports_of(&at.moves.diverted));
    fabric.each(Pending::retire);
    fabric.each(Pending::forget_planned_outages);
    fabric.each(Pending::forgive_lost_answers);

    fabric.each(Pending::name_members);
    fabric.each(Pending::open_groups);
    fabric.each(Pending::open_destinations);
    guards::around(fabric.program, old, new)
}

/// All working switches on their way. Each finishes a phase before any begins the next.
struct Transition<'a> {
    old: &'a Manager,
    new: &'a Manager,
    switches: Vec<Pending<'a>>,
    program: Program,
}

impl<'a> Transition<'a> {
    fn each(&mut self, phase: impl Fn(&Pending<'a>, &mut Program)) {
        self.switches.iter().for_each(|switch| phase(switch, &mut self.program));
    }

    fn drain(&mut self, rounds: usize, ports: impl Fn(&Pending) -> u128) {
        for _ in 0..rounds {
            self.each(|at, program| at.command(program, ports(at), fields::DRAIN));
            self.each(|at, program| at.wait(program, ports(at), fields::DRAINING, 0));
        }
    }

    /// Follows all that has come in by `ports` along the longest path, until it is out at a GPU.
    fn sweep(&mut self, ports: impl Fn(&Pending) -> u128) {
        self.drain(1, |at| ports(at) & at.access_ports());
        self.drain(ROUNDS_ON_TRUNKS, |at| ports(at) & !at.access_ports());
        self.drain(1, |at| ports(at) & at.access_ports());
    }

    /// An old tenant's packets are gone before any table forgets it.
    fn evict(&mut self, tenants: &BTreeSet<usize>) {
        // Its group requests end first. Cut short, they would hold shared trunks until they time out.
        let ending = self.old.jobs.iter().filter(|job| tenants.contains(&job.tenant));
        for job in ending.filter(|job| !job.groups().is_empty()) {
            self.each(|at, program| at.close_groups(program, job.groups()));
            self.sweep(|at| at.old_ports_of([&job.tenant]));
        }
        self.each(Pending::withdraw_tenants);
        // Twice, so that the refusals on its trunks die out too.
        self.drain(2 * ROUNDS_IN_A_SWITCH, |at| at.old_ports_of(tenants));
    }

    fn set_up_fresh_switches(&mut self) {
        let mut each = |phase: fn(&Pending<'a>, &mut Program)| {
            let fresh = self.switches.iter().filter(|switch| switch.is_fresh());
            fresh.for_each(|switch| phase(switch, &mut self.program));
        };
        each(Pending::cut_off_all);
        each(Pending::wipe);
        for _ in 0..ROUNDS_IN_A_SWITCH {
            each(Pending::drain_all);
            each(Pending::wait_until_quiet);
        }
        each(Pending::set_up);
        each(Pending::wait_until_quiet);
    }

    /// Clears the new jobs' memory while nothing can reach it, and brings the page tables up to date.
    fn hand_over_memory(&mut self) {
        let (old, new) = (self.old, self.new);
        for job in new.jobs.iter().filter(|job| old.job_of(job.tenant).is_none()) {
            self.each(|at, program| at.cut_off_newcomer(program, job.tenant));
            let (address, bytes) = (job.memory().start, job.memory().end - job.memory().start);
            let clear = |&gpu: &usize| Step::Clear { gpu, address, bytes };
            self.program.steps.extend(job.gpus.iter().map(clear));
        }
        // A switch that was away has missed stores, or lost them.
        let is_any_fresh = self.switches.iter().any(Pending::is_fresh);
        let (old, new) = (&old.pages.tables, &new.pages.tables);
        let addresses = BTreeSet::from_iter(old.entries().chain(new.entries()).map(|it| it.0));
        let due =
            addresses.into_iter().filter(|&it| is_any_fresh || old.entry(it) != new.entry(it));
        let store = |address| Step::Store { address, value: new.entry(address) };
        self.program.steps.extend(due.map(store));
    }
}
