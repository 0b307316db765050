use flitforge_hdl::prelude::*;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};

use super::packet_buffer::PacketBuffer;
use crate::common::{StreamIn, StreamOut};
use crate::ecc::{Health, Protection, UPSET_BITS};
use crate::port::Framer;

/// One packet can come in while another waits and a third leaves.
const DEPTH: usize = 3 * MAX_PACKET_FLITS;

/// Makes any stream fit for a link: it passes on only whole, well-formed packets, without a gap.
#[derive(Default, LogicBlock, Simulate)]
pub struct Outbox {
    pub clock: Signal<In, ClockReset>,
    pub stream: StreamIn,
    pub out: StreamOut,
    /// High once for each packet that is dropped.
    pub malformed: Signal<Out, Bit>,
    pub health: Signal<Out, Health>,
    framer: Framer,
    buffer: PacketBuffer,
}

impl Outbox {
    pub fn new(class: Class, protection: Protection) -> Self {
        Self {
            framer: Framer::new(class, false),
            buffer: PacketBuffer::new(DEPTH, protection),
            ..Self::default()
        }
    }
}

/// Stores each packet before it is sent, and drops a malformed one.
#[exportable]
impl Logic for Outbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, framer, buffer);
        self.stream.tready.next = !self.buffer.is_full.val();
        self.framer.valid.next = self.stream.tvalid.val() & self.stream.tready.val();
        self.framer.flit.next = self.stream.tdata.val();
        self.framer.last.next = self.stream.tlast.val();
        self.malformed.next = self.framer.passes.val() & self.framer.malformed.val();
        self.buffer.push.next = self.framer.passes.val() & !self.malformed.val();
        self.buffer.undo.next = self.malformed.val();
        self.buffer.keep.next = self.stream.tlast.val();
        self.buffer.tail.next.flit = self.stream.tdata.val();
        self.buffer.tail.next.poison = self.stream.tlast.val() & self.stream.tuser.val();
        self.buffer.tail.next.is_header = self.framer.is_header.val();
        self.buffer.upset.next = bit_cast_to(0, UPSET_BITS).into();
        self.health.next = self.buffer.health.val();
        StreamOut::link(&mut self.out, &mut self.buffer.out);
    }
}
