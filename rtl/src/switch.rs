use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::Class;

use crate::common::{StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, MulticastOut, Plane, PlaneSize};
use crate::management::{Apb, Manager};
use crate::port::Port;

/// The chip. Simulate it through a [`Socket`](flitforge_hdl::Socket), which shows the ports of its
/// Verilog; `docs/integration.md` describes those.
#[derive(Default, LogicBlock, Simulate)]
pub struct Switch {
    pub(crate) clock: Signal<In, ClockReset>,
    pub(crate) ready: Signal<Out, Bit>,
    pub(crate) apb: Apb,
    pub(crate) req_in: Vec<StreamIn>,
    pub(crate) req_out: Vec<StreamOut>,
    pub(crate) rsp_in: Vec<StreamIn>,
    pub(crate) rsp_out: Vec<StreamOut>,
    manager: Manager,
    ports: Vec<Port>,
    requests: Plane,
    responses: Plane,
    _ports: usize,
    _has_groups: bool,
}

impl Switch {
    /// A chip of this configuration.
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        Self {
            req_in: many(ports, StreamIn::default),
            req_out: many(ports, StreamOut::default),
            rsp_in: many(ports, StreamIn::default),
            rsp_out: many(ports, StreamOut::default),
            manager: Manager::new(config),
            ports: many(ports, || Port::new(config)),
            requests: Plane::new(PlaneSize::of(config, Class::Request)),
            responses: Plane::new(PlaneSize::of(config, Class::Response)),
            _ports: ports,
            _has_groups: config.groups() > 0,
            ..Self::default()
        }
    }
}

/// The flitforge switch: ports that check and route, a crossbar plane for requests and one for
/// responses, and an APB4 management port.
#[exportable]
impl Logic for Switch {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, manager, requests, responses);
        Apb::link(&mut self.apb, &mut self.manager.apb);
        self.ready.next = self.manager.ready.val();

        self.manager.reply_data.next = 0.into();
        self.manager.reply_done.next = false;
        for p in 0..self._ports {
            self.ports[p].clock.next = self.clock.val();
            self.ports[p].number.next = p.to_bits();
            self.ports[p].ready.next = self.manager.ready.val();
            self.ports[p].seed.next = self.manager.seed.val();
            self.ports[p].access.next = self.manager.access.val();
            self.manager.reply_data.next =
                self.manager.reply_data.next | self.ports[p].reply_data.val();
            self.manager.reply_done.next =
                self.manager.reply_done.next | self.ports[p].reply_done.val();

            StreamIn::link(&mut self.req_in[p], &mut self.ports[p].req_in);
            EnqueueOut::join(&mut self.ports[p].req_enqueue, &mut self.requests.enqueue[p]);
            StreamOut::link(&mut self.req_out[p], &mut self.requests.out[p]);
            StreamIn::link(&mut self.rsp_in[p], &mut self.ports[p].rsp_in);
            EnqueueOut::join(&mut self.ports[p].rsp_enqueue, &mut self.responses.enqueue[p]);
            if self._has_groups {
                MulticastOut::join(
                    &mut self.ports[p].multicast[0],
                    &mut self.requests.multicast[p],
                );
                StreamOut::join(&mut self.responses.out[p], &mut self.ports[p].rsp_from_plane[0]);
                StreamOut::link(&mut self.rsp_out[p], &mut self.ports[p].rsp_out[0]);
            } else {
                StreamOut::link(&mut self.rsp_out[p], &mut self.responses.out[p]);
            }
        }
    }
}
