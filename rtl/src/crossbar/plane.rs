use super::column::CrossbarColumn;
use super::crosspoints::Crosspoints;
use super::enqueue::{EnqueueIn, EnqueueOut};
use super::input::CrossbarInput;
use super::multicast_bundles::{MulticastIn, MulticastOut};
use super::output::CrossbarOutput;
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
    // By port:
    pub injections: Vec<Signal<In, Injection>>,
    pub input_healths: Vec<Signal<Out, Health>>,
    pub output_healths: Vec<Signal<Out, Health>>,
    inputs: Vec<CrossbarInput>,
    crosspoints: Crosspoints,
    columns: Vec<CrossbarColumn>,
    outputs: Vec<CrossbarOutput>,
}

impl Plane {
    pub fn new(size: PlaneSize) -> Self {
        let (ports, casters) = (size.ports, if size.multicast { size.ports } else { 0 });
        Self {
            enqueue: many(ports, || EnqueueOut::new(size).into()),
            multicast: many(casters, || MulticastOut::new(ports).into()),
            out: many(ports, StreamOut::default),
            injections: many(ports, Signal::default),
            input_healths: many(ports, Signal::default),
            output_healths: many(ports, Signal::default),
            inputs: many(ports, || CrossbarInput::new(size)),
            crosspoints: Crosspoints::new(ports),
            columns: many(ports, || CrossbarColumn::new(ports, size.ecc())),
            outputs: many(ports, || CrossbarOutput::new(size)),
            ..Self::default()
        }
    }
}

/// Only wires, between partitions whose outputs are all registers.
#[exportable]
impl Logic for Plane {
    fn update(&mut self) {
        let mut poison_marks = Word::zero(self.inputs.len());
        let mut upset_inputs = poison_marks;
        for (i, input) in self.inputs.iter_mut().enumerate() {
            input.injection.next = self.injections[i].val();
            self.input_healths[i].next = input.health.val();
            connect!(self.enqueue[i] => input.enqueue);
            if input.multicast.is_some() {
                connect!(self.multicast[i] => input.multicast);
            }
            connect!(input.outputs => self.crosspoints.inputs[i]);
            poison_marks = poison_marks.replace_bit(i, input.poison.val());
            upset_inputs = upset_inputs.replace_bit(i, input.health.val().get_bit(UPSET_BIT));
        }

        for (o, output) in self.outputs.iter_mut().enumerate() {
            output.injection.next = self.injections[o].val().for_partition(1.into());
            output.upset_inputs.next = upset_inputs;
            self.output_healths[o].next = output.health.val();
            connect!(self.crosspoints.outputs[o] => output.inputs);
            connect!(output.out => self.out[o]);

            let column = &mut self.columns[o];
            for (i, input) in self.inputs.iter().enumerate() {
                column.flits[i].next = input.flit.val();
            }
            column.poison_marks.next = poison_marks;
            column.crosses.next = output.crosses.val();
            column.source.next = output.source.val();
            output.flit.next = column.flit.val();
            output.poison.next = column.poison.val();
            output.column_is_upset.next = column.is_upset.val();
        }
    }
}
