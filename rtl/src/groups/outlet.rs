use super::folder::FOLDING_CYCLES;
use crate::common::{Skid, Stage};
use crate::memory::FlitFifo;
use crate::prelude::*;

/// One response can leave while the next is on its way through the ALU.
const DEPTH: usize = 2 * MAX_PACKET_FLITS + FOLDING_CYCLES + 4;

/// Stands between a port's response output and its pins. It takes the answers out of the stream,
/// and puts the engine's responses in, which take turns with the other packets.
#[derive(Default, LogicBlock, Simulate)]
pub struct Outlet {
    pub clock: Signal<In, ClockReset>,
    pub from_plane: StreamIn,
    pub out: StreamOut,
    /// A flit from the plane has to wait.
    pub holds_up: Signal<Out, Bit>,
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

    arriving: Skid,
    results: FlitFifo,
    next_result: Stage,
    leaving: Stage,
    reserved: Reg<Word>,
    results_to_come: Reg<Length>,
    mid_packet: Reg<Bit>,
    mid_answer: Reg<Bit>,
    /// A packet is on offer or under way, and must go on.
    locked: Reg<Bit>,
    gave_result: Reg<Bit>,
}

impl Outlet {
    pub fn new(protection: Protection) -> Self {
        Self {
            arriving: Skid::new(),
            results: FlitFifo::new(DEPTH, protection.part("results")),
            reserved: Reg::zeroed(count_width(DEPTH)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Outlet {
    fn update(&mut self) {
        share!(upset, health => results);
        let to_come = self.results_to_come.q.val();
        if self.result_valid.val() {
            self.results_to_come.d.next =
                if to_come.any() { to_come - 1 } else { self.result.val().length() };
        }
        let last = !self.results_to_come.d.next.any();
        self.results.is_spoiled.next = false;
        self.results.push.next = self.result_valid.val();
        self.results.tail.next =
            Beat { flit: self.result.val(), last, poison: self.result_poison.val() };

        connect!(self.results.out => self.next_result.from);
        connect!(self.from_plane => self.arriving.from);
        connect!(self.leaving.to => self.out);
        let mid_packet = self.mid_packet.q.val();
        let is_answer = if mid_packet {
            self.mid_answer.q.val()
        } else {
            self.arriving.to.tdata.val().stamped().any()
        };
        self.answer_valid.next = self.arriving.to.tvalid.val() & is_answer;
        self.answer_is_header.next = !mid_packet;
        self.answer.next = self.arriving.to.beat();

        let other_valid = self.arriving.to.tvalid.val() & !is_answer;
        let gave_result = self.gave_result.q.val();
        let has_turn = self.next_result.to.tvalid.val() & !(gave_result & other_valid);
        let gives_result = if self.locked.q.val() { gave_result } else { has_turn };
        if gives_result {
            self.leaving.from.offer(self.next_result.to.tvalid.val(), self.next_result.to.beat());
        } else {
            self.leaving.from.offer(other_valid, self.arriving.to.beat());
        }
        self.next_result.to.tready.next = gives_result & self.leaving.from.tready.val();
        self.arriving.to.tready.next = is_answer | (!gives_result & self.leaving.from.tready.val());
        if self.leaving.from.tvalid.val() {
            self.locked.d.next = !(self.leaving.from.tready.val() & self.leaving.from.tlast.val());
            self.gave_result.d.next = gives_result;
        }
        if self.arriving.to.moves() {
            self.mid_packet.d.next = !self.arriving.to.tlast.val();
            self.mid_answer.d.next = is_answer;
        }

        self.holds_up.next = self.arriving.to.stalls();
        let is_leaving = self.leaving.to.tvalid.val() & gave_result;
        self.idle.next =
            !self.reserved.q.val().any() & !self.next_result.to.tvalid.val() & !is_leaving;
        self.has_room.next = self.reserved.q.val() <= DEPTH - MAX_PACKET_FLITS;
        let left = self.reserved.q.val() - self.results.popped.val();
        let length = bit_cast_to(self.header.val().length(), self.reserved.width());
        self.reserved.d.next = if self.reserve.val() { left + length + 1 } else { left };
    }
}
