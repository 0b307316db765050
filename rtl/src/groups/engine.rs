use super::audit::Audit;
use super::closer::Closer;
use super::collector::Collector;
use super::debts::Debts;
use super::folder::Folder;
use super::intake::Intake;
use super::opener::Opener;
use super::outgoing::Outgoing;
use super::outlet::Outlet;
use super::patience::Patience;
use super::records::{SLOT_BITS, StampSize};
use super::roll_call::{Roll, RollOut};
use super::settings::{Neighbour, Settings};
use super::stopwatch::Stopwatch;
use super::tally::Tally;
use super::tenancies::Tenancies;
use super::walker::Walker;
use crate::crossbar::MulticastOut;
use crate::prelude::*;
use crate::registers::Seed;

/// Serves the group requests that come in at one port: each gets exactly one response, in order.
/// If one of its records cannot be corrected, it sends no further copy or response.
#[derive(Default, LogicBlock, Simulate)]
pub struct Engine {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub seed: Signal<In, Seed>,
    /// With `read` and `write` low unless it is for this port.
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub neighbour: Signal<Out, Neighbour>,
    pub roll: Roll,
    /// The port's requests, on their way into its buffer.
    pub is_header: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    /// With a last flit: the packet is a group request, and is kept.
    pub queued: Signal<In, Bit>,
    /// With `queued`: that request's header.
    pub header: Signal<In, Summary>,
    pub multicast: MulticastOut,
    /// High once for each request that is refused.
    pub refused: Signal<Out, Bit>,
    /// High once at the end of each load-reduce.
    pub reduced: Signal<Out, Bit>,
    // These two count only in a chip with supervision:
    pub fault: Signal<Out, Fault>,
    /// Every request that was queued has had its response taken.
    pub idle: Signal<Out, Bit>,
    pub from_plane: StreamIn,
    pub rsp_out: StreamOut,

    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    settings: Settings,
    stopwatch: Stopwatch,
    intake: Intake,
    opener: Opener,
    walker: Walker,
    outlet: Outlet,
    collector: Collector,
    tally: Tally,
    closer: Closer,
    folder: Folder,
    debts: Debts,
    outgoing: Outgoing,
    patience: Patience,
    tenancies: Option<Tenancies>,
    audit: Option<Audit>,
    has_halted: Reg<Bit>,
    _ecc: bool,
}

