use super::size::PlaneSize;
use crate::memory::FlitFifo;
use crate::prelude::*;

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
    reading_input: DataReg<Word>,
    crossing: Reg<Bit>,
    crossing_input: DataReg<Word>,
    crossing_last: DataReg<Bit>,
    arrived: Reg<Bit>,
    arrived_beat: DataReg<Beat>,
    fifo: FlitFifo,
    /// The flits that have been read and have not left.
    held: Reg<Word>,
    _spare_flits: usize,
}

impl OutputBuffer {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            sender: word(size.port_width()),
            busy_inputs: word(size.ports),
            source: word(size.port_width()),
            reading_input: DataReg::data(size.port_width()),
            crossing_input: DataReg::data(size.port_width()),
            fifo: FlitFifo::new(size.output_flits, size.protection(Memory::Outputs)),
            held: Reg::zeroed(count_width(size.output_flits)),
            _spare_flits: size.output_flits - MAX_PACKET_FLITS,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for OutputBuffer {
    fn update(&mut self) {
        share!(upset, health => fifo);
        let reading = self.reading.q.val();
        // A mask, and not an index, so that the late `busy` passes few gates.
        let read_input = Word::new(1, self.busy_inputs.width()) << self.reading_input.q.val();
        let continues = reading & (self.busy_inputs.val() & read_input).any();
        let committed = self.held.q.val() + reading;
        self.free.next = !continues & (committed <= self._spare_flits);
        self.reading.d.next = self.start.val() | continues;
        if !continues {
            self.reading_input.d.next = self.sender.val();
        }
        self.held.d.next = if self.fifo.popped.val() { committed - 1 } else { committed };

        self.crossing.d.next = reading;
        self.crossing_input.d.next = self.reading_input.q.val();
        self.crossing_last.d.next = !continues;
        self.source.next = self.crossing_input.q.val();

        self.arrived.d.next = self.crossing.q.val();
        if self.crossing.q.val() {
            let last = self.crossing_last.q.val();
            self.arrived_beat.d.next =
                Beat { flit: self.flit.val(), last, poison: self.poison.val() };
        }
        self.fifo.push.next = self.arrived.q.val();
        self.fifo.tail.next = self.arrived_beat.q.val();
        connect!(self.fifo.out => self.out);
    }
}
