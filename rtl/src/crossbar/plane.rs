use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Memory;

use super::enqueue::EnqueueIn;
use super::input_buffer::InputBuffer;
use super::multicast_bundles::{MulticastIn, MulticastRequests};
use super::output_buffer::OutputBuffer;
use super::scheduler::Scheduler;
use crate::common::StreamOut;
use crate::fields::Flit;

#[derive(Clone, Copy)]
pub struct PlaneSize {
    pub ports: usize,
    pub input_flits: usize,
    pub output_flits: usize,
    pub multicast: bool,
    pub ecc: bool,
}

impl PlaneSize {
    pub fn of(config: &Config, class: Class) -> Self {
        Self {
            ports: config.ports(),
            input_flits: config.input_buffer_flits(class),
            output_flits: config.output_buffer_flits(),
            multicast: class == Class::Request && config.groups() > 0,
            ecc: config.has(Feature::Ecc),
        }
    }

    pub fn protection(self, memory: Memory) -> Protection {
        Protection::new(self.ecc, memory)
    }

    pub fn port_width(self) -> usize {
        Word::index_width(self.ports)
    }
}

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
    busy_inputs: Signal<Local, Word>,
    _ports: usize,
    _multicast: bool,
}

impl Plane {
    pub fn new(size: PlaneSize) -> Self {
        let ports = size.ports;
        Self {
            enqueue: many(ports, || EnqueueIn::new(size)),
            multicast: many(if size.multicast { ports } else { 0 }, || MulticastIn::new(ports)),
            out: many(ports, StreamOut::default),
            upsets: many(ports, Signal::default),
            healths: many(ports, Signal::default),
            inputs: many(ports, || InputBuffer::new(size)),
            scheduler: Scheduler::new(ports, size.multicast),
            flits: Selector::new(ports, ports, Flit::default()),
            poison_marks: Selector::new(ports, ports, false),
            outputs: many(ports, || OutputBuffer::new(size)),
            _ports: ports,
            _multicast: size.multicast,
            ..Self::default()
        }
    }
}

/// A non-blocking crossbar with virtual output queues, for one class of packets.
#[exportable]
impl Logic for Plane {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, scheduler);
        self.busy_inputs.next = bit_cast_to(0, self._ports);
        for i in 0..self._ports {
            self.inputs[i].clock.next = self.clock.val();
            self.inputs[i].upset.next = self.upsets[i].val();
            EnqueueIn::link(&mut self.enqueue[i], &mut self.inputs[i].enqueue);
            self.scheduler.inputs[i].occupied.next = self.inputs[i].occupied.val();
            self.scheduler.inputs[i].wanted.next = self.inputs[i].wanted.val();
            self.scheduler.inputs[i].busy.next = self.inputs[i].busy.val();
            self.inputs[i].start.next = self.scheduler.inputs[i].start.val();
            self.inputs[i].start_queue.next = self.scheduler.inputs[i].output.val();
            self.inputs[i].start_set.next = self.scheduler.inputs[i].output_set.val();
            if self._multicast {
                MulticastIn::link(&mut self.multicast[i], &mut self.inputs[i].multicast[0]);
                MulticastRequests::join(
                    &mut self.inputs[i].multicast_requests[0],
                    &mut self.scheduler.multicast[i],
                );
            }
            self.flits.entries[i].next = self.inputs[i].flit.val();
            self.poison_marks.entries[i].next = self.inputs[i].poison.val();
            self.busy_inputs.next =
                self.busy_inputs.val().replace_bit(i, self.inputs[i].busy.val());
        }
        for o in 0..self._ports {
            self.outputs[o].clock.next = self.clock.val();
            self.outputs[o].upset.next = self.upsets[o].val();
            self.healths[o].next = self.inputs[o].health.val() | self.outputs[o].health.val();
            self.scheduler.outputs[o].free.next = self.outputs[o].free.val();
            self.outputs[o].start.next = self.scheduler.outputs[o].start.val();
            self.outputs[o].sender.next = self.scheduler.outputs[o].input.val();
            self.outputs[o].busy_inputs.next = self.busy_inputs.val();
            self.flits.index[o].next = self.outputs[o].source.val();
            self.poison_marks.index[o].next = self.outputs[o].source.val();
            self.outputs[o].flit.next = self.flits.selected[o].val();
            self.outputs[o].poison.next = self.poison_marks.selected[o].val();
            StreamOut::link(&mut self.out[o], &mut self.outputs[o].out);
        }
    }
}
