use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::registers::WORDS_PER_SET;

use super::debtors::Debtors;
use super::records::Payment;
use crate::common::{Counters, count_width};
use crate::fields::{TableFields, Tenant};
use crate::management::{Access, DONE, Reply, number};

const WORD_BITS: usize = clog2(WORDS_PER_SET);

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
    reset_member: Signal<Local, Word>,
    owing: Signal<Local, Word>,
    payer: Signal<Local, Word>,
    offset: Signal<Local, Word>,
    _ports: usize,
    _owed_width: usize,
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
            _ports: ports,
            _owed_width: count_width(most_owed),
            ..Self::default()
        }
    }
}

/// What each member owes, and for which tenant that makes it suspect.
#[exportable]
impl Logic for Debts {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mixed, has_released, has_timed_out);
        clock!(self, clock, owed, grace, debtors);
        self.has_released.d.next = self.released.val();
        self.has_timed_out.d.next = self.timed_out.val();
        self.debtors.sought[OLDEST].next = self.oldest_tenant.val();
        self.debtors.sought[WALKING].next = self.walking_tenant.val();
        self.debtors.sought[PAYING].next = self.payment.val().tenant;
        self.debtors.sought[EMPTIED].next = self.emptied_tenant.val();
        self.oldest_suspects.next =
            self.owed.positive.val() & (self.mixed.q.val() | self.debtors.found[OLDEST].val());
        self.walking_suspects.next =
            self.owed.positive.val() & (self.mixed.q.val() | self.debtors.found[WALKING].val());

        self.reset_member.next = bit_cast_to(0, self._ports).replace_bit(
            self.access.val().data.get_value_member().index(),
            self.access.val().write & (self.access.val().register.index() == number::MEMBER_RESET),
        );
        self.grace.load.next = self.gone.val() | self.reset_member.val();
        self.grace.value.next = self.walks.val();
        self.grace.up.next = bit_cast_to(0, self._ports);
        self.grace.down.next = bit_cast_to(0, self._ports);
        if self.has_released.q.val() {
            self.grace.down.next = !self.grace.load.next;
        }

        self.owed.value.next = bit_cast_to(0, self._owed_width);
        self.owed.load.next = self.grace.load.next;
        self.owed.up.next = bit_cast_to(0, self._ports);
        if self.has_timed_out.q.val() & self.oldest_has_ports.val() {
            self.owed.up.next =
                self.missing.val() & !self.owed.load.next & !self.grace.positive.val();
        }
        if self.emptied.val() {
            self.owed.load.next =
                self.owed.load.next | (self.debtors.found[EMPTIED].val() & !self.mixed.q.val());
        }
        self.owing.next = self.owed.positive.val() & !self.owed.load.next;
        self.debtors.members.next = self.owed.up.next & !self.owing.val();
        self.debtors.tenant.next = self.oldest_tenant.val();
        self.mixed.d.next = self.owing.val()
            & (self.mixed.q.val() | (self.owed.up.next & !self.debtors.found[OLDEST].val()));

        self.payer.next = bit_cast_to(0, self._ports)
            .replace_bit(self.payment.val().member.index(), self.payment.val().valid);
        self.owed.down.next = self.payer.val()
            & self.owing.val()
            & (self.mixed.q.val() | self.debtors.found[PAYING].val());
        if self.payment.val().tenant == self.oldest_tenant.val() {
            self.owed.down.next = self.owed.down.next | (self.payer.val() & self.owed.up.next);
        }

        self.offset.next =
            bit_cast_to(self.access.val().entry.get_bits::<WORD_BITS>(0), clog2(MAX_PORTS)) << 5;
        self.reply.next = 0.into();
        if self.access.val().read & (self.access.val().register.index() == number::SUSPECTS) {
            self.reply.next =
                self.owed.positive.val().get_bits::<33>(self.offset.val().index()) | DONE;
        }
    }
}
