//! The tests. Each must hold for every legal configuration that it is for, and check some packet.

mod blocking;
mod fairness;
mod format;
mod groups;
mod handshake;
mod random_traffic;
mod refusals;
mod registers;
mod reset;
mod routing;
mod shrinking;

use flitforge_spec::Config;
use rand::Rng;

use crate::bench::{Bench, Rig};
use crate::random::{Random, seeded};
use crate::verdict::{Checked, Stop};

/// A named co-simulation test.
#[derive(Debug)]
pub struct Test {
    name: &'static str,
    about: &'static str,
    chips: Chips,
    body: Body,
}

/// The chips that a test is for.
#[derive(Debug)]
enum Chips {
    All,
    WithGroups,
    WithoutGroups,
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
        chips: Chips::All,
        body: Body::Directed(registers::walk),
    },
    Test {
        name: "fresh-chip",
        about: "a chip fresh from reset forwards nothing, and its tables read zero",
        chips: Chips::All,
        body: Body::Directed(reset::fresh_chip),
    },
    Test {
        name: "handshake",
        about: "each kind of back-pressure on every stream, with and without gaps at the inputs",
        chips: Chips::All,
        body: Body::Directed(handshake::paces),
    },
    Test {
        name: "poison",
        about: "the poison mark passes unchanged on packets of every length, and not to refusals",
        chips: Chips::All,
        body: Body::Directed(format::poison),
    },
    Test {
        name: "malformed",
        about: "every kind of malformed packet is drained and counted, and good ones follow",
        chips: Chips::All,
        body: Body::Directed(format::malformed),
    },
    Test {
        name: "identical-packets",
        about: "packets with the same bits, from one input or several, each leave once",
        chips: Chips::All,
        body: Body::Directed(format::identical_packets),
    },
    Test {
        name: "unroutable",
        about: "each way to lack a route is refused and counted, and frees its room",
        chips: Chips::All,
        body: Body::Directed(refusals::unroutable),
    },
    Test {
        name: "unsupported",
        about: "group packets are refused, in order, also while the port's responses are stalled",
        chips: Chips::WithoutGroups,
        body: Body::Directed(refusals::unsupported),
    },
    Test {
        name: "spraying",
        about: "the hash picks from port sets of 1 to 255 entries, under several seeds",
        chips: Chips::All,
        body: Body::Directed(routing::spraying),
    },
    Test {
        name: "rerouting",
        about: "routes and the seed change under traffic, and later packets see the change",
        chips: Chips::All,
        body: Body::Directed(routing::rerouting),
    },
    Test {
        name: "full-buffers",
        about: "every input fills with long and with short packets, and loses none",
        chips: Chips::All,
        body: Body::Directed(blocking::full_buffers),
    },
    Test {
        name: "class-independence",
        about: "each class flows while the other is blocked everywhere",
        chips: Chips::All,
        body: Body::Directed(blocking::class_independence),
    },
    Test {
        name: "stalled-output",
        about: "a stalled output holds up only its own packets",
        chips: Chips::All,
        body: Body::Directed(blocking::stalled_output),
    },
    Test {
        name: "turns",
        about: "inputs that all send to one output take turns, a packet each",
        chips: Chips::All,
        body: Body::Directed(fairness::turns),
    },
    Test {
        name: "starvation",
        about: "a packet leaves in bounded time, though long ones keep its input and output busy",
        chips: Chips::All,
        body: Body::Directed(fairness::starvation),
    },
    Test {
        name: "reset",
        about: "a reset in mid-traffic leaves no packet, route or count behind",
        chips: Chips::All,
        body: Body::Directed(reset::in_mid_traffic),
    },
    Test {
        name: "multicast",
        about: "writes and atomics of every length, masked and poisoned, reach each member once",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::multicast::every_shape),
    },
    Test {
        name: "crossed-copies",
        about: "inputs that multicast long packets to the same two outputs all finish",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::multicast::crossed),
    },
    Test {
        name: "shared-input",
        about: "unicast and multicast take turns, and a flood of one does not starve the other",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::multicast::beside_unicast),
    },
    Test {
        name: "load-reduce",
        about: "every operation on every type at every length, with corner values",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::reduction::every_operation),
    },
    Test {
        name: "fold-order",
        about: "a sum has the same bits in every order of answers; all -0; a group of one",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::reduction::fold_order),
    },
    Test {
        name: "all-groups",
        about: "every group is in use at once, with random members or all of them",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::members::all_groups),
    },
    Test {
        name: "member-links",
        about: "a member with several links gets one copy, and answers once by any of them",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::members::several_links),
    },
    Test {
        name: "switch-neighbour",
        about: "a switch as a member, and as a requester that gets no copy and a stamped response",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::members::neighbouring_switch),
    },
    Test {
        name: "regrouping",
        about: "a group that changes in use gives the old members or the new, never a mix",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::members::regrouping),
    },
    Test {
        name: "group-room",
        about: "as many requests are under way as slots, lines and limit allow, and unicast passes",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::room::slots_lines_and_limit),
    },
    Test {
        name: "group-refusals",
        about: "each unsupported load-reduce, empty group and missing link is refused, in order",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::faults::refusals),
    },
    Test {
        name: "bad-answers",
        about: "answers with an error, poison or a wrong length, twice, or from outside the group",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::faults::bad_answers),
    },
    Test {
        name: "silent-member",
        about: "time-outs come on time and free their room, and late answers join nothing",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::timeouts::silent_member),
    },
    Test {
        name: "time-out-races",
        about: "answers race their time-outs, and each request still gets one right response",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::timeouts::races),
    },
    Test {
        name: "group-restart",
        about: "a reset among group requests leaves no slot, line, member or held word behind",
        chips: Chips::WithGroups,
        body: Body::Directed(groups::restart::in_mid_traffic),
    },
    Test {
        name: "shrinking",
        about: "short generated scenarios; one that fails is shrunk to a few packets",
        chips: Chips::All,
        body: Body::Campaign(shrinking::search),
    },
    Test {
        name: "random-traffic",
        about: "endpoints with memory send all kinds of packet on all ports, and check their reads",
        chips: Chips::All,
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

    /// What a chip must be like for this test, unless one of this configuration is.
    pub fn unmet_need(&self, config: &Config) -> Option<&'static str> {
        match (&self.chips, config.groups()) {
            (Chips::WithGroups, 0) => Some("a chip with groups, and this one has `groups = 0`"),
            (Chips::WithoutGroups, 1..) => Some("a chip without groups, that is `groups = 0`"),
            _ => None,
        }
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
