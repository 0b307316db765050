use super::enqueue::EnqueueOut;
use super::size::PlaneSize;
use crate::prelude::*;

/// Feeds a plain stream to a plane. It drops a packet that is too long or names no port.
#[derive(Default, LogicBlock, Simulate)]
pub struct LengthGuard {
    pub clock: Signal<In, ClockReset>,
    pub stream: StreamIn,
    pub tdest: Signal<In, Word>,
    pub enqueue: EnqueueOut,
    /// The packet's flits so far. It stops at the most that are allowed, while the rest drain.
    taken: Reg<Bits<{ count_width(MAX_PACKET_FLITS) }>>,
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

#[exportable]
impl Logic for LengthGuard {
    fn update(&mut self) {
        let taken = self.taken.q.val();
        let last = self.stream.tlast.val();
        self.stream.tready.next = self.enqueue.free.val().any();
        self.enqueue.valid.next = self.stream.moves() & (taken.index() != MAX_PACKET_FLITS);
        self.enqueue.flit.next = self.stream.tdata.val();
        self.enqueue.last.next = last;
        self.enqueue.poison.next = self.stream.tuser.val();
        self.enqueue.output.next = self.tdest.val();
        self.enqueue.awaits_ticket.next = false;
        self.enqueue.discard.next = if last {
            self.tdest.val() >= self._ports
        } else {
            taken.index() == MAX_PACKET_FLITS - 1
        };
        if self.stream.moves() & last {
            self.taken.d.next = 0.into();
        } else if self.enqueue.valid.val() {
            self.taken.d.next = taken + 1;
        }
    }
}
