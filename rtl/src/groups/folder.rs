use crate::ecc::{FAILED, Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::LINE_FLITS;
use flitforge_spec::registers::Memory;

use super::records::{FoldStep, Line};
use crate::alu::{Alu, LATENCY, Position};
use crate::fields::{Flit, OR, U64};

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
    waiting_header: Reg<Flit>,
    alu: Alu,
    /// The failed operands that are on their way through the ALU.
    failures: Reg<Bits<LATENCY>>,
    tainted: Reg<Bit>,
    _ecc: bool,
    _address_width: usize,
}

impl Folder {
    pub fn new(config: &Config) -> Self {
        let flits = config.reduction_lines() * LINE_FLITS;
        let protection = Protection::of(config, Memory::Answers);
        Self {
            answers: Protected::new(flits, Flit::default(), protection),
            waiting_header: Reg::without_reset(Flit::default()),
            alu: Alu::with_protection(config.fp8(), protection.part("totals")),
            _ecc: protection.is_on(),
            _address_width: Word::index_width(flits),
            ..Self::default()
        }
    }
}

/// Holds the answers to load-reduces, and folds them.
#[exportable]
impl Logic for Folder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reading, waiting_header, failures, tainted);
        clock!(self, clock, answers, alu);
        self.answers.upset.next = self.upset.val();
        self.health.next = self.answers.health.val();
        self.answers.write.next = self.store.val();
        self.answers.write_address.next = (bit_cast_to(self.store_line.val(), self._address_width)
            << POSITION_BITS)
            | bit_cast_to(self.store_position.val(), self._address_width);
        self.answers.write_data.next = self.data.val();

        self.answers.read.next = self.step.val().valid & !self.step.val().is_header;
        self.answers.read_address.next = (bit_cast_to(self.line.val(), self._address_width)
            << POSITION_BITS)
            | bit_cast_to(self.step.val().position, self._address_width);
        self.reading.d.next = self.step.val();
        if self.step.val().is_header {
            self.waiting_header.d.next = self.header.val();
            self.reading.d.next.first = true;
            self.reading.d.next.last = true;
            self.reading.d.next.operation = OR.into();
            self.reading.d.next.data_type = U64.into();
        }

        self.alu.valid.next = self.reading.q.val().valid;
        self.alu.first.next = self.reading.q.val().first;
        self.alu.last.next = self.reading.q.val().last;
        self.alu.position.next = self.reading.q.val().position;
        self.alu.operation.next = self.reading.q.val().operation;
        self.alu.data_type.next = self.reading.q.val().data_type;
        self.alu.operand.next = self.answers.read_data.val();
        if self.reading.q.val().is_header {
            self.alu.operand.next = self.waiting_header.q.val();
        } else if self._ecc && !self.reading.q.val().is_stored {
            // In a four-state simulation, junk in a total would make the counts of errors unknown.
            self.alu.operand.next = 0.into();
        }
        self.result_valid.next = self.alu.result_valid.val();
        self.result.next = self.alu.result.val();

        self.answers.needed.next = self.reading.q.val().valid;
        self.answers.in_use.next = self.reading.q.val().valid & self.reading.q.val().is_stored;
        self.failures.d.next =
            (self.failures.q.val() << 1).replace_bit(0, self.answers.failed.val());
        if self._ecc {
            self.alu.upset[0].next = self.upset.val();
            self.health.next = self.health.val() | self.alu.health[0].val();
            if (self.alu.health[0].val() & FAILED).any() {
                self.failures.d.next = self.failures.d.next.replace_bit(1, true);
            }
        }
        self.poison.next = self.tainted.q.val() | self.failures.q.val().get_bit(LATENCY - 1);
        self.tainted.d.next = self.poison.val() & !self.result_valid.val();
    }
}
