//! An untimed fabric: a golden switch in the place of each chip, and a memory for each GPU.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::ops::Range;

use flitforge_models::bits::bits;
use flitforge_models::link::class_of;
use flitforge_models::{Memory, Outcome, Packet, Rights, Service, Stamp, Switch, Walk, returned};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{Class, FLIT_BYTES, Header, Kind};
use flitforge_spec::registers::{
    self, BusError, CONTROL, Cause, DIRECTORY, FIRST_PORT_WINDOW, OFFSET, PORT_STATUS, Register,
    RegisterBus, TRANSLATION, WINDOW, Window, fields,
};

use super::{Change, Device, End, Faults, Hardware, Result, Topology};

/// More switches than a request and its response pass, unless the tables have a loop.
const MOST_HOPS: u8 = 16;

/// A fabric that carries one request at a time to its end.
#[derive(Clone)]
pub struct GoldenFabric {
    faults: Faults,
    chip: Config,
    switches: Vec<Switch>,
    /// By switch: the ports that software has cut off.
    cut_off: Vec<u128>,
    page_entries: BTreeMap<u64, u64>,
    /// By GPU.
    pub memories: Vec<Memory>,
}

/// A packet, as it reached a GPU.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arrival {
    /// The GPU and its link.
    pub at: End,
    /// The packet.
    pub packet: Packet,
}

/// All that one request brought to the GPUs.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The request or its copies.
    pub requests: Vec<Arrival>,
    /// One, unless it was lost.
    pub responses: Vec<Arrival>,
}

/// One request under way.
struct Flight<'a> {
    fabric: &'a mut GoldenFabric,
    /// Where each packet is about to come in, and how many switches lie behind it.
    queue: VecDeque<(End, Packet, u8)>,
    /// By sequence number, until they end.
    services: Vec<Option<(usize, Service)>>,
    trace: Trace,
}

impl GoldenFabric {
    /// As after reset, with every part working.
    pub fn new(topology: &Topology) -> Result<Self> {
        let chip = topology.chip()?.clone();
        Ok(Self {
            faults: Faults::none(topology),
            switches: vec![Switch::new(&chip); topology.switches()],
            cut_off: vec![0; topology.switches()],
            page_entries: BTreeMap::new(),
            memories: vec![Memory::default(); topology.gpus()],
            chip,
        })
    }

    /// Breaks or mends the parts that `change` names, and programs nothing. A switch that fails
    /// loses its state.
    pub fn undergo(&mut self, change: &Change) -> Result<()> {
        self.faults = self.faults.after(change)?;
        for switch in (0..self.switches.len()).filter(|&it| !self.faults.works(Device::Switch(it)))
        {
            (self.switches[switch], self.cut_off[switch]) = (Switch::new(&self.chip), 0);
        }
        Ok(())
    }

    /// What has failed.
    pub fn faults(&self) -> &Faults {
        &self.faults
    }

    /// A switch, for its counters. It has counted all that does not depend on time.
    pub fn switch(&self, switch: usize) -> &Switch {
        &self.switches[switch]
    }

    /// Sends `request` out of a GPU's link, and has every GPU answer by the link that it is asked on.
    pub fn send(&mut self, from: End, request: Packet) -> Trace {
        let (queue, services, trace) = Default::default();
        let mut flight = Flight { fabric: self, queue, services, trace };
        flight.transmit(from, request, 0);
        loop {
            while let Some((at, packet, hops)) = flight.queue.pop_front() {
                flight.receive(at, packet, hops);
            }
            // The latest is the farthest from the requester, and so has the shortest time-out.
            let Some((switch, service)) = flight.services.iter_mut().rev().find_map(Option::take)
            else {
                return flight.trace;
            };
            flight.fabric.switches[switch].time_out(&service);
            flight.respond(switch, &service, service.timeout_response(), 0);
        }
    }

    fn is_up(&self, end: End) -> bool {
        let is_cut_off = |End { device, port }| match device {
            Device::Switch(switch) => self.cut_off[switch] >> port & 1 == 1,
            Device::Gpu(_) => false,
        };
        self.faults.link_works(end)
            && !is_cut_off(end)
            && !is_cut_off(self.faults.topology().far_end(end))
    }

