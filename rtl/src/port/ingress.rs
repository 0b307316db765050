use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::{Class, header};

use super::framer::Framer;
use crate::common::{StreamIn, count_width};
use crate::crossbar::{EnqueueOut, PlaneSize};
use crate::fields::{
    Flit, HeaderFields, NO_ROUTE, OK, PORT_BITS, PortNumber, RESPONSE, StampFields, StatusCode,
    UNSUPPORTED,
};
use crate::groups::Neighbour;
use crate::management::{Access, Reply, Seed, number};
use crate::routing::{PortPicker, SprayHash};

/// The most flits that have been taken and not yet judged.
pub const STAGES: usize = 3;

/// A flit in the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Stage {
    flit: Flit,
    last: Bit,
    poison: Bit,
    turn_back: Bit,
    is_header: Bit,
    malformed: Bit,
}

/// Takes the packets of one class from a stream, and queues those that are well-formed and have a
/// route. A flit is on `enqueue` [`STAGES`] cycles after it is taken, whatever becomes of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ingress {
    pub clock: Signal<In, ClockReset>,
    /// Flits may be taken.
    pub open: Signal<In, Bit>,
    pub stream: StreamIn,
    /// With a header: the packet is for the port `number`, whatever the routes say.
    pub turn_back: Signal<In, Bit>,
    pub number: Signal<In, PortNumber>,
    pub neighbour: Signal<In, Neighbour>,
    pub seed: Signal<In, Seed>,
    pub tables: Signal<In, Access>,
    pub table_reply: Signal<Out, Reply>,
    pub enqueue: EnqueueOut,
    /// The flit on `enqueue` is a valid header.
    pub is_header: Signal<Out, Bit>,
    /// High once for each malformed packet.
    pub malformed: Signal<Out, Bit>,
    /// High with the last flit of each well-formed packet that is not queued.
    pub refused: Signal<Out, Bit>,
    pub status: Signal<Out, StatusCode>,
    /// High with the last flit of each group request that is queued.
    pub for_group: Signal<Out, Bit>,

    framer: Framer,
    spray: SprayHash,
    router: PortPicker,
    taken_valid: Reg<Bit>,
    taken: Reg<Stage>,
    framed_valid: Reg<Bit>,
    framed: Reg<Stage>,
    routed_valid: Reg<Bit>,
    routed: Reg<Stage>,
    packet_status: Reg<StatusCode>,
    packet_output: Reg<Word>,
    packet_for_group: Reg<Bit>,
    in_flight: Signal<Local, Word>,
    /// The header is a group request's, or an answer's.
    concerns_group: Signal<Local, Bit>,
    home: Signal<Local, PortNumber>,
    _for_requests: bool,
    _has_groups: bool,
    _ports: usize,
    _port_width: usize,
    _free_width: usize,
}

