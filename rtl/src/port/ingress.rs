use super::sides::BorderSide;
use super::verdict::Verdict;
use crate::common::Framer;
use crate::crossbar::{EnqueueOut, PlaneSize};
use crate::groups::Neighbour;
use crate::isolation::Admission;
use crate::prelude::*;
use crate::registers::Seed;
use crate::routing::{PortPicker, SprayHash};

const DELAY: u64 = INGRESS_STAGES as u64;
const ID_BITS: usize = header::DESTINATION.width;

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
/// have a route. A flit is on `enqueue` [`INGRESS_STAGES`] cycles after it is taken, whatever becomes of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ingress {
    pub clock: Signal<In, ClockReset>,
    /// Flits may be taken.
    pub open: Signal<In, Bit>,
    pub stream: StreamIn,
    pub border: Option<BorderSide>,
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
    admission: Option<Admission>,
    verdict: Verdict,
    mid_packet: Reg<Bit>,
    taken_valid: Reg<Bit>,
    taken: DataReg<Stage>,
    framed_valid: Reg<Bit>,
    framed: DataReg<Stage>,
    routed_valid: Reg<Bit>,
    routed: DataReg<Stage>,
    packet_header: DataReg<Summary>,
    packet_cause: DataReg<CauseCode>,
    packet_output: DataReg<Word>,
    packet_for_group: DataReg<Bit>,
    _for_requests: bool,
    _has_groups: bool,
    _stamps: bool,
    _buffer_flits: usize,
}

impl Ingress {
    pub fn new(config: &Config, class: Class) -> Self {
        let (size, has_links) = (PlaneSize::of(config, class), config.has(Feature::Links));
        Self {
            border: config.has(Feature::Supervision).then(BorderSide::default),
            enqueue: EnqueueOut::new(size),
            framer: Framer::new(class, has_links),
            spray: SprayHash::new(class),
            router: PortPicker::new(config, number::ROUTE, config.endpoints(), ID_BITS),
            admission: config.has(Feature::Isolation).then(|| Admission::new(config, class)),
            verdict: Verdict::new(config, class),
            packet_output: DataReg::data(size.port_width()),
            _for_requests: class == Class::Request,
            _has_groups: config.has(Feature::Groups),
            _stamps: class == Class::Request && config.has(Feature::Telemetry) && !has_links,
            _buffer_flits: size.input_flits,
            ..Self::default()
        }
    }
}

/// Checks and routes one class of packets. The pipeline never stalls: a flit is taken only if the
/// buffer has room for it and for all that are ahead of it.
#[exportable]
impl Logic for Ingress {
    fn update(&mut self) {
        share!(upset, health, access = self.tables.val() => router, admission);
        self.table_reply.next = gather!(router.reply, admission.reply);
        let mid_packet = self.mid_packet.q.val();
        let identity = gather!(border.identity);
        let in_flight = bit_cast_to(self.taken_valid.q.val(), self.enqueue.free.width())
            + self.framed_valid.q.val()
            + self.routed_valid.q.val();
        self.stream.tready.next = self.open.val()
            & (self.enqueue.free.val() > in_flight)
            & (mid_packet | !gather!(border.holds));

        let takes = self.stream.moves();
        let mut flit = self.stream.tdata.val();
        if self.admission.is_some() && !mid_packet & !identity.is_trunk {
            flit.set_source(identity.endpoint);
        }
        let concerns_group =
            if self._for_requests { flit.kind() > RESPONSE } else { flit.stamped().any() };
        self.taken_valid.d.next = takes;
        if takes {
            self.mid_packet.d.next = !self.stream.tlast.val();
            self.taken.d.next.flit = flit;
            self.taken.d.next.last = self.stream.tlast.val();
            self.taken.d.next.poison = self.stream.tuser.val();
            self.taken.d.next.malformed = gather!(border.aborts);
            self.taken.d.next.concerns_group = concerns_group;
        }

        // A header is looked up as it is taken, so that its verdict has a register before the queues.
        let takes_header = takes & !mid_packet;
        share!(lookup = takes_header => router, admission);
        share!(seed, header = flit => spray);
        self.router.index.next = flit.destination().into();
        self.router.hash.next = self.spray.hash.val();

        let taken = self.taken.q.val();
        self.framer.valid.next = self.taken_valid.q.val();
        self.framer.flit.next = taken.flit;
        self.framer.last.next = taken.last;
        self.framed_valid.d.next = self.framer.passes.val();
        let malformed = taken.malformed | self.framer.malformed.val();
        self.framed.d.next = Stage { is_header: self.framer.is_header.val(), malformed, ..taken };

        let framed = self.framed.q.val();
        let judging = self.framed_valid.q.val() & framed.is_header;
        // The flit as it will be queued.
        let mut judged = framed.flit;
        share!(neighbour, header = framed.flit.summary() => verdict);
        self.verdict.concerns_group.next = framed.concerns_group;
        self.verdict.has_route.next = self.router.found.val();
        self.verdict.route.next = self.router.port.val();
        self.verdict.sender_cause.next = gather!(admission.sender_cause);
        self.verdict.target_cause.next = gather!(admission.target_cause);
        self.verdict.partition.next = Word::zero(self.verdict.partition.width());
        if let Some(admission) = &mut self.admission {
            admission.number.next = self.number.val();
            admission.header.next = flit.summary();
            admission.identity.next = identity;
            admission.concerns_group.next = concerns_group;
            self.verdict.partition.next = admission.partition.val();
            if judging {
                judged.set_admitted_tenant(admission.tenant.val());
            }
        }
        if judging {
            self.packet_header.d.next = framed.flit.summary();
            self.packet_cause.d.next = self.verdict.cause.val();
            self.packet_output.d.next = self.verdict.port.val();
            self.packet_for_group.d.next = framed.concerns_group;
            if self._has_groups && !self._for_requests && framed.concerns_group {
                // The home believes only the port about who has answered.
                judged.set_destination(self.neighbour.val().member.get_bits::<ID_BITS>(0));
            }
        }
        self.routed_valid.d.next = self.framed_valid.q.val();
        self.routed.d.next = Stage { flit: judged, ..framed };

        let routed = self.routed.q.val();
        let valid = self.routed_valid.q.val();
        self.is_header.next = valid & routed.is_header;
        self.malformed.next = valid & routed.malformed;
        let ends = valid & routed.last & !self.malformed.val();
        self.refused.next = ends & self.packet_cause.q.val().any();
        self.for_group.next = self._has_groups
            && self._for_requests
            && ends & !self.refused.val() & self.packet_for_group.q.val();
        let cause = if self.malformed.val() {
            cause::MALFORMED.into()
        } else {
            self.packet_cause.q.val().only_if(ends)
        };
        self.fault.next = Fault { header: self.packet_header.q.val(), cause };

        self.enqueue.valid.next = valid;
        self.enqueue.flit.next = routed.flit;
        self.enqueue.last.next = routed.last;
        self.enqueue.poison.next = routed.poison;
        self.enqueue.output.next = self.packet_output.q.val();
        self.enqueue.discard.next = self.malformed.val() | self.refused.val();
        if let Some(border) = &mut self.border {
            border.empty.next =
                !mid_packet & !in_flight.any() & (self.enqueue.free.val() == self._buffer_flits);
            if self._stamps && self.is_header.val() {
                self.enqueue.flit.next.set_arrival(border.now.val() - DELAY);
            }
        }
    }
}
