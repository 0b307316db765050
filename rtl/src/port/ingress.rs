use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, header};

use super::framer::Framer;
use super::verdict::Verdict;
use crate::common::{StreamIn, count_width};
use crate::crossbar::{EnqueueOut, PlaneSize};
use crate::fields::{
    CauseCode, Fault, Flit, HeaderFields, Identity, InnerFields, PORT_BITS, PortNumber, RESPONSE,
    Summary, cause,
};
use crate::groups::Neighbour;
use crate::isolation::{Admission, BorderSide};
use crate::management::{Access, Reply, Seed, number};
use crate::routing::{PortPicker, SprayHash};

/// The most flits that have been taken and not yet judged.
pub const STAGES: usize = 3;
const DELAY: u64 = STAGES as u64;

/// A flit in the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Stage {
    flit: Flit,
    last: Bit,
    poison: Bit,
    is_header: Bit,
    /// With a header: it is a group request's, or an answer's.
    concerns_group: Bit,
    malformed: Bit,
}

/// Takes the packets of one class from a stream, and queues those that are well-formed, admitted and
/// have a route. A flit is on `enqueue` [`STAGES`] cycles after it is taken, whatever becomes of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ingress {
    pub clock: Signal<In, ClockReset>,
    /// Flits may be taken.
    pub open: Signal<In, Bit>,
    pub stream: StreamIn,
    /// One, in a chip with supervision.
    pub border: Vec<BorderSide>,
    pub number: Signal<In, PortNumber>,
    pub neighbour: Signal<In, Neighbour>,
    pub seed: Signal<In, Seed>,
    pub tables: Signal<In, Access>,
    pub table_reply: Signal<Out, Reply>,
    pub enqueue: EnqueueOut,
    /// The flit on `enqueue` is a valid header.
    pub is_header: Signal<Out, Bit>,
    /// Has the header of the packet on `enqueue`, and a cause once if that is malformed or refused.
    pub fault: Signal<Out, Fault>,
    pub malformed: Signal<Out, Bit>,
    /// High with the last flit of each well-formed packet that is not queued.
    pub refused: Signal<Out, Bit>,
    /// High with the last flit of each group request that is queued.
    pub for_group: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    framer: Framer,
    spray: SprayHash,
    router: PortPicker,
    admission: Vec<Admission>,
    verdict: Verdict,
    mid_packet: Reg<Bit>,
    taken_valid: Reg<Bit>,
    taken: Reg<Stage>,
    framed_valid: Reg<Bit>,
    framed: Reg<Stage>,
    routed_valid: Reg<Bit>,
    routed: Reg<Stage>,
    packet_header: Reg<Summary>,
    packet_cause: Reg<CauseCode>,
    packet_output: Reg<Word>,
    packet_for_group: Reg<Bit>,
    identity: Signal<Local, Identity>,
    flit: Signal<Local, Flit>,
    /// The second stage holds a header, and this is its flit as it will be queued.
    judging: Signal<Local, Bit>,
    judged: Signal<Local, Flit>,
    in_flight: Signal<Local, Word>,
    concerns_group: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    _for_requests: bool,
    _has_groups: bool,
    _isolates: bool,
    _supervised: bool,
    _stamps: bool,
    _ports: usize,
    _buffer_flits: usize,
}

impl Ingress {
    pub fn new(config: &Config, class: Class) -> Self {
        let size = PlaneSize::of(config, class);
        let isolates = config.has(Feature::Isolation);
        let (supervised, has_links) =
            (config.has(Feature::Supervision), config.has(Feature::Links));
        Self {
            border: many(supervised.into(), BorderSide::default),
            enqueue: EnqueueOut::new(size),
            framer: Framer::new(class, has_links),
            spray: SprayHash::new(class),
            router: PortPicker::new(
                config,
                number::ROUTE,
                config.endpoints(),
                header::DESTINATION.width,
            ),
            admission: many(isolates.into(), || Admission::new(config, class)),
            verdict: Verdict::new(config, class),
            taken: Reg::without_reset(Stage::default()),
            framed: Reg::without_reset(Stage::default()),
            routed: Reg::without_reset(Stage::default()),
            packet_header: Reg::without_reset(Summary::default()),
            packet_cause: Reg::without_reset(CauseCode::default()),
            packet_output: Reg::data(size.port_width()),
            packet_for_group: Reg::without_reset(false),
            _for_requests: class == Class::Request,
            _has_groups: config.has(Feature::Groups),
            _isolates: isolates,
            _supervised: supervised,
            _stamps: class == Class::Request && config.has(Feature::Telemetry) && !has_links,
            _ports: size.ports,
            _buffer_flits: size.input_flits,
            ..Self::default()
        }
    }
}

