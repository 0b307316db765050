//! AXI4-Stream. A flit moves on an edge where `tvalid` and `tready` are both high.

use crate::prelude::*;

/// A flit with its marks, as buffers hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Beat {
    pub flit: Flit,
    pub last: Bit,
    pub poison: Bit,
}

/// The sending end of a stream.
#[bundle(StreamIn)]
pub struct StreamOut {
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tdata: Signal<Out, Flit>,
    pub tlast: Signal<Out, Bit>,
    /// The poison mark. It counts only with `tlast`.
    pub tuser: Signal<Out, Bit>,
}

macro_rules! at_both_ends {
    ($($end:ident)*) => {$(
        #[exportable]
        impl $end {
            /// Drives all but `tready`: of a block's own stream that goes out, or of a part's that goes in.
            pub fn offer(&mut self, valid: Bit, beat: Beat) {
                self.tvalid.next = valid;
                self.tdata.next = beat.flit;
                self.tlast.next = beat.last;
                self.tuser.next = beat.poison;
            }

            pub fn beat(&self) -> Beat {
                Beat { flit: self.tdata.val(), last: self.tlast.val(), poison: self.tuser.val() }
            }

            pub fn moves(&self) -> Bit {
                self.tvalid.val() & self.tready.val()
            }

            pub fn stalls(&self) -> Bit {
                self.tvalid.val() & !self.tready.val()
            }
        }
    )*};
}

at_both_ends!(StreamIn StreamOut);
