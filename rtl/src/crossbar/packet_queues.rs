use super::backlog::Backlog;
use super::records::{FLITS_BITS, LISTS, QueuesOut, SEVERAL, Span, TURN_BITS};
use crate::memory::{PointerRam, Staged};
use crate::prelude::*;

/// A queue of packets for each output. It can push one packet and give one in every cycle, on the same
/// queue too. A packet's last slot links to the next packet of its list, and the buffer keeps those links.
#[derive(Default, LogicBlock, Simulate)]
pub struct PacketQueues {
    pub clock: Signal<In, ClockReset>,
    pub queues: QueuesOut,
    pub push: Signal<In, Bit>,
    pub push_queue: Signal<In, Word>,
    /// In the cycle after a push: the packet, and its last slot.
    pub pushed: Signal<In, Word>,
    pub pushed_end: Signal<In, Word>,
    /// A cycle later: the slot `chained_to` must link to the packet `chained`.
    pub chains: Signal<Out, Bit>,
    pub chained_to: Signal<Out, Word>,
    pub chained: Signal<Out, Word>,
    /// This packet was taken in the last cycle.
    pub pops: Signal<Out, Bit>,
    pub popped: Signal<Out, Word>,
    /// The last slot of a packet was read in the last cycle, and this is its link, if that is needed.
    pub has_ended: Signal<In, Bit>,
    pub needs_successor: Signal<Out, Bit>,
    pub successor: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    backlog: Backlog,
    // By list:
    tails: Staged<Word>,
    /// The packet that found it empty.
    first_heads: PointerRam,
    /// The successor of the packet that was last taken.
    later_heads: PointerRam,
    joining: Reg<Bit>,
    joined_list: DataReg<Word>,
    chaining: Reg<Bit>,
    chained_packet: DataReg<Word>,
    popping: Reg<Bit>,
    popped_list: DataReg<Word>,
    /// Of the packet that is being read.
    has_successor: Reg<Bit>,
    read_list: DataReg<Word>,
    advancing: Reg<Bit>,
    advanced_list: DataReg<Word>,
    new_head: DataReg<Word>,
}

impl PacketQueues {
    pub fn new(queues: usize, slots: usize, protection: Protection) -> Self {
        let (queue, slot) = (Word::index_width(queues), Word::index_width(slots));
        let (lists, list, packet) = (queues * LISTS, queue + TURN_BITS, slot + FLITS_BITS);
        let heads = |part| PointerRam::new(lists, packet, protection.part(part));
        Self {
            queues: QueuesOut::new(queues),
            push_queue: word(queue),
            pushed: word(packet),
            pushed_end: word(slot),
            chained_to: word(slot),
            chained: word(packet),
            popped: word(packet),
            successor: word(packet),
            backlog: Backlog::new(queues, slots),
            tails: Staged::new(lists, Word::zero(slot), protection.part("tails-for-push")),
            first_heads: heads("first-heads"),
            later_heads: heads("later-heads"),
            joined_list: DataReg::data(list),
            chained_packet: DataReg::data(packet),
            popped_list: DataReg::data(list),
            read_list: DataReg::data(list),
            advanced_list: DataReg::data(list),
            new_head: DataReg::data(packet),
            ..Self::default()
        }
    }
}

/// Linked lists of packets. Each is used at most once in four cycles, so no read meets a write. A RAM has
/// one write port, so the heads, which a push and a pop both write, are in two.
#[exportable]
impl Logic for PacketQueues {
    fn update(&mut self) {
        share!(upset, health => tails, first_heads, later_heads);
        connect!(self.backlog.queues => self.queues);

        // A push's first cycle looks up the tail.
        self.backlog.enters.next = self.push.val();
        self.backlog.entered_queue.next = self.push_queue.val();
        self.tails.read_if(self.push.val(), self.backlog.entered_list.val());
        self.joining.d.next = self.push.val();
        if self.push.val() {
            self.joined_list.d.next = self.backlog.entered_list.val();
        }

        // Its second makes the packet the tail, and the head of an empty list.
        let joining = self.joining.q.val();
        let joined_list = self.joined_list.q.val();
        let finds_empty = self.backlog.finds_empty.val();
        let joined_flits = self.pushed.val().get_bits::<FLITS_BITS>(0);
        let joined_span: Span =
            if joined_flits > SEVERAL { SEVERAL.into() } else { joined_flits.get_bits::<2>(0) };
        self.backlog.joining.valid.next = joining;
        self.backlog.joining.list.next = joined_list;
        self.backlog.joining.span.next = joined_span;
        self.tails.write_if(joining, joined_list, self.pushed_end.val());
        self.tails.load_if(joining);
        self.first_heads.write_if(finds_empty, joined_list, self.pushed.val());
        self.chaining.d.next = joining & !finds_empty;
        self.chained_packet.d.next = self.pushed.val();

        // Its third puts any other behind the old tail.
        self.chains.next = self.chaining.q.val();
        self.tails.in_use.next = self.chains.val();
        self.chained_to.next = self.tails.read_data.val();
        self.chained.next = self.chained_packet.q.val();

        // A packet is looked up as it is taken.
        share!(read = self.queues.takes.val(), read_address = self.backlog.chosen_list.val()
            => first_heads, later_heads);
        self.popping.d.next = self.queues.takes.val();
        self.popped_list.d.next = self.backlog.chosen_list.val();

        let popping = self.popping.q.val();
        let is_first = self.backlog.had_joined_as_head.val();
        self.backlog.taken_list.next = self.popped_list.q.val();
        self.first_heads.in_use.next = is_first;
        self.later_heads.in_use.next = popping & !is_first;
        self.pops.next = popping;
        self.popped.next = if is_first {
            self.first_heads.read_data.val()
        } else {
            self.later_heads.read_data.val()
        };

        // Its successor is known after its last flit, and becomes the head a cycle later.
        self.needs_successor.next = self.has_ended.val() & self.has_successor.q.val();
        self.has_successor.d.next &= !self.has_ended.val();
        if popping {
            self.has_successor.d.next = self.backlog.has_successor.val();
            self.read_list.d.next = self.popped_list.q.val();
        }
        self.advancing.d.next = self.needs_successor.val();
        self.advanced_list.d.next = self.read_list.q.val();
        self.new_head.d.next = self.successor.val();

        let advancing = self.advancing.q.val();
        let new_flits = self.new_head.q.val().get_bits::<FLITS_BITS>(0);
        let new_span: Span =
            if new_flits > SEVERAL { SEVERAL.into() } else { new_flits.get_bits::<2>(0) };
        self.backlog.advancing.valid.next = advancing;
        self.backlog.advancing.list.next = self.advanced_list.q.val();
        self.backlog.advancing.span.next = new_span;
        self.later_heads.write_if(advancing, self.advanced_list.q.val(), self.new_head.q.val());

        self.joined_list.matters_if(joining);
        self.chained_packet.matters_if(self.chaining.q.val());
        self.popped_list.matters_if(popping);
        self.read_list.matters_if(self.has_successor.q.val());
        self.advanced_list.matters_if(advancing);
        self.new_head.matters_if(advancing);
    }
}
