use flitforge_spec::latency;

use super::sides::BorderSide;
use super::verdict::Verdict;
use crate::common::Framer;
use crate::crossbar::{EnqueueOut, PlaneSize};
use crate::groups::Neighbour;
use crate::isolation::Admission;
use crate::memory::TABLE_CYCLES;
use crate::prelude::*;
use crate::registers::Seed;
use crate::routing::{PICKING_CYCLES, PortPicker, SprayHash};

// The stages by their age. A flit is in the first in the cycle after it is taken.
const FRAMING: usize = 0;
const COMPARING: usize = TABLE_CYCLES - 1;
const JUDGING: usize = PICKING_CYCLES - 1;
const _: () = assert!(INGRESS_STAGES == PICKING_CYCLES + 1);
const DELAY: u64 = PICKING_CYCLES as u64;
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
    /// It `awaits_ticket` just with the last flit of each group request that is queued.
    pub enqueue: EnqueueOut,
    /// The flit on `enqueue` is a valid header.
    pub is_header: Signal<Out, Bit>,
    /// Has the header of the packet on `enqueue`, and a cause once if that is malformed or refused.
    pub fault: Signal<Out, Fault>,
    pub malformed: Signal<Out, Bit>,
    /// High with the last flit of each well-formed packet that is not queued.
    pub refused: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    framer: Framer,
    spray: SprayHash,
    router: PortPicker,
    admission: Option<Admission>,
    verdict: Verdict,
    mid_packet: Reg<Bit>,
    in_flight: Reg<Word>,
    /// For each stage: it has a flit that counts in `in_flight`; and one that the framer has passed.
    occupied: Reg<Word>,
    passed: Reg<Bits<INGRESS_STAGES>>,
    stages: Vec<DataReg<Stage>>,
    /// The last stage.
    routed: DataReg<Beat>,
    routes_header: Reg<Bit>,
    discards: Reg<Bit>,
    is_malformed: Reg<Bit>,
    queues_for_group: Reg<Bit>,
    has_packet: Reg<Bit>,
    packet_header: DataReg<Summary>,
    packet_cause: DataReg<CauseCode>,
    packet_output: DataReg<Word>,
    packet_for_group: DataReg<Bit>,
    _for_requests: bool,
    _has_groups: bool,
    _stamps: bool,
    _buffer_flits: usize,
    /// The cycles until `free` shows what was put on `enqueue`, besides the first.
    _wires: usize,
}

