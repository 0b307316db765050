//! A clock and its synchronous reset.

use rust_hdl::core::prelude::*;

use crate::Word;

/// The clock and the reset as one signal, so that `dff_setup!` and `clock!` connect both.
///
/// A block calls it `clock`, and it is exported as the ports `clk` and `rst`. Its own registers run on just
/// that. A part may be given it [`with_reset`](Self::with_reset), [`with_clock`](Self::with_clock) or [`gated`](Self::gated).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClockReset {
    clk: bool,
    rst: bool,
    /// Tells one rising edge from the next when the fall between them is left out.
    is_odd: bool,
    /// A gate keeps the edge from the registers.
    is_stopped: bool,
}

impl ClockReset {
    /// The two levels, for a simulator to drive.
    pub fn new(clk: bool, rst: bool) -> Self {
        Self { clk, rst, ..Self::default() }
    }

    /// The same clock, with this level of the reset.
    #[must_use]
    pub fn with_reset(self, rst: bool) -> Self {
        Self { rst, ..self }
    }

    /// The same reset, with another clock, which is at this level.
    #[must_use]
    pub fn with_clock(self, clk: bool) -> Self {
        Self::new(clk, self.rst)
    }

    /// The same clock, with only those edges that find `enable` or the reset high.
    ///
    /// It is exported as the cell `clock_gate`, whose `test_enable` is a [`Listener`](crate::Listener) of that name.
    #[must_use]
    pub fn gated(self, enable: bool) -> Self {
        Self { is_stopped: self.is_stopped || !(enable || self.rst), ..self }
    }

    /// Just after the next rising edge. Nothing happens on a fall, so a simulator can skip it.
    #[must_use]
    pub fn after_edge(self) -> Self {
        Self { clk: true, is_odd: !self.is_odd, ..self }
    }

    pub(crate) fn to_bits(self) -> Word {
        Word::from_bits([self.clk, self.rst, self.is_odd])
    }

    pub(crate) fn from_bits(word: Word) -> Self {
        Self { is_odd: word.get_bit(2), ..Self::new(word.get_bit(0), word.get_bit(1)) }
    }

    pub(crate) fn resets(self) -> bool {
        self.rst
    }
}

/// Finds rising edges for a primitive's native twin.
#[derive(Default)]
pub(crate) struct Edge {
    last: ClockReset,
}

impl Edge {
    #[inline]
    pub(crate) fn rose(&mut self, clock: ClockReset) -> bool {
        let last = std::mem::replace(&mut self.last, clock);
        clock.clk && !clock.is_stopped && (!last.clk || last.is_odd != clock.is_odd)
    }
}

/// How the export tells the clock from other signals.
pub(crate) const TYPE_NAME: &str = "ClockReset";

impl Synth for ClockReset {
    const BITS: usize = 2;

    fn descriptor() -> TypeDescriptor {
        let field =
            |name: &str| Box::new(TypeField { fieldname: name.into(), kind: Bit::descriptor() });
        TypeDescriptor {
            name: TYPE_NAME.into(),
            kind: TypeKind::Composite(vec![field("clk"), field("rst")]),
        }
    }

    fn vcd(self) -> VCDValue {
        VCDValue::Composite(vec![Box::new(self.clk.vcd()), Box::new(self.rst.vcd())])
    }

    fn verilog(self) -> VerilogLiteral {
        self.to_bits().resized(Self::BITS).verilog()
    }
}
