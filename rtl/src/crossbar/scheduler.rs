use flitforge_hdl::prelude::*;

use super::ageing::Ageing;
use crate::common::{Arbiter, Transpose};

/// An epoch has this many cycles for each port: several turns of the longest packets, so that
/// queues hardly ever become overdue under ordinary load.
const EPOCH_CYCLES_PER_PORT: usize = 64;

/// What the scheduler and one input tell each other.
#[derive(Default, LogicInterface, Pins)]
pub struct InputSide {
    pub occupied: Signal<In, Word>,
    pub busy: Signal<In, Bit>,
    pub start: Signal<Out, Bit>,
    pub output: Signal<Out, Word>,
}

/// What the scheduler and one output tell each other.
#[derive(Default, LogicInterface, Pins)]
pub struct OutputSide {
    pub free: Signal<In, Bit>,
    pub start: Signal<Out, Bit>,
    pub input: Signal<Out, Word>,
}

/// Matches idle inputs with free outputs for which they have a packet, one to one and within the
/// cycle. Inputs that keep asking for one output take turns, and no queue starves.
#[derive(Default, LogicBlock, Pins)]
pub struct Scheduler {
    pub clock: Signal<In, ClockReset>,
    pub inputs: Vec<InputSide>,
    pub outputs: Vec<OutputSide>,
    epoch_cycle: Reg<Word>,
    ageing: Vec<Ageing>,
    requests: Transpose,
    granters: Vec<Arbiter>,
    grants: Transpose,
    accepters: Vec<Arbiter>,
    epoch_ends: Signal<Local, Bit>,
    accepted: Signal<Local, Word>,
    _ports: usize,
}

impl Scheduler {
    pub fn new(ports: usize) -> Self {
        let index = || word(Word::index_width(ports));
        Self {
            inputs: many(ports, || InputSide {
                occupied: word(ports),
                output: index(),
                ..Default::default()
            }),
            outputs: many(ports, || OutputSide { input: index(), ..Default::default() }),
            epoch_cycle: Reg::zeroed(Word::index_width(EPOCH_CYCLES_PER_PORT * ports)),
            ageing: many(ports, || Ageing::new(ports)),
            requests: Transpose::new(ports),
            granters: many(ports, || Arbiter::new(ports)),
            grants: Transpose::new(ports),
            accepters: many(ports, || Arbiter::new(ports)),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// One iteration of iSLIP a cycle: inputs request, each free output grants one input, and each idle
/// input accepts one grant. An arbiter moves on only after a match, which drives them out of step.
#[exportable]
impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, epoch_cycle);
        self.epoch_cycle.d.next = self.epoch_cycle.q.val() + 1;
        self.epoch_ends.next = self.epoch_cycle.q.val().all();

        self.accepted.next = bit_cast_to(0, self._ports);
        for i in 0..self._ports {
            self.ageing[i].clock.next = self.clock.val();
            self.ageing[i].epoch_ends.next = self.epoch_ends.val();
            self.ageing[i].occupied.next = self.inputs[i].occupied.val();
            self.ageing[i].busy.next = self.inputs[i].busy.val();
            self.ageing[i].served.next = self.accepters[i].grant.val();
            self.requests.rows[i].next = self.ageing[i].requests.val();

            self.accepters[i].clock.next = self.clock.val();
            self.accepters[i].req.next = self.grants.columns[i].val();
            if self.inputs[i].busy.val() {
                self.accepters[i].req.next = bit_cast_to(0, self._ports);
            }
            self.accepters[i].ready.next = true;
            self.inputs[i].start.next = self.accepters[i].valid.val();
            self.inputs[i].output.next = self.accepters[i].index.val();
            self.accepted.next = self.accepted.val() | self.accepters[i].grant.val();
        }
        for o in 0..self._ports {
            self.granters[o].clock.next = self.clock.val();
            self.granters[o].req.next = self.requests.columns[o].val();
            if !self.outputs[o].free.val() {
                self.granters[o].req.next = bit_cast_to(0, self._ports);
            }
            self.granters[o].ready.next = self.accepted.val().get_bit(o);
            self.grants.rows[o].next = self.granters[o].grant.val();
            self.outputs[o].start.next = self.accepted.val().get_bit(o);
            self.outputs[o].input.next = self.granters[o].index.val();
        }
    }
}
