use super::enqueue::{EnqueueIn, EnqueueOut};
use super::input_buffer::InputBuffer;
use super::multicast_bundles::{MulticastIn, MulticastOut};
use super::output_buffer::OutputBuffer;
use super::scheduler::Scheduler;
use super::size::PlaneSize;
use crate::prelude::*;

/// A non-blocking crossbar for one class of packets. Unicast packets from one input to one output
/// keep their order. No packet interleaves with another.
#[derive(Default, LogicBlock, Simulate)]
pub struct Plane {
    pub clock: Signal<In, ClockReset>,
    pub enqueue: Vec<EnqueueIn>,
    /// One for each input, if the plane has multicast.
    pub multicast: Vec<MulticastIn>,
    pub out: Vec<StreamOut>,
    /// By port, for its input and its output.
    pub upsets: Vec<Signal<In, Upset>>,
    pub healths: Vec<Signal<Out, Health>>,
    inputs: Vec<InputBuffer>,
    scheduler: Scheduler,
    flits: Selector<Flit>,
    poison_marks: Selector<Bit>,
    outputs: Vec<OutputBuffer>,
}

impl Plane {
    pub fn new(size: PlaneSize) -> Self {
        let (ports, casters) = (size.ports, if size.multicast { size.ports } else { 0 });
        Self {
            enqueue: many(ports, || EnqueueOut::new(size).into()),
            multicast: many(casters, || MulticastOut::new(ports).into()),
            out: many(ports, StreamOut::default),
            upsets: many(ports, Signal::default),
            healths: many(ports, Signal::default),
            inputs: many(ports, || InputBuffer::new(size)),
            scheduler: Scheduler::new(ports, size.multicast),
            flits: Selector::new(ports, ports, Flit::default()),
            poison_marks: Selector::new(ports, ports, false),
            outputs: many(ports, || OutputBuffer::new(size)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Plane {
    fn update(&mut self) {
        let mut busy_inputs = Word::zero(self.inputs.len());
        for (i, input) in self.inputs.iter_mut().enumerate() {
            let side = &mut self.scheduler.inputs[i];
            input.upset.next = self.upsets[i].val();
            connect!(self.enqueue[i] => input.enqueue);
            side.occupied.next = input.occupied.val();
            side.wanted.next = input.wanted.val();
            side.busy.next = input.busy.val();
            input.start.next = side.start.val();
            input.start_queue.next = side.output.val();
            input.start_set.next = side.output_set.val();
            if input.multicast.is_some() {
                connect!(self.multicast[i] => input.multicast);
                connect!(input.multicast_requests => self.scheduler.multicast[i]);
            }
            self.flits.entries[i].next = input.flit.val();
            self.poison_marks.entries[i].next = input.poison.val();
            busy_inputs = busy_inputs.replace_bit(i, input.busy.val());
        }
        for (o, output) in self.outputs.iter_mut().enumerate() {
            output.upset.next = self.upsets[o].val();
            self.healths[o].next = self.inputs[o].health.val() | output.health.val();
            self.scheduler.outputs[o].free.next = output.free.val();
            output.start.next = self.scheduler.outputs[o].start.val();
            output.sender.next = self.scheduler.outputs[o].input.val();
            output.busy_inputs.next = busy_inputs;
            self.flits.index[o].next = output.source.val();
            self.poison_marks.index[o].next = output.source.val();
            output.flit.next = self.flits.selected[o].val();
            output.poison.next = self.poison_marks.selected[o].val();
            connect!(output.out => self.out[o]);
        }
    }
}
