use super::records::{FoldStep, FromEngine};
use crate::alu::{Alu, CHECKING, LATENCY};
use crate::common::Dozer;
use crate::memory::Staged;
use crate::prelude::*;

const POSITION_BITS: usize = clog2(LINE_FLITS);
/// The cycles from a step to its result.
pub const FOLDING_CYCLES: usize = 2 + LATENCY;

/// The lines that hold an engine's answers, and the ALU that they feed. Headers take the same way as data,
/// so the flits of responses come out in the order of their steps.
#[derive(Default, LogicBlock, Simulate)]
pub struct Folder {
    pub clock: Signal<In, ClockReset>,
    pub engine: FromEngine,
    pub injection: Signal<In, Injection>,
    pub health: Signal<Out, Health>,
    answers: Staged<Flit>,
    loading: Reg<FoldStep>,
    entering: Reg<FoldStep>,
    alu: Alu,
    /// The failed operands that are on their way through the ALU.
    failures: Reg<Bits<{ LATENCY - 1 }>>,
    tainted: Reg<Bit>,
    reported: Reg<Health>,
    lookout: Option<Lookout>,
    dozer: Option<Dozer>,
}

impl Folder {
    pub fn new(config: &Config) -> Self {
        let flits = config.reduction_lines() * LINE_FLITS;
        let protection = Protection::of(config, Memory::Answers);
        Self {
            answers: Staged::new(flits, Flit::default(), protection),
            alu: Alu::with_protection(config.fp8(), protection.part("totals")),
            lookout: Lookout::of(config),
            dozer: config.has(Feature::ClockGating).then(|| Dozer::new(FOLDING_CYCLES + 1)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Folder {
    fn update(&mut self) {
        let upset = self.injection.val().upset();
        self.answers.upset.next = upset;
        let address_width = self.answers.read_address.width();
        self.answers.write_if(
            self.engine.store.val(),
            (bit_cast_to(self.engine.store_line.val(), address_width) << POSITION_BITS)
                | bit_cast_to(self.engine.store_position.val(), address_width),
            self.engine.data.val(),
        );
        let step = self.engine.step.val();
        self.answers.read_if(
            step.valid & !step.is_header,
            (bit_cast_to(self.engine.line.val(), address_width) << POSITION_BITS)
                | bit_cast_to(step.position, address_width),
        );
        let coming = if step.is_header {
            FoldStep {
                first: true,
                last: true,
                operation: OR.into(),
                data_type: U64.into(),
                ..step
            }
        } else {
            step
        };
        self.loading.d.next = coming.only_if(step.valid);

        let loading = self.loading.q.val();
        self.answers.load_if(loading.valid & loading.is_stored);
        self.entering.d.next = loading;

        let entering = self.entering.q.val();
        if let Some(dozer) = &mut self.dozer {
            dozer.is_busy.next = loading.valid;
            self.alu.clock.next = self.clock.val().gated(dozer.runs.val());
        }
        self.alu.valid.next = entering.valid;
        self.alu.first.next = entering.first;
        self.alu.last.next = entering.last;
        self.alu.position.next = entering.position;
        self.alu.operation.next = entering.operation;
        self.alu.data_type.next = entering.data_type;
        // In a four-state simulation, junk in a total would make the counts of errors unknown.
        self.alu.operand.next = self.engine.header.val().only_if(entering.is_header)
            | self.answers.read_data.val().only_if(entering.is_stored);
        self.answers.in_use.next = entering.valid & entering.is_stored;
        self.engine.result_valid.next = self.alu.result_valid.val();
        self.engine.result.next = self.alu.result.val();

        let failures = self.failures.q.val();
        self.failures.d.next = (failures << 1).replace_bit(0, self.answers.failed.val());
        self.reported.d.next = self.answers.health.val();
        if let (Some(for_totals), Some(of_totals)) = (&mut self.alu.upset, &self.alu.health) {
            for_totals.next = upset;
            self.reported.d.next |= of_totals.val();
            if (of_totals.val() & FAILED).any() {
                self.failures.d.next = self.failures.d.next.replace_bit(CHECKING, true);
            }
        }
        self.tainted.d.next =
            failures.get_bit(LATENCY - 2) | (self.tainted.q.val() & !self.alu.result_valid.val());
        self.engine.poison.next = self.tainted.q.val();
        share!(provoked = self.injection.val().alarms.get_bit(0) => lookout);
        self.health.next = self.reported.q.val().replace_bit(UPSET_BIT, gather!(lookout.is_upset));
    }
}
