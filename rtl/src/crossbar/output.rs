use super::crosspoints::{FromInputs, ToOutput};
use super::granter::Granter;
use super::size::PlaneSize;
use crate::common::{Encoder, Stage};
use crate::memory::FlitFifo;
use crate::prelude::*;

/// The cycles from a flit's read at its input until it crosses.
const WAY: usize = 3;

/// One output of a plane. It follows the timing of the [`CrossbarInput`](super::input::CrossbarInput) that
/// has taken its grant. Room is kept for the longest packet, so one that has started never stalls.
#[derive(Default, LogicBlock, Simulate)]
pub struct CrossbarOutput {
    pub clock: Signal<In, ClockReset>,
    pub inputs: FromInputs,
    // To and from its column:
    pub crosses: Signal<Out, Bit>,
    pub source: Signal<Out, Word>,
    pub flit: Signal<In, Flit>,
    pub poison: Signal<In, Bit>,
    pub column_is_upset: Signal<In, Bit>,
    /// Those in which a flip-flop has flipped, a cycle after it has.
    pub upset_inputs: Signal<In, Word>,
    pub out: StreamOut,
    pub injection: Signal<In, Injection>,
    pub health: Signal<Out, Health>,
    granter: Granter,
    sender_number: Encoder,
    /// For each of the last cycles, from bit 0: a flit was read, and it was its packet's last.
    reads: Reg<Bits<{ WAY + 1 }>>,
    lasts: DataReg<Bits<{ WAY + 1 }>>,
    senders: Vec<DataReg<Word>>,
    last_sender: Reg<Word>,
    /// For each of the flits that are on their way: an upset input has had a part in it.
    void: Reg<Bits<WAY>>,
    fifo: FlitFifo,
    leaving: Stage,
    reported: Reg<Health>,
    lookout: Option<Lookout>,
}

impl CrossbarOutput {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            inputs: ToOutput::new(size.ports).into(),
            source: word(size.port_width()),
            granter: Granter::new(size.ports, size.output_flits),
            sender_number: Encoder::new(size.ports),
            upset_inputs: word(size.ports),
            last_sender: Reg::zeroed(size.ports),
            lookout: size.ecc().then(|| Lookout::new(size.is_near_pins)),
            senders: many(WAY + 1, || DataReg::data(size.port_width())),
            fifo: FlitFifo::new(size.output_flits, size.protection(Memory::Outputs)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for CrossbarOutput {
    fn update(&mut self) {
        connect!(self.inputs => self.granter.inputs);
        let sender = self.granter.sender.val();
        let reads = self.reads.q.val();
        let lasts = self.lasts.q.val();
        self.reads.d.next = (reads << 1).replace_bit(0, sender.any());
        self.lasts.d.next = (lasts << 1).replace_bit(0, !self.granter.continues.val());
        self.sender_number.one_hot.next = sender;
        self.senders[0].d.next = self.sender_number.index.val();
        for age in 1..=WAY {
            self.senders[age].d.next = self.senders[age - 1].q.val();
        }
        self.crosses.next = reads.get_bit(WAY - 1);
        self.source.next = self.senders[WAY - 1].q.val();

        self.fifo.push.next = reads.get_bit(WAY);
        self.fifo.tail.next =
            Beat { flit: self.flit.val(), last: lasts.get_bit(WAY), poison: self.poison.val() };
        self.fifo.is_spoiled.next = false;
        if self.lookout.is_some() {
            // An input that has lost its way may claim any output, and so bring it another's flit.
            let upset_inputs = self.upset_inputs.val();
            let void = self.void.q.val();
            self.last_sender.d.next = sender;
            self.void.d.next =
                (void << 1).replace_bit(0, (self.last_sender.q.val() & upset_inputs).any());
            self.fifo.tail.next.flit = self.flit.val().only_if(!void.get_bit(WAY - 1));
            self.fifo.is_spoiled.next =
                void.get_bit(WAY - 1) | upset_inputs.get_bit(self.senders[WAY].q.val().index());
        }
        self.granter.swallows.next = self.lookout.is_some() && self.injection.val().stops;
        self.granter.popped.next = self.fifo.popped.val();
        connect!(self.fifo.out => self.leaving.from);
        connect!(self.leaving.to => self.out);

        self.fifo.upset.next = self.injection.val().upset();
        self.reported.d.next = self.fifo.health.val();
        share!(provoked = self.injection.val().alarms.get_bit(0) | self.column_is_upset.val() => lookout);
        self.health.next = self.reported.q.val().replace_bit(UPSET_BIT, gather!(lookout.is_upset));

        self.lasts.matters_if(reads.any());
        for (age, number) in self.senders.iter().enumerate() {
            number.matters_if(reads.get_bit(age));
        }
    }
}
