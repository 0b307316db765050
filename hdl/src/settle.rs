//! Runs blocks natively until their signals settle.
//!
//! rust-hdl's `simulate` runs every block in every pass. This reaches the same values by running only
//! the blocks whose inputs have changed, which for a whole chip is many times faster.

use rust_hdl::core::prelude::*;

use crate::clock::ClockReset;

/// A change moves through one part in each pass, so this is the longest chain of parts in one block.
const MAX_PASSES: usize = 1000;

/// The signals go on changing: there is a combinational loop.
#[derive(Debug, thiserror::Error)]
#[error("the logic does not settle")]
pub struct Unsettled;

/// Anything that can be a field of a block that runs natively. Derive `Simulate` for a block, and
/// `Pins` for a bundle.
pub trait Settle {
    /// Gives input signals their next values, and says whether any changed.
    #[inline]
    fn take_inputs(&mut self) -> bool {
        false
    }

    /// Gives output signals their next values, and says whether any changed.
    #[inline]
    fn give_outputs(&mut self) -> bool {
        false
    }

    /// Runs blocks whose inputs have changed, or all with `force`. Says whether a port of one has
    /// changed, other than its clock, so that the block around them must run again.
    #[inline]
    fn settle(&mut self, _force: bool) -> Result<bool, Unsettled> {
        Ok(false)
    }

    /// Takes the clock of the block around it. A register also prepares to hold its value.
    #[inline]
    fn take_clock(&mut self, _clock: ClockReset) {}

    /// Tells rust-hdl's checks which signals a block drives: that in which this is a field, or else
    /// the one around that.
    fn claim(&mut self, _from_inside: bool) {}
}

/// What `#[exportable]` needs to know of a block's fields. Derive `Simulate`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "a block without `#[hdl_gen]` must derive `Simulate`")]
pub trait Assembly {
    /// The struct's doc comment.
    const CONTRACT: &'static str;
    const FIELD_DOCS: &'static [(&'static str, &'static str)];

    fn clock_parts(&mut self);

    fn claim_driven(&mut self);
}

/// Runs `pass` until it changes nothing. It is told whether it is the first.
#[doc(hidden)]
#[inline]
pub fn until_settled(
    mut pass: impl FnMut(bool) -> Result<bool, Unsettled>,
) -> Result<(), Unsettled> {
    for passes in 0..MAX_PASSES {
        if !pass(passes == 0)? {
            return Ok(());
        }
    }
    Err(Unsettled)
}

impl<T: Synth> Settle for Signal<In, T> {
    #[inline]
    fn take_inputs(&mut self) -> bool {
        self.update_all();
        self.changed
    }

    fn claim(&mut self, from_inside: bool) {
        if !from_inside {
            self.connect();
        }
    }
}

impl<T: Synth> Settle for Signal<Out, T> {
    #[inline]
    fn give_outputs(&mut self) -> bool {
        self.update_all();
        self.changed
    }

    fn claim(&mut self, from_inside: bool) {
        if from_inside {
            self.connect();
        }
    }
}

/// A block reads its locals' `next`. A probe does not, and needs `Block::update_all` first.
impl<T: Synth> Settle for Signal<Local, T> {
    fn claim(&mut self, _: bool) {
        self.connect();
    }
}

impl<T: Synth> Settle for Constant<T> {}

macro_rules! settle_each {
    ($($holder:ident)*) => {$(
        impl<S: Settle> Settle for $holder<S> {
            #[inline]
            fn take_inputs(&mut self) -> bool {
                self.iter_mut().fold(false, |changed, element| changed | element.take_inputs())
            }

            #[inline]
            fn give_outputs(&mut self) -> bool {
                self.iter_mut().fold(false, |changed, element| changed | element.give_outputs())
            }

            #[inline]
            fn settle(&mut self, force: bool) -> Result<bool, Unsettled> {
                let mut elements = self.iter_mut();
                elements.try_fold(false, |changed, element| Ok(changed | element.settle(force)?))
            }

            #[inline]
            fn take_clock(&mut self, clock: ClockReset) {
                self.iter_mut().for_each(|element| element.take_clock(clock));
            }

            fn claim(&mut self, from_inside: bool) {
                self.iter_mut().for_each(|element| element.claim(from_inside));
            }
        }
    )*};
}

settle_each!(Vec Option);
