use crate::ecc::{FAILED, HALTED, Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::Memory;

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
use super::records::{OpeningOut, SLOT_BITS, StampSize};
use super::roll_call::Roll;
use super::settings::{Neighbour, Settings};
use super::stopwatch::Stopwatch;
use super::tally::Tally;
use super::tenancies::Tenancies;
use super::walker::Walker;
use crate::common::{StreamIn, StreamOut};
use crate::crossbar::MulticastOut;
use crate::fields::{BootFields, Fault, Flit, HeaderFields, OK, PortNumber, Summary, cause};
use crate::management::{Access, Reply, Seed};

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
    /// One, in a chip with isolation.
    tenancies: Vec<Tenancies>,
    audit: Vec<Audit>,
    has_halted: Reg<Bit>,
    halted: Signal<Local, Bit>,
    _ecc: bool,
    _audits: bool,
    _isolates: bool,
}

impl Engine {
    pub fn new(config: &Config, size: StampSize) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        let [ecc, audits, isolates] =
            [Feature::Ecc, Feature::Supervision, Feature::Isolation].map(|each| config.has(each));
        let records = Protection::new(ecc, Memory::Records);
        Self {
            roll: Roll::new(ports),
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
            tenancies: many(isolates.into(), || Tenancies::new(config.tenants())),
            audit: many(audits.into(), || Audit::new(ports, slots, records)),
            _ecc: ecc,
            _audits: audits,
            _isolates: isolates,
            ..Self::default()
        }
    }
}

