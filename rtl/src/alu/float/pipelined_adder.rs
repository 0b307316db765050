use flitforge_hdl::prelude::*;

use super::Format;
use super::align::{Align, Outlook};
use super::normalise::Normalise;
use super::round::Round;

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
    adding: Reg<Bit>,
    outlook: Reg<Outlook>,
    exponent: Reg<Word>,
    larger: Reg<Word>,
    smaller: Reg<Word>,
    normalise: Normalise,
    rounding: Reg<Bit>,
    outlook_later: Reg<Outlook>,
    exponent_later: Reg<Word>,
    significand: Reg<Word>,
    places: Reg<Word>,
    round: Round,
    _format: Format,
}

impl PipelinedAdder {
    pub fn new(format: Format) -> Self {
        Self {
            clock: Signal::default(),
            enable: Signal::default(),
            a: word(format.bits),
            b: word(format.bits),
            sum: word(format.bits),
            align: Align::new(format),
            adding: Reg::without_reset(false),
            outlook: Reg::without_reset(Outlook::default()),
            exponent: Reg::data(format.exponent_bits),
            larger: Reg::data(format.working_bits()),
            smaller: Reg::data(format.working_bits()),
            normalise: Normalise::new(format),
            rounding: Reg::without_reset(false),
            outlook_later: Reg::without_reset(Outlook::default()),
            exponent_later: Reg::data(format.exponent_bits),
            significand: Reg::data(format.working_bits()),
            places: Reg::data(format.exponent_bits),
            _format: format,
            round: Round::new(format),
        }
    }
}

/// A floating-point adder whose sum follows its operands by two cycles.
#[exportable("{}", self._format.name)]
impl Logic for PipelinedAdder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, adding, outlook, exponent, larger, smaller);
        dff_setup!(self, clock, rounding, outlook_later, exponent_later, significand, places);
        self.align.enable.next = self.enable.val();
        self.align.a.next = self.a.val();
        self.align.b.next = self.b.val();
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
