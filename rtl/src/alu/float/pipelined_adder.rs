use super::align::{Align, Outlook};
use super::format::Format;
use super::normalise::Normalise;
use super::round::Round;
use crate::prelude::*;

/// A [`FloatAdder`](super::FloatAdder) with registers between its steps: `sum` follows by two cycles.
#[derive(Default, LogicBlock, Simulate)]
pub struct PipelinedAdder {
    pub clock: Signal<In, ClockReset>,
    /// Without it the sum is zero, and the registers are still.
    pub enable: Signal<In, Bit>,
    pub a: Signal<In, Word>,
    pub b: Signal<In, Word>,
    pub sum: Signal<Out, Word>,
    align: Align,
    adding: DataReg<Bit>,
    outlook: DataReg<Outlook>,
    exponent: DataReg<Word>,
    larger: DataReg<Word>,
    smaller: DataReg<Word>,
    normalise: Normalise,
    rounding: DataReg<Bit>,
    outlook_later: DataReg<Outlook>,
    exponent_later: DataReg<Word>,
    significand: DataReg<Word>,
    places: DataReg<Word>,
    round: Round,
    _format: Format,
}

impl PipelinedAdder {
    pub fn new(format: Format) -> Self {
        Self {
            a: word(format.bits),
            b: word(format.bits),
            sum: word(format.bits),
            align: Align::new(format),
            exponent: DataReg::data(format.exponent_bits),
            larger: DataReg::data(format.working_bits()),
            smaller: DataReg::data(format.working_bits()),
            normalise: Normalise::new(format),
            exponent_later: DataReg::data(format.exponent_bits),
            significand: DataReg::data(format.working_bits()),
            places: DataReg::data(format.exponent_bits),
            _format: format,
            round: Round::new(format),
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for PipelinedAdder {
    fn update(&mut self) {
        share!(enable, a, b => align);
        self.adding.d.next = self.enable.val();
        self.outlook.d.next = self.align.outlook.val();
        self.exponent.d.next = self.align.exponent.val();
        self.larger.d.next = self.align.larger.val();
        self.smaller.d.next = self.align.smaller.val();

        self.normalise.enable.next = self.adding.q.val();
        self.normalise.earlier.next = self.outlook.q.val();
        self.normalise.exponent.next = self.exponent.q.val();
        self.normalise.larger.next = self.larger.q.val();
        self.normalise.smaller.next = self.smaller.q.val();
        self.rounding.d.next = self.adding.q.val();
        self.outlook_later.d.next = self.normalise.outlook.val();
        self.exponent_later.d.next = self.exponent.q.val();
        self.significand.d.next = self.normalise.significand.val();
        self.places.d.next = self.normalise.places.val();

        self.round.enable.next = self.rounding.q.val();
        self.round.outlook.next = self.outlook_later.q.val();
        self.round.exponent.next = self.exponent_later.q.val();
        self.round.significand.next = self.significand.q.val();
        self.round.places.next = self.places.q.val();
        self.sum.next = self.round.sum.val();
    }
}
