//! The GPUs of a rack. They send what the golden fabric was sent, and hold all that comes against it.

use std::collections::VecDeque;
use std::ops::Range;

use flitforge_fabric::{Arrival, Device, End, Faults, GoldenFabric, Topology};
use flitforge_models::link::{Peer, Settings, Word};
use flitforge_models::{Packet, Stamp, is_group_request};
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::{Class, Kind};
use flitforge_testbench::FailureKind::{Altered, Lost, Unexpected, WrongResponse};
use flitforge_testbench::drivers::Endpoint;
use flitforge_testbench::{Checked, Failure};

use super::failure::failure;
use super::probes::Probes;
use super::workload::{Batch, Chain};

/// The chains that a link has under way, and how many of them may wait for a load-reduce. That is
/// how `docs/sharp.md` asks an endpoint to behave.
const WINDOW: usize = 12;
const LOAD_REDUCES: usize = 4;

pub(super) struct Gpus {
    all: Vec<Gpu>,
    /// The chains that have not ended.
    unfinished: usize,
    /// While a change is under way. All that reaches one of their GPUs is theirs.
    pub probes: Option<Probes>,
}

#[derive(Default)]
struct Gpu {
    /// It awaits the response to the first exchange of each chain.
    endpoint: Endpoint<Chain>,
    links: Vec<Link>,
}

struct Link {
    peer: Peer,
    word: Word,
    waiting: VecDeque<Chain>,
    chains: usize,
    load_reduces: usize,
    /// The requests that have been sent and must arrive here, without their stamps.
    due: Vec<Packet>,
}

/// A stamp counts a port's requests, which the chips take in another order than the golden fabric.
fn unstamped(request: &Packet) -> Packet {
    match is_group_request(request.header()) {
        true => request.clone().with_header(Stamp::new(0, 0, 0).on(request.header())),
        false => request.clone(),
    }
}

fn is_load_reduce(chain: &Chain) -> bool {
    chain[0].request.header().kind() == Some(Kind::LoadReduce)
}

impl Gpus {
    pub fn new(topology: &Topology, settings: &Settings) -> Self {
        let link = |_| Link {
            peer: Peer::new(settings.clone()),
            word: None,
            waiting: VecDeque::new(),
            chains: 0,
            load_reduces: 0,
            due: Vec::new(),
        };
        let links = |gpu| topology.far_ends(Device::Gpu(gpu)).iter().map(link).collect();
        let all = (0..topology.gpus()).map(|gpu| Gpu { links: links(gpu), ..Gpu::default() });
        Self { all: all.collect(), unfinished: 0, probes: None }
    }

    pub fn start(&mut self, batch: Batch) {
        for (gpu, store) in batch.stores {
            self.all[gpu].endpoint.memory.serve(&store);
        }
        self.unfinished += batch.chains.len();
        batch
            .chains
            .into_iter()
            .for_each(|chain| self.link(chain[0].from).waiting.push_back(chain));
    }

    pub fn clear(&mut self, gpu: usize, memory: Range<u64>) {
        self.all[gpu].endpoint.memory.clear(memory);
    }

    /// A GPU drops what it had still to send on a link that has failed.
    pub fn reset_failed_links(&mut self, faults: &Faults) {
        for (gpu, Gpu { links, .. }) in self.all.iter_mut().enumerate() {
            for (port, link) in links.iter_mut().enumerate() {
                if !faults.link_works(Device::Gpu(gpu).port(port)) {
                    link.peer = Peer::new(link.peer.settings.clone());
                }
            }
        }
    }

    pub fn is_idle(&self) -> bool {
        self.unfinished == 0
    }

    /// Starts what there is room for, and makes every link's word for this cycle.
    pub fn transmit(&mut self, cycle: u64) {
        for gpu in 0..self.all.len() {
            for port in 0..self.all[gpu].links.len() {
                let Gpu { links, endpoint } = &mut self.all[gpu];
                let link = &mut links[port];
                link.word = Some(link.peer.transmit());
                if let Some(probes) = &mut self.probes
                    && link.peer.backlog(Class::Request) == 0
                    && let Some(request) = probes.next(Device::Gpu(gpu).port(port), cycle)
                {
                    link.peer.send(Class::Request, request);
                }
                let may_start = link.waiting.front().is_some_and(|chain| {
                    link.chains < WINDOW
                        && !(is_load_reduce(chain) && link.load_reduces == LOAD_REDUCES)
                        && endpoint.is_free(chain[0].request.header().get(TAG))
                });
                if may_start && let Some(chain) = link.waiting.pop_front() {
                    self.send(chain);
                }
            }
        }
    }

    pub fn sent(&self, from: End) -> Word {
        self.all[from.device.number()].links[from.port].word
    }

    pub fn receive(&mut self, at: End, word: Word) {
        self.link(at).peer.receive(word);
    }

