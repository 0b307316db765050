use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;

use super::{EnqueueOut, PlaneSize};
use crate::common::{StreamIn, count_width};

/// Feeds a plain stream to a plane. It drops a packet that is too long or names no port.
#[derive(Default, LogicBlock, Simulate)]
pub struct LengthGuard {
    pub clock: Signal<In, ClockReset>,
    pub stream: StreamIn,
    pub tdest: Signal<In, Word>,
    pub enqueue: EnqueueOut,
    /// The packet's flits so far. It stops at the most that are allowed, while the rest drain.
    taken: Reg<Bits<{ count_width(MAX_PACKET_FLITS) }>>,
    moves: Signal<Local, Bit>,
    _ports: usize,
}

impl LengthGuard {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            tdest: word(size.port_width()),
            enqueue: EnqueueOut::new(size),
            _ports: size.ports,
            ..Self::default()
        }
    }
}

/// Drops a packet that is too long or names no port.
#[exportable]
impl Logic for LengthGuard {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, taken);
        self.stream.tready.next = self.enqueue.free.val().any();
        self.moves.next = self.stream.tvalid.val() & self.enqueue.free.val().any();

        self.enqueue.valid.next =
            self.moves.val() & (self.taken.q.val().index() != MAX_PACKET_FLITS);
        self.enqueue.flit.next = self.stream.tdata.val();
        self.enqueue.last.next = self.stream.tlast.val();
        self.enqueue.poison.next = self.stream.tuser.val();
        self.enqueue.output.next = self.tdest.val();
        self.enqueue.discard.next = self.taken.q.val().index() == MAX_PACKET_FLITS - 1;
        if self.stream.tlast.val() {
            self.enqueue.discard.next = self.tdest.val() >= self._ports;
        }

        if self.moves.val() & self.stream.tlast.val() {
            self.taken.d.next = 0.into();
        } else if self.enqueue.valid.val() {
            self.taken.d.next = self.taken.q.val() + 1;
        }
    }
}
