use super::packet_buffer::PacketBuffer;
use crate::common::Framer;
use crate::memory::Slot;
use crate::prelude::*;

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
    has_ended: Reg<Bit>,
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

#[exportable]
impl Logic for Outbox {
    fn update(&mut self) {
        let beat = self.stream.beat();
        self.stream.tready.next = !self.buffer.is_full.val();
        self.framer.valid.next = self.stream.moves();
        self.framer.flit.next = beat.flit;
        self.framer.last.next = beat.last;
        let passes = self.framer.passes.val();
        let is_header = self.framer.is_header.val();
        self.malformed.next = passes & self.framer.malformed.val();

        self.is_stale.d.next = self.discards.val() | (self.is_stale.q.val() & !is_header);
        let drops = self.malformed.val() | self.is_stale.d.next;
        self.buffer.push.next = passes & !drops;
        self.buffer.undo.next = passes & drops & !is_header;
        self.has_ended.d.next = self.buffer.push.next & beat.last;
        self.buffer.keep.next = self.has_ended.q.val();
        self.buffer.tail.next =
            Slot { flit: beat.flit, poison: beat.last & beat.poison, is_header };
        share!(health, is_empty, upset = Upset::default() => buffer);
        self.out.offer(self.buffer.out.tvalid.val() & !self.discards.val(), self.buffer.out.beat());
        self.buffer.out.tready.next = self.out.tready.val() | self.discards.val();
    }
}
