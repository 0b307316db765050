use super::audit::Audit;
use super::closer::Closer;
use super::collector::Collector;
use super::debts::Debts;
use super::intake::Intake;
use super::opener::Opener;
use super::outgoing::Outgoing;
use super::outlet::Outlet;
use super::patience::Patience;
use super::rationer::Rationer;
use super::records::{FromPort, SLOT_BITS, StampSize, ToFolder};
use super::roll_call::{Roll, RollOut};
use super::settings::Settings;
use super::stopwatch::Stopwatch;
use super::tally::Tally;
use super::tenancies::Tenancies;
use super::walker::Walker;
use crate::crossbar::{MulticastOut, PlaneSize};
use crate::prelude::*;
use crate::registers::{Seed, Window};

/// Serves the group requests that come in at one port: each gets exactly one response, in order.
/// If one of its records cannot be corrected, it sends no further copy or response.
#[derive(Default, LogicBlock, Simulate)]
pub struct Engine {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub seed: Signal<In, Seed>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub port: FromPort,
    pub roll: Roll,
    pub multicast: MulticastOut,
    pub folder: ToFolder,
    pub from_plane: StreamIn,
    pub rsp_out: StreamOut,
    pub injection: Signal<In, Injection>,
    pub health: Signal<Out, Health>,
    window: Window,
    settings: Settings,
    stopwatch: Stopwatch,
    intake: Intake,
    opener: Opener,
    walker: Walker,
    rationer: Rationer,
    outlet: Outlet,
    collector: Collector,
    tally: Tally,
    closer: Closer,
    debts: Debts,
    outgoing: Outgoing,
    patience: Patience,
    tenancies: Option<Tenancies>,
    audit: Option<Audit>,
    has_ticket: Reg<Bit>,
    ticket_outputs: DataReg<Word>,
    ticket_stamp: DataReg<Stamp>,
    has_reduced: Reg<Bit>,
    was_idle: Reg<Bit>,
    responses_moved: Reg<Bit>,
    has_halted: Reg<Bit>,
    reported: Reg<Health>,
    lookout: Option<Lookout>,
    _ecc: bool,
}

