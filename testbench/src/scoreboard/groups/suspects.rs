//! What suspects may do to a home's requests, and what they must.

use flitforge_models::Stamp;

use super::debts::{Suspicion, Tenant};
use super::home::Home;
use super::request::{Defiance, Request};
use crate::Failure;
use crate::FailureKind::WrongTimeout;
use crate::failure::Place;
use crate::pins::has_bit;
use crate::scoreboard::exits::Exits;
use crate::verdict::Checked;

impl Home {
    /// Lets each open request be refused, or fail early, for the members that may now be suspect.
    /// Returns them all. A time-out counts from when it may happen, since its response shows later.
    pub fn spread_suspicion(&mut self, cycle: u64) -> Suspicion {
        let mut suspicion = self.debts.suspicion();
        for index in self.responded..self.requests.len() {
            let (request, may_be_oldest) = (&mut self.requests[index], index <= self.finished);
            request.may_meet(suspicion.of(request.asked.tenant), may_be_oldest, cycle);
            let request = &self.requests[index];
            if may_be_oldest && self.deadline(request).is_some_and(|due| due <= cycle) {
                suspicion.add(request.asked.tenant, request.may_lack());
            }
        }
        self.debts.remember(&suspicion);
        suspicion
    }

    pub fn may_have_suspects(&self, cycle: u64) -> bool {
        let oldest = self.requests.get(self.responded);
        !self.debts.is_empty()
            || oldest.and_then(|request| self.deadline(request)).is_some_and(|due| due <= cycle)
    }

    pub fn take_stray(&mut self, member: usize, tenant: Tenant, stamp: Stamp) {
        if stamp.is_of_odd_boot() == self.stamps.first().is_of_odd_boot() {
            self.debts.take_stray(member, tenant);
        }
    }

    /// What `members` of `SUSPECTS` should read: `actual`, if it may.
    pub fn read_suspects(
        &mut self,
        exits: &Exits,
        members: u128,
        actual: u128,
        cycle: u64,
    ) -> u128 {
        let may = self.spread_suspicion(cycle).of_any();
        let sure = self.debts.sure().filter(|&(.., began)| !exits.was_any_cut_off(began));
        let must = sure.fold(0, |all, (member, ..)| all | 1 << member);
        self.debts.cancel(members & !actual);
        (actual & may | must) & members
    }

    /// The request at `index` has shown its first copy, so the chip held none of its members suspect.
    pub fn note_first_copy(&mut self, index: usize) {
        self.requests[index].defiance = self.sure_suspect(&self.requests[index]);
        let request = &self.requests[index];
        self.debts.acquit(request.sure_members(), request.asked.tenant, request.asked.began);
    }

    /// The oldest open request gets its response. If it had to be refused, no copy of it may follow.
    pub fn rule_out_copies(&mut self, exits: &Exits) {
        let request = &self.requests[self.responded];
        let is_sure = |suspect: Defiance| !exits.was_any_cut_off(suspect.began);
        if request.copied == 0
            && request.may_be_shunned()
            && self.sure_suspect(request).is_some_and(is_sure)
        {
            self.requests[self.responded].services.retain(|each| each.refusal().is_some());
        }
    }

    fn sure_suspect(&self, request: &Request) -> Option<Defiance> {
        let (members, asked) = (request.sure_members(), &request.asked);
        self.debts.sure().find_map(|(member, tenant, since, began)| {
            let applies = has_bit(members, member) && tenant == asked.tenant && since < asked.began;
            applies.then_some(Defiance { member, began })
        })
    }
}

impl Request {
    /// Judged only at its end, since a link shows an outage some cycles late.
    pub fn check_defiance(&self, exits: &Exits, cycle: u64) -> Checked {
        match self.defiance.filter(|defiance| !exits.was_any_cut_off(defiance.began)) {
            Some(Defiance { member, .. }) => {
                let expected = format!("no copy of {}: member {member} is suspect", self.asked);
                let place = Place::Input(self.asked.input);
                Err(Failure::new(WrongTimeout, cycle, place, expected, "a copy")
                    .about(&self.asked)
                    .into())
            }
            None => Ok(()),
        }
    }

    /// The members whose answers it may lack if it times out.
    pub fn may_lack(&self) -> u128 {
        self.services.iter().fold(0, |all, each| all | each.members()) & !self.answers.in_time
    }

    /// The members that it has, unless it is refused.
    fn sure_members(&self) -> u128 {
        let served = self.services.iter().filter(|each| each.refusal().is_none());
        served.map(|each| each.members()).reduce(|all, each| all & each).unwrap_or(0)
    }

    pub fn may_be_shunned(&self) -> bool {
        self.services.iter().any(|each| each.is_shunned())
    }

    fn may_meet(&mut self, suspects: u128, may_be_oldest: bool, cycle: u64) {
        if self.first_copy.is_none() && self.copied == 0 && !self.may_be_shunned() {
            let shunned = self.services.iter().find_map(|each| each.shunned_for(suspects));
            self.services.extend(shunned);
        }
        // Any copy that has not left may have been returned, which answers it.
        let may_lack_only_suspects = self.may_owe() != 0
            || !self.returned.is_empty()
            || self.services.iter().any(|each| each.unanswered() & !suspects == 0);
        if may_be_oldest && self.may_lack() & suspects != 0 && may_lack_only_suspects {
            self.may_fail_from.get_or_insert(cycle);
        }
    }
}
