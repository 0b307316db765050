use crate::crossbar::{Plane, PlaneSize};
use crate::groups::{Engine, Folder, RollCall, StampSize};
use crate::link::{LinkPins, SkipPins};
use crate::management::{Apb, Manager};
use crate::memory::{MARCH, March, WRITTEN_BIT};
use crate::port::{Port, with_room_for_a_port};
use crate::prelude::*;
use crate::translation::{AxiRead, PageWalker};
use crate::wires::{ResetStages, Wires};

/// The chip. Simulate it through a [`Socket`](flitforge_hdl::Socket), which shows the ports of its
/// Verilog; `docs/integration.md` describes those.
#[derive(Default, LogicBlock, Simulate)]
pub struct Switch {
    pub(crate) clock: Signal<In, ClockReset>,
    pub(crate) ready: Signal<Out, Bit>,
    pub(crate) irq: Option<Signal<Out, Bit>>,
    /// Opens every clock gate.
    pub(crate) test_enable: Option<Signal<In, Bit>>,
    pub(crate) apb: Apb,
    pub(crate) axi: Option<AxiRead>,
    /// For each port, either this or the four streams.
    pub(crate) link: Vec<LinkPins>,
    pub(crate) skip: Vec<SkipPins>,
    pub(crate) req_in: Vec<StreamIn>,
    pub(crate) req_out: Vec<StreamOut>,
    pub(crate) rsp_in: Vec<StreamIn>,
    pub(crate) rsp_out: Vec<StreamOut>,
    reset: Option<ResetStages>,
    for_gates: Option<Broadcaster<Bit>>,
    for_rams: Option<Broadcaster<March>>,
    manager: Manager,
    walker: Option<PageWalker>,
    roll_call: Option<RollCall>,
    ports: Vec<Port>,
    engines: Vec<Engine>,
    folders: Vec<Folder>,
    wires: Vec<Wires>,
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
        let (gates_clocks, reset_delay) = (
            config.has(Feature::ClockGating),
            flitforge_spec::latency::reset_delay(config) as usize,
        );
        Self {
            link: many(links, LinkPins::default),
            irq: supervised.then(Signal::default),
            axi: translates.then(AxiRead::default),
            walker: translates.then(|| PageWalker::new(ports, Lookout::of(config))),
            roll_call: config
                .has(Feature::Groups)
                .then(|| RollCall::new(ports, Lookout::of(config))),
            req_in: many(streams, StreamIn::default),
            req_out: many(streams, StreamOut::default),
            rsp_in: many(streams, StreamIn::default),
            rsp_out: many(streams, StreamOut::default),
            skip: many(if config.has(Feature::Skips) { ports } else { 0 }, SkipPins::default),
            test_enable: gates_clocks.then(Signal::default),
            for_gates: gates_clocks.then(|| Broadcaster::new("test_enable")),
            for_rams: config.has(Feature::SelfTest).then(|| Broadcaster::new(MARCH)),
            reset: (reset_delay > 0).then(|| ResetStages::new(reset_delay)),
            wires: many(ports, || Wires::new(config)),
            manager: Manager::new(config),
            ports: with_room_for_a_port(|| many(ports, || Port::new(config))),
            engines: with_room_for_a_port(|| many(homes, || Engine::new(config, StampSize::FULL))),
            folders: with_room_for_a_port(|| many(homes, || Folder::new(config))),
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
        share!(chip_is_upset = self.manager.is_upset.val() => ports);
        share!(value = gather!(test_enable) => for_gates);
        let mut is_tested = false;
        if let (Some(march), Some(for_rams)) = (&self.manager.march, &mut self.for_rams) {
            for_rams.value.next = march.val();
            is_tested = march.val().active;
        }
        share!(reset = gather!(reset.for_others) => wires);
        if let Some(reset) = &mut self.reset {
            reset.holds.next = is_tested;
            self.manager.clock.next = self.clock.val().with_reset(reset.for_manager.val());
            share!(clock = self.clock.val().with_reset(reset.for_others.val()) => walker, roll_call, ports, engines, folders, requests, responses);
        }
        if let Some(walker) = &mut self.walker {
            connect!(walker.axi => self.axi);
        }
        if !self.manager.other_upsets.is_empty() {
            self.manager.other_upsets[0].next = gather!(walker.is_upset);
            self.manager.other_upsets[1].next = gather!(roll_call.is_upset);
        }

        let ports = self.ports.len();
        for (p, port) in self.ports.iter_mut().enumerate() {
            port.number.next = p.to_bits();
            self.manager.replies[p].next = port.reply.val();
            if let Some(link) = self.link.get_mut(p) {
                connect!(port.pins => *link);
            } else {
                connect!(self.req_in[p] => port.req_in);
                connect!(self.rsp_in[p] => port.rsp_in);
                connect!(port.req_out => self.req_out[p]);
                connect!(port.rsp_out => self.rsp_out[p]);
            }
            if let Some(skip) = self.skip.get_mut(p) {
                connect!(*skip => port.skip);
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

            let wires = &mut self.wires[p];
            connect!(port.req_enqueue => wires.enqueue[0]);
            connect!(port.rsp_enqueue => wires.enqueue[1]);
            connect!(wires.out[0] => port.req_from_plane);
            for (at, health) in wires.healths.iter().enumerate() {
                port.other_healths[at].next = health.val();
            }
            connect!(wires.far_enqueue[0] => self.requests.enqueue[p]);
            connect!(wires.far_enqueue[1] => self.responses.enqueue[p]);
            connect!(self.requests.out[p] => wires.far_out[0]);
            connect!(self.responses.out[p] => wires.far_out[1]);
            wires.far_healths[0].next = self.requests.input_healths[p].val();
            wires.far_healths[1].next = self.requests.output_healths[p].val();
            wires.far_healths[2].next = self.responses.input_healths[p].val();
            wires.far_healths[3].next = self.responses.output_healths[p].val();
            self.requests.injections[p].next = wires.far_injection.val().for_partition(1.into());
            self.responses.injections[p].next = wires.far_injection.val().for_partition(3.into());

            if let Some(roll_call) = &mut self.roll_call {
                let (engine, folder) = (&mut self.engines[p], &mut self.folders[p]);
                engine.number.next = p.to_bits();
                self.manager.replies[ports + p].next = engine.reply.val();
                connect!(port.engine => engine.port);
                connect!(engine.folder => folder.engine);
                connect!(engine.multicast => wires.multicast);
                connect!(wires.far_multicast => self.requests.multicast[p]);
                if let Some(multicast) = &mut wires.multicast {
                    connect!(multicast.level => port.multicast_level);
                }
                connect!(wires.out[1] => engine.from_plane);
                connect!(engine.rsp_out => port.rsp_from_plane);
                connect!(port.presence => roll_call.ports[p]);
                connect!(roll_call.roll => engine.roll);
                port.other_healths[4].next = engine.health.val();
                port.other_healths[5].next = folder.health.val();
            } else {
                connect!(wires.out[1] => port.rsp_from_plane);
            }

            let mut injection = port.injection.val();
            injection.writers =
                injection.writers.replace_bit(0, port.health.val().get_bit(WRITTEN_BIT));
            for (other, health) in port.other_healths.iter().enumerate() {
                injection.writers =
                    injection.writers.replace_bit(1 + other, health.next.get_bit(WRITTEN_BIT));
            }
            wires.injection.next = injection;
            if self.roll_call.is_some() {
                self.engines[p].injection.next = injection.for_partition(5.into());
                self.folders[p].injection.next = injection.for_partition(6.into());
            }
        }
    }
}
