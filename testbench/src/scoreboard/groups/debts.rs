//! The answers that members may owe one home, and those that they surely do.
//!
//! No pin shows when a stray arrives, or the answer to a returned copy. So the debts are known only
//! within bounds: the chip may refuse a request for the upper one, and must for the lower.

use crate::pins::{has_bit, set_bits};

pub(super) type Tenant = Option<u8>;

#[derive(Default)]
pub(super) struct Debts {
    debts: Vec<Debt>,
    /// The members that may have come to owe for several tenants.
    mixed: u128,
    /// The members whose strays may still be on their way.
    straying: u128,
    /// Software last did something that may end debts in this cycle.
    pardoned: u64,
}

struct Debt {
    member: usize,
    tenant: Tenant,
    /// When its request began to come in, and when that was seen to have ended.
    began: u64,
    since: u64,
    is_sure: bool,
    /// The answer has come in, and may not have arrived.
    is_paid: bool,
}

/// A request that has timed out, or may have.
pub(super) struct Lapse {
    pub tenant: Tenant,
    pub began: u64,
    /// The members that may have been missing, those that surely were, and those that have answered.
    pub possible: u128,
    pub sure: u128,
    pub answered: u128,
}

/// For each tenant, the members that may be suspect.
#[derive(Default)]
pub(super) struct Suspicion {
    by_tenant: Vec<(Tenant, u128)>,
    mixed: u128,
}

impl Suspicion {
    pub fn add(&mut self, tenant: Tenant, members: u128) {
        let others = self.by_tenant.iter().filter(|each| each.0 != tenant);
        self.mixed |= members & others.fold(0, |all, each| all | each.1);
        match self.by_tenant.iter_mut().find(|each| each.0 == tenant) {
            Some(own) => own.1 |= members,
            None => self.by_tenant.push((tenant, members)),
        }
    }

    pub fn of(&self, tenant: Tenant) -> u128 {
        let own = self.by_tenant.iter().find(|each| each.0 == tenant).map_or(0, |each| each.1);
        own | self.mixed & self.of_any()
    }

    pub fn of_any(&self) -> u128 {
        self.by_tenant.iter().fold(0, |all, each| all | each.1)
    }
}

impl Debts {
    pub fn is_empty(&self) -> bool {
        self.debts.is_empty()
    }

    /// The upper bound, to which the caller adds the time-outs that it has yet to see.
    pub fn suspicion(&self) -> Suspicion {
        let mut suspicion = Suspicion { mixed: self.mixed, ..Suspicion::default() };
        self.debts.iter().for_each(|debt| suspicion.add(debt.tenant, 1 << debt.member));
        suspicion
    }

    /// A member stays suspect for all tenants until it owes nothing.
    pub fn remember(&mut self, suspicion: &Suspicion) {
        self.mixed = suspicion.mixed & suspicion.of_any();
    }

    /// The members that are surely suspect, each with the tenant, the cycle since which, and when
    /// its request began. That holds only if no port has been cut off since then.
    pub fn sure(&self) -> impl Iterator<Item = (usize, Tenant, u64, u64)> {
        let sure = self.debts.iter().filter(|debt| debt.is_sure);
        sure.map(|debt| (debt.member, debt.tenant, debt.since, debt.began))
    }

    pub fn incur(&mut self, lapse: Lapse, cycle: u64) {
        let Lapse { tenant, began, possible, sure, answered } = lapse;
        let sure = if began > self.pardoned { sure & !self.straying } else { 0 };
        self.debts.extend(set_bits(possible).map(|member| Debt {
            member,
            tenant,
            began,
            since: cycle,
            is_sure: has_bit(sure, member),
            is_paid: has_bit(answered, member),
        }));
    }

    pub fn take_stray(&mut self, member: usize, tenant: Tenant) {
        self.straying |= 1 << member;
        let may_pay_any = has_bit(self.mixed, member);
        let mut own = Vec::from_iter(self.debts.iter_mut().filter(|debt| debt.member == member));
        own.sort_by_key(|debt| (debt.tenant != tenant, !debt.is_sure));
        let is_payable = |debt: &Debt| debt.tenant == tenant || may_pay_any;
        if let Some(debt) = own.iter_mut().find(|debt| debt.is_sure && is_payable(debt)) {
            debt.is_sure = false;
        }
        if let Some(debt) = own.iter_mut().find(|debt| !debt.is_paid && debt.tenant == tenant) {
            debt.is_paid = true;
        }
    }

    /// Every answer so far has arrived.
    pub fn settle(&mut self) {
        self.straying = 0;
        self.debts.retain(|debt| !debt.is_paid);
    }

    /// `members` have been seen not to be suspect for `tenant`, at some time after `cycle`.
    pub fn acquit(&mut self, members: u128, tenant: Tenant, cycle: u64) {
        self.debts.retain(|debt| {
            !(has_bit(members, debt.member) && debt.tenant == tenant && debt.since < cycle)
        });
    }

    /// `members` owe nothing.
    pub fn cancel(&mut self, members: u128) {
        self.debts.retain(|debt| !has_bit(members, debt.member));
    }

    /// Any debt may end by `cycle`, and a request that began by then may leave none.
    pub fn doubt(&mut self, cycle: u64) {
        self.pardoned = cycle;
        self.debts.iter_mut().for_each(|debt| debt.is_sure = false);
    }
}
