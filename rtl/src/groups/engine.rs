use crate::ecc::{FAILED, HALTED, Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::Memory;

use super::audit::Audit;
use super::closer::Closer;
use super::collector::Collector;
use super::folder::Folder;
use super::intake::Intake;
use super::opener::Opener;
use super::outlet::Outlet;
use super::records::{Cycle, OpeningOut, SLOT_BITS};
use super::settings::{Neighbour, Settings};
use super::tally::Tally;
use super::walker::Walker;
use crate::common::{StreamIn, StreamOut};
use crate::crossbar::MulticastOut;
use crate::fields::{Fault, Flit, HeaderFields, OK, PortNumber, Summary, cause};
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
    /// The port's requests, on their way into its buffer.
    pub is_header: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    /// With a last flit: the packet is a group request, and is kept.
    pub queued: Signal<In, Bit>,
    /// With `queued`: that request's header.
    pub header: Signal<In, Summary>,
    pub multicast: MulticastOut,
    /// High once for each request of which no copy is sent.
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
    cycle: Reg<Cycle>,
    intake: Intake,
    opener: Opener,
    walker: Walker,
    outlet: Outlet,
    collector: Collector,
    tally: Tally,
    closer: Closer,
    folder: Folder,
    audit: Vec<Audit>,
    has_halted: Reg<Bit>,
    halted: Signal<Local, Bit>,
    _ecc: bool,
    _audits: bool,
}

impl Engine {
    pub fn new(config: &Config) -> Self {
        let ecc = config.has(Feature::Ecc);
        let records = Protection::new(ecc, Memory::Records);
        Self {
            multicast: MulticastOut::new(config.ports()),
            settings: Settings::new(config),
            intake: Intake::new(records),
            opener: Opener::new(config),
            walker: Walker::new(config),
            outlet: Outlet::new(Protection::new(ecc, Memory::Outputs)),
            collector: Collector::new(config, records),
            tally: Tally::new(config.ports(), records),
            closer: Closer::new(config, records),
            folder: Folder::new(config),
            audit: many(config.has(Feature::Supervision).into(), || Audit::new(records)),
            _ecc: ecc,
            _audits: config.has(Feature::Supervision),
            ..Self::default()
        }
    }
}

/// Has a port's group requests copied to their members, and merges or reduces the answers.
#[exportable]
impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycle, has_halted);
        clock!(
            self, clock, settings, intake, opener, walker, outlet, collector, tally, closer, folder
        );
        self.cycle.d.next = self.cycle.q.val() + 1;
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
        self.reply.next =
            self.settings.reply.val() | self.opener.reply.val() | self.walker.reply.val();
        self.neighbour.next = self.settings.neighbour.val();
        self.settings.timed_out.next = self.closer.timed_out.val();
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
        self.opener.cycle.next = self.cycle.q.val();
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
        self.closer.cycle.next = self.cycle.q.val();
        self.closer.timeout.next = self.settings.timeout.val();
        self.closer.answered.next = self.tally.oldest_answered.val();
        self.closer.gains_answer.next = self.tally.oldest_gains.val();
        self.closer.answers_status.next = self.tally.oldest_status.val();
        self.closer.has_room.next = self.outlet.has_room.val();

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
