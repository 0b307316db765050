//! Inputs send without pause, and outputs take all that they are offered.

use std::iter::repeat;

use flitforge_models::{Packet, is_group_request};
use flitforge_spec::config::Feature;
use flitforge_spec::link::{BLOCK_WORDS, PARITY_WORDS};
use flitforge_spec::packet::{Class, GROUP_SLOTS, Kind, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS};
use flitforge_spec::registers::{INVALIDATE, Window};
use flitforge_testbench::FailureKind::Slow;
use flitforge_testbench::stimulus::{group_packets, packets};
use flitforge_testbench::{Bench, Cable, Checked, Delivery, Place, Random, Rig, Stream};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Service;
use crate::chip::translation::{Spaces, Spot};

/// The cycles of a measurement of all ports at once, and of one. A pause that is rarer is not seen.
const LONG: u64 = 1100;
const SHORT: u64 = 300;
/// For the pipelines to fill, and the arbiters to fall out of step.
const WARM_UP: u64 = 120;
/// Of a slow flow it has so many packets, so that a cycle more for each of the longest shows.
const PACKETS: u64 = 40;
/// Unless they would take longer than this.
const LONGEST: u64 = 2500;
const FEWEST_PACKETS: u64 = 4;

pub fn of_every_port(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    rig.check_fresh(random.random(), |bench| {
        let mut load = Load::new(bench, random)?;
        for classes in [&[Class::Request][..], &[Class::Response], &Class::ALL] {
            [1, 2, MAX_PACKET_FLITS]
                .into_iter()
                .try_for_each(|flits| load.permutation(classes, flits))?;
        }
        load.refusals()?;
        for port in load.bench.tried_ports() {
            for (class, flits) in Class::ALL.into_iter().flat_map(|it| [(it, 1), (it, 5)]) {
                load.fan_in(Stream { class, port }, flits)?;
                load.fan_out(Stream { class, port }, flits)?;
            }
            load.both_classes(port)?;
            if load.bench.config.has(Feature::Groups) {
                load.groups(port)?;
            }
        }
        if load.bench.config.has(Feature::Translation) {
            load.pages()?;
        }
        Ok(())
    })?;
    if !rig.config.has(Feature::Links) {
        return Ok(());
    }
    // The buffers are sized for this cable.
    let cable = Cable {
        delay: rig.config.cable_delay(),
        fec: rig.config.has(Feature::Fec),
        ..Cable::default()
    };
    Rig { cable, ..*rig }.check_fresh(random.random(), |bench| {
        let mut load = Load { cable, ..Load::new(bench, random)? };
        for classes in [&[Class::Request][..], &[Class::Response]] {
            [1, MAX_PACKET_FLITS]
                .into_iter()
                .try_for_each(|flits| load.permutation(classes, flits))?;
        }
        Ok(())
    })
}

struct Load<'b, 'a> {
    bench: &'b mut Bench<'a>,
    random: &'b mut Random,
    service: Service,
    rates: Rates<'a>,
    cable: Cable,
}

/// What is measured.
struct Flows<'f> {
    about: String,
    /// The inputs that send, and what each sends next.
    inputs: Vec<Stream>,
    packet: &'f mut dyn FnMut(&mut Random, &Service, Stream) -> Packet,
    /// Each of these must see a packet in so many `cycles`.
    watched: Vec<Stream>,
    seen_at: fn(&Delivery) -> Option<Stream>,
    cycles: u64,
    window: u64,
    /// More would only make it take longer to drain.
    most_under_way: u64,
}

impl<'b, 'a> Load<'b, 'a> {
    fn new(bench: &'b mut Bench<'a>, random: &'b mut Random) -> Checked<Self> {
        let (service, rates) =
            (Service::program(bench, random)?, Rates::new(bench.config, bench.added_latency()));
        Ok(Self { bench, random, service, rates, cable: Cable::default() })
    }

