use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;
use flitforge_spec::registers::Memory;

use super::PlaneSize;
use crate::common::{Beat, FlitFifo, StreamOut, count_width};
use crate::fields::Flit;

/// One output of a plane. It follows the timing of the matched
/// [`InputBuffer`](super::input_buffer::InputBuffer), and takes a packet only if the longest would
/// fit, so a packet that has started never stalls.
#[derive(Default, LogicBlock, Simulate)]
pub struct OutputBuffer {
    pub clock: Signal<In, ClockReset>,
    /// A packet can be started.
    pub free: Signal<Out, Bit>,
    pub start: Signal<In, Bit>,
    pub sender: Signal<In, Word>,
    /// The `busy` of every input.
    pub busy_inputs: Signal<In, Word>,
    /// The input whose flit must be on `flit` and `poison`.
    pub source: Signal<Out, Word>,
    pub flit: Signal<In, Flit>,
    pub poison: Signal<In, Bit>,
    pub out: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    reading: Reg<Bit>,
    reading_input: Reg<Word>,
    crossing: Reg<Bit>,
    crossing_input: Reg<Word>,
    crossing_last: Reg<Bit>,
    arrived: Reg<Bit>,
    arrived_beat: Reg<Beat>,
    fifo: FlitFifo,
    /// The flits that have been read and have not left, and the same with the one being read.
    held: Reg<Word>,
    committed: Signal<Local, Word>,
    continues: Signal<Local, Bit>,
    _ports: usize,
    _spare_flits: usize,
}

impl OutputBuffer {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            sender: word(size.port_width()),
            busy_inputs: word(size.ports),
            source: word(size.port_width()),
            reading_input: Reg::data(size.port_width()),
            crossing_input: Reg::data(size.port_width()),
            crossing_last: Reg::without_reset(false),
            arrived_beat: Reg::without_reset(Beat::default()),
            fifo: FlitFifo::new(size.output_flits, size.protection(Memory::Outputs)),
            held: Reg::zeroed(count_width(size.output_flits)),
            _ports: size.ports,
            _spare_flits: size.output_flits - MAX_PACKET_FLITS,
            ..Self::default()
        }
    }
}

/// One output of a crossbar plane: follows each flit from its read at the input into a FIFO.
#[exportable]
impl Logic for OutputBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reading, reading_input, crossing, crossing_input, crossing_last);
        dff_setup!(self, clock, arrived, arrived_beat, held);
        clock!(self, clock, fifo);
        self.fifo.upset.next = self.upset.val();
        self.health.next = self.fifo.health.val();

        // A mask, and not an index, so that the late `busy` passes few gates.
        self.continues.next = self.reading.q.val()
            & (self.busy_inputs.val()
                & (bit_cast_to(1, self._ports) << self.reading_input.q.val()))
            .any();
        self.committed.next = self.held.q.val() + self.reading.q.val();
        self.free.next = !self.continues.val() & (self.committed.val() <= self._spare_flits);
        self.reading.d.next = self.start.val() | self.continues.val();
        if !self.continues.val() {
            self.reading_input.d.next = self.sender.val();
        }
        self.held.d.next = self.committed.val();
        if self.fifo.popped.val() {
            self.held.d.next = self.committed.val() - 1;
        }

        self.crossing.d.next = self.reading.q.val();
        self.crossing_input.d.next = self.reading_input.q.val();
        self.crossing_last.d.next = !self.continues.val();
        self.source.next = self.crossing_input.q.val();

        self.arrived.d.next = self.crossing.q.val();
        if self.crossing.q.val() {
            self.arrived_beat.d.next.flit = self.flit.val();
            self.arrived_beat.d.next.last = self.crossing_last.q.val();
            self.arrived_beat.d.next.poison = self.poison.val();
        }
        self.fifo.push.next = self.arrived.q.val();
        self.fifo.tail.next = self.arrived_beat.q.val();
        StreamOut::link(&mut self.out, &mut self.fifo.out);
    }
}
