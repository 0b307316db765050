use crate::prelude::*;

/// The crosspoints of one output's data: it has the flit of `source` a cycle later.
#[derive(Default, LogicBlock, Simulate)]
pub struct CrossbarColumn {
    pub clock: Signal<In, ClockReset>,
    /// Of every input.
    pub flits: Vec<Signal<In, Flit>>,
    pub poison_marks: Signal<In, Word>,
    /// Without it, the outputs stay as they are.
    pub crosses: Signal<In, Bit>,
    pub source: Signal<In, Word>,
    pub flit: Signal<Out, Flit>,
    pub poison: Signal<Out, Bit>,
    pub is_upset: Signal<Out, Bit>,
    selector: Selector<Flit>,
    crossed: DataReg<Flit>,
    crossed_poison: DataReg<Bit>,
    has_crossed: Reg<Bit>,
    lookout: Option<Lookout>,
}

impl CrossbarColumn {
    pub fn new(ports: usize, ecc: bool) -> Self {
        Self {
            lookout: ecc.then(|| Lookout::new(false)),
            flits: many(ports, Signal::default),
            poison_marks: word(ports),
            source: word(Word::index_width(ports)),
            selector: Selector::new(ports, 1, Flit::default()),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for CrossbarColumn {
    fn update(&mut self) {
        connect!(self.flits => self.selector.entries);
        self.selector.index[0].next = self.source.val();
        if self.crosses.val() {
            self.crossed.d.next = self.selector.selected[0].val();
            self.crossed_poison.d.next = self.poison_marks.val().get_bit(self.source.val().index());
        }
        self.flit.next = self.crossed.q.val();
        self.poison.next = self.crossed_poison.q.val();

        share!(provoked = false, is_upset => lookout);
        self.has_crossed.d.next = self.crosses.val();
        self.crossed.matters_if(self.has_crossed.q.val());
        self.crossed_poison.matters_if(self.has_crossed.q.val());
    }
}
