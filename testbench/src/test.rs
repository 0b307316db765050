//! A named test, and how it is run.

use flitforge_spec::Config;
use rand::Rng;

use crate::bench::{Bench, Rig};
use crate::drivers::Cable;
use crate::need::Need;
use crate::random::{Random, seeded};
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

impl Test {
    /// A script for one chip that has no routes yet, and [admits everyone](Bench::admit_everyone).
    pub const fn new(name: &'static str, about: &'static str, script: Script) -> Self {
        Self { name, about, needs: &[], body: Body::Directed(script) }
    }

    /// A script for one chip as a reset leaves it. With isolation, that denies every packet.
    pub const fn fresh(name: &'static str, about: &'static str, script: Script) -> Self {
        Self { name, about, needs: &[], body: Body::Fresh(script) }
    }

    /// A script for one fresh chip, which goes on until it has checked the given number of packets.
    pub const fn sized(
        name: &'static str,
        about: &'static str,
        script: fn(&mut Bench, &mut Random, u64) -> Checked,
    ) -> Self {
        Self { name, about, needs: &[], body: Body::Sized(script) }
    }

    /// A script that powers up its own chips. It may go by the given number of packets.
    pub const fn campaign(
        name: &'static str,
        about: &'static str,
        script: fn(&Rig, &mut Random, u64) -> Checked,
    ) -> Self {
        Self { name, about, needs: &[], body: Body::Campaign(script) }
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

    /// The packets that it must check, unless it is simply to run once.
    pub(crate) fn quota(&self, packets: u64, owes_them: bool) -> Option<u64> {
        (owes_them || self.goes_by_packets()).then_some(packets)
    }

    /// Runs it, with new stimulus each time, until it has checked `quota` packets.
    pub(crate) fn run(&self, rig: &Rig, seed: u64, quota: Option<u64>) -> Checked {
        let cable = if self.takes_cable() { rig.cable } else { Cable::default() };
        let (rig, quota) = (&Rig { cable, ..*rig }, quota.unwrap_or(1));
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
            rig.meter.first_stop.check()?;
            if rig.meter.packets() == before {
                return Err(Stop::Inconclusive("it checked no packet"));
            }
        }
        Ok(())
    }
}
