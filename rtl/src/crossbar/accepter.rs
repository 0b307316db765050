use super::ageing::Ageing;
use super::crosspoints::ToOutputs;
use super::multicast_bundles::{MulticastGrants, MulticastRequests};
use super::records::{LONE, Queues, QueuesOut, SEVERAL, Span};
use super::turns::Turns;
use crate::common::FastArbiter;
use crate::prelude::*;

/// One input's part of the scheduler. It asks every output for which it has a packet. While it is not
/// busy it takes one grant in round-robin order, or else all those for its multicast packet.
#[derive(Default, LogicBlock, Simulate)]
pub struct Accepter {
    pub clock: Signal<In, ClockReset>,
    pub outputs: ToOutputs,
    pub queues: Queues,
    pub multicast: Option<MulticastGrants>,
    /// While it stays busy: it will in the next cycle too.
    pub goes_on: Signal<In, Bit>,
    /// It asks for nothing from the next cycle on.
    pub halted: Signal<In, Bit>,
    /// It asks an output, or is matched.
    pub is_at_work: Signal<Out, Bit>,
    ageing: Ageing,
    arbiter: FastArbiter,
    turns: Option<Turns>,
    lone: Reg<Word>,
    long: Reg<Word>,
    /// The same outputs, by the kind of packet whose turn it is.
    for_unicast: Reg<Word>,
    for_multicast: Reg<Word>,
    /// The queues whose first packet has two flits or more, and three or more.
    with_second: DataReg<Word>,
    with_third: DataReg<Word>,
    multicast_span: DataReg<Span>,
    accepted: Reg<Word>,
    busy: Reg<Bit>,
    stays_busy: Reg<Bit>,
}

impl Accepter {
    pub fn new(ports: usize, multicast: bool) -> Self {
        Self {
            outputs: ToOutputs::new(ports),
            queues: QueuesOut::new(ports).into(),
            multicast: multicast.then(|| MulticastRequests::new(ports).into()),
            ageing: Ageing::new(ports),
            arbiter: FastArbiter::new(ports),
            turns: multicast.then(|| Turns::new(ports)),
            lone: Reg::zeroed(ports),
            long: Reg::zeroed(ports),
            for_unicast: Reg::zeroed(ports),
            for_multicast: Reg::zeroed(ports),
            with_second: DataReg::data(ports),
            with_third: DataReg::data(ports),
            accepted: Reg::zeroed(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Accepter {
    fn update(&mut self) {
        let ports = self.accepted.width();
        self.outputs.lone.next = self.lone.q.val();
        self.outputs.long.next = self.long.q.val();
        self.outputs.accepted.next = self.accepted.q.val();
        self.outputs.busy.next = self.busy.q.val();
        self.outputs.stays_busy.next = self.stays_busy.q.val();

        let is_idle = !self.busy.q.val() & !gather!(multicast.withdrawn);
        let multicast_wins = gather!(turns.multicast_wins);
        // Whether unicast may go on is known late, so that stands behind the arbiter.
        let may_take = is_idle & !multicast_wins;
        self.arbiter.req.next = self.outputs.grants.val() & self.for_unicast.q.val();
        self.arbiter.ready.next = may_take & self.arbiter.valid.val();
        let chosen = self.arbiter.grant.val();
        let taken = chosen.only_if(may_take);
        self.queues.chosen.next = chosen;
        self.queues.chosen_number.next = self.arbiter.index.val();
        self.queues.taken.next = taken;
        self.queues.takes.next = self.arbiter.ready.next;
        self.accepted.d.next = taken;
        self.busy.d.next =
            self.stays_busy.q.val() | (may_take & (chosen & self.with_second.q.val()).any());
        self.stays_busy.d.next = (self.stays_busy.q.val() & self.goes_on.val())
            | (may_take & (chosen & self.with_third.q.val()).any());

        // What each output will be asked with in the next cycle.
        let span_low = self.queues.span_low.val();
        let span_high = self.queues.span_high.val();
        self.with_second.d.next = span_high;
        self.with_third.d.next = span_high & span_low;
        let mut for_unicast = span_low | span_high;
        let mut for_multicast = Word::zero(ports);
        let mut is_long = span_high;
        if let (Some(multicast), Some(turns)) = (&mut self.multicast, &mut self.turns) {
            turns.is_idle.next = is_idle;
            turns.unicast_grants.next = self.arbiter.req.next;
            turns.multicast_grants.next = self.outputs.grants.val() & self.for_multicast.q.val();
            turns.unicast_taken.next = taken;
            multicast.served.next = turns.multicast_grants.next.only_if(multicast_wins);
            multicast.takes.next =
                multicast_wins | (multicast.withdrawn.val() & !self.busy.q.val());
            self.accepted.d.next |= multicast.served.val();
            self.busy.d.next |= multicast.takes.val() & (self.multicast_span.q.val() > LONE);
            self.stays_busy.d.next |=
                multicast.takes.val() & (self.multicast_span.q.val() == SEVERAL);

            self.multicast_span.d.next = multicast.span.val();
            for_multicast = multicast.owed.val() & (turns.multicast_is_due.val() | !for_unicast);
            for_unicast &= !for_multicast;
            is_long = (is_long & for_unicast) | for_multicast.only_if(multicast.span.val() > LONE);
        }

        self.ageing.asked.next = self.for_unicast.q.val() | self.for_multicast.q.val();
        self.ageing.served.next = self.accepted.d.next;
        // An output repeats its grant for an overdue packet, and has no room for a second one.
        let may_ask =
            (!(self.accepted.d.next & self.ageing.overdue.val())).only_if(!self.halted.val());
        self.for_unicast.d.next = for_unicast & may_ask;
        self.for_multicast.d.next = for_multicast & may_ask;
        let asked = (for_unicast | for_multicast) & may_ask;
        self.lone.d.next = asked & (self.ageing.coming.val() | !is_long);
        self.long.d.next = asked & (self.ageing.coming.val() | is_long);

        self.is_at_work.next = self.ageing.asked.next.any() | !is_idle;
        self.with_second.matters_if(true);
        self.with_third.matters_if(true);
        self.multicast_span
            .matters_if(self.for_multicast.q.val().any() | gather!(multicast.withdrawn));
    }
}