    /// Each port sends to the next. With both classes, the requests' rate is measured and then the responses'.
    fn permutation(&mut self, classes: &[Class], flits: usize) -> Checked {
        let ports = self.bench.ports();
        let inputs =
            Vec::from_iter(self.bench.streams().filter(|input| classes.contains(&input.class)));
        let cycles = self.cycles_for_one_each(classes, flits);
        self.measure(Flows {
            about: format!("packets of {flits} flits, in {} classes", classes.len()),
            watched: inputs.clone(),
            inputs,
            packet: &mut |random, service, input| {
                service.unicast(random, input.class, (input.port + 1) % ports, flits)
            },
            seen_at: |delivery| Some(delivery.output),
            cycles,
            window: if classes.len() == 1 { LONG } else { SHORT },
            most_under_way: u64::MAX,
        })
    }

    fn refusals(&mut self) -> Checked {
        let inputs = Vec::from_iter(Stream::of_class(Class::Request, self.bench.ports()));
        self.measure(Flows {
            about: "refusals of lone headers".into(),
            watched: inputs.clone(),
            inputs,
            packet: &mut |random, service, input| {
                let nowhere = service.addressing.unrouted_id(random);
                packets::sized(random, input.class, nowhere, 1)
            },
            seen_at: |delivery| Some(delivery.input),
            cycles: self.rates.refusal(),
            window: SHORT,
            most_under_way: u64::MAX,
        })
    }

    fn fan_in(&mut self, output: Stream, flits: usize) -> Checked {
        let ports = self.bench.ports();
        self.measure(Flows {
            about: format!("packets of {flits} flits from several inputs"),
            inputs: (0..ports.min(3)).map(|step| output.at((output.port + step) % ports)).collect(),
            packet: &mut |random, service, input| {
                service.unicast(random, input.class, output.port, flits)
            },
            watched: vec![output],
            seen_at: |delivery| Some(delivery.output),
            cycles: self.rates.unicast(output.class, flits),
            window: SHORT / 3,
            most_under_way: 64,
        })
    }

    /// Each comes by an input of its own, so on a link only the output's turns share it between them.
    fn both_classes(&mut self, output: usize) -> Checked {
        let ports = self.bench.ports();
        let input = |class| Stream { class, port: (output + class as usize) % ports };
        self.measure(Flows {
            about: "packets of 2 flits, beside as many of the other class".into(),
            inputs: Class::ALL.map(input).into(),
            packet: &mut |random, service, input| service.unicast(random, input.class, output, 2),
            watched: Class::ALL.map(|class| Stream { class, port: output }).into(),
            seen_at: |delivery| Some(delivery.output),
            cycles: self.cycles_for_one_each(&Class::ALL, 2),
            window: SHORT / 3,
            most_under_way: u64::MAX,
        })
    }

    fn cycles_for_one_each(&self, classes: &[Class], flits: usize) -> u64 {
        let each = classes.iter().map(|&class| self.rates.unicast(class, flits));
        if self.rates.is_shared() { each.sum() } else { each.max().unwrap_or(0) }
    }

    /// Hits on pages of both sizes and of two tenants, in any order. The ports become trunks.
    fn pages(&mut self) -> Checked {
        let (ports, mut spaces) = (self.bench.ports(), Spaces::program(self.bench, self.random)?);
        let everything = ALL_PAGES.mask() | ALL_TENANTS.mask();
        self.bench.write(Window::AllPorts, INVALIDATE, everything as u32)?;
        let mut spots = Vec::new();
        for size in PageSize::ALL {
            let spot = spaces.same_page_everywhere(self.bench, self.random, size);
            spots.extend([spot, spot.twin()].into_iter().take(self.bench.config.tlb_ways()));
        }
        for (port, &spot) in (0..ports).flat_map(|port| repeat(port).zip(&spots)) {
            spaces.send_header(self.bench, self.random, port, Spot { port, ..spot });
        }
        self.bench.drain()?;
        let inputs = Vec::from_iter(Stream::of_class(Class::Request, ports));
        self.measure(Flows {
            about: "lone headers that hit in the TLB".into(),
            watched: inputs.clone(),
            inputs,
            packet: &mut |random, _, input| {
                let spot = *spots.choose(random).expect("there are some");
                spaces.write(random, input.port, Spot { port: (input.port + 1) % ports, ..spot }, 1)
            },
            seen_at: |delivery| Some(delivery.output),
            cycles: self.rates.unicast(Class::Request, 1),
            window: SHORT,
            most_under_way: u64::MAX,
        })
    }

