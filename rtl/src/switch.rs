use crate::crossbar::{Plane, PlaneSize};
use crate::groups::{Engine, Folder, RollCall, StampSize};
use crate::link::LinkPins;
use crate::management::{Apb, Manager};
use crate::memory::WRITTEN_BIT;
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
    ports: Vec<Port>,
    engines: Vec<Engine>,
    folders: Vec<Folder>,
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
        let homes = if config.has(Feature::Groups) { ports } else { 0 };
        Self {
            link: many(links, LinkPins::default),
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
            engines: stacker::grow(STACK_FOR_A_PORT, || {
                many(homes, || Engine::new(config, StampSize::FULL))
            }),
            folders: stacker::grow(STACK_FOR_A_PORT, || many(homes, || Folder::new(config))),
            requests: Plane::new(PlaneSize::of(config, Class::Request)),
            responses: Plane::new(PlaneSize::of(config, Class::Response)),
            ..Self::default()
        }
    }
}

/// The flitforge switch: ports that check and route, a crossbar plane for requests and one for
/// responses, and an APB4 management port. If configured, also links and a walker for the ports' TLBs.
/// This module is only wires.
#[exportable]
impl Logic for Switch {
    fn update(&mut self) {
        connect!(self.apb => self.manager.apb);
        connect!(self.manager.irq => self.irq);
        share!(ready => manager);
        share!(manager.ready, manager.seed, manager.walk_timeout, manager.access => ports);
        share!(manager.seed, manager.access => engines);
        if let Some(walker) = &mut self.walker {
            connect!(walker.axi => self.axi);
        }

        let ports = self.ports.len();
        for (p, port) in self.ports.iter_mut().enumerate() {
            port.number.next = p.to_bits();
            self.manager.replies[p].next = port.reply.val();
            connect!(port.req_enqueue => self.requests.enqueue[p]);
            connect!(port.rsp_enqueue => self.responses.enqueue[p]);
            connect!(self.requests.out[p] => port.req_from_plane);
            if let Some(link) = self.link.get_mut(p) {
                connect!(port.pins => *link);
            } else {
                connect!(self.req_in[p] => port.req_in);
                connect!(self.rsp_in[p] => port.rsp_in);
                connect!(port.req_out => self.req_out[p]);
                connect!(port.rsp_out => self.rsp_out[p]);
            }
            if port.state.is_some() {
                connect!(port.state => self.manager.ports[p]);
            }
            if let (Some(walker), Some(client)) = (&mut self.walker, &mut port.walker) {
                walker.asks[p].next = client.asks.val();
                walker.place[p].next = client.place.val();
                client.granted.next = walker.is_granted[p].val();
                client.answered.next = walker.is_answered[p].val();
                client.entry.next = walker.entry.val();
            }

            port.other_healths[0].next = self.requests.input_healths[p].val();
            port.other_healths[1].next = self.requests.output_healths[p].val();
            port.other_healths[2].next = self.responses.input_healths[p].val();
            port.other_healths[3].next = self.responses.output_healths[p].val();
            if let Some(roll_call) = &mut self.roll_call {
                let (engine, folder) = (&mut self.engines[p], &mut self.folders[p]);
                engine.number.next = p.to_bits();
                self.manager.replies[ports + p].next = engine.reply.val();
                connect!(port.engine => engine.port);
                connect!(engine.folder => folder.engine);
                connect!(engine.multicast => self.requests.multicast[p]);
                connect!(self.requests.multicast[p].level => port.multicast_level);
                connect!(self.responses.out[p] => engine.from_plane);
                connect!(engine.rsp_out => port.rsp_from_plane);
                connect!(port.presence => roll_call.ports[p]);
                connect!(roll_call.roll => engine.roll);
                port.other_healths[4].next = engine.health.val();
                port.other_healths[5].next = folder.health.val();
            } else {
                connect!(self.responses.out[p] => port.rsp_from_plane);
            }

            let mut injection = port.injection.val();
            injection.writers =
                injection.writers.replace_bit(0, port.health.val().get_bit(WRITTEN_BIT));
            for (other, health) in port.other_healths.iter().enumerate() {
                injection.writers =
                    injection.writers.replace_bit(1 + other, health.next.get_bit(WRITTEN_BIT));
            }
            self.requests.injections[p].next = injection;
            self.responses.injections[p].next = injection;
            if self.roll_call.is_some() {
                self.engines[p].injection.next = injection;
                self.folders[p].injection.next = injection;
            }
        }
    }
}
