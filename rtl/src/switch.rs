use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use crate::common::{StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, MulticastOut, Plane, PlaneSize};
use crate::management::{Apb, Manager};
use crate::port::Port;
use crate::translation::{AxiRead, PageWalker, WalkerClient};

/// The chip. Simulate it through a [`Socket`](flitforge_hdl::Socket), which shows the ports of its
/// Verilog; `docs/integration.md` describes those.
#[derive(Default, LogicBlock, Simulate)]
pub struct Switch {
    pub(crate) clock: Signal<In, ClockReset>,
    pub(crate) ready: Signal<Out, Bit>,
    /// One, in a chip with isolation.
    pub(crate) irq: Vec<Signal<Out, Bit>>,
    pub(crate) apb: Apb,
    /// One, in a chip with translation.
    pub(crate) axi: Vec<AxiRead>,
    pub(crate) req_in: Vec<StreamIn>,
    pub(crate) req_out: Vec<StreamOut>,
    pub(crate) rsp_in: Vec<StreamIn>,
    pub(crate) rsp_out: Vec<StreamOut>,
    manager: Manager,
    walker: Vec<PageWalker>,
    ports: Vec<Port>,
    requests: Plane,
    responses: Plane,
    _ports: usize,
    _has_groups: bool,
    _isolates: bool,
    _translates: bool,
}

impl Switch {
    /// A chip of this configuration.
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        let (isolates, translates) =
            (config.has(Feature::Isolation), config.has(Feature::Translation));
        Self {
            irq: many(isolates.into(), Signal::default),
            axi: many(translates.into(), AxiRead::default),
            walker: many(translates.into(), || PageWalker::new(ports)),
            req_in: many(ports, StreamIn::default),
            req_out: many(ports, StreamOut::default),
            rsp_in: many(ports, StreamIn::default),
            rsp_out: many(ports, StreamOut::default),
            manager: Manager::new(config),
            ports: many(ports, || Port::new(config)),
            requests: Plane::new(PlaneSize::of(config, Class::Request)),
            responses: Plane::new(PlaneSize::of(config, Class::Response)),
            _ports: ports,
            _has_groups: config.has(Feature::Groups),
            _isolates: isolates,
            _translates: translates,
            ..Self::default()
        }
    }
}

/// The flitforge switch: ports that check and route, a crossbar plane for requests and one for
/// responses, a walker for the ports' TLBs, and an APB4 management port.
#[exportable]
impl Logic for Switch {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, manager, requests, responses);
        Apb::link(&mut self.apb, &mut self.manager.apb);
        self.ready.next = self.manager.ready.val();
        if self._isolates {
            self.irq[0].next = self.manager.irq.val();
        }
        if self._translates {
            self.walker[0].clock.next = self.clock.val();
            self.walker[0].timeout.next = self.manager.walk_timeout.val();
            AxiRead::link(&mut self.axi[0], &mut self.walker[0].axi);
        }

        self.manager.reply.next = 0.into();
        for p in 0..self._ports {
            self.ports[p].clock.next = self.clock.val();
            self.ports[p].number.next = p.to_bits();
            self.ports[p].ready.next = self.manager.ready.val();
            self.ports[p].seed.next = self.manager.seed.val();
            self.ports[p].access.next = self.manager.access.val();
            self.manager.reply.next = self.manager.reply.next | self.ports[p].reply.val();
            if self._isolates {
                self.manager.ports[p].next = self.ports[p].state[0].val();
            }
            if self._translates {
                WalkerClient::join(&mut self.ports[p].walker[0], &mut self.walker[0].clients[p]);
            }

            StreamIn::link(&mut self.req_in[p], &mut self.ports[p].req_in);
            EnqueueOut::join(&mut self.ports[p].req_enqueue, &mut self.requests.enqueue[p]);
            StreamOut::join(&mut self.requests.out[p], &mut self.ports[p].req_from_plane);
            StreamOut::link(&mut self.req_out[p], &mut self.ports[p].req_out);
            StreamIn::link(&mut self.rsp_in[p], &mut self.ports[p].rsp_in);
            EnqueueOut::join(&mut self.ports[p].rsp_enqueue, &mut self.responses.enqueue[p]);
            StreamOut::join(&mut self.responses.out[p], &mut self.ports[p].rsp_from_plane);
            StreamOut::link(&mut self.rsp_out[p], &mut self.ports[p].rsp_out);
            if self._has_groups {
                MulticastOut::join(
                    &mut self.ports[p].multicast[0],
                    &mut self.requests.multicast[p],
                );
            }
        }
    }
}
