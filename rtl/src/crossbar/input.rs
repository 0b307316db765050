use super::accepter::Accepter;
use super::crosspoints::ToOutputs;
use super::enqueue::{EnqueueIn, EnqueueOut};
use super::input_buffer::InputBuffer;
use super::multicast_bundles::{MulticastIn, MulticastOut};
use super::size::PlaneSize;
use crate::common::Dozer;
use crate::prelude::*;

/// The cycles that a buffer takes to come to rest.
const SETTLING: usize = 9;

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
    lookout: Option<Lookout>,
    dozer: Option<Dozer>,
}

impl CrossbarInput {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            enqueue: EnqueueOut::new(size).into(),
            multicast: size.multicast.then(|| MulticastOut::new(size.ports).into()),
            outputs: ToOutputs::new(size.ports),
            buffer: InputBuffer::new(size),
            accepter: Accepter::new(size.ports, size.multicast),
            lookout: size.ecc().then(|| Lookout::new(false)),
            dozer: size.gates_clocks.then(|| Dozer::new(SETTLING)),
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
        share!(provoked = self.injection.val().alarms.get_bit(0) => lookout);
        self.health.next = self.reported.q.val().replace_bit(UPSET_BIT, gather!(lookout.is_upset));
        self.buffer.halts.next = self.injection.val().stops | gather!(lookout.is_upset);

        if let Some(dozer) = &mut self.dozer {
            dozer.is_busy.next = self.enqueue.valid.val()
                | self.accepter.is_at_work.val()
                | self.buffer.halts.next
                | gather!(multicast.ticket, multicast.halted);
            self.buffer.clock.next = self.clock.val().gated(dozer.runs.val());
        }
    }
}
