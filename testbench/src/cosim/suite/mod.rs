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
mod tenants;
mod translation;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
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
    WithIsolation,
    WithTwoTenants,
    WithTwoTenantsAndGroups,
    WithTranslation,
}

#[derive(Debug)]
enum Body {
    /// A script for one chip, fresh from reset.
    Fresh(fn(&mut Bench, &mut Random) -> Checked),
    /// A script for one chip that admits everyone.
    Directed(fn(&mut Bench, &mut Random) -> Checked),
    /// A script for one fresh chip that goes on for a given number of packets.
    Sized(fn(&mut Bench, &mut Random, u64) -> Checked),
    /// Powers up its own chips, and may go by a given number of packets.
    Campaign(fn(&Rig, &mut Random, u64) -> Checked),
}

/// No name is part of another, so that each selects one test. The sized test comes last.
pub(super) const TESTS: &[Test] = &[
    Test {
        name: "registers",
        about: "every register's value, fields and access rules, and every kind of refused access",
        chips: Chips::All,
        body: Body::Fresh(registers::walk),
    },
    Test {
        name: "fresh-chip",
        about: "a chip fresh from reset forwards nothing, and its tables read zero",
        chips: Chips::All,
        body: Body::Fresh(reset::fresh_chip),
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
        name: "default-deny",
        about: "after a reset, each protection table that is not written again stops its packets",
        chips: Chips::WithIsolation,
        body: Body::Fresh(tenants::admission::denial_by_default),
    },
    Test {
        name: "admission",
        about: "packets of every kind meet random identities, partitions and the edges of ranges",
        chips: Chips::WithIsolation,
        body: Body::Fresh(tenants::admission::every_rule),
    },
    Test {
        name: "fault-log",
        about: "each cause is logged with its header, first come; logs clear, and interrupt by mask",
        chips: Chips::WithIsolation,
        body: Body::Fresh(tenants::admission::fault_log),
    },
    Test {
        name: "guard",
        about: "secure and other accesses to every register, unlocked, locked and after a reset",
        chips: Chips::WithIsolation,
        body: Body::Fresh(tenants::guard::every_access),
    },
    Test {
        name: "stall-timeout",
        about: "each stream's stall cuts its port off in the very cycle, and frees what it held",
        chips: Chips::WithIsolation,
        body: Body::Directed(tenants::cut_off::time_outs),
    },
    Test {
        name: "cut-off",
        about: "ports are cut off in mid-packet and connected again 100 times, and lose no room",
        chips: Chips::WithIsolation,
        body: Body::Directed(tenants::cut_off::disconnections),
    },
    Test {
        name: "drain",
        about: "a drain lasts while its port holds a packet, a refusal or a group request",
        chips: Chips::WithIsolation,
        body: Body::Directed(tenants::eviction::waits),
    },
    Test {
        name: "eviction",
        about: "a tenant's ports are reassigned beside another's, and no packet or mapping is left",
        chips: Chips::WithTwoTenants,
        body: Body::Fresh(tenants::eviction::reassignment),
    },
    Test {
        name: "foreign-answer",
        about: "at a trunk that two tenants share, one's answer never joins the other's request",
        chips: Chips::WithTwoTenantsAndGroups,
        body: Body::Fresh(tenants::shared_home::foreign_answers),
    },
    Test {
        name: "isolation",
        about: "one tenant sends arbitrary bits, and another gets the same packets in the same cycles",
        chips: Chips::WithTwoTenants,
        body: Body::Campaign(tenants::isolation::campaign),
    },
    Test {
        name: "translation",
        about: "requests and copies reach pages of both sizes, or are returned for each kind of fault",
        chips: Chips::WithTranslation,
        body: Body::Fresh(translation::requests::of_every_kind),
    },
    Test {
        name: "tlb-miss",
        about: "a miss holds up only its own output's requests, and the walker serves ports in turn",
        chips: Chips::WithTranslation,
        body: Body::Fresh(translation::misses::block_only_their_output),
    },
    Test {
        name: "invalidation",
        about: "no old mapping outlasts an invalidation, in whichever cycle of a miss that comes",
        chips: Chips::WithTranslation,
        body: Body::Fresh(translation::invalidation::at_any_moment),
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
        match self.chips {
            Chips::WithGroups | Chips::WithTwoTenantsAndGroups if !config.has(Feature::Groups) => {
                Some("a chip with groups, and this one has `groups = 0`")
            }
            Chips::WithoutGroups if config.has(Feature::Groups) => {
                Some("a chip without groups, that is `groups = 0`")
            }
            Chips::WithIsolation if !config.has(Feature::Isolation) => {
                Some("a chip with isolation, and this one has `tenants = 0`")
            }
            Chips::WithTwoTenants | Chips::WithTwoTenantsAndGroups if config.tenants() < 2 => {
                Some("a chip with 2 or more `tenants`")
            }
            Chips::WithTranslation if !config.has(Feature::Translation) => {
                Some("a chip with a TLB, and this one has none")
            }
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
                Body::Fresh(script) => {
                    rig.check_fresh(random.random(), |bench| script(bench, random))
                }
                Body::Directed(script) => rig.check(random.random(), |bench| script(bench, random)),
                Body::Sized(script) => {
                    rig.check_fresh(random.random(), |bench| script(bench, random, quota))
                }
                Body::Campaign(campaign) => campaign(rig, random, quota),
            }?;
            if rig.meter.packets() == before {
                return Err(Stop::Inconclusive("it checked no packet"));
            }
        }
        Ok(())
    }
}