/// Has a port's group requests copied to their members, and merges or reduces the answers.
#[exportable]
impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_halted);
        clock!(
            self, clock, settings, intake, opener, walker, outlet, collector, tally, closer, folder
        );
        clock!(self, clock, debts, outgoing, patience, stopwatch);
        self.halted.next = self._ecc && self.has_halted.q.val();
        self.intake.upset.next = self.upset.val();
        self.collector.upset.next = self.upset.val();
        self.tally.upset.next = self.upset.val();
        self.closer.upset.next = self.upset.val();
        self.health.next = self.intake.health.val()
            | self.collector.health.val()
            | self.tally.health.val()
            | self.closer.health.val();

        self.settings.access.next = self.access.val();
        self.opener.access.next = self.access.val();
        self.walker.access.next = self.access.val();
        self.debts.access.next = self.access.val();
        self.reply.next = self.settings.reply.val()
            | self.debts.reply.val()
            | self.opener.reply.val()
            | self.walker.reply.val();
        self.neighbour.next = self.settings.neighbour.val();
        self.settings.timed_out.next = self.closer.timed_out.val() | self.closer.shunned.val();
        self.settings.stray.next = self.collector.stray.val();
        self.refused.next = self.closer.refused.val();
        self.reduced.next = self.closer.released.val() & self.closer.released_reduction.val();

        self.intake.is_header.next = self.is_header.val();
        self.intake.flit.next = self.flit.val();
        self.intake.seed.next = self.seed.val();
        self.intake.queued.next = self.queued.val();
        self.intake.ready.next = self.opener.opening.valid.val();

        self.opener.number.next = self.number.val();
        self.opener.neighbour.next = self.settings.neighbour.val();
        self.opener.limit.next = self.settings.limit.val();
        self.opener.era.next = self.closer.era.val();
        self.opener.boot.next = self.settings.boot.val();
        self.opener.cycle.next = self.stopwatch.cycle.val();
        self.opener.valid.next = self.intake.valid.val();
        self.opener.request.next = self.intake.request.val();
        self.opener.addressing.next = self.intake.addressing.val();
        self.opener.may_open.next = self.walker.ready.val();
        self.opener.released.next = self.closer.released.val();
        self.opener.released_reduction.next = self.closer.released_reduction.val();
        self.opener.released_lines.next = self.closer.released_lines.val();
        OpeningOut::join(&mut self.opener.opening, &mut self.walker.opening);
        OpeningOut::join(&mut self.opener.opening, &mut self.collector.opening);
        OpeningOut::join(&mut self.opener.opening, &mut self.closer.opening);

        self.multicast.divert.next = self.queued.val();
        self.multicast.ticket.next = self.walker.done.val() & !self.halted.val();
        self.multicast.halted.next = self.halted.val();
        self.multicast.outputs.next = self.walker.outputs.val();
        self.multicast.stamp.next = self.walker.stamp.val();

        StreamIn::link(&mut self.from_plane, &mut self.outlet.from_plane);
        StreamOut::link(&mut self.rsp_out, &mut self.outlet.out);
        self.outlet.reserve.next = self.closer.responds.val();
        self.outlet.header.next = self.closer.header.val();
        self.outlet.result_valid.next = self.folder.result_valid.val() & !self.halted.val();
        self.outlet.result_poison.next = self.folder.poison.val();
        self.outlet.result.next = self.folder.result.val();

        self.collector.valid.next = self.outlet.answer_valid.val();
        self.collector.is_header.next = self.outlet.answer_is_header.val();
        self.collector.beat.next = self.outlet.answer.val();
        self.collector.odd_boot.next = self.settings.boot.val().get_value_odd().any();
        self.collector.waits.next = self.tally.waits.val();
        self.collector.answered.next = self.tally.answered.val();

        self.tally.open.next = self.walker.done.val() & (self.walker.status.val() == OK);
        self.tally.opened_slot.next = self.walker.stamp.val().sequence.get_bits::<SLOT_BITS>(0);
        self.tally.lookup.next = self.collector.lookup.val();
        self.tally.looked_up_slot.next = self.collector.slot.val();
        self.tally.record.next = self.collector.record.val();
        self.tally.member.next = self.collector.member.val();
        self.tally.status.next = self.collector.status.val();
        self.tally.close.next = self.closer.responds.val();
        self.tally.advance.next = self.closer.released.val();

        self.closer.walked.next = self.walker.done.val();
        self.closer.walk_status.next = self.walker.status.val();
        self.closer.cycle.next = self.stopwatch.cycle.val();
        self.closer.timeout.next = self.settings.timeout.val();
        self.closer.answered.next = self.tally.oldest_answered.val();
        self.closer.gains_answer.next = self.tally.oldest_gains.val();
        self.closer.answers_status.next = self.tally.oldest_status.val();
        self.closer.has_room.next = self.outlet.has_room.val();

        self.debts.released.next = self.closer.released.val();
        self.debts.timed_out.next = self.closer.timed_out.val();
        self.debts.missing.next = self.closer.missing.val();
        self.debts.oldest_tenant.next = self.closer.tenant.val();
        self.closer.suspects.next = self.debts.oldest_suspects.val();
        self.debts.walking_tenant.next = self.walker.tenant.val();
        self.walker.suspects.next = self.debts.walking_suspects.val();
        self.debts.payment.next = self.collector.payment.val();
        self.outgoing.opens.next = self.opener.opening.valid.val();
        self.outgoing.leaves.next = self.multicast.leaves.val();
        self.outgoing.addressed.next = self.walker.addressed.val();
        self.debts.gone.next = self.roll.gone.val() & !self.outgoing.members.val();
        self.debts.walks.next = self.closer.walks.val();
        if self._isolates {
            self.tenancies[0].clock.next = self.clock.val();
            self.tenancies[0].access.next = self.access.val();
            self.tenancies[0].stores.next = self.walker.stores_partition.val();
            self.tenancies[0].stores_ports.next = self.walker.stores_ports.val();
            self.tenancies[0].tenant.next = self.closer.tenant.val();
            self.debts.oldest_has_ports.next = self.tenancies[0].has_ports.val();
            self.debts.emptied.next = self.tenancies[0].emptied.val();
            self.debts.emptied_tenant.next = self.tenancies[0].written.val();
        } else {
            self.debts.oldest_has_ports.next = true;
            self.debts.emptied.next = false;
            self.debts.emptied_tenant.next = 0.into();
        }

        self.stopwatch.output_stalls.next = self.rsp_out.tvalid.val() & !self.rsp_out.tready.val();
        self.stopwatch.faces_switch.next =
            self.neighbour.val().valid & self.neighbour.val().is_switch;
        self.stopwatch.awaits_switch.next = self.patience.lasts.val();
        self.stopwatch.has_requests.next = self.opener.held.val().any();
        self.stopwatch.addressed.next = self.walker.addressed.val();
        self.stopwatch.blocked.next = self.roll.blocked.val();
        self.stopwatch.queued.next = self.queued.val();
        self.stopwatch.ticket.next = self.walker.done.val();
        self.stopwatch.level.next = self.multicast.level.val();

        self.patience.output_stalls.next = self.stopwatch.output_stalls.next;
        self.patience.minds_silence.next = self.settings.timeout_is_set.val();
        self.patience.timeout.next = self.settings.timeout.val();
        self.patience.is_waiting.next = self.closer.is_waiting.val();
        self.patience.missing.next = self.closer.missing.val();
        self.patience.has_ports.next = self.debts.oldest_has_ports.next;
        self.patience.released.next = self.closer.released.val();
        self.patience.slots_held.next = self.opener.held.val();
        self.patience.switches.next = self.roll.switches.val();
        self.patience.busy.next = self.roll.busy.val();
        self.patience.trunk_fails.next = self.roll.trunk_fails.val();
        self.closer.is_patient.next = self.patience.lasts.val();

        self.folder.store.next = self.collector.store.val();
        self.folder.store_line.next = self.collector.line.val();
        self.folder.store_position.next = self.collector.position.val();
        self.folder.data.next = self.collector.data.val();
        self.folder.step.next = self.closer.step.val();
        self.folder.line.next = self.closer.line.val();
        self.folder.header.next = self.closer.header.val();

        if self._audits {
            self.audit[0].clock.next = self.clock.val();
            self.audit[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.audit[0].health.val();
            self.audit[0].queued.next = self.queued.val();
            self.audit[0].header.next = self.header.val();
            self.audit[0].responds.next = self.closer.responds.val();
            self.audit[0].refused.next = self.closer.refused.val();
            self.audit[0].timed_out.next = self.closer.timed_out.val();
            self.audit[0].missing.next = self.closer.missing.val();
            self.audit[0].status.next = self.closer.header.val().get_value_status();
            self.fault.next = self.audit[0].fault.val();
            self.idle.next =
                self.halted.val() | (self.audit[0].idle.val() & self.outlet.idle.val());
        } else {
            self.fault.next.header = 0.into();
            self.fault.next.cause = cause::NONE.into();
            self.idle.next = false;
        }

        self.has_halted.d.next = self.halted.val() | (self.health.val() & FAILED).any();
        if self.halted.val() {
            self.health.next = HALTED.into();
        }
        self.opener.upset.next = self.upset.val();
        self.walker.upset.next = self.upset.val();
        self.outlet.upset.next = self.upset.val();
        self.folder.upset.next = self.upset.val();
        self.health.next = self.health.val()
            | self.opener.health.val()
            | self.walker.health.val()
            | self.outlet.health.val()
            | self.folder.health.val();
    }
}
