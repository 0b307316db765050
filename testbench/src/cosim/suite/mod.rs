//! The tests. Each must hold for every legal configuration, and must check some packet.

mod blocking;
mod fairness;
mod format;
mod handshake;
mod random_traffic;
mod refusals;
mod registers;
mod reset;
mod routing;
mod shrinking;

use rand::Rng;

use crate::bench::{Bench, Rig};
use crate::random::{Random, seeded};
use crate::verdict::{Checked, Stop};

/// A named co-simulation test.
#[derive(Debug)]
pub struct Test {
    name: &'static str,
    about: &'static str,
    body: Body,
}

#[derive(Debug)]
enum Body {
    /// A script for one chip.
    Directed(fn(&mut Bench, &mut Random) -> Checked),
    /// A script for one chip that goes on for a given number of packets.
    Sized(fn(&mut Bench, &mut Random, u64) -> Checked),
    /// Powers up its own chips.
    Campaign(fn(&Rig, &mut Random) -> Checked),
}

/// No name is part of another, so that each selects one test. The sized test comes last.
pub(super) const TESTS: &[Test] = &[
    Test {
        name: "registers",
        about: "every register's value, fields and access rules, and every kind of refused access",
        body: Body::Directed(registers::walk),
    },
    Test {
        name: "fresh-chip",
        about: "a chip fresh from reset forwards nothing, and its tables read zero",
        body: Body::Directed(reset::fresh_chip),
    },
    Test {
        name: "handshake",
        about: "each kind of back-pressure on every stream, with and without gaps at the inputs",
        body: Body::Directed(handshake::paces),
    },
    Test {
        name: "poison",
        about: "the poison mark passes unchanged on packets of every length, and not to refusals",
        body: Body::Directed(format::poison),
    },
    Test {
        name: "malformed",
        about: "every kind of malformed packet is drained and counted, and good ones follow",
        body: Body::Directed(format::malformed),
    },
    Test {
        name: "identical-packets",
        about: "packets with the same bits, from one input or several, each leave once",
        body: Body::Directed(format::identical_packets),
    },
    Test {
        name: "unroutable",
        about: "each way to lack a route is refused and counted, and frees its room",
        body: Body::Directed(refusals::unroutable),
    },
    Test {
        name: "unsupported",
        about: "group packets are refused, in order, also while the port's responses are stalled",
        body: Body::Directed(refusals::unsupported),
    },
    Test {
        name: "spraying",
        about: "the hash picks from port sets of 1 to 255 entries, under several seeds",
        body: Body::Directed(routing::spraying),
    },
    Test {
        name: "rerouting",
        about: "routes and the seed change under traffic, and later packets see the change",
        body: Body::Directed(routing::rerouting),
    },
    Test {
        name: "full-buffers",
        about: "every input fills with long and with short packets, and loses none",
        body: Body::Directed(blocking::full_buffers),
    },
    Test {
        name: "class-independence",
        about: "each class flows while the other is blocked everywhere",
        body: Body::Directed(blocking::class_independence),
    },
    Test {
        name: "stalled-output",
        about: "a stalled output holds up only its own packets",
        body: Body::Directed(blocking::stalled_output),
    },
    Test {
        name: "turns",
        about: "inputs that all send to one output take turns, a packet each",
        body: Body::Directed(fairness::turns),
    },
    Test {
        name: "starvation",
        about: "a packet leaves in bounded time, though long ones keep its input and output busy",
        body: Body::Directed(fairness::starvation),
    },
    Test {
        name: "reset",
        about: "a reset in mid-traffic leaves no packet, route or count behind",
        body: Body::Directed(reset::in_mid_traffic),
    },
    Test {
        name: "shrinking",
        about: "short generated scenarios; one that fails is shrunk to a few packets",
        body: Body::Campaign(shrinking::search),
    },
    Test {
        name: "random-traffic",
        about: "endpoints with memory send all kinds of packet on all ports, and check their reads",
        body: Body::Sized(random_traffic::run),
    },
];

impl Test {
    /// The name by which a filter selects it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it shows, in one line.
    pub fn about(&self) -> &'static str {
        self.about
    }

    /// The packets that it must check, unless it is simply to run once.
    pub(super) fn quota(&self, packets: u64, owes_them: bool) -> Option<u64> {
        (owes_them || matches!(self.body, Body::Sized(_))).then_some(packets)
    }

    /// Runs it, with new stimulus each time, until it has checked `quota` packets.
    pub(super) fn run(&self, rig: &Rig, seed: u64, quota: u64) -> Checked {
        let random = &mut seeded(seed, self.name);
        while rig.meter.packets() < quota {
            let before = rig.meter.packets();
            match self.body {
                Body::Directed(script) => rig.check(random.random(), |bench| script(bench, random)),
                Body::Sized(script) => {
                    rig.check(random.random(), |bench| script(bench, random, quota))
                }
                Body::Campaign(campaign) => campaign(rig, random),
            }?;
            if rig.meter.packets() == before {
                return Err(Stop::Inconclusive("it checked no packet"));
            }
        }
        Ok(())
    }
}
