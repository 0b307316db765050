//! What Rust works out at export: constants, and the types of values.

use num_bigint::{BigInt, BigUint};
use rust_hdl::core::ast::VerilogLiteral;
use rust_hdl::core::prelude::{Synth, TypeKind};

use crate::value::Value;

/// The value of a constant: bits of a known width, or else a Rust integer.
#[derive(Clone, PartialEq)]
pub struct Fixed {
    pub(super) value: BigInt,
    pub(super) width: Option<usize>,
    pub(super) signed: bool,
}

impl Fixed {
    pub fn of(constant: impl Constant) -> Self {
        constant.fixed()
    }

    /// For a state or a struct, which need not be a [`Value`].
    pub fn variant<T: Synth>(variant: T) -> Self {
        Self { value: literal(&variant.verilog()), width: Some(T::BITS), signed: false }
    }
}

#[diagnostic::on_unimplemented(
    message = "hardware cannot use a `{Self}`",
    note = "a constant is a `usize`, a `u64`, an `i64` or the value of a signal"
)]
pub trait Constant {
    fn fixed(self) -> Fixed;
}

impl<T: Value> Constant for T {
    fn fixed(self) -> Fixed {
        let word = self.to_word();
        let value = BigUint::from(word).into();
        Fixed { value, width: Some(word.width()), signed: is_signed::<T>() }
    }
}

#[diagnostic::on_unimplemented(
    message = "hardware cannot call a function on a `{Self}`",
    note = "read a signal with `.val()`, and make a function a block"
)]
pub trait Count {}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Constant for $integer {
            fn fixed(self) -> Fixed {
                Fixed { value: self.into(), width: None, signed: false }
            }
        }

        impl Count for $integer {}
    )*};
}

// No narrower type, whose arithmetic would wrap where the export's does not. An `i32` is a count
// that only its use in hardware would have given a type.
integers!(u64 i64 usize i32);

/// Lets a name that came with a part pass only if it is a number, and so cannot lead to a signal.
pub fn count<C: Count>(count: C) -> C {
    count
}

/// A value of the type that `expression` has.
pub fn stand_in<T: Default>(_expression: impl FnOnce() -> T) -> T {
    T::default()
}

/// A reference to a field, whether that is named directly or through another reference.
pub trait Reach {
    fn reach(&self) -> &Self {
        self
    }
}

impl<T> Reach for T {}

pub(super) fn is_signed<T: Synth>() -> bool {
    matches!(T::descriptor().kind, TypeKind::Signed(_))
}

/// A literal's value, which rust-hdl gives away only as text.
pub(super) fn literal(literal: &VerilogLiteral) -> BigInt {
    let text = format!("{literal:x}");
    let value =
        text.split_once("'h").and_then(|(_, digits)| BigInt::parse_bytes(digits.as_bytes(), 16));
    value.expect("rust-hdl prints a literal as WIDTH'hDIGITS")
}
