use super::accepter::Accepter;
use super::crosspoints::ToOutputs;
use super::enqueue::{EnqueueIn, EnqueueOut};
use super::input_buffer::InputBuffer;
use super::multicast_bundles::{MulticastIn, MulticastOut};
use super::size::PlaneSize;
use crate::prelude::*;

/// One input of a plane. A packet's flits are on `flit` from the fourth cycle after it took its grant.
#[derive(Default, LogicBlock, Simulate)]
pub struct CrossbarInput {
    pub clock: Signal<In, ClockReset>,
    pub enqueue: EnqueueIn,
    pub multicast: Option<MulticastIn>,
    pub outputs: ToOutputs,
    pub flit: Signal<Out, Flit>,
    pub poison: Signal<Out, Bit>,
    pub injection: Signal<In, Injection>,
    pub health: Signal<Out, Health>,
    buffer: InputBuffer,
    accepter: Accepter,
    reported: Reg<Health>,
}

impl CrossbarInput {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            enqueue: EnqueueOut::new(size).into(),
            multicast: size.multicast.then(|| MulticastOut::new(size.ports).into()),
            outputs: ToOutputs::new(size.ports),
            buffer: InputBuffer::new(size),
            accepter: Accepter::new(size.ports, size.multicast),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for CrossbarInput {
    fn update(&mut self) {
        connect!(self.enqueue => self.buffer.enqueue);
        connect!(self.multicast => self.buffer.multicast);
        connect!(self.buffer.queues => self.accepter.queues);
        connect!(self.buffer.multicast_requests => self.accepter.multicast);
        connect!(self.accepter.outputs => self.outputs);
        share!(buffer.goes_on, buffer.halted => accepter);
        share!(flit, poison, busy = self.accepter.outputs.busy.val() => buffer);

        self.buffer.upset.next = self.injection.val().upset();
        self.reported.d.next = self.buffer.health.val();
        self.health.next = self.reported.q.val();
    }
}