    fn translate(
        &self,
        switch: usize,
        port: usize,
        tenant: u8,
        request: Header,
    ) -> Result<Header, Cause> {
        let value = |register: Register| {
            self.switches[switch].peek(register.address(Window::Port(port as u8), 0))
        };
        if !self.chip.has(Feature::Translation) || value(TRANSLATION) == Some(0) {
            return Ok(request);
        }
        let address = request.get(ADDRESS) * FLIT_BYTES as u64;
        let walk = Walk::new(value(DIRECTORY).unwrap_or_default(), tenant, address);
        let page = walk.finish(|at| Some(self.page_entries.get(&at).copied().unwrap_or(0)))?;
        let needs = request.kind().map(Rights::needed_by).unwrap_or_default();
        Ok(request.with(ADDRESS, page.translate(address, needs)? / FLIT_BYTES as u64))
    }

    fn count(&mut self, end: End, [packets, flits]: [&Register; 2], packet: &Packet) {
        if let Device::Switch(switch) = end.device {
            self.switches[switch].count(end.port, packets);
            (0..packet.flits()).for_each(|_| self.switches[switch].count(end.port, flits));
        }
    }
}

impl Flight<'_> {
    /// Puts `packet` on the link at `from`, or drops it if that is not up.
    fn transmit(&mut self, from: End, packet: Packet, hops: u8) {
        use registers::{FLITS_IN, FLITS_OUT, PACKETS_IN, PACKETS_OUT, UNDELIVERED_RESPONSES};
        if self.fabric.is_up(from) {
            let to = self.fabric.faults.topology().far_end(from);
            self.fabric.count(from, [&PACKETS_OUT, &FLITS_OUT], &packet);
            self.fabric.count(to, [&PACKETS_IN, &FLITS_IN], &packet);
            self.queue.push_back((to, packet, hops));
        } else if let Device::Switch(switch) = from.device {
            self.fabric.switches[switch].count(from.port, &UNDELIVERED_RESPONSES);
        }
    }

    fn receive(&mut self, at: End, packet: Packet, hops: u8) {
        match (at.device, class_of(packet.header())) {
            (Device::Switch(switch), _) if hops < MOST_HOPS => {
                self.switch(switch, at.port, packet, hops + 1);
            }
            (Device::Switch(_), _) => {}
            (Device::Gpu(gpu), Class::Request) => {
                let response = self.fabric.memories[gpu].serve(&packet);
                self.trace.requests.push(Arrival { at, packet });
                self.transmit(at, response, hops);
            }
            (Device::Gpu(_), Class::Response) => self.trace.responses.push(Arrival { at, packet }),
        }
    }

    fn switch(&mut self, switch: usize, input: usize, packet: Packet, hops: u8) {
        let (model, class) = (&mut self.fabric.switches[switch], class_of(packet.header()));
        let outcome = model.receive(input, class, &packet);
        let header = model.identify(input, packet.header());
        let tenant = model.tenant_of(input, header).unwrap_or_default();
        let port = |port| Device::Switch(switch).port(port);
        match outcome {
            Outcome::Forward(output) if class == Class::Request => {
                self.send_request(switch, output, tenant, packet.with_header(header), hops);
            }
            Outcome::Forward(output) => {
                self.transmit(port(output), packet.with_header(header), hops)
            }
            Outcome::Refuse(refusal) => {
                self.transmit(port(input), Packet::new(refusal, vec![]), hops)
            }
            Outcome::Serve => {
                let (service, sequence) = (model.serve(input, header), self.services.len());
                if header.kind() == Some(Kind::LoadReduce) {
                    model.count(input, &registers::REDUCTIONS);
                }
                let copy = packet.with_header(Stamp::new(input, 0, sequence as u64).on(header));
                for output in bits(service.outputs()) {
                    self.send_request(switch, output, tenant, copy.clone(), hops);
                }
                self.services.push(Some((switch, service)));
                self.finish_if_answered(sequence, hops);
            }
            Outcome::Answer(member) => {
                let stamp = Stamp::of(header);
                let sequence = stamp.sequence() as usize;
                let service = self.services.get_mut(sequence).and_then(Option::as_mut);
                match service.is_some_and(|(_, service)| service.take_answer(member, &packet)) {
                    true => self.finish_if_answered(sequence, hops),
                    false => model.drop_stray(stamp.home()),
                }
            }
            Outcome::Discard(_) | Outcome::Malformed(_) => {}
        }
    }

    fn send_request(
        &mut self,
        switch: usize,
        output: usize,
        tenant: u8,
        request: Packet,
        hops: u8,
    ) {
        let from = Device::Switch(switch).port(output);
        let translated = match self.fabric.is_up(from) {
            true => self.fabric.translate(switch, output, tenant, request.header()),
            false => Err(Cause::CutOff),
        };
        match translated {
            Ok(header) => self.transmit(from, request.with_header(header), hops),
            Err(cause) => {
                self.fabric.switches[switch].count(output, &registers::UNDELIVERED_REQUESTS);
                let answer = Packet::new(returned(request.header(), cause), Vec::new());
                self.queue.push_back((from, answer, hops));
            }
        }
    }

    fn finish_if_answered(&mut self, sequence: usize, hops: u8) {
        let slot = &mut self.services[sequence];
        if let Some(response) = slot.as_ref().and_then(|(_, service)| service.response())
            && let Some((switch, service)) = slot.take()
        {
            self.fabric.switches[switch].finish(&service);
            self.respond(switch, &service, response, hops);
        }
    }

    fn respond(&mut self, switch: usize, service: &Service, response: Packet, hops: u8) {
        self.transmit(Device::Switch(switch).port(service.home()), response, hops);
    }
}

