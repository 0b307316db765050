use crate::prelude::*;

/// What the border and the ingress of one class tell each other, besides the flits.
#[bundle(BorderSide)]
pub struct IngressSide {
    pub identity: Signal<Out, Identity>,
    pub now: Signal<Out, Time>,
    /// With a flit: it ends its packet, and makes it malformed.
    pub aborts: Signal<Out, Bit>,
    /// No packet may begin.
    pub holds: Signal<Out, Bit>,
    /// No flit is in the ingress, or in the input's buffer.
    pub empty: Signal<In, Bit>,
}
