//! The register. It is exported as an `always` block in the module that holds it.

use heck::ToShoutySnakeCase;
use rust_hdl::core::prelude::*;

use crate::clock::Edge;
use crate::lower::{Builder, Primitive, Term, announce};
use crate::netlist::Reset;
use crate::power_up::noise;
use crate::wiring::Single;
use crate::{ClockReset, Pin, Pins, Settle, Unsettled, Value, Width, Word, signal_like};

/// A register that takes `d` at each rising edge. Its contents at power-up are random.
#[derive(LogicBlock)]
pub struct Reg<T: Value, const RESETS: bool = true> {
    /// The clock and the synchronous reset.
    pub clock: Signal<In, ClockReset>,
    /// The next value.
    pub d: Signal<In, T>,
    /// The value.
    pub q: Signal<Out, T>,
    _reset: Option<T>,
    _edge: Edge,
}

/// A [`Reg`] whose `default()` has no reset: for data behind a valid bit.
pub type DataReg<T> = Reg<T, false>;

impl<T: Value> Reg<T> {
    /// A register that a reset sets to `value`.
    pub fn new(value: T) -> Self {
        Self { _reset: Some(value), ..Self::without_reset(value) }
    }
}

impl<T: Value, const RESETS: bool> Reg<T, RESETS> {
    /// A register as wide as `shape` that a reset leaves alone.
    pub fn without_reset(shape: T) -> Self {
        Self {
            clock: Signal::default(),
            d: signal_like(shape),
            q: signal_like(noise(shape)),
            _reset: None,
            _edge: Edge::default(),
        }
    }

    /// Says in an `update` that `q` counts only while the condition holds, and has no unknown bit then. A
    /// [`Sentinel`](crate::Sentinel) checks it only then; if that is never, it gets no check bits.
    #[inline]
    pub fn matters_if(&self, _condition: Bit) {}

    #[doc(hidden)]
    pub fn exportable_matters_if(&self, builder: &Builder, condition: Term) -> Term {
        builder.matters_if(builder.signal(Some(&self.q), "the register"), condition)
    }
}

impl Reg<Word> {
    /// A register of `width` bits that a reset clears.
    pub fn zeroed(width: usize) -> Self {
        Self::new(Word::zero(width))
    }
}

impl<const RESETS: bool> Reg<Word, RESETS> {
    /// A register of `width` bits [without reset](Self::without_reset).
    pub fn data(width: usize) -> Self {
        Self::without_reset(Word::zero(width))
    }
}

/// A register that a reset clears, unless it is a [`DataReg`].
impl<T: Value, const RESETS: bool> Default for Reg<T, RESETS> {
    fn default() -> Self {
        Self { _reset: RESETS.then(T::default), ..Self::without_reset(T::default()) }
    }
}

impl<T: Value, const RESETS: bool> Logic for Reg<T, RESETS> {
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
        let reset = self._reset.map(|value| {
            let name = match value.vcd() {
                VCDValue::String(state) => Some(format!("{}_{state}", T::descriptor().name)),
                _ => None,
            };
            Reset { value: value.to_word().into(), name: name.map(|it| it.to_shouty_snake_case()) }
        });
        announce(Primitive::Reg { reset })
    }
}

impl<T: Value, const RESETS: bool> Settle for Reg<T, RESETS> {
    #[inline]
    fn settle(&mut self, force: bool) -> Result<bool, Unsettled> {
        let has_news = force | self.d.take_inputs();
        if self.clock.take_inputs() {
            self.update();
        }
        Ok(has_news | self.q.give_outputs())
    }

    #[inline]
    fn take_clock(&mut self, clock: ClockReset) {
        (self.clock.next, self.d.next) = (clock, self.q.val());
    }

    fn claim(&mut self, _: bool) {
        self.clock.connect();
        self.d.connect();
    }
}

impl<T: Value, const RESETS: bool> Pins for Reg<T, RESETS> {
    fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn Pin)) {
        visit(&mut self.clock);
        visit(&mut self.d);
        visit(&mut self.q);
    }
}

impl<T: Value, const RESETS: bool> Single for Reg<T, RESETS> {}

impl<T: Value, const RESETS: bool> Width for Reg<T, RESETS> {
    fn width(&self) -> usize {
        self.q.width()
    }
}
