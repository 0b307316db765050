use super::length_guard::LengthGuard;
use super::plane::Plane;
use super::size::PlaneSize;
use crate::prelude::*;

/// A [`Plane`] between plain streams, for use without the rest of the chip.
#[derive(Default, LogicBlock, Simulate)]
pub struct Crossbar {
    pub clock: Signal<In, ClockReset>,
    pub r#in: Vec<StreamIn>,
    /// With `tlast`: the packet's output.
    pub in_tdest: Vec<Signal<In, Word>>,
    pub out: Vec<StreamOut>,
    guards: Vec<LengthGuard>,
    plane: Plane,
}

impl Crossbar {
    pub fn new(config: &Config) -> Self {
        let size = PlaneSize {
            multicast: false,
            memories: Protection::NONE,
            ..PlaneSize::of(config, Class::Request)
        };
        Self {
            r#in: many(size.ports, StreamIn::default),
            in_tdest: many(size.ports, || word(size.port_width())),
            out: many(size.ports, StreamOut::default),
            guards: many(size.ports, || LengthGuard::new(size)),
            plane: Plane::new(size),
            ..Self::default()
        }
    }
}

/// A non-blocking AXI4-Stream crossbar with virtual output queues. It drops a packet that has more
/// than 17 flits, or whose `in_tdest` on its last flit names no port.
#[exportable]
impl Logic for Crossbar {
    fn update(&mut self) {
        for (p, guard) in self.guards.iter_mut().enumerate() {
            self.plane.injections[p].next = Injection::default();
            guard.tdest.next = self.in_tdest[p].val();
            connect!(self.r#in[p] => guard.stream);
            connect!(guard.enqueue => self.plane.enqueue[p]);
        }
        connect!(self.plane.out => self.out);
    }
}
