use crate::crossbar::{EnqueueIn, EnqueueOut, PlaneSize};
use crate::prelude::*;

/// Delays the way into an input's buffer by a cycle, in each direction.
#[derive(Default, LogicBlock, Simulate)]
pub struct EnqueueStage {
    pub clock: Signal<In, ClockReset>,
    pub from: EnqueueIn,
    pub to: EnqueueOut,

    valid: Reg<Bit>,
    beat: DataReg<Beat>,
    output: DataReg<Word>,
    awaits_ticket: Reg<Bit>,
    discard: Reg<Bit>,
    free: Reg<Word>,
}

impl EnqueueStage {
    pub fn new(size: PlaneSize) -> Self {
        Self {
            from: EnqueueOut::new(size).into(),
            to: EnqueueOut::new(size),
            output: DataReg::data(size.port_width()),
            free: Reg::new(Word::new(size.input_flits as u128, count_width(size.input_flits))),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for EnqueueStage {
    fn update(&mut self) {
        self.valid.d.next = self.from.valid.val();
        self.beat.d.next = Beat {
            flit: self.from.flit.val(),
            last: self.from.last.val(),
            poison: self.from.poison.val(),
        };
        self.output.d.next = self.from.output.val();
        self.awaits_ticket.d.next = self.from.awaits_ticket.val();
        self.discard.d.next = self.from.discard.val();
        self.free.d.next = self.to.free.val();

        self.to.valid.next = self.valid.q.val();
        self.to.flit.next = self.beat.q.val().flit;
        self.to.last.next = self.beat.q.val().last;
        self.to.poison.next = self.beat.q.val().poison;
        self.to.output.next = self.output.q.val();
        self.to.awaits_ticket.next = self.awaits_ticket.q.val();
        self.to.discard.next = self.discard.q.val();
        self.from.free.next = self.free.q.val();

        self.beat.matters_if(self.valid.q.val());
        self.output.matters_if(self.valid.q.val());
    }
}