    /// Deals with the packets that have come, and counts them.
    pub fn take_packets(&mut self, cycle: u64) -> Checked<u64> {
        let mut packets = 0;
        for gpu in 0..self.all.len() {
            for (port, class) in
                (0..self.all[gpu].links.len()).flat_map(|it| Class::ALL.map(|class| (it, class)))
            {
                let at = Device::Gpu(gpu).port(port);
                let peer = &mut self.link(at).peer;
                let flits = peer.front(class).map_or(0, Packet::flits);
                let Some(packet) = (0..flits).find_map(|_| peer.take_flit(class)) else { continue };
                match (self.probes.as_mut().filter(|probes| probes.has(gpu)), class) {
                    (Some(probes), Class::Request) => {
                        let response = probes.serve(at, &packet, cycle)?;
                        self.link(at).peer.send(Class::Response, response);
                    }
                    (Some(probes), Class::Response) => probes.take_response(at, &packet, cycle)?,
                    (None, Class::Request) => self.serve(at, &packet, cycle)?,
                    (None, Class::Response) => self.take_response(Arrival { at, packet }, cycle)?,
                }
                packets += 1;
            }
        }
        Ok(packets)
    }

    /// What has been waited for in vain.
    pub fn overdue(&self, cycle: u64) -> Failure {
        let chains = self.all.iter().flat_map(|gpu| gpu.endpoint.unanswered());
        let unanswered =
            chains.map(|chain| (chain[0].from, format!("a response to {}", chain[0].request)));
        let (at, expected) =
            self.missing().chain(unanswered).next().expect("something is under way");
        failure(Lost, cycle, at, expected, "nothing has come for a long time")
    }

    /// Once all is answered.
    pub fn check_against(&self, golden: &GoldenFabric, cycle: u64) -> Checked {
        if let Some((at, request)) = self.missing().next() {
            return Err(failure(Lost, cycle, at, request, "its response came without it").into());
        }
        match self
            .all
            .iter()
            .zip(&golden.memories)
            .position(|(gpu, golden)| gpu.endpoint.memory != *golden)
        {
            Some(gpu) => {
                let at = Device::Gpu(gpu).port(0);
                Err(failure(Altered, cycle, at, "the golden fabric's memory", "another").into())
            }
            None => Ok(()),
        }
    }

    fn missing(&self) -> impl Iterator<Item = (End, String)> {
        self.all.iter().enumerate().flat_map(|(gpu, Gpu { links, .. })| {
            let first = move |(port, link): (usize, &Link)| {
                Some((Device::Gpu(gpu).port(port), link.due.first()?.to_string()))
            };
            links.iter().enumerate().filter_map(first)
        })
    }

    fn send(&mut self, chain: Chain) {
        let (exchange, link) = (&chain[0], self.link(chain[0].from));
        link.peer.send(Class::Request, exchange.request.clone());
        link.chains += 1;
        link.load_reduces += usize::from(is_load_reduce(&chain));
        for Arrival { at, packet } in &exchange.arrivals {
            self.link(*at).due.push(unstamped(packet));
        }
        let (gpu, request) = (exchange.from.device.number(), exchange.request.header());
        self.all[gpu].endpoint.await_response(request, chain);
    }

    fn serve(&mut self, at: End, request: &Packet, cycle: u64) -> Checked {
        let Gpu { endpoint, links } = &mut self.all[at.device.number()];
        let (link, bare) = (&mut links[at.port], unstamped(request));
        let Some(index) = link.due.iter().position(|due| *due == bare) else {
            return Err(match link.due.iter().find(|due| due.header() == bare.header()) {
                Some(due) => failure(Altered, cycle, at, format!("{due:x?}"), format!("{bare:x?}")),
                None => failure(
                    Unexpected,
                    cycle,
                    at,
                    "a request that the golden fabric brings here",
                    request,
                ),
            }
            .into());
        };
        link.due.swap_remove(index);
        link.peer.send(Class::Response, endpoint.memory.serve(request));
        Ok(())
    }

    fn take_response(&mut self, response: Arrival, cycle: u64) -> Checked {
        let (Arrival { at, packet }, gpu) = (&response, response.at.device.number());
        let mut chain = (self.all[gpu].endpoint.take_response(packet))
            .map_err(|expected| failure(Unexpected, cycle, *at, expected, packet))?;
        if response != chain[0].response {
            let [expected, actual] =
                [&chain[0].response, &response].map(|it| format!("{:x?} at {}", it.packet, it.at));
            return Err(failure(WrongResponse, cycle, *at, expected, actual).into());
        }
        let link = self.link(chain[0].from);
        link.chains -= 1;
        link.load_reduces -= usize::from(is_load_reduce(&chain));
        chain.pop_front();
        if chain.is_empty() {
            self.unfinished -= 1
        } else {
            self.send(chain)
        }
        Ok(())
    }

    fn link(&mut self, at: End) -> &mut Link {
        &mut self.all[at.device.number()].links[at.port]
    }
}
