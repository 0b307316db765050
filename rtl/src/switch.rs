use crate::link::{LinkPins, LinkSide, ManagedLink};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use crate::common::{StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, MulticastOut, Plane, PlaneSize};
use crate::groups::{RollCall, RollOut};
use crate::management::{Apb, Manager};
use crate::port::Port;
use crate::translation::{AxiRead, PageWalker, WalkerClient};

/// The chip. Simulate it through a [`Socket`](flitforge_hdl::Socket), which shows the ports of its
/// Verilog; `docs/integration.md` describes those.
#[derive(Default, LogicBlock, Simulate)]
pub struct Switch {
    pub(crate) clock: Signal<In, ClockReset>,
    pub(crate) ready: Signal<Out, Bit>,
    /// One, in a chip with supervision.
    pub(crate) irq: Vec<Signal<Out, Bit>>,
    pub(crate) apb: Apb,
    /// One, in a chip with translation.
    pub(crate) axi: Vec<AxiRead>,
    /// For each port, either this or the four streams.
    pub(crate) link: Vec<LinkPins>,
    pub(crate) req_in: Vec<StreamIn>,
    pub(crate) req_out: Vec<StreamOut>,
    pub(crate) rsp_in: Vec<StreamIn>,
    pub(crate) rsp_out: Vec<StreamOut>,
    manager: Manager,
    walker: Vec<PageWalker>,
    roll_call: Vec<RollCall>,
    links: Vec<ManagedLink>,
    ports: Vec<Port>,
    requests: Plane,
    responses: Plane,
    _ports: usize,
    _has_links: bool,
    _has_groups: bool,
    _supervised: bool,
    _translates: bool,
}

impl Switch {
    /// A chip of this configuration.
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        let (supervised, translates) =
            (config.has(Feature::Supervision), config.has(Feature::Translation));
        let links = if config.has(Feature::Links) { ports } else { 0 };
        let streams = ports - links;
        Self {
            link: many(links, LinkPins::default),
            links: many(links, || ManagedLink::new(config)),
            _has_links: links > 0,
            irq: many(supervised.into(), Signal::default),
            axi: many(translates.into(), AxiRead::default),
            walker: many(translates.into(), || PageWalker::new(ports)),
            roll_call: many(config.has(Feature::Groups).into(), || RollCall::new(ports)),
            req_in: many(streams, StreamIn::default),
            req_out: many(streams, StreamOut::default),
            rsp_in: many(streams, StreamIn::default),
            rsp_out: many(streams, StreamOut::default),
            manager: Manager::new(config),
            ports: many(ports, || Port::new(config)),
            requests: Plane::new(PlaneSize::of(config, Class::Request)),
            responses: Plane::new(PlaneSize::of(config, Class::Response)),
            _ports: ports,
            _has_groups: config.has(Feature::Groups),
            _supervised: supervised,
            _translates: translates,
            ..Self::default()
        }
    }
}

/// The flitforge switch: ports that check and route, a crossbar plane for requests and one for
/// responses, and an APB4 management port. If configured, also links and a walker for the ports' TLBs.
#[exportable]
impl Logic for Switch {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, manager, requests, responses);
        Apb::link(&mut self.apb, &mut self.manager.apb);
        self.ready.next = self.manager.ready.val();
        if self._supervised {
            self.irq[0].next = self.manager.irq.val();
        }
        if self._translates {
            self.walker[0].clock.next = self.clock.val();
            self.walker[0].timeout.next = self.manager.walk_timeout.val();
            AxiRead::link(&mut self.axi[0], &mut self.walker[0].axi);
        }

        if self._has_groups {
            self.roll_call[0].clock.next = self.clock.val();
        }

        self.manager.reply.next = 0.into();
        for p in 0..self._ports {
            self.ports[p].clock.next = self.clock.val();
            self.ports[p].number.next = p.to_bits();
            self.ports[p].ready.next = self.manager.ready.val();
            self.ports[p].seed.next = self.manager.seed.val();
            self.ports[p].access.next = self.manager.access.val();
            self.manager.reply.next = self.manager.reply.next | self.ports[p].reply.val();
            if self._supervised {
                self.manager.ports[p].next = self.ports[p].state[0].val();
            }
            if self._translates {
                WalkerClient::join(&mut self.ports[p].walker[0], &mut self.walker[0].clients[p]);
            }

            EnqueueOut::join(&mut self.ports[p].req_enqueue, &mut self.requests.enqueue[p]);
            StreamOut::join(&mut self.requests.out[p], &mut self.ports[p].req_from_plane);
            EnqueueOut::join(&mut self.ports[p].rsp_enqueue, &mut self.responses.enqueue[p]);
            StreamOut::join(&mut self.responses.out[p], &mut self.ports[p].rsp_from_plane);
            self.requests.upsets[p].next = self.ports[p].upset.val();
            self.responses.upsets[p].next = self.ports[p].upset.val();
            self.ports[p].plane_health.next =
                self.requests.healths[p].val() | self.responses.healths[p].val();
            if self._has_links {
                self.links[p].clock.next = self.clock.val();
                LinkPins::link(&mut self.link[p], &mut self.links[p].pins);
                LinkSide::join(&mut self.ports[p].link[0], &mut self.links[p].port);
                StreamOut::join(&mut self.links[p].req_received, &mut self.ports[p].req_in);
                StreamOut::join(&mut self.links[p].rsp_received, &mut self.ports[p].rsp_in);
                StreamOut::join(&mut self.ports[p].req_out, &mut self.links[p].req_to_send);
                StreamOut::join(&mut self.ports[p].rsp_out, &mut self.links[p].rsp_to_send);
            } else {
                StreamIn::link(&mut self.req_in[p], &mut self.ports[p].req_in);
                StreamIn::link(&mut self.rsp_in[p], &mut self.ports[p].rsp_in);
                StreamOut::link(&mut self.req_out[p], &mut self.ports[p].req_out);
                StreamOut::link(&mut self.rsp_out[p], &mut self.ports[p].rsp_out);
            }
            if self._has_groups {
                MulticastOut::join(
                    &mut self.ports[p].multicast[0],
                    &mut self.requests.multicast[p],
                );
                self.roll_call[0].ports[p].next = self.ports[p].presence[0].val();
                RollOut::join(&mut self.roll_call[0].roll, &mut self.ports[p].roll[0]);
            }
        }
    }
}