impl Ingress {
    pub fn new(config: &Config, class: Class) -> Self {
        let wires = latency::wires(config) as usize;
        let (size, has_links) = (PlaneSize::of(config, class), config.has(Feature::Links));
        Self {
            border: config.has(Feature::Supervision).then(BorderSide::default),
            enqueue: EnqueueOut::new(size),
            framer: Framer::new(class, has_links),
            spray: SprayHash::new(class),
            router: PortPicker::new(config, number::ROUTE, config.endpoints(), ID_BITS),
            admission: config.has(Feature::Isolation).then(|| Admission::new(config, class)),
            verdict: Verdict::new(config, class),
            stages: many(JUDGING + 1, DataReg::default),
            packet_output: DataReg::data(size.port_width()),
            _for_requests: class == Class::Request,
            _has_groups: config.has(Feature::Groups),
            _stamps: class == Class::Request && config.has(Feature::Telemetry) && !has_links,
            _buffer_flits: size.input_flits,
            _wires: wires,
            in_flight: Reg::zeroed(count_width(INGRESS_STAGES + wires)),
            occupied: Reg::zeroed(INGRESS_STAGES + wires),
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
        let in_flight = self.in_flight.q.val();
        let has_room = self.enqueue.free.val() > bit_cast_to(in_flight, self.enqueue.free.width());
        self.stream.tready.next =
            self.open.val() & has_room & (mid_packet | !gather!(border.holds));

        let takes = self.stream.moves();
        let occupied = self.occupied.q.val();
        let leaves = occupied.get_bit(INGRESS_STAGES - 1 + self._wires);
        self.occupied.d.next = (occupied << 1).replace_bit(0, takes);
        if takes & !leaves {
            self.in_flight.d.next = in_flight + 1;
        } else if leaves & !takes {
            self.in_flight.d.next = in_flight - 1;
        }
        if takes {
            self.mid_packet.d.next = !self.stream.tlast.val();
        }
        let mut flit = self.stream.tdata.val();
        if self.admission.is_some() && !mid_packet & !identity.is_trunk {
            flit.set_source(identity.endpoint);
        }
        let entering = Stage {
            flit,
            last: self.stream.tlast.val(),
            poison: self.stream.tuser.val(),
            is_header: !mid_packet,
            concerns_group: if self._for_requests {
                flit.kind() > RESPONSE
            } else {
                flit.stamped().any()
            },
            malformed: gather!(border.aborts),
        };
        if self.stream.tvalid.val() {
            self.stages[FRAMING].d.next = entering;
        }
        share!(lookup = takes & !mid_packet => router, admission);
        self.router.index.next = flit.destination().into();

        let taken = self.stages[FRAMING].q.val();
        share!(seed, header = taken.flit => spray);
        self.router.hash.next = self.spray.hash.val();
        self.framer.valid.next = occupied.get_bit(FRAMING);
        self.framer.flit.next = taken.flit;
        self.framer.last.next = taken.last;
        let passed = self.passed.q.val();
        self.passed.d.next = (passed << 1).replace_bit(FRAMING + 1, self.framer.passes.val());
        let malformed = taken.malformed | self.framer.malformed.val();
        self.stages[FRAMING + 1].d.next = Stage { malformed, ..taken };
        for stage in FRAMING + 2..=JUDGING {
            self.stages[stage].d.next = self.stages[stage - 1].q.val();
        }

        let framed = self.stages[JUDGING].q.val();
        let has_flit = passed.get_bit(JUDGING);
        let judging = has_flit & framed.is_header;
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
            admission.compared.next = self.stages[COMPARING].q.val().flit.summary();
            admission.concerns_group.next = self.stages[COMPARING].q.val().concerns_group;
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
            if self._stamps {
                judged.set_arrival(gather!(border.now) - DELAY);
            }
        }
        let is_refused =
            if judging { self.verdict.refuses.val() } else { self.packet_cause.q.val().any() };
        self.routed.d.next = Beat { flit: judged, last: framed.last, poison: framed.poison };
        self.routes_header.d.next = judging;
        self.is_malformed.d.next = has_flit & framed.malformed;
        let ends = has_flit & framed.last & !framed.malformed;
        self.discards.d.next = self.is_malformed.d.next | (ends & is_refused);
        self.queues_for_group.d.next = self._has_groups
            && self._for_requests
            && ends & !is_refused & self.packet_for_group.d.next;

        self.is_header.next = self.routes_header.q.val();
        self.malformed.next = self.is_malformed.q.val();
        self.refused.next = self.discards.q.val() & !self.malformed.val();
        let cause = if self.malformed.val() {
            cause::MALFORMED.into()
        } else {
            self.packet_cause.q.val().only_if(self.discards.q.val())
        };
        self.fault.next = Fault { header: self.packet_header.q.val(), cause };
        self.enqueue.valid.next = passed.get_bit(INGRESS_STAGES - 1);
        self.enqueue.flit.next = self.routed.q.val().flit;
        self.enqueue.last.next = self.routed.q.val().last;
        self.enqueue.poison.next = self.routed.q.val().poison;
        self.enqueue.output.next = self.packet_output.q.val();
        self.enqueue.awaits_ticket.next = self.queues_for_group.q.val();
        self.enqueue.discard.next = self.discards.q.val();
        if let Some(border) = &mut self.border {
            border.empty.next =
                !mid_packet & !in_flight.any() & (self.enqueue.free.val() == self._buffer_flits);
        }

        for (age, stage) in self.stages.iter().enumerate() {
            stage.matters_if(occupied.get_bit(age));
        }
        self.routed.matters_if(self.enqueue.valid.val());
        let has_packet = self.has_packet.q.val();
        self.has_packet.d.next =
            judging | (has_packet & !(self.enqueue.valid.val() & self.enqueue.last.val()));
        self.packet_header.matters_if(has_packet);
        self.packet_cause.matters_if(has_packet);
        self.packet_output.matters_if(has_packet);
        self.packet_for_group.matters_if(has_packet);
    }
}