impl Engine {
    pub fn new(config: &Config, size: StampSize) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        let [ecc, audits, isolates] =
            [Feature::Ecc, Feature::Supervision, Feature::Isolation].map(|each| config.has(each));
        let records = Protection::of(config, Memory::Records);
        let queued = PlaneSize::of(config, Class::Request).multicast_packets();
        Self {
            roll: RollOut::new(ports).into(),
            multicast: MulticastOut::new(ports),
            settings: Settings::new(config),
            stopwatch: Stopwatch::new(config),
            intake: Intake::new(queued, records),
            opener: Opener::new(config, size),
            walker: Walker::new(config),
            rationer: Rationer::new(ports, records),
            ticket_outputs: DataReg::data(ports),
            outlet: Outlet::new(Protection::of(config, Memory::Outputs)),
            collector: Collector::new(config, size, records),
            tally: Tally::new(ports, slots, records),
            closer: Closer::new(config, size, records),
            debts: Debts::new(config, slots),
            outgoing: Outgoing::new(ports),
            patience: Patience::new(ports, slots),
            tenancies: isolates.then(|| Tenancies::new(config.tenants())),
            audit: audits.then(|| Audit::new(ports, queued + slots, records)),
            lookout: Lookout::near_pins(config),
            _ecc: ecc,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Engine {
    fn update(&mut self) {
        let upset = self.injection.val().upset();
        share!(upset = upset =>
            intake, opener, walker, rationer, outlet, collector, tally, closer, audit);
        share!(number, access, reply => window);
        let access = self.window.own_access.val();
        share!(access = access => settings, opener, walker, debts, tenancies);
        self.window.own_reply.next =
            gather!(settings.reply, opener.reply, walker.reply, debts.reply);

        let halted = self._ecc && self.has_halted.q.val();
        let of_records = gather!(intake.health, rationer.health, collector.health)
            | gather!(tally.health, closer.health, audit.health);
        self.has_halted.d.next = halted | (of_records & FAILED).any();
        self.reported.d.next = if halted { HALTED.into() } else { of_records };
        self.reported.d.next |= gather!(opener.health, walker.health, outlet.health);
        share!(provoked = self.injection.val().alarms.get_bit(0) => lookout);
        self.health.next = self.reported.q.val().replace_bit(UPSET_BIT, gather!(lookout.is_upset));

        let outcome = self.closer.outcome.val();
        let neighbour = self.settings.neighbour.val();
        self.port.neighbour.next = neighbour;
        self.settings.timed_out.next = outcome.timed_out | outcome.shunned;
        self.settings.stray.next = self.collector.stray.val();
        self.port.refused.next = outcome.refused;
        self.has_reduced.d.next = self.closer.released.val() & self.closer.released_reduction.val();
        self.port.reduced.next = self.has_reduced.q.val();

        share!(port.is_header, port.flit, port.queued, seed => intake);
        self.intake.ready.next = self.opener.opening.is_booked.val();
        share!(number, settings.neighbour, settings.limit, settings.boot, stopwatch.cycle => opener);
        share!(intake.valid, intake.request, intake.addressing, rationer.gives_line => opener);
        share!(closer.era, closer.released, closer.released_reduction, closer.freed_lines => opener);
        self.opener.may_open.next = self.walker.ready.val();
        connect!(self.opener.opening => self.walker.opening);
        connect!(self.opener.opening => self.rationer.opening);
        connect!(self.opener.opening => self.collector.opening);
        connect!(self.opener.opening => self.closer.opening);

        let walked = self.walker.done.val();
        self.walker.suspects.next = self.debts.walking_suspects.val();
        share!(walker.has_pick, walker.pick, walker.outputs => rationer);
        share!(opener.has_line, opener.gives_last => rationer);
        self.rationer.walked.next = walked & self.walker.is_rationed.val();
        self.has_ticket.d.next = walked & !halted;
        if walked {
            self.ticket_outputs.d.next = self.walker.outputs.val();
            self.ticket_stamp.d.next = self.walker.stamp.val();
        }
        self.multicast.ticket.next = self.has_ticket.q.val();
        self.multicast.outputs.next = self.ticket_outputs.q.val();
        self.multicast.stamp.next = self.ticket_stamp.q.val();
        self.multicast.held_back.next = self.rationer.held_back.val();
        self.multicast.halted.next = halted;

        let responds = self.closer.step.val().is_header;
        connect!(self.from_plane => self.outlet.from_plane);
        connect!(self.outlet.out => self.rsp_out);
        share!(closer.header, folder.result, reserve = responds => outlet);
        self.outlet.result_valid.next = self.folder.result_valid.val() & !halted;
        self.outlet.result_poison.next = self.folder.poison.val();
        self.responses_moved.d.next = !self.outlet.holds_up.val();
        self.port.responses_move.next = self.responses_moved.q.val();

        self.collector.valid.next = self.outlet.answer_valid.val();
        self.collector.is_header.next = self.outlet.answer_is_header.val();
        self.collector.beat.next = self.outlet.answer.val();
        self.collector.odd_boot.next = self.settings.boot.val().odd().any();
        share!(tally.was_waiting, tally.waits, tally.answered, rationer.unbooked => collector);
        share!(collector.lookup, collector.record, collector.member, collector.status => tally);
        self.tally.looked_up_slot.next = self.collector.slot.val();
        self.tally.open.next = walked & (self.walker.status.val() == OK);
        self.tally.opened_slot.next = self.walker.stamp.val().sequence.get_bits::<SLOT_BITS>(0);
        self.tally.fetch.next = self.closer.fetch.val();
        self.tally.close.next = self.closer.responds.val();
        self.tally.advance.next = self.closer.released.val();

        share!(stopwatch.cycle, settings.timeout, outlet.has_room, walked = walked => closer);
        self.closer.walk_status.next = self.walker.status.val();
        self.closer.answered.next = self.tally.oldest_answered.val();
        self.closer.gains_answer.next = self.tally.oldest_gains.val();
        self.closer.answers_status.next = self.tally.oldest_status.val();
        self.closer.suspects.next = self.debts.oldest_suspects.val();
        self.closer.is_patient.next = self.patience.lasts.val();

        share!(closer.tenant, walker.stores, walker.stores_ports => tenancies);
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
        share!(port.queued, walker.addressed, roll.blocked, multicast.level => stopwatch);
        self.stopwatch.faces_switch.next = neighbour.valid & neighbour.is_switch;
        self.stopwatch.awaits_switch.next = self.patience.lasts.val();
        self.stopwatch.has_requests.next = self.opener.held.val().any();
        self.stopwatch.ticket.next = walked;
        self.stopwatch.is_rationed.next = self.rationer.is_giving.val();
        share!(settings.timeout, closer.is_waiting, closer.missing, closer.released => patience);
        share!(roll.switches, roll.busy, roll.trunk_fails, has_ports = has_ports => patience);
        self.patience.minds_silence.next = self.settings.timeout_is_set.val();
        self.patience.slots_held.next = self.opener.held.val();

        self.folder.store.next = self.collector.store.val();
        self.folder.store_line.next = self.collector.line.val();
        self.folder.store_position.next = self.collector.position.val();
        self.folder.data.next = self.collector.data.val();
        self.folder.step.next = self.closer.step.val();
        self.folder.line.next = self.closer.line.val();
        self.folder.header.next = self.closer.header.val();

        share!(port.queued, port.header, port.fault, closer.missing, responds = responds => audit);
        share!(refused = outcome.refused, timed_out = outcome.timed_out => audit);
        share!(status = self.closer.header.val().status() => audit);
        self.was_idle.d.next =
            self.audit.is_some() && halted | (gather!(audit.idle) & self.outlet.idle.val());
        self.port.idle.next = self.was_idle.q.val();

        self.ticket_outputs.matters_if(self.has_ticket.q.val());
        self.ticket_stamp.matters_if(self.has_ticket.q.val());
    }
}
