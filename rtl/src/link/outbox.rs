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
    /// It forgets what it holds, and each packet that comes in meanwhile, even in part. This may
    /// rise only between two packets of `out`, and fall only once it `is_empty`.
    pub discards: Signal<In, Bit>,
    pub is_empty: Signal<Out, Bit>,
    /// High once for each packet that is dropped for its form.
    pub malformed: Signal<Out, Bit>,
    pub health: Signal<Out, Health>,
    framer: Framer,
    buffer: PacketBuffer,
    /// The packet under way has met `discards`.
    is_stale: Reg<Bit>,
    drops: Signal<Local, Bit>,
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
        dff_setup!(self, clock, is_stale);
        clock!(self, clock, framer, buffer);
        self.stream.tready.next = !self.buffer.is_full.val();
        self.framer.valid.next = self.stream.tvalid.val() & self.stream.tready.val();
        self.framer.flit.next = self.stream.tdata.val();
        self.framer.last.next = self.stream.tlast.val();
        self.malformed.next = self.framer.passes.val() & self.framer.malformed.val();
        self.is_stale.d.next =
            self.discards.val() | (self.is_stale.q.val() & !self.framer.is_header.val());
        self.drops.next = self.malformed.val() | self.is_stale.d.next;
        self.buffer.push.next = self.framer.passes.val() & !self.drops.val();
        self.buffer.undo.next = self.framer.passes.val() & self.drops.val();
        self.buffer.keep.next = self.stream.tlast.val();
        self.buffer.tail.next.flit = self.stream.tdata.val();
        self.buffer.tail.next.poison = self.stream.tlast.val() & self.stream.tuser.val();
        self.buffer.tail.next.is_header = self.framer.is_header.val();
        self.buffer.upset.next = bit_cast_to(0, UPSET_BITS).into();
        self.health.next = self.buffer.health.val();
        self.is_empty.next = self.buffer.is_empty.val();
        self.out.tvalid.next = self.buffer.out.tvalid.val() & !self.discards.val();
        self.out.tdata.next = self.buffer.out.tdata.val();
        self.out.tlast.next = self.buffer.out.tlast.val();
        self.out.tuser.next = self.buffer.out.tuser.val();
        self.buffer.out.tready.next = self.out.tready.val() | self.discards.val();
    }
}
