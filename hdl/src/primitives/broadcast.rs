//! Signals for production tests, which reach deep into a design without a port in every block between.
//!
//! The export adds those ports. Natively nothing is sent, so a sound design must do the same without them.

use rust_hdl::core::prelude::*;

use crate::lower::{Primitive, announce};
use crate::{Simulate, Value};

/// Sends a value to the [`Listener`]s of the same name, in its block and all parts of that.
#[derive(LogicBlock, Simulate)]
pub struct Broadcaster<T: Value> {
    /// What they hear.
    pub value: Signal<In, T>,
    _name: &'static str,
}

/// Hears the nearest [`Broadcaster`] of its name. Without one, the top module gets an input of that name.
#[derive(LogicBlock, Simulate)]
pub struct Listener<T: Value> {
    /// Natively zero.
    pub value: Signal<Out, T>,
    _name: &'static str,
}

macro_rules! ends {
    ($($end:ident is_source: $is_source:literal;)*) => {$(
        impl<T: Value> $end<T> {
            /// `name` is that of the ports between the two.
            pub fn new(name: &'static str) -> Self {
                Self { value: Signal::default(), _name: name }
            }
        }

        impl<T: Value> Logic for $end<T> {
            fn update(&mut self) {}

            fn connect(&mut self) {
                self.value.connect();
            }

            fn hdl(&self) -> Verilog {
                announce(Primitive::Broadcast { name: self._name, is_source: $is_source })
            }
        }
    )*};
}

ends! {
    Broadcaster is_source: true;
    Listener is_source: false;
}