    fn fan_out(&mut self, input: Stream, flits: usize) -> Checked {
        let mut outputs = (0..self.bench.ports()).cycle();
        self.measure(Flows {
            about: format!("packets of {flits} flits to every output in turn"),
            inputs: vec![input],
            packet: &mut |random, service, _| {
                service.unicast(random, input.class, outputs.next().unwrap_or(0), flits)
            },
            watched: vec![input],
            seen_at: |delivery| Some(delivery.input),
            cycles: self.rates.unicast(input.class, flits),
            window: SHORT / 3,
            most_under_way: 64,
        })
    }

    /// The home is no member, so that no link carries both copies and responses.
    fn groups(&mut self, home: usize) -> Checked {
        let most = self.bench.ports() - 1;
        let cases = [
            (Kind::MulticastWrite, 0),
            (Kind::MulticastWrite, LINE_FLITS),
            (Kind::LoadReduce, 1),
            (Kind::LoadReduce, LINE_FLITS),
        ];
        for (members, (kind, length)) in
            [1, most].into_iter().flat_map(|it| cases.map(|case| (it, case)))
        {
            self.service.regroup(self.bench, home, members)?;
            self.measure(Flows {
                about: format!("responses to a {kind} of {length} flits, with {members} members"),
                inputs: vec![Stream::request(home)],
                packet: &mut |random, service, _| service.for_group(random, kind, length),
                watched: vec![Stream::response(home)],
                seen_at: |delivery| Some(delivery.output),
                cycles: match kind {
                    Kind::LoadReduce => self.rates.reduction(length, members),
                    _ => self.rates.multicast(1 + length, members),
                },
                window: SHORT,
                most_under_way: 4 + match kind {
                    Kind::LoadReduce => {
                        GROUP_SLOTS.min(self.bench.config.reduction_lines() / members) + 8
                    }
                    _ => GROUP_SLOTS,
                } as u64,
            })?;
        }
        Ok(())
    }

    fn measure(&mut self, flows: Flows) -> Checked {
        let warm_up = WARM_UP + 4 * self.cable.delay as u64 + FEWEST_PACKETS * flows.cycles;
        let window = flows
            .window
            .max((PACKETS * flows.cycles).min(LONGEST))
            .max(FEWEST_PACKETS * flows.cycles)
            + 2 * self.cable.delay as u64;
        let (mut seen, mut under_way) = (vec![0; flows.watched.len()], 0);
        for cycle in 0..warm_up + window {
            for &input in flows.inputs.iter().take(if under_way < flows.most_under_way {
                usize::MAX
            } else {
                0
            }) {
                self.bench.top_up(input, || {
                    under_way += 1;
                    (flows.packet)(self.random, &self.service, input)
                });
            }
            self.step()?;
            for stream in self.bench.deliveries().iter().filter_map(flows.seen_at) {
                if let Some(at) = flows.watched.iter().position(|&it| it == stream) {
                    (seen[at], under_way) = (seen[at] + u64::from(cycle >= warm_up), under_way - 1);
                }
            }
        }
        let parity = if self.cable.fec {
            window.div_ceil(BLOCK_WORDS as u64) * PARITY_WORDS as u64
        } else {
            0
        };
        let due = ((window - parity) / flows.cycles).saturating_sub(1);
        if let Some(at) = seen.iter().position(|&count| count < due) {
            let expected =
                format!("{due} {} in {window} cycles, or one in {}", flows.about, flows.cycles);
            return Err(self.bench.fail(
                Slow,
                Place::Output(flows.watched[at]),
                expected,
                seen[at],
            ));
        }
        while !self.bench.is_empty() {
            self.step()?;
        }
        self.bench.drain()
    }

    /// Every member answers at once.
    fn step(&mut self) -> Checked {
        self.bench.step()?;
        for at in 0..self.bench.deliveries().len() {
            let left = &self.bench.deliveries()[at];
            let (port, copy) = (left.output.port, left.packet.header());
            if is_group_request(copy) {
                self.bench
                    .send(Stream::response(port), group_packets::good_answer(self.random, copy));
            }
        }
        Ok(())
    }
}
