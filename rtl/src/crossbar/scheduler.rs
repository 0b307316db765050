use flitforge_hdl::prelude::*;

use super::accepter::{Accepter, InputSide};
use super::granter::{Granter, OutputSide};
use super::multicast_bundles::MulticastGrants;
use crate::common::Transpose;

/// An epoch has this many cycles for each port: several turns of the longest packets, so that
/// queues hardly ever become overdue under ordinary load.
const EPOCH_CYCLES_PER_PORT: usize = 64;

/// Matches idle inputs with free outputs for which they have a packet, within the cycle. An output
/// gets one input; an input gets one output, or several for a multicast packet. Inputs that keep
/// asking for one output take turns, and no queue starves.
#[derive(Default, LogicBlock, Simulate)]
pub struct Scheduler {
    pub clock: Signal<In, ClockReset>,
    pub inputs: Vec<InputSide>,
    /// One for each input, if the plane has multicast.
    pub multicast: Vec<MulticastGrants>,
    pub outputs: Vec<OutputSide>,
    epoch_cycle: Reg<Word>,
    accepters: Vec<Accepter>,
    requests: Transpose,
    granters: Vec<Granter>,
    grants: Transpose,
    epoch_ends: Signal<Local, Bit>,
    accepted: Signal<Local, Word>,
    _ports: usize,
    _multicast: bool,
}

impl Scheduler {
    pub fn new(ports: usize, multicast: bool) -> Self {
        Self {
            inputs: many(ports, || InputSide::new(ports)),
            multicast: many(if multicast { ports } else { 0 }, || MulticastGrants::new(ports)),
            outputs: many(ports, || OutputSide::new(ports)),
            epoch_cycle: Reg::zeroed(Word::index_width(EPOCH_CYCLES_PER_PORT * ports)),
            accepters: many(ports, || Accepter::new(ports, multicast)),
            requests: Transpose::new(ports),
            granters: many(ports, || Granter::new(ports)),
            grants: Transpose::new(ports),
            _ports: ports,
            _multicast: multicast,
            ..Self::default()
        }
    }
}

/// One iteration of iSLIP a cycle: inputs request, each free output grants one input, and each idle
/// input accepts. An arbiter moves on only after a match, which drives them out of step.
#[exportable]
impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, epoch_cycle);
        self.epoch_cycle.d.next = self.epoch_cycle.q.val() + 1;
        self.epoch_ends.next = self.epoch_cycle.q.val().all();

        self.accepted.next = bit_cast_to(0, self._ports);
        for i in 0..self._ports {
            self.accepters[i].clock.next = self.clock.val();
            self.accepters[i].epoch_ends.next = self.epoch_ends.val();
            InputSide::link(&mut self.inputs[i], &mut self.accepters[i].side);
            if self._multicast {
                MulticastGrants::link(&mut self.multicast[i], &mut self.accepters[i].multicast[0]);
            }
            self.requests.rows[i].next = self.accepters[i].requests.val();
            self.accepters[i].grants.next = self.grants.columns[i].val();
            self.accepted.next = self.accepted.val() | self.accepters[i].accepted.val();
        }
        for o in 0..self._ports {
            self.granters[o].clock.next = self.clock.val();
            OutputSide::link(&mut self.outputs[o], &mut self.granters[o].side);
            self.granters[o].requests.next = self.requests.columns[o].val();
            self.grants.rows[o].next = self.granters[o].grant.val();
            self.granters[o].accepted.next = self.accepted.val().get_bit(o);
        }
    }
}
