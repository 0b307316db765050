use crate::common::Transpose;
use crate::prelude::*;

/// The wires between one input and all outputs, each from a register. A word has a bit for each output.
#[bundle(FromInput)]
pub struct ToOutputs {
    /// It asks with a packet of one flit, or with a longer one. Both say that the packet is overdue.
    pub lone: Signal<Out, Word>,
    pub long: Signal<Out, Word>,
    /// It may take one of these only if it asks that output in the same cycle.
    pub grants: Signal<In, Word>,
    /// Those of the last cycle that it took.
    pub accepted: Signal<Out, Word>,
    /// It can take none in this cycle, and none in the next either.
    pub busy: Signal<Out, Bit>,
    pub stays_busy: Signal<Out, Bit>,
}

impl ToOutputs {
    pub fn new(ports: usize) -> Self {
        Self {
            lone: word(ports),
            long: word(ports),
            grants: word(ports),
            accepted: word(ports),
            ..Self::default()
        }
    }
}

/// The same wires as one output sees them. Each word has a bit for each input.
#[bundle(FromInputs)]
pub struct ToOutput {
    pub lone: Signal<Out, Word>,
    pub long: Signal<Out, Word>,
    pub grant: Signal<In, Word>,
    pub accepted: Signal<Out, Word>,
    pub busy: Signal<Out, Word>,
    pub stays_busy: Signal<Out, Word>,
}

impl ToOutput {
    pub fn new(ports: usize) -> Self {
        Self {
            lone: word(ports),
            long: word(ports),
            grant: word(ports),
            accepted: word(ports),
            busy: word(ports),
            stays_busy: word(ports),
        }
    }
}

/// Joins every input's accepter to every output's granter. It is only wires.
#[derive(Default, LogicBlock, Simulate)]
pub struct Crosspoints {
    pub inputs: Vec<FromInput>,
    pub outputs: Vec<ToOutput>,
    lone: Transpose,
    long: Transpose,
    grants: Transpose,
    accepted: Transpose,
}

impl Crosspoints {
    pub fn new(ports: usize) -> Self {
        Self {
            inputs: many(ports, || ToOutputs::new(ports).into()),
            outputs: many(ports, || ToOutput::new(ports)),
            lone: Transpose::new(ports),
            long: Transpose::new(ports),
            grants: Transpose::new(ports),
            accepted: Transpose::new(ports),
        }
    }
}

#[exportable(inline)]
impl Logic for Crosspoints {
    fn update(&mut self) {
        let mut busy = Word::zero(self.inputs.len());
        let mut stays_busy = Word::zero(self.inputs.len());
        for (i, input) in self.inputs.iter_mut().enumerate() {
            self.lone.rows[i].next = input.lone.val();
            self.long.rows[i].next = input.long.val();
            self.accepted.rows[i].next = input.accepted.val();
            input.grants.next = self.grants.columns[i].val();
            busy = busy.replace_bit(i, input.busy.val());
            stays_busy = stays_busy.replace_bit(i, input.stays_busy.val());
        }
        for (o, output) in self.outputs.iter_mut().enumerate() {
            output.lone.next = self.lone.columns[o].val();
            output.long.next = self.long.columns[o].val();
            output.accepted.next = self.accepted.columns[o].val();
            self.grants.rows[o].next = output.grant.val();
            output.busy.next = busy;
            output.stays_busy.next = stays_busy;
        }
    }
}
