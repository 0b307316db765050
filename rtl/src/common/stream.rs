//! AXI4-Stream. A flit moves on an edge where `tvalid` and `tready` are both high.

use flitforge_hdl::prelude::*;

use crate::fields::Flit;

/// A flit with its marks, as buffers hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Beat {
    pub flit: Flit,
    pub last: Bit,
    pub poison: Bit,
}

/// The receiving end of a stream.
#[derive(Default, LogicInterface, Pins)]
#[join = "StreamOut"]
pub struct StreamIn {
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tdata: Signal<In, Flit>,
    pub tlast: Signal<In, Bit>,
    /// The poison mark. It counts only with `tlast`.
    pub tuser: Signal<In, Bit>,
}

/// The sending end of a stream.
#[derive(Default, LogicInterface, Pins)]
#[join = "StreamIn"]
pub struct StreamOut {
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tdata: Signal<Out, Flit>,
    pub tlast: Signal<Out, Bit>,
    pub tuser: Signal<Out, Bit>,
}
