//! The tests. Each must hold for every legal configuration that it is for, and check some packet.

mod blocking;
mod ecc;
mod fairness;
mod format;
mod groups;
mod handshake;
mod links;
mod list;
mod need;
mod power_up;
mod random_traffic;
mod refusals;
mod registers;
mod reset;
mod routing;
mod shrinking;
mod tables;
mod telemetry;
mod tenants;
mod trace;
mod translation;
mod two_switches;

use flitforge_spec::Config;
use rand::Rng;

pub(super) use self::list::TESTS;
use self::need::Need;
use crate::Cable;
use crate::bench::{Bench, Rig};
use crate::random::{Random, seeded};
use crate::verdict::{Checked, Stop};

/// A named co-simulation test.
#[derive(Debug)]
pub struct Test {
    name: &'static str,
    about: &'static str,
    needs: &'static [Need],
    body: Body,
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
        self.needs.iter().find_map(|need| need.unmet_by(config))
    }

    /// Whether its links have the cable that the user asks for. Otherwise it lays its own.
    pub fn takes_cable(&self) -> bool {
        !self.needs.contains(&Need::PlainCable)
    }

    pub(super) fn cable(&self, asked_for: Cable) -> Cable {
        if self.takes_cable() { asked_for } else { Cable::default() }
    }

    /// Whether a number of packets decides how long it runs.
    pub fn goes_by_packets(&self) -> bool {
        matches!(self.body, Body::Sized(_))
    }

    /// The packets that it must check, unless it is simply to run once.
    pub(super) fn quota(&self, packets: u64, owes_them: bool) -> Option<u64> {
        (owes_them || self.goes_by_packets()).then_some(packets)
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