/// Checks and routes one class of packets. The pipeline never stalls: a flit is taken only if the
/// buffer has room for it and for all that are ahead of it.
#[exportable]
impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_packet, taken_valid, taken);
        dff_setup!(self, clock, framed_valid, framed, routed_valid, routed);
        dff_setup!(self, clock, packet_header, packet_cause, packet_output, packet_for_group);
        clock!(self, clock, framer, router);
        self.router.upset.next = self.upset.val();
        self.health.next = self.router.health.val();

        self.in_flight.next =
            bit_cast_to(self.taken_valid.q.val(), count_width(self._buffer_flits))
                + self.framed_valid.q.val()
                + self.routed_valid.q.val();
        self.stream.tready.next =
            self.open.val() & (self.enqueue.free.val() > self.in_flight.val());
        if self._supervised {
            self.identity.next = self.border[0].identity.val();
            self.stream.tready.next =
                self.stream.tready.val() & (self.mid_packet.q.val() | !self.border[0].holds.val());
        }
        self.taken_valid.d.next = self.stream.tvalid.val() & self.stream.tready.val();
        self.flit.next = self.stream.tdata.val();
        if self._isolates && !self.mid_packet.q.val() & !self.identity.val().is_trunk {
            self.flit.next.set_value_source(self.identity.val().endpoint);
        }
        if self._for_requests {
            self.concerns_group.next = self.flit.val().get_value_kind() > RESPONSE;
        } else {
            self.concerns_group.next = self.flit.val().get_value_stamped().any();
        }
        if self.taken_valid.d.next {
            self.mid_packet.d.next = !self.stream.tlast.val();
            self.taken.d.next.flit = self.flit.val();
            self.taken.d.next.last = self.stream.tlast.val();
            self.taken.d.next.poison = self.stream.tuser.val();
            self.taken.d.next.malformed = self._supervised && self.border[0].aborts.val();
            self.taken.d.next.concerns_group = self.concerns_group.val();
        }

        // A header is looked up as it is taken, so that its verdict has a register before the queues.
        self.router.lookup.next = self.taken_valid.d.next & !self.mid_packet.q.val();
        self.router.index.next = self.flit.val().get_value_destination().into();
        self.spray.header.next = self.flit.val();
        self.spray.seed.next = self.seed.val();
        self.router.hash.next = self.spray.hash.val();
        self.router.access.next = self.tables.val();
        self.table_reply.next = self.router.reply.val();

        self.framer.valid.next = self.taken_valid.q.val();
        self.framer.flit.next = self.taken.q.val().flit;
        self.framer.last.next = self.taken.q.val().last;
        self.framed_valid.d.next = self.framer.passes.val();
        self.framed.d.next = self.taken.q.val();
        self.framed.d.next.is_header = self.framer.is_header.val();
        self.framed.d.next.malformed = self.taken.q.val().malformed | self.framer.malformed.val();

        self.routed_valid.d.next = self.framed_valid.q.val();
        self.routed.d.next = self.framed.q.val();
        self.judged.next = self.framed.q.val().flit;
        self.judging.next = self.framed_valid.q.val() & self.framed.q.val().is_header;
        self.verdict.header.next = self.framed.q.val().flit.get_value_summary();
        self.verdict.concerns_group.next = self.framed.q.val().concerns_group;
        self.verdict.neighbour.next = self.neighbour.val();
        self.verdict.has_route.next = self.router.found.val();
        self.verdict.route.next = self.router.port.val();
        if self._isolates {
            self.admission[0].clock.next = self.clock.val();
            self.admission[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.admission[0].health.val();
            self.admission[0].number.next = self.number.val();
            self.admission[0].access.next = self.tables.val();
            self.table_reply.next = self.table_reply.val() | self.admission[0].reply.val();
            self.admission[0].lookup.next = self.router.lookup.next;
            self.admission[0].header.next = self.flit.val().get_value_summary();
            self.admission[0].identity.next = self.identity.val();
            self.admission[0].concerns_group.next = self.concerns_group.val();
            self.verdict.sender_cause.next = self.admission[0].sender_cause.val();
            self.verdict.target_cause.next = self.admission[0].target_cause.val();
            self.verdict.partition.next = self.admission[0].partition.val();
            if self.judging.val() {
                self.judged.next.set_value_admitted_tenant(self.admission[0].tenant.val());
            }
        } else {
            self.verdict.sender_cause.next = cause::NONE.into();
            self.verdict.target_cause.next = cause::NONE.into();
            self.verdict.partition.next = bit_cast_to(0, self._ports);
        }
        if self.judging.val() {
            self.packet_header.d.next = self.verdict.header.next;
            self.packet_cause.d.next = self.verdict.cause.val();
            self.packet_output.d.next = self.verdict.port.val();
            self.packet_for_group.d.next = self.framed.q.val().concerns_group;
            if self._has_groups && !self._for_requests && self.framed.q.val().concerns_group {
                // The home believes only the port about who has answered.
                self.judged.next.set_value_destination(bit_cast::<
                    { header::DESTINATION.width },
                    PORT_BITS,
                >(
                    self.neighbour.val().member
                ));
            }
        }
        self.routed.d.next.flit = self.judged.val();

        if self._supervised {
            self.border[0].empty.next = !self.mid_packet.q.val()
                & !self.in_flight.val().any()
                & (self.enqueue.free.val() == self._buffer_flits);
        }
        self.is_header.next = self.routed_valid.q.val() & self.routed.q.val().is_header;
        self.enqueue.flit.next = self.routed.q.val().flit;
        if self._stamps && self.is_header.val() {
            self.enqueue.flit.next.set_value_arrival(self.border[0].now.val() - DELAY);
        }
        self.malformed.next = self.routed_valid.q.val() & self.routed.q.val().malformed;
        self.ends.next =
            self.routed_valid.q.val() & self.routed.q.val().last & !self.malformed.val();
        self.refused.next = self.ends.val() & self.packet_cause.q.val().any();
        self.for_group.next = self._has_groups
            && self._for_requests
            && self.ends.val() & !self.refused.val() & self.packet_for_group.q.val();
        self.fault.next.header = self.packet_header.q.val();
        if self.malformed.val() {
            self.fault.next.cause = cause::MALFORMED.into();
        } else if self.ends.val() {
            self.fault.next.cause = self.packet_cause.q.val();
        } else {
            self.fault.next.cause = cause::NONE.into();
        }

        self.enqueue.valid.next = self.routed_valid.q.val();
        self.enqueue.last.next = self.routed.q.val().last;
        self.enqueue.poison.next = self.routed.q.val().poison;
        self.enqueue.output.next = self.packet_output.q.val();
        self.enqueue.discard.next = self.malformed.val() | self.refused.val();
    }
}
