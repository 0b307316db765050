use super::align::{Align, Outlook};
use super::format::Format;
use super::normalise::Normalise;
use super::round::Round;
use super::sum::Sum;
use crate::prelude::*;

// The steps that begin at a register.
const ADDING: usize = 0;
const NORMALISING: usize = 1;
const ROUNDING: usize = 2;

/// A [`FloatAdder`](super::FloatAdder) with registers between its steps: `sum` follows by three cycles.
#[derive(Default, LogicBlock, Simulate)]
pub struct PipelinedAdder {
    pub clock: Signal<In, ClockReset>,
    /// Without it the sum is zero, and the registers are still.
    pub enable: Signal<In, Bit>,
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub sum: Signal<Out, Word>,
    // By step:
    enabled: Reg<Bits<{ ROUNDING + 1 }>>,
    outlooks: Vec<DataReg<Outlook>>,
    exponents: Vec<DataReg<Word>>,
    align: Align,
    larger: DataReg<Word>,
    smaller: DataReg<Word>,
    add: Sum,
    unshifted: DataReg<Word>,
    marked: DataReg<Word>,
    normalise: Normalise,
    significand: DataReg<Word>,
    places: DataReg<Word>,
    round: Round,
    _format: Format,
}

impl PipelinedAdder {
    pub fn new(format: Format) -> Self {
        let significand = || DataReg::data(format.working_bits());
        Self {
            a: word(format.bits),
            b: word(format.bits),
            sum: word(format.bits),
            outlooks: many(ROUNDING + 1, DataReg::default),
            exponents: many(ROUNDING + 1, || DataReg::data(format.exponent_bits)),
            align: Align::new(format),
            larger: significand(),
            smaller: significand(),
            add: Sum::new(format),
            unshifted: significand(),
            marked: significand(),
            normalise: Normalise::new(format),
            significand: significand(),
            places: DataReg::data(format.exponent_bits),
            round: Round::new(format),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for PipelinedAdder {
    fn update(&mut self) {
        let enabled = self.enabled.q.val();
        self.enabled.d.next = (enabled << 1).replace_bit(ADDING, self.enable.val());
        share!(enable, a, b => align);
        self.outlooks[ADDING].d.next = self.align.outlook.val();
        self.exponents[ADDING].d.next = self.align.exponent.val();
        self.larger.d.next = self.align.larger.val();
        self.smaller.d.next = self.align.smaller.val();

        self.add.enable.next = enabled.get_bit(ADDING);
        self.add.earlier.next = self.outlooks[ADDING].q.val();
        self.add.exponent.next = self.exponents[ADDING].q.val();
        self.add.larger.next = self.larger.q.val();
        self.add.smaller.next = self.smaller.q.val();
        self.outlooks[NORMALISING].d.next = self.add.outlook.val();
        self.exponents[NORMALISING].d.next = self.exponents[ADDING].q.val();
        self.unshifted.d.next = self.add.significand.val();
        self.marked.d.next = self.add.marked.val();

        self.normalise.enable.next = enabled.get_bit(NORMALISING);
        self.normalise.unshifted.next = self.unshifted.q.val();
        self.normalise.marked.next = self.marked.q.val();
        self.outlooks[ROUNDING].d.next = self.outlooks[NORMALISING].q.val();
        self.exponents[ROUNDING].d.next = self.exponents[NORMALISING].q.val();
        self.significand.d.next = self.normalise.significand.val();
        self.places.d.next = self.normalise.places.val();

        self.round.enable.next = enabled.get_bit(ROUNDING);
        self.round.outlook.next = self.outlooks[ROUNDING].q.val();
        self.round.exponent.next = self.exponents[ROUNDING].q.val();
        self.round.significand.next = self.significand.q.val();
        self.round.places.next = self.places.q.val();
        self.sum.next = self.round.sum.val();

        for step in ADDING..=ROUNDING {
            self.outlooks[step].matters_if(enabled.get_bit(step));
            self.exponents[step].matters_if(enabled.get_bit(step));
        }
        self.larger.matters_if(enabled.get_bit(ADDING));
        self.smaller.matters_if(enabled.get_bit(ADDING));
        self.unshifted.matters_if(enabled.get_bit(NORMALISING));
        self.marked.matters_if(enabled.get_bit(NORMALISING));
        self.significand.matters_if(enabled.get_bit(ROUNDING));
        self.places.matters_if(enabled.get_bit(ROUNDING));
    }
}