impl Hardware for GoldenFabric {
    fn bus(&mut self, switch: usize) -> impl RegisterBus {
        Bus { fabric: self, switch }
    }

    fn store(&mut self, address: u64, entry: u64) {
        self.page_entries.insert(address, entry);
    }

    fn clear(&mut self, gpu: usize, memory: Range<u64>) -> io::Result<()> {
        self.memories[gpu].clear(memory);
        Ok(())
    }
}

/// Adds what a lone switch cannot know: whether it has failed, and which of its links are up.
struct Bus<'a> {
    fabric: &'a mut GoldenFabric,
    switch: usize,
}

impl Bus<'_> {
    fn model(&mut self, address: u32) -> Result<&mut Switch, BusError> {
        let works = self.fabric.faults.works(Device::Switch(self.switch));
        works.then(|| &mut self.fabric.switches[self.switch]).ok_or(BusError::NoAnswer(address))
    }
}

/// The one port whose `register` is at `address`.
fn port_at(address: u32, register: &Register) -> Option<usize> {
    let port = WINDOW.get(address.into()).checked_sub(FIRST_PORT_WINDOW)?;
    (OFFSET.get(address.into()) == u64::from(register.offset)).then_some(port as usize)
}

impl RegisterBus for Bus<'_> {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        let value = self.model(address)?.read(address)?;
        Ok(port_at(address, &PORT_STATUS).map_or(value, |port| {
            let is_up = self.fabric.is_up(Device::Switch(self.switch).port(port));
            let is_cut_off = (self.fabric.cut_off[self.switch] >> port & 1) as u64;
            fields::LINK_UP.set(fields::CUT_OFF.set(0, is_cut_off), is_up.into()) as u32
        }))
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.model(address)?.write(address, value)?;
        let ports = match port_at(address, &CONTROL) {
            Some(port) => 1 << port,
            None if address == CONTROL.address(Window::AllPorts, 0) => u128::MAX,
            None => return Ok(()),
        };
        let [cut_off, connect] = [fields::CUT_OFF, fields::CONNECT]
            .map(|field| if field.get(value.into()) == 1 { ports } else { 0 });
        self.fabric.cut_off[self.switch] = self.fabric.cut_off[self.switch] & !connect | cut_off;
        Ok(())
    }
}
