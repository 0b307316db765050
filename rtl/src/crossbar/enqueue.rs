//! The way into an input's buffer.

use super::size::PlaneSize;
use crate::prelude::*;

/// Flits on their way into an input's buffer. There is no `ready`: a flit may come whenever `free`
/// is not zero, so a pipeline in front need never stall. A packet may not exceed the longest.
#[bundle(EnqueueIn)]
pub struct EnqueueOut {
    pub valid: Signal<Out, Bit>,
    pub flit: Signal<Out, Flit>,
    pub last: Signal<Out, Bit>,
    pub poison: Signal<Out, Bit>,
    /// With `last`: where the packet goes.
    pub output: Signal<Out, Word>,
    /// With `last`, in a plane with multicast: it waits for a ticket instead.
    pub awaits_ticket: Signal<Out, Bit>,
    /// With `valid`: forget this flit and those of its packet so far. The next one starts a packet.
    pub discard: Signal<Out, Bit>,
    pub free: Signal<In, Word>,
}

impl EnqueueOut {
    pub fn new(size: PlaneSize) -> Self {
        let (output, free) = (word(size.port_width()), word(count_width(size.input_flits)));
        Self { output, free, ..Self::default() }
    }
}
