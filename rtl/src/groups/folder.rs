use super::records::{FoldStep, Line};
use crate::alu::{Alu, LATENCY, Position};
use crate::memory::Protected;
use crate::prelude::*;

const POSITION_BITS: usize = clog2(LINE_FLITS);

/// The lines that hold answers, and the ALU that they feed. Headers take the same way as data, so
/// the flits of responses come out in the order of their steps.
#[derive(Default, LogicBlock, Simulate)]
pub struct Folder {
    pub clock: Signal<In, ClockReset>,
    pub store: Signal<In, Bit>,
    pub store_line: Signal<In, Line>,
    pub store_position: Signal<In, Position>,
    pub data: Signal<In, Flit>,
    pub step: Signal<In, FoldStep>,
    pub line: Signal<In, Line>,
    pub header: Signal<In, Flit>,
    pub result_valid: Signal<Out, Bit>,
    pub result: Signal<Out, Flit>,
    /// An operand or a total since the last result could not be corrected, and counted as zero.
    pub poison: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    answers: Protected<Flit>,
    reading: Reg<FoldStep>,
    waiting_header: DataReg<Flit>,
    alu: Alu,
    /// The failed operands that are on their way through the ALU.
    failures: Reg<Bits<LATENCY>>,
    tainted: Reg<Bit>,
}

impl Folder {
    pub fn new(config: &Config) -> Self {
        let flits = config.reduction_lines() * LINE_FLITS;
        let protection = Protection::of(config, Memory::Answers);
        Self {
            answers: Protected::new(flits, Flit::default(), protection),
            alu: Alu::with_protection(config.fp8(), protection.part("totals")),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Folder {
    fn update(&mut self) {
        share!(upset, health => answers);
        let address_width = self.answers.read_address.width();
        self.answers.write_if(
            self.store.val(),
            (bit_cast_to(self.store_line.val(), address_width) << POSITION_BITS)
                | bit_cast_to(self.store_position.val(), address_width),
            self.data.val(),
        );

        let step = self.step.val();
        self.answers.read_if(
            step.valid & !step.is_header,
            (bit_cast_to(self.line.val(), address_width) << POSITION_BITS)
                | bit_cast_to(step.position, address_width),
        );
        self.reading.d.next = step;
        if step.is_header {
            self.waiting_header.d.next = self.header.val();
            self.reading.d.next = FoldStep {
                first: true,
                last: true,
                operation: OR.into(),
                data_type: U64.into(),
                ..step
            };
        }

        let reading = self.reading.q.val();
        self.alu.valid.next = reading.valid;
        self.alu.first.next = reading.first;
        self.alu.last.next = reading.last;
        self.alu.position.next = reading.position;
        self.alu.operation.next = reading.operation;
        self.alu.data_type.next = reading.data_type;
        // In a four-state simulation, junk in a total would make the counts of errors unknown.
        let answer =
            self.answers.read_data.val().only_if(self.alu.health.is_none() || reading.is_stored);
        self.alu.operand.next =
            if reading.is_header { self.waiting_header.q.val() } else { answer };
        share!(result_valid, result => alu);

        self.answers.needed.next = reading.valid;
        self.answers.in_use.next = reading.valid & reading.is_stored;
        self.failures.d.next =
            (self.failures.q.val() << 1).replace_bit(0, self.answers.failed.val());
        connect!(self.upset => self.alu.upset);
        if let Some(of_totals) = &self.alu.health {
            self.health.next |= of_totals.val();
            if (of_totals.val() & FAILED).any() {
                self.failures.d.next = self.failures.d.next.replace_bit(1, true);
            }
        }
        self.poison.next = self.tainted.q.val() | self.failures.q.val().get_bit(LATENCY - 1);
        self.tainted.d.next = self.poison.val() & !self.result_valid.val();
    }
}
