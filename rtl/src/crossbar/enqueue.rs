//! The way into an input's buffer.

use flitforge_hdl::prelude::*;

use super::PlaneSize;
use crate::common::count_width;
use crate::fields::Flit;

/// Flits on their way into an input's buffer. There is no `ready`: a flit may come whenever `free`
/// is not zero, so a pipeline in front need never stall. A packet may not exceed the longest.
#[derive(Default, LogicInterface, Pins)]
#[join = "EnqueueOut"]
pub struct EnqueueIn {
    pub valid: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    pub last: Signal<In, Bit>,
    pub poison: Signal<In, Bit>,
    /// With `last`: where the packet goes.
    pub output: Signal<In, Word>,
    /// With `valid`: forget this flit and those of its packet so far. The next one starts a packet.
    pub discard: Signal<In, Bit>,
    pub free: Signal<Out, Word>,
}

/// The other end of `EnqueueIn`.
#[derive(Default, LogicInterface, Pins)]
#[join = "EnqueueIn"]
pub struct EnqueueOut {
    pub valid: Signal<Out, Bit>,
    pub flit: Signal<Out, Flit>,
    pub last: Signal<Out, Bit>,
    pub poison: Signal<Out, Bit>,
    pub output: Signal<Out, Word>,
    pub discard: Signal<Out, Bit>,
    pub free: Signal<In, Word>,
}

impl EnqueueIn {
    pub fn new(size: PlaneSize) -> Self {
        let (output, free) = (word(size.port_width()), word(count_width(size.input_flits)));
        Self { output, free, ..Self::default() }
    }
}

impl EnqueueOut {
    pub fn new(size: PlaneSize) -> Self {
        let (output, free) = (word(size.port_width()), word(count_width(size.input_flits)));
        Self { output, free, ..Self::default() }
    }
}
