use super::debtors::Debtors;
use super::records::Payment;
use crate::common::Counters;
use crate::prelude::*;

// Whose tenant is sought among the debtors'.
const OLDEST: usize = 0;
const WALKING: usize = 1;
const PAYING: usize = 2;
const EMPTIED: usize = 3;

/// Counts the answers that each member owes this home. A member that owes any gets no further copy
/// that such an answer could match, so none joins another request.
#[derive(Default, LogicBlock, Simulate)]
pub struct Debts {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// The oldest request ends. The next cycle's `missing` and `oldest_tenant` are still its own.
    pub released: Signal<In, Bit>,
    pub timed_out: Signal<In, Bit>,
    pub missing: Signal<In, Word>,
    pub oldest_tenant: Signal<In, Tenant>,
    pub oldest_has_ports: Signal<In, Bit>,
    pub oldest_suspects: Signal<Out, Word>,
    pub walking_tenant: Signal<In, Tenant>,
    pub walking_suspects: Signal<Out, Word>,
    /// A cycle after its answer was found to be a stray, so never ahead of the debt.
    pub payment: Signal<In, Payment>,
    // What ends debts:
    /// These members cannot be reached, and no copy for them is under way.
    pub gone: Signal<In, Word>,
    pub emptied: Signal<In, Bit>,
    pub emptied_tenant: Signal<In, Tenant>,
    /// The requests that hold a slot, and have had their copies made or refused.
    pub walks: Signal<In, Word>,

    owed: Counters,
    /// How many requests are still to end whose copies were made before the member's debts were ended.
    grace: Counters,
    debtors: Debtors,
    /// These owe for several tenants, and so are suspect for all.
    mixed: Reg<Word>,
    has_released: Reg<Bit>,
    has_timed_out: Reg<Bit>,
}

impl Debts {
    pub fn new(config: &Config, slots: usize) -> Self {
        let ports = config.ports();
        // All slots may time out for a first tenant, and then once more for the others.
        let most_owed = 2 * slots;
        Self {
            missing: word(ports),
            oldest_suspects: word(ports),
            walking_suspects: word(ports),
            gone: word(ports),
            walks: word(count_width(slots)),
            owed: Counters::new(ports, most_owed),
            grace: Counters::new(ports, slots),
            debtors: Debtors::new(config, EMPTIED + 1),
            mixed: Reg::zeroed(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Debts {
    fn update(&mut self) {
        let ports = self.missing.width();
        let access = self.access.val();
        let payment = self.payment.val();
        let mixed = self.mixed.q.val();
        let in_debt = self.owed.positive.val();
        self.has_released.d.next = self.released.val();
        self.has_timed_out.d.next = self.timed_out.val();
        self.debtors.sought[OLDEST].next = self.oldest_tenant.val();
        self.debtors.sought[WALKING].next = self.walking_tenant.val();
        self.debtors.sought[PAYING].next = payment.tenant;
        self.debtors.sought[EMPTIED].next = self.emptied_tenant.val();
        self.oldest_suspects.next = in_debt & (mixed | self.debtors.found[OLDEST].val());
        self.walking_suspects.next = in_debt & (mixed | self.debtors.found[WALKING].val());

        let reset_member = Word::zero(ports)
            .replace_bit(access.data.member().index(), access.writes(number::MEMBER_RESET));
        let pardoned = self.gone.val() | reset_member;
        self.grace.load.next = pardoned;
        self.grace.value.next = self.walks.val();
        self.grace.up.next = Word::zero(ports);
        self.grace.down.next = (!pardoned).only_if(self.has_released.q.val());

        let has_debtors = self.has_timed_out.q.val() & self.oldest_has_ports.val();
        let incurring =
            (self.missing.val() & !pardoned & !self.grace.positive.val()).only_if(has_debtors);
        let cleared =
            pardoned | (self.debtors.found[EMPTIED].val() & !mixed).only_if(self.emptied.val());
        self.owed.value.next = Word::zero(self.owed.value.width());
        self.owed.load.next = cleared;
        self.owed.up.next = incurring;

        let owing = in_debt & !cleared;
        self.debtors.members.next = incurring & !owing;
        self.debtors.tenant.next = self.oldest_tenant.val();
        self.mixed.d.next = owing & (mixed | (incurring & !self.debtors.found[OLDEST].val()));

        let payer = Word::zero(ports).replace_bit(payment.member.index(), payment.valid);
        let pays_at_once = (payer & incurring).only_if(payment.tenant == self.oldest_tenant.val());
        self.owed.down.next =
            (payer & owing & (mixed | self.debtors.found[PAYING].val())) | pays_at_once;
        self.reply.next = access.reply(number::SUSPECTS, in_debt >> access.offset_in_set());
    }
}
