use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;

use crate::alu::LATENCY;
use crate::common::{Beat, FlitFifo, StreamIn, StreamOut, count_width};
use crate::fields::{Flit, HeaderFields, Length};

/// One response can leave while the next is on its way through the ALU.
const DEPTH: usize = 2 * MAX_PACKET_FLITS + LATENCY + 3;

/// Stands between a port's response output and its pins. It takes the answers out of the stream,
/// and puts the engine's responses in, which take turns with the other packets.
#[derive(Default, LogicBlock, Simulate)]
pub struct Outlet {
    pub clock: Signal<In, ClockReset>,
    pub from_plane: StreamIn,
    pub out: StreamOut,
    pub answer_valid: Signal<Out, Bit>,
    pub answer_is_header: Signal<Out, Bit>,
    pub answer: Signal<Out, Beat>,
    /// The longest response would fit.
    pub has_room: Signal<Out, Bit>,
    /// Keeps room for the response with this header, whose flits will come on `result`.
    pub reserve: Signal<In, Bit>,
    pub header: Signal<In, Flit>,
    pub result_valid: Signal<In, Bit>,
    pub result: Signal<In, Flit>,
    pub result_poison: Signal<In, Bit>,
    /// None of the engine's responses is still to leave.
    pub idle: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    results: FlitFifo,
    reserved: Reg<Word>,
    results_to_come: Reg<Length>,
    mid_packet: Reg<Bit>,
    mid_answer: Reg<Bit>,
    /// A packet is on offer or under way, and must go on.
    locked: Reg<Bit>,
    gave_result: Reg<Bit>,
    is_answer: Signal<Local, Bit>,
    other_valid: Signal<Local, Bit>,
    gives_result: Signal<Local, Bit>,
}

impl Outlet {
    pub fn new(protection: Protection) -> Self {
        Self {
            results: FlitFifo::new(DEPTH, protection.part("results")),
            reserved: Reg::zeroed(count_width(DEPTH)),
            ..Self::default()
        }
    }
}

/// Takes answers out of a port's outgoing responses, and puts the merged responses in.
#[exportable]
impl Logic for Outlet {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            reserved,
            results_to_come,
            mid_packet,
            mid_answer,
            locked,
            gave_result
        );
        clock!(self, clock, results);
        self.results.upset.next = self.upset.val();
        self.health.next = self.results.health.val();

        if self.result_valid.val() {
            self.results_to_come.d.next = self.result.val().get_value_length();
            if self.results_to_come.q.val().any() {
                self.results_to_come.d.next = self.results_to_come.q.val() - 1;
            }
        }
        self.results.push.next = self.result_valid.val();
        self.results.tail.next.flit = self.result.val();
        self.results.tail.next.last = !self.results_to_come.d.next.any();
        self.results.tail.next.poison = self.result_poison.val();

        self.is_answer.next = self.from_plane.tdata.val().get_value_stamped().any();
        if self.mid_packet.q.val() {
            self.is_answer.next = self.mid_answer.q.val();
        }
        self.answer_valid.next = self.from_plane.tvalid.val() & self.is_answer.val();
        self.answer_is_header.next = !self.mid_packet.q.val();
        self.answer.next.flit = self.from_plane.tdata.val();
        self.answer.next.last = self.from_plane.tlast.val();
        self.answer.next.poison = self.from_plane.tuser.val();

        self.other_valid.next = self.from_plane.tvalid.val() & !self.is_answer.val();
        self.gives_result.next =
            self.results.out.tvalid.val() & !(self.gave_result.q.val() & self.other_valid.val());
        if self.locked.q.val() {
            self.gives_result.next = self.gave_result.q.val();
        }
        if self.gives_result.val() {
            self.out.tvalid.next = self.results.out.tvalid.val();
            self.out.tdata.next = self.results.out.tdata.val();
            self.out.tlast.next = self.results.out.tlast.val();
            self.out.tuser.next = self.results.out.tuser.val();
        } else {
            self.out.tvalid.next = self.other_valid.val();
            self.out.tdata.next = self.from_plane.tdata.val();
            self.out.tlast.next = self.from_plane.tlast.val();
            self.out.tuser.next = self.from_plane.tuser.val();
        }
        self.results.out.tready.next = self.gives_result.val() & self.out.tready.val();
        self.from_plane.tready.next =
            self.is_answer.val() | (!self.gives_result.val() & self.out.tready.val());
        if self.out.tvalid.val() {
            self.locked.d.next = !(self.out.tready.val() & self.out.tlast.val());
            self.gave_result.d.next = self.gives_result.val();
        }
        if self.from_plane.tvalid.val() & self.from_plane.tready.val() {
            self.mid_packet.d.next = !self.from_plane.tlast.val();
            self.mid_answer.d.next = self.is_answer.val();
        }

        self.idle.next = !self.reserved.q.val().any();
        self.has_room.next = self.reserved.q.val() <= DEPTH - MAX_PACKET_FLITS;
        self.reserved.d.next = self.reserved.q.val() - self.results.popped.val();
        if self.reserve.val() {
            self.reserved.d.next = self.reserved.d.next
                + bit_cast_to(self.header.val().get_value_length(), count_width(DEPTH))
                + 1;
        }
    }
}
