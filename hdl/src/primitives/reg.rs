//! The register. It is exported as an `always` block in the module that holds it.

use rust_hdl::core::prelude::*;

use super::Primitive;
use crate::clock::Edge;
use crate::power_up::noise;
use crate::{ClockReset, Simulate, Value, Word, signal_like};

/// A register that takes `d` at each rising edge. Its contents at power-up are random.
#[derive(LogicBlock, Simulate)]
pub struct Reg<T: Value> {
    /// The clock and the synchronous reset.
    pub clock: Signal<In, ClockReset>,
    /// The next value.
    pub d: Signal<In, T>,
    /// The value.
    pub q: Signal<Out, T>,
    _reset: Option<T>,
    _edge: Edge,
}

impl<T: Value> Reg<T> {
    /// A register that a reset sets to `value`.
    pub fn new(value: T) -> Self {
        Self { _reset: Some(value), ..Self::without_reset(value) }
    }

    /// A register as wide as `shape` that a reset leaves alone: for data behind a valid bit.
    pub fn without_reset(shape: T) -> Self {
        Self {
            clock: Signal::default(),
            d: signal_like(shape),
            q: signal_like(noise(shape)),
            _reset: None,
            _edge: Edge::default(),
        }
    }
}

impl Reg<Word> {
    /// A register of `width` bits that a reset clears.
    pub fn zeroed(width: usize) -> Self {
        Self::new(Word::zero(width))
    }

    /// A register of `width` bits [without reset](Self::without_reset).
    pub fn data(width: usize) -> Self {
        Self::without_reset(Word::zero(width))
    }
}

/// A register that a reset clears.
impl<T: Value> Default for Reg<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Value> Logic for Reg<T> {
    #[inline]
    fn update(&mut self) {
        if self._edge.rose(self.clock.val()) {
            let reset = self._reset.filter(|_| self.clock.val().resets());
            self.q.next = reset.unwrap_or(self.d.val());
        }
    }

    fn connect(&mut self) {
        self.q.connect();
    }

    fn hdl(&self) -> Verilog {
        Primitive::Reg { reset: self._reset.map(|value| value.to_word().into()) }.announce()
    }
}
