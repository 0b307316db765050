use flitforge_spec::packet::DataType;

use super::control::{
    ADDING, ALIGNING, Control, DataTypeCode, ENTERING, HALF_BITS, LOADING, STORING, WIDENING,
};
use super::elementwise::Elementwise;
use super::float::{Converter, Format, PipelinedAdder};
use super::totals::Totals;
use crate::prelude::*;

const LANE_BITS: usize = Format::F32.bits;

/// The data path for 64 bits of a flit. It has an `f32` lane for each element of its narrowest
/// float; every other total is kept as it is, in the first two lanes.
#[derive(Default, LogicBlock, Simulate)]
pub struct Half {
    pub clock: Signal<In, ClockReset>,
    pub operand: Signal<In, Word>,
    /// By stage.
    pub controls: Vec<Signal<In, Control>>,
    pub result: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    converters: Vec<Converter>,
    totals: Totals,
    /// While the total is read and loaded.
    operands: Vec<DataReg<Word>>,
    widened: DataReg<Word>,
    earlier: DataReg<Word>,
    adders: Vec<PipelinedAdder>,
    double_adder: PipelinedAdder,
    plain_total: DataReg<Word>,
    plain_operand: DataReg<Word>,
    elementwise: Elementwise,
    /// Its result, while the adders normalise and round.
    combined: Vec<DataReg<Word>>,
    total: DataReg<Word>,
    narrowed: DataReg<Word>,
    has_result: Reg<Bit>,
    /// The type of each converter.
    converted_type: Vec<Constant<DataTypeCode>>,
}

impl Half {
    pub fn new(fp8: bool, protection: Protection) -> Self {
        let narrow = [DataType::F16, DataType::Bf16, DataType::E4m3, DataType::E5m2];
        let narrow = &narrow[..if fp8 { 4 } else { 2 }];
        let lanes = HALF_BITS / narrow[narrow.len() - 1].bits();
        let formats = narrow.iter().filter_map(|&data_type| Format::of(data_type));
        Self {
            operand: word(HALF_BITS),
            result: word(HALF_BITS),
            converters: formats.map(|format| Converter::new(format, HALF_BITS, lanes)).collect(),
            totals: Totals::new(lanes * LANE_BITS, protection),
            controls: many(STORING + 1, Signal::default),
            operands: many(WIDENING, || DataReg::data(HALF_BITS)),
            earlier: DataReg::data(lanes * LANE_BITS),
            widened: DataReg::data(lanes * LANE_BITS),
            adders: many(lanes, || PipelinedAdder::new(Format::F32)),
            double_adder: PipelinedAdder::new(Format::F64),
            elementwise: Elementwise::new(fp8),
            combined: many(2, || DataReg::data(HALF_BITS)),
            plain_total: DataReg::data(HALF_BITS),
            plain_operand: DataReg::data(HALF_BITS),
            total: DataReg::data(lanes * LANE_BITS),
            narrowed: DataReg::data(HALF_BITS),
            converted_type: narrow.iter().map(|it| Constant::new(bits(it.code()))).collect(),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Half {
    fn update(&mut self) {
        let width = self.total.width();
        let widening = self.controls[WIDENING].val();
        let aligning = self.controls[ALIGNING].val();
        let adding = self.controls[ADDING].val();
        let storing = self.controls[STORING].val();
        share!(upset, health, entering = self.controls[ENTERING].val(), storing = storing => totals);
        if self.controls[ENTERING].val().valid {
            self.operands[ENTERING].d.next = self.operand.val();
        }
        self.operands[LOADING].d.next = self.operands[ENTERING].q.val();

        let operand = self.operands[LOADING].q.val();
        if widening.valid {
            self.widened.d.next = bit_cast_to(operand, width);
            self.earlier.d.next = self.totals.earlier.val();
        }
        // Only -0 leaves every number as it is.
        if widening.valid & widening.first {
            self.earlier.d.next = bit_cast_to(Format::F64.negative_zero, width);
            if widening.data_type != F64 {
                for lane in 0..self.adders.len() {
                    self.earlier.d.next =
                        self.earlier.d.next.replace_bit((lane + 1) * LANE_BITS - 1, true);
                }
            }
        }
        if storing.valid & storing.last {
            self.narrowed.d.next = bit_cast_to(self.total.q.val(), HALF_BITS);
        }
        for (converter, data_type) in self.converters.iter_mut().zip(&self.converted_type) {
            converter.widens.next = widening.adds() & (widening.data_type == data_type.val());
            converter.narrow_in.next = operand;
            if converter.widens.next {
                self.widened.d.next = converter.wide_out.val();
            }
            converter.narrows.next =
                storing.adds() & storing.last & (storing.data_type == data_type.val());
            converter.wide_in.next = self.total.q.val();
            if converter.narrows.next {
                self.narrowed.d.next = converter.narrow_out.val();
            }
        }

        let adds_floats = aligning.adds() & (aligning.data_type >= F16);
        let earlier = self.earlier.q.val();
        let mut sums = Word::zero(width);
        for (lane, adder) in self.adders.iter_mut().enumerate() {
            adder.enable.next = adds_floats & (aligning.data_type != F64);
            adder.a.next = bit_cast_to(earlier >> (lane * LANE_BITS), LANE_BITS);
            adder.b.next = bit_cast_to(self.widened.q.val() >> (lane * LANE_BITS), LANE_BITS);
            sums |= bit_cast_to(adder.sum.val(), width) << (lane * LANE_BITS);
        }
        self.plain_total.d.next = bit_cast_to(earlier, HALF_BITS);
        self.plain_operand.d.next = bit_cast_to(self.widened.q.val(), HALF_BITS);
        self.double_adder.enable.next = adds_floats & (aligning.data_type == F64);
        self.double_adder.a.next = self.plain_total.d.next;
        self.double_adder.b.next = self.plain_operand.d.next;

        self.elementwise.enable.next =
            adding.valid & ((adding.operation != ADD) | (adding.data_type < F16));
        self.elementwise.operation.next = adding.operation;
        self.elementwise.data_type.next = adding.data_type;
        self.elementwise.first.next = adding.first;
        self.elementwise.total.next = self.plain_total.q.val();
        self.elementwise.operand.next = self.plain_operand.q.val();
        self.combined[0].d.next = self.elementwise.result.val();
        self.combined[1].d.next = self.combined[0].q.val();

        // Only the unit that was enabled gives anything.
        self.total.d.next =
            sums | bit_cast_to(self.double_adder.sum.val() | self.combined[1].q.val(), width);
        self.totals.later.next = self.total.q.val();
        self.result.next = self.narrowed.q.val();

        self.has_result.d.next = storing.valid & storing.last;
        self.operands[ENTERING].matters_if(self.controls[LOADING].val().valid);
        self.operands[LOADING].matters_if(widening.valid);
        self.widened.matters_if(aligning.valid);
        self.earlier.matters_if(aligning.valid);
        self.plain_total.matters_if(adding.valid);
        self.plain_operand.matters_if(adding.valid);
        self.combined[0].matters_if(self.controls[ADDING + 1].val().valid);
        self.combined[1].matters_if(self.controls[ADDING + 2].val().valid);
        self.total.matters_if(storing.valid);
        self.narrowed.matters_if(self.has_result.q.val());
    }
}
