use flitforge_hdl::prelude::*;
use flitforge_spec::packet::DataType;

use super::Format;
use super::control::Control;
use super::elementwise::Elementwise;
use super::float::{Converter, PipelinedAdder};
use super::totals::Totals;
use crate::ecc::{Health, Protection, Upset};
use crate::fields::{ADD, F16, F64};

pub const HALF_BITS: usize = 64;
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
    widened: Reg<Word>,
    adders: Vec<PipelinedAdder>,
    double_adder: PipelinedAdder,
    plain_total: Reg<Word>,
    plain_operand: Reg<Word>,
    elementwise: Elementwise,
    combined: Reg<Word>,
    total: Reg<Word>,
    narrowed: Reg<Word>,
    adds_floats: Signal<Local, Bit>,
    sum: Signal<Local, Word>,
    sums: Signal<Local, Word>,
    /// The type of each converter.
    converted_type: Vec<Constant<super::DataTypeCode>>,
    _converters: usize,
    _lanes: usize,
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
            widened: Reg::data(lanes * LANE_BITS),
            adders: many(lanes, || PipelinedAdder::new(Format::F32)),
            double_adder: PipelinedAdder::new(Format::F64),
            elementwise: Elementwise::new(fp8),
            combined: Reg::data(HALF_BITS),
            plain_total: Reg::data(HALF_BITS),
            plain_operand: Reg::data(HALF_BITS),
            total: Reg::data(lanes * LANE_BITS),
            narrowed: Reg::data(HALF_BITS),
            converted_type: narrow
                .iter()
                .map(|data_type| Constant::new(bits(data_type.code())))
                .collect(),
            _converters: narrow.len(),
            _lanes: lanes,
            ..Self::default()
        }
    }
}

/// The reduction data path for 64 bits of a flit.
#[exportable]
impl Logic for Half {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, widened, plain_total, plain_operand, combined, total, narrowed);
        clock!(self, clock, totals, double_adder);

        self.totals.upset.next = self.upset.val();
        self.health.next = self.totals.health.val();
        self.totals.entering.next = self.entering.val();
        for c in 0..self._converters {
            self.converters[c].widens.next = self.entering.val().valid
                & (self.entering.val().operation == ADD)
                & (self.entering.val().data_type == self.converted_type[c].val());
            self.converters[c].narrow_in.next = self.operand.val();
            self.converters[c].narrows.next = self.storing.val().valid
                & self.storing.val().last
                & (self.storing.val().operation == ADD)
                & (self.storing.val().data_type == self.converted_type[c].val());
            self.converters[c].wide_in.next = self.total.q.val();
        }
        if self.entering.val().valid {
            self.widened.d.next = bit_cast_to(self.operand.val(), self._lanes * LANE_BITS);
            for c in 0..self._converters {
                if self.converters[c].widens.next {
                    self.widened.d.next = self.converters[c].wide_out.val();
                }
            }
        }

        self.adds_floats.next = self.aligning.val().valid
            & (self.aligning.val().operation == ADD)
            & (self.aligning.val().data_type >= F16);
        self.sums.next = bit_cast_to(0, self._lanes * LANE_BITS);
        for lane in 0..self._lanes {
            self.adders[lane].clock.next = self.clock.val();
            self.adders[lane].enable.next =
                self.adds_floats.val() & (self.aligning.val().data_type != F64);
            self.adders[lane].a.next =
                self.totals.earlier.val().get_bits::<LANE_BITS>(lane * LANE_BITS).into();
            self.adders[lane].b.next =
                self.widened.q.val().get_bits::<LANE_BITS>(lane * LANE_BITS).into();
            // Only −0 leaves every number as it is.
            if self.aligning.val().first {
                self.adders[lane].a.next = bit_cast_to(Format::F32.negative_zero, LANE_BITS);
            }
            self.sum.next = self.adders[lane].sum.val();
            self.sums.next = self.sums.val()
                | (bit_cast_to(self.sum.val(), self._lanes * LANE_BITS) << (lane * LANE_BITS));
        }
        self.double_adder.enable.next =
            self.adds_floats.val() & (self.aligning.val().data_type == F64);
        self.double_adder.a.next = bit_cast_to(self.totals.earlier.val(), HALF_BITS);
        self.double_adder.b.next = bit_cast_to(self.widened.q.val(), HALF_BITS);
        if self.aligning.val().first {
            self.double_adder.a.next = bit_cast_to(Format::F64.negative_zero, HALF_BITS);
        }
        self.plain_total.d.next = bit_cast_to(self.totals.earlier.val(), HALF_BITS);
        self.plain_operand.d.next = bit_cast_to(self.widened.q.val(), HALF_BITS);

        self.elementwise.enable.next = self.adding.val().valid
            & ((self.adding.val().operation != ADD) | (self.adding.val().data_type < F16));
        self.elementwise.operation.next = self.adding.val().operation;
        self.elementwise.data_type.next = self.adding.val().data_type;
        self.elementwise.first.next = self.adding.val().first;
        self.elementwise.total.next = self.plain_total.q.val();
        self.elementwise.operand.next = self.plain_operand.q.val();
        self.combined.d.next = self.elementwise.result.val();

        // Only the unit that was enabled gives anything.
        self.total.d.next = self.sums.val()
            | bit_cast_to(
                self.double_adder.sum.val() | self.combined.q.val(),
                self._lanes * LANE_BITS,
            );

        self.totals.storing.next = self.storing.val();
        self.totals.later.next = self.total.q.val();
        if self.storing.val().valid & self.storing.val().last {
            self.narrowed.d.next = bit_cast_to(self.total.q.val(), HALF_BITS);
            for c in 0..self._converters {
                if self.converters[c].narrows.next {
                    self.narrowed.d.next = self.converters[c].narrow_out.val();
                }
            }
        }
        self.result.next = self.narrowed.q.val();
    }
}