impl Ingress {
    pub fn new(config: &Config, class: Class) -> Self {
        let size = PlaneSize::of(config, class);
        Self {
            enqueue: EnqueueOut::new(size),
            framer: Framer::new(class),
            spray: SprayHash::new(class),
            router: PortPicker::new(
                config,
                number::ROUTE,
                config.endpoints(),
                header::DESTINATION.width,
            ),
            packet_for_group: Reg::without_reset(false),
            _has_groups: config.groups() > 0,
            _ports: config.ports(),
            taken: Reg::without_reset(Stage::default()),
            framed: Reg::without_reset(Stage::default()),
            routed: Reg::without_reset(Stage::default()),
            packet_status: Reg::without_reset(StatusCode::default()),
            packet_output: Reg::data(size.port_width()),
            _for_requests: class == Class::Request,
            _port_width: size.port_width(),
            _free_width: count_width(size.input_flits),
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
        dff_setup!(self, clock, taken_valid, taken, framed_valid, framed, routed_valid, routed);
        dff_setup!(self, clock, packet_status, packet_output, packet_for_group);
        clock!(self, clock, framer, router);

        self.in_flight.next = bit_cast_to(self.taken_valid.q.val(), self._free_width)
            + self.framed_valid.q.val()
            + self.routed_valid.q.val();
        self.stream.tready.next =
            self.open.val() & (self.enqueue.free.val() > self.in_flight.val());
        self.taken_valid.d.next = self.stream.tvalid.val() & self.stream.tready.val();
        if self.taken_valid.d.next {
            self.taken.d.next.flit = self.stream.tdata.val();
            self.taken.d.next.last = self.stream.tlast.val();
            self.taken.d.next.poison = self.stream.tuser.val();
            self.taken.d.next.turn_back = self.turn_back.val();
        }

        self.framer.valid.next = self.taken_valid.q.val();
        self.framer.flit.next = self.taken.q.val().flit;
        self.framer.last.next = self.taken.q.val().last;
        self.router.lookup.next = self.taken_valid.q.val() & self.framer.is_header.val();
        self.router.index.next = self.taken.q.val().flit.get_value_destination().into();
        self.spray.header.next = self.taken.q.val().flit;
        self.spray.seed.next = self.seed.val();
        self.router.hash.next = self.spray.hash.val();
        self.router.access.next = self.tables.val();
        self.table_reply.next = self.router.reply.val();
        self.framed_valid.d.next = self.framer.passes.val();
        self.framed.d.next = self.taken.q.val();
        self.framed.d.next.is_header = self.framer.is_header.val();
        self.framed.d.next.malformed = self.framer.malformed.val();

        self.routed_valid.d.next = self.framed_valid.q.val();
        self.routed.d.next = self.framed.q.val();

        if self._for_requests {
            self.concerns_group.next = self.routed.q.val().flit.get_value_kind() > RESPONSE;
        } else {
            self.concerns_group.next = self.routed.q.val().flit.get_value_stamped().any();
        }
        self.is_header.next = self.routed_valid.q.val() & self.routed.q.val().is_header;
        self.home.next = self.routed.q.val().flit.get_value_response_stamp().get_value_home();
        self.enqueue.flit.next = self.routed.q.val().flit;
        if self.is_header.val() {
            self.packet_output.d.next = self.router.port.val();
            self.packet_status.d.next = OK.into();
            self.packet_for_group.d.next = self.concerns_group.val();
            if self.routed.q.val().turn_back {
                self.packet_output.d.next = bit_cast_to(self.number.val(), self._port_width);
            } else if !self.concerns_group.val() {
                if !self.router.found.val() {
                    self.packet_status.d.next = NO_ROUTE.into();
                }
            } else if !self._has_groups {
                self.packet_status.d.next = UNSUPPORTED.into();
            } else if !self._for_requests {
                // The home believes only the port about who has answered.
                self.enqueue.flit.next.set_value_destination(bit_cast::<
                    { header::DESTINATION.width },
                    PORT_BITS,
                >(
                    self.neighbour.val().member
                ));
                self.packet_output.d.next = bit_cast_to(self.home.val(), self._port_width);
                if !self.neighbour.val().valid | (self.home.val().index() >= self._ports) {
                    self.packet_status.d.next = NO_ROUTE.into();
                }
            }
        }
        self.status.next = self.packet_status.d.next;
        self.malformed.next = self.routed_valid.q.val() & self.routed.q.val().malformed;
        self.refused.next = self.routed_valid.q.val()
            & self.routed.q.val().last
            & !self.routed.q.val().malformed
            & (self.status.val() != OK);

        self.for_group.next = self._has_groups
            && self._for_requests
            && self.routed_valid.q.val()
                & self.routed.q.val().last
                & !self.malformed.val()
                & self.packet_for_group.d.next;

        self.enqueue.valid.next = self.routed_valid.q.val();
        self.enqueue.last.next = self.routed.q.val().last;
        self.enqueue.poison.next = self.routed.q.val().poison;
        self.enqueue.output.next = self.packet_output.d.next;
        self.enqueue.discard.next = self.malformed.val() | self.refused.val();
    }
}
