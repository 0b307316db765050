use crate::ecc::UPSET_BITS;
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::Class;

use super::length_guard::LengthGuard;
use super::{EnqueueOut, Plane, PlaneSize};
use crate::common::{StreamIn, StreamOut};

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
    _ports: usize,
}

impl Crossbar {
    pub fn new(config: &Config) -> Self {
        let size =
            PlaneSize { multicast: false, ecc: false, ..PlaneSize::of(config, Class::Request) };
        Self {
            r#in: many(size.ports, StreamIn::default),
            in_tdest: many(size.ports, || word(size.port_width())),
            out: many(size.ports, StreamOut::default),
            guards: many(size.ports, || LengthGuard::new(size)),
            plane: Plane::new(size),
            _ports: size.ports,
            ..Self::default()
        }
    }
}

/// A non-blocking AXI4-Stream crossbar with virtual output queues. It drops a packet that has more
/// than 17 flits, or whose `in_tdest` on its last flit names no port.
#[exportable]
impl Logic for Crossbar {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, plane);
        for p in 0..self._ports {
            self.guards[p].clock.next = self.clock.val();
            self.plane.upsets[p].next = bit_cast_to(0, UPSET_BITS).into();
            self.guards[p].tdest.next = self.in_tdest[p].val();
            StreamIn::link(&mut self.r#in[p], &mut self.guards[p].stream);
            EnqueueOut::join(&mut self.guards[p].enqueue, &mut self.plane.enqueue[p]);
            StreamOut::link(&mut self.out[p], &mut self.plane.out[p]);
        }
    }
}
