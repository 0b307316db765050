//! The one clock and its synchronous reset.

use rust_hdl::core::prelude::*;

use crate::Word;

/// The clock and the reset as one signal, so that `dff_setup!` and `clock!` connect both.
///
/// A block calls it `clock` and can only pass it on, which keeps a design in one clock domain.
/// It is exported as the ports `clk` and `rst`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClockReset {
    clk: bool,
    rst: bool,
}

impl ClockReset {
    /// The two levels, for a simulator to drive.
    pub fn new(clk: bool, rst: bool) -> Self {
        Self { clk, rst }
    }

    pub(crate) fn to_bits(self) -> Word {
        Word::new(u128::from(self.rst) << 1 | u128::from(self.clk), 2)
    }

    pub(crate) fn resets(self) -> bool {
        self.rst
    }
}

/// Finds rising edges for a primitive's native twin.
#[derive(Default)]
pub(crate) struct Edge {
    was_high: bool,
}

impl Edge {
    #[inline]
    pub(crate) fn rose(&mut self, clock: ClockReset) -> bool {
        !std::mem::replace(&mut self.was_high, clock.clk) && clock.clk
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
        self.to_bits().verilog()
    }
}
