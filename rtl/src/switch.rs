use crate::crossbar::{Plane, PlaneSize};
use crate::groups::RollCall;
use crate::link::{LinkPins, ManagedLink};
use crate::management::{Apb, Manager};
use crate::port::Port;
use crate::prelude::*;
use crate::translation::{AxiRead, PageWalker};

/// A port is built as one value of a quarter megabyte, in copies that overrun a thread's usual stack.
const STACK_FOR_A_PORT: usize = 32 << 20;

/// The chip. Simulate it through a [`Socket`](flitforge_hdl::Socket), which shows the ports of its
/// Verilog; `docs/integration.md` describes those.
#[derive(Default, LogicBlock, Simulate)]
pub struct Switch {
    pub(crate) clock: Signal<In, ClockReset>,
    pub(crate) ready: Signal<Out, Bit>,
    pub(crate) irq: Option<Signal<Out, Bit>>,
    pub(crate) apb: Apb,
    pub(crate) axi: Option<AxiRead>,
    /// For each port, either this or the four streams.
    pub(crate) link: Vec<LinkPins>,
    pub(crate) req_in: Vec<StreamIn>,
    pub(crate) req_out: Vec<StreamOut>,
    pub(crate) rsp_in: Vec<StreamIn>,
    pub(crate) rsp_out: Vec<StreamOut>,
    manager: Manager,
    walker: Option<PageWalker>,
    roll_call: Option<RollCall>,
    links: Vec<ManagedLink>,
    ports: Vec<Port>,
    requests: Plane,
    responses: Plane,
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
            irq: supervised.then(Signal::default),
            axi: translates.then(AxiRead::default),
            walker: translates.then(|| PageWalker::new(ports)),
            roll_call: config.has(Feature::Groups).then(|| RollCall::new(ports)),
            req_in: many(streams, StreamIn::default),
            req_out: many(streams, StreamOut::default),
            rsp_in: many(streams, StreamIn::default),
            rsp_out: many(streams, StreamOut::default),
            manager: Manager::new(config),
            ports: stacker::grow(STACK_FOR_A_PORT, || many(ports, || Port::new(config))),
            requests: Plane::new(PlaneSize::of(config, Class::Request)),
            responses: Plane::new(PlaneSize::of(config, Class::Response)),
            ..Self::default()
        }
    }
}

/// The flitforge switch: ports that check and route, a crossbar plane for requests and one for
/// responses, and an APB4 management port. If configured, also links and a walker for the ports' TLBs.
#[exportable]
impl Logic for Switch {
    fn update(&mut self) {
        connect!(self.apb => self.manager.apb);
        connect!(self.manager.irq => self.irq);
        share!(ready => manager);
        share!(manager.ready, manager.seed, manager.access, manager.reply => ports);
        if let Some(walker) = &mut self.walker {
            walker.timeout.next = self.manager.walk_timeout.val();
            connect!(walker.axi => self.axi);
        }

        for (p, port) in self.ports.iter_mut().enumerate() {
            port.number.next = p.to_bits();
            connect!(port.req_enqueue => self.requests.enqueue[p]);
            connect!(port.rsp_enqueue => self.responses.enqueue[p]);
            connect!(self.requests.out[p] => port.req_from_plane);
            connect!(self.responses.out[p] => port.rsp_from_plane);
            self.requests.upsets[p].next = port.upset.val();
            self.responses.upsets[p].next = port.upset.val();
            port.plane_health.next =
                self.requests.healths[p].val() | self.responses.healths[p].val();

            if let Some(link) = self.links.get_mut(p) {
                connect!(link.pins => self.link[p]);
                connect!(port.link => link.port);
                connect!(link.req_received => port.req_in);
                connect!(link.rsp_received => port.rsp_in);
                connect!(port.req_out => link.req_to_send);
                connect!(port.rsp_out => link.rsp_to_send);
            } else {
                connect!(self.req_in[p] => port.req_in);
                connect!(self.rsp_in[p] => port.rsp_in);
                connect!(port.req_out => self.req_out[p]);
                connect!(port.rsp_out => self.rsp_out[p]);
            }
            if port.state.is_some() {
                connect!(port.state => self.manager.ports[p]);
            }
            if let Some(walker) = &mut self.walker {
                connect!(port.walker => walker.clients[p]);
            }
            if let Some(roll_call) = &mut self.roll_call {
                connect!(port.multicast => self.requests.multicast[p]);
                connect!(port.presence => roll_call.ports[p]);
                connect!(roll_call.roll => port.roll);
            }
        }
    }
}
