//! A named test, and how it is run.

use flitforge_spec::Config;
use rand::Rng;

use crate::bench::{Bench, Rig};
use crate::drivers::Cable;
use crate::need::Need;
use crate::pins::set_bits;
use crate::random::{Random, seeded};
use crate::run::{Effort, Setup};
use crate::verdict::{Checked, Stop};

/// A named test. Its stimulus depends only on the seed and its name.
///
/// After its script, the bench opens every output, waits for all that the chip still owes, and reads
/// every counter and fault log. A test that has checked no packet by then is inconclusive.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    name: &'static str,
    about: &'static str,
    needs: &'static [Need],
    is_for_each_port: bool,
    is_long: bool,
    /// The ports whose rounds it has.
    rounds: u128,
    body: Body,
}

type Script = fn(&mut Bench, &mut Random) -> Checked;

#[derive(Clone, Copy, Debug)]
enum Body {
    Directed(Script),
    Fresh(Script),
    Sized(fn(&mut Bench, &mut Random, u64) -> Checked),
    Campaign(fn(&Rig, &mut Random, u64) -> Checked),
}

impl Body {
    fn run(self, rig: &Rig, random: &mut Random, quota: u64) -> Checked {
        match self {
            Self::Fresh(script) => rig.check_fresh(random.random(), |bench| script(bench, random)),
            Self::Directed(script) => rig.check(random.random(), |bench| script(bench, random)),
            Self::Sized(script) => {
                rig.check_fresh(random.random(), |bench| script(bench, random, quota))
            }
            Self::Campaign(campaign) => campaign(rig, random, quota),
        }
    }
}

impl Test {
    /// A script for one chip that has no routes yet, and [admits everyone](Bench::admit_everyone).
    pub const fn new(name: &'static str, about: &'static str, script: Script) -> Self {
        Self::of(name, about, Body::Directed(script))
    }

    /// A script for one chip as a reset leaves it. With isolation, that denies every packet.
    pub const fn fresh(name: &'static str, about: &'static str, script: Script) -> Self {
        Self::of(name, about, Body::Fresh(script))
    }

    /// A script for one fresh chip, which goes on until it has checked the given number of packets.
    pub const fn sized(
        name: &'static str,
        about: &'static str,
        script: fn(&mut Bench, &mut Random, u64) -> Checked,
    ) -> Self {
        Self::of(name, about, Body::Sized(script))
    }

    /// A script that powers up its own chips. It may go by the given number of packets.
    pub const fn campaign(
        name: &'static str,
        about: &'static str,
        script: fn(&Rig, &mut Random, u64) -> Checked,
    ) -> Self {
        Self::of(name, about, Body::Campaign(script))
    }

    const fn of(name: &'static str, about: &'static str, body: Body) -> Self {
        Self {
            name,
            about,
            needs: &[],
            is_for_each_port: false,
            is_long: false,
            rounds: u128::MAX,
            body,
        }
    }

    /// This test, once for each port that the run [tries](Bench::tried_ports), as its [`focus`](Bench::focus).
    #[must_use]
    pub const fn at_each_port(self) -> Self {
        Self { is_for_each_port: true, ..self }
    }

    /// This test takes far longer than most. It starts first, and a quick run leaves it out.
    #[must_use]
    pub const fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    /// Whether it is [long](Self::long).
    pub fn is_long(&self) -> bool {
        self.is_long
    }

    /// This test, only for chips that have all of `needs`.
    #[must_use]
    pub const fn needs(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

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

    /// Whether a number of packets decides how long it runs.
    pub fn goes_by_packets(&self) -> bool {
        matches!(self.body, Body::Sized(_))
    }

    /// Parts that run as they do in the whole, on a chip with these tried ports.
    #[doc(hidden)]
    pub fn rounds(self, ports: u128) -> Vec<Self> {
        match self.is_for_each_port {
            true => set_bits(ports).map(|port| Self { rounds: 1 << port, ..self }).collect(),
            false => vec![self],
        }
    }

    /// The packets that it must check, unless it is simply to run once.
    pub(crate) fn quota(&self, packets: u64, owes_them: bool) -> Option<u64> {
        (owes_them || self.goes_by_packets()).then_some(packets)
    }

    /// Runs it, with new stimulus each time, until it has checked `quota` packets.
    pub(crate) fn run(&self, rig: &Rig, seed: u64, quota: Option<u64>) -> Checked {
        let cable = if self.takes_cable() { rig.cable } else { Cable::default() };
        let setup = &Setup { seed, ..rig.setup.clone() };
        let focus = set_bits(Effort::Quick.ports(rig.config.ports(), seed)).next().unwrap_or(0);
        let (rig, quota) =
            (&Rig { cable, setup, focus, is_long: self.is_long, ..*rig }, quota.unwrap_or(1));
        let random = &mut seeded(seed, self.name);
        while rig.meter.packets() < quota {
            let before = rig.meter.packets();
            if self.is_for_each_port {
                let seed = random.random::<u64>();
                for focus in set_bits(rig.tried_ports() & self.rounds) {
                    let random = &mut seeded(seed ^ focus as u64, self.name);
                    self.body.run(&Rig { focus, ..*rig }, random, quota)?;
                    rig.meter.first_stop.check()?;
                }
            } else {
                self.body.run(rig, random, quota)?;
                rig.meter.first_stop.check()?;
            }
            if rig.meter.packets() == before {
                return Err(Stop::Inconclusive("it checked no packet"));
            }
        }
        Ok(())
    }
}
