use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::LINE_FLITS;

use super::records::{FoldStep, Line};
use crate::alu::{Alu, Position};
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
    answers: Ram<Flit>,
    reading: Reg<FoldStep>,
    waiting_header: Reg<Flit>,
    alu: Alu,
    _address_width: usize,
}

impl Folder {
    pub fn new(config: &Config) -> Self {
        let flits = config.reduction_lines() * LINE_FLITS;
        Self {
            answers: Ram::new(flits, Flit::default()),
            waiting_header: Reg::without_reset(Flit::default()),
            alu: Alu::new(config.fp8()),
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
        dff_setup!(self, clock, reading, waiting_header);
        clock!(self, clock, answers, alu);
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
        }
        self.result_valid.next = self.alu.result_valid.val();
        self.result.next = self.alu.result.val();
    }
}
