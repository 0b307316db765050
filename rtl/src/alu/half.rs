use flitforge_spec::packet::DataType;

use super::control::{Control, DataTypeCode, HALF_BITS};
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
    pub entering: Signal<In, Control>,
    pub aligning: Signal<In, Control>,
    pub adding: Signal<In, Control>,
    pub storing: Signal<In, Control>,
    pub result: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    converters: Vec<Converter>,
    totals: Totals,
    widened: DataReg<Word>,
    adders: Vec<PipelinedAdder>,
    double_adder: PipelinedAdder,
    plain_total: DataReg<Word>,
    plain_operand: DataReg<Word>,
    elementwise: Elementwise,
    combined: DataReg<Word>,
    total: DataReg<Word>,
    narrowed: DataReg<Word>,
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
            widened: DataReg::data(lanes * LANE_BITS),
            adders: many(lanes, || PipelinedAdder::new(Format::F32)),
            double_adder: PipelinedAdder::new(Format::F64),
            elementwise: Elementwise::new(fp8),
            combined: DataReg::data(HALF_BITS),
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
        share!(upset, health, entering, storing => totals);
        let width = self.total.width();
        let entering = self.entering.val();
        let aligning = self.aligning.val();
        let adding = self.adding.val();
        let storing = self.storing.val();

        if entering.valid {
            self.widened.d.next = bit_cast_to(self.operand.val(), width);
        }
        if storing.valid & storing.last {
            self.narrowed.d.next = bit_cast_to(self.total.q.val(), HALF_BITS);
        }
        for (converter, data_type) in self.converters.iter_mut().zip(&self.converted_type) {
            converter.widens.next = entering.adds() & (entering.data_type == data_type.val());
            converter.narrow_in.next = self.operand.val();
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
        let earlier = self.totals.earlier.val();
        let mut sums = Word::zero(width);
        for (lane, adder) in self.adders.iter_mut().enumerate() {
            adder.enable.next = adds_floats & (aligning.data_type != F64);
            adder.a.next = bit_cast_to(earlier >> (lane * LANE_BITS), LANE_BITS);
            adder.b.next = bit_cast_to(self.widened.q.val() >> (lane * LANE_BITS), LANE_BITS);
            // Only -0 leaves every number as it is.
            if aligning.first {
                adder.a.next = bit_cast_to(Format::F32.negative_zero, LANE_BITS);
            }
            sums |= bit_cast_to(adder.sum.val(), width) << (lane * LANE_BITS);
        }
        self.plain_total.d.next = bit_cast_to(earlier, HALF_BITS);
        self.plain_operand.d.next = bit_cast_to(self.widened.q.val(), HALF_BITS);
        self.double_adder.enable.next = adds_floats & (aligning.data_type == F64);
        self.double_adder.a.next = self.plain_total.d.next;
        self.double_adder.b.next = self.plain_operand.d.next;
        if aligning.first {
            self.double_adder.a.next = bit_cast_to(Format::F64.negative_zero, HALF_BITS);
        }

        self.elementwise.enable.next =
            adding.valid & ((adding.operation != ADD) | (adding.data_type < F16));
        self.elementwise.operation.next = adding.operation;
        self.elementwise.data_type.next = adding.data_type;
        self.elementwise.first.next = adding.first;
        self.elementwise.total.next = self.plain_total.q.val();
        self.elementwise.operand.next = self.plain_operand.q.val();
        self.combined.d.next = self.elementwise.result.val();

        // Only the unit that was enabled gives anything.
        self.total.d.next =
            sums | bit_cast_to(self.double_adder.sum.val() | self.combined.q.val(), width);
        self.totals.later.next = self.total.q.val();
        self.result.next = self.narrowed.q.val();
    }
}