impl Engine {
    pub fn new(config: &Config, size: StampSize) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        let [ecc, audits, isolates] =
            [Feature::Ecc, Feature::Supervision, Feature::Isolation].map(|each| config.has(each));
        let records = Protection::new(ecc, Memory::Records);
        Self {
            roll: RollOut::new(ports).into(),
            multicast: MulticastOut::new(ports),
            settings: Settings::new(config),
            stopwatch: Stopwatch::new(config),
            intake: Intake::new(records),
            opener: Opener::new(config, size),
            walker: Walker::new(config),
            outlet: Outlet::new(Protection::new(ecc, Memory::Outputs)),
            collector: Collector::new(config, size, records),
            tally: Tally::new(ports, slots, records),
            closer: Closer::new(config, size, records),
            folder: Folder::new(config),
            debts: Debts::new(config, slots),
            outgoing: Outgoing::new(ports),
            patience: Patience::new(ports, slots),
            tenancies: isolates.then(|| Tenancies::new(config.tenants())),
            audit: audits.then(|| Audit::new(ports, slots, records)),
            _ecc: ecc,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Engine {
    fn update(&mut self) {
        share!(upset => intake, opener, walker, outlet, collector, tally, closer, folder, audit);
        share!(access, reply => settings, opener, walker, debts);
        let halted = self._ecc && self.has_halted.q.val();
        let of_records =
            gather!(intake.health, collector.health, tally.health, closer.health, audit.health);
        self.has_halted.d.next = halted | (of_records & FAILED).any();
        self.health.next = if halted { HALTED.into() } else { of_records };
        self.health.next |= gather!(opener.health, walker.health, outlet.health, folder.health);

        share!(neighbour => settings);
        self.settings.timed_out.next = self.closer.timed_out.val() | self.closer.shunned.val();
        self.settings.stray.next = self.collector.stray.val();
        self.refused.next = self.closer.refused.val();
        self.reduced.next = self.closer.released.val() & self.closer.released_reduction.val();

        share!(is_header, flit, seed, queued => intake);
        self.intake.ready.next = self.opener.opening.valid.val();

        share!(number, settings.neighbour, settings.limit, settings.boot, stopwatch.cycle => opener);
        share!(intake.valid, intake.request, intake.addressing => opener);
        share!(closer.era, closer.released, closer.released_reduction, closer.released_lines => opener);
        self.opener.may_open.next = self.walker.ready.val();
        connect!(self.opener.opening => self.walker.opening);
        connect!(self.opener.opening => self.collector.opening);
        connect!(self.opener.opening => self.closer.opening);

        self.walker.suspects.next = self.debts.walking_suspects.val();
        self.multicast.divert.next = self.queued.val();
        self.multicast.ticket.next = self.walker.done.val() & !halted;
        self.multicast.halted.next = halted;
        self.multicast.outputs.next = self.walker.outputs.val();
        self.multicast.stamp.next = self.walker.stamp.val();

        connect!(self.from_plane => self.outlet.from_plane);
        connect!(self.outlet.out => self.rsp_out);
        share!(closer.header, folder.result => outlet);
        self.outlet.reserve.next = self.closer.responds.val();
        self.outlet.result_valid.next = self.folder.result_valid.val() & !halted;
        self.outlet.result_poison.next = self.folder.poison.val();

        self.collector.valid.next = self.outlet.answer_valid.val();
        self.collector.is_header.next = self.outlet.answer_is_header.val();
        self.collector.beat.next = self.outlet.answer.val();
        self.collector.odd_boot.next = self.settings.boot.val().odd().any();
        share!(tally.waits, tally.answered => collector);

        share!(collector.lookup, collector.record, collector.member, collector.status => tally);
        self.tally.looked_up_slot.next = self.collector.slot.val();
        self.tally.open.next = self.walker.done.val() & (self.walker.status.val() == OK);
        self.tally.opened_slot.next = self.walker.stamp.val().sequence.get_bits::<SLOT_BITS>(0);
        self.tally.close.next = self.closer.responds.val();
        self.tally.advance.next = self.closer.released.val();

        share!(stopwatch.cycle, settings.timeout, outlet.has_room => closer);
        self.closer.walked.next = self.walker.done.val();
        self.closer.walk_status.next = self.walker.status.val();
        self.closer.answered.next = self.tally.oldest_answered.val();
        self.closer.gains_answer.next = self.tally.oldest_gains.val();
        self.closer.answers_status.next = self.tally.oldest_status.val();
        self.closer.suspects.next = self.debts.oldest_suspects.val();
        self.closer.is_patient.next = self.patience.lasts.val();

        share!(access, closer.tenant, walker.stores, walker.stores_ports => tenancies);
        let has_ports = self.tenancies.is_none() || gather!(tenancies.has_ports);
        share!(closer.released, closer.timed_out, closer.missing, closer.walks, collector.payment => debts);
        self.debts.oldest_tenant.next = self.closer.tenant.val();
        self.debts.oldest_has_ports.next = has_ports;
        self.debts.walking_tenant.next = self.walker.tenant.val();
        self.debts.gone.next = self.roll.gone.val() & !self.outgoing.members.val();
        self.debts.emptied.next = gather!(tenancies.emptied);
        self.debts.emptied_tenant.next = gather!(tenancies.written);
        share!(multicast.leaves, walker.addressed => outgoing);
        self.outgoing.opens.next = self.opener.opening.valid.val();

        share!(output_stalls = self.rsp_out.stalls() => stopwatch, patience);
        share!(queued, walker.addressed, roll.blocked, multicast.level => stopwatch);
        self.stopwatch.faces_switch.next =
            self.neighbour.val().valid & self.neighbour.val().is_switch;
        self.stopwatch.awaits_switch.next = self.patience.lasts.val();
        self.stopwatch.has_requests.next = self.opener.held.val().any();
        self.stopwatch.ticket.next = self.walker.done.val();
        share!(settings.timeout, closer.is_waiting, closer.missing, closer.released => patience);
        share!(roll.switches, roll.busy, roll.trunk_fails, has_ports = has_ports => patience);
        self.patience.minds_silence.next = self.settings.timeout_is_set.val();
        self.patience.slots_held.next = self.opener.held.val();

        share!(collector.store, collector.data, closer.step, closer.line, closer.header => folder);
        self.folder.store_line.next = self.collector.line.val();
        self.folder.store_position.next = self.collector.position.val();

        share!(queued, header, fault, status = self.closer.header.val().status() => audit);
        share!(closer.responds, closer.refused, closer.timed_out, closer.missing => audit);
        self.idle.next =
            self.audit.is_some() && halted | (gather!(audit.idle) & self.outlet.idle.val());
    }
}
