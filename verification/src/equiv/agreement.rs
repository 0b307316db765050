//! Shows that a simulator and a synthesis tool agree on one design, by comparing it with itself.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::comparison::Comparison;
use super::input::Design;
use super::outcome::Outcome;
use super::runs::PowerUp;
use crate::Error;
use crate::netlist::{Boxes, Netlist, Semantics, View};
use crate::verilog::Finding;

const GRACE: Duration = Duration::from_millis(500);

/// A way in which the two readings may part.
pub struct Doubt {
    pub findings: Vec<Finding>,
    /// The rest of a sentence about the design.
    pub problem: String,
}

pub struct Inquiry<'a> {
    /// As for the two designs.
    pub comparison: Comparison<'a>,
    pub design: &'a Design<'a>,
    pub is_gate: bool,
    /// Whether its outputs may have been X where they counted as equal.
    pub has_unknowns: bool,
}

/// Wherever an output of the first view is 0 or 1, that of the second must be the same.
struct Claim<'a> {
    views: [View<'a>; 2],
    power_up: PowerUp,
    /// What is to blame, unless that is a pragma or the X of the second view shows it.
    suspects: &'a [Finding],
}

impl Inquiry<'_> {
    pub fn first_doubt(&self) -> Result<Option<Doubt>, Error> {
        let (readings, main) =
            (&self.design.readings, self.comparison.views[usize::from(self.is_gate)]);
        let semantics = main.semantics;
        let ordered = Semantics { doubts_writes: false, ..semantics };

        if !readings.unmodelled.is_empty() {
            let problem = "has code that only a simulator can run".into();
            return Ok(Some(Doubt { findings: readings.unmodelled.clone(), problem }));
        }
        let mut texts = Vec::new();
        for other in &readings.others {
            match other
                .as_ref()
                .map_err(Error::to_string)
                .map(|(text, it)| (self.design.read(text), it))
            {
                Ok((Ok(netlist), partings)) => texts.push((netlist, partings)),
                Ok((Err(Error::BadInput(problem)), partings)) => {
                    return Ok(Some(unreadable(&problem, partings)));
                }
                Ok((Err(error), _)) => return Err(error),
                Err(problem) => return Ok(Some(unreadable(&problem, &[]))),
            }
        }
        let stale =
            match readings.stale.as_ref().map(|(text, reads)| (self.design.read(text), reads)) {
                Some((Err(Error::BadInput(_)), reads)) => {
                    return Ok(Some(Doubt {
                        findings: reads.clone(),
                        problem: "may keep stale values in a simulator".into(),
                    }));
                }
                Some((netlist, reads)) => Some((netlist?, reads)),
                None => None,
            };
        let guards = Vec::from_iter(
            [main.netlist]
                .into_iter()
                .chain(texts.iter().map(|it| &it.0))
                .map(|it| (it, guards(it))),
        );

        let mut claims = Vec::new();
        for (netlist, suspects) in &texts {
            let simulated = View { netlist, semantics };
            claims.push(Claim { views: [simulated, main], power_up: PowerUp::Usual, suspects });
            claims.extend((!suspects.is_empty()).then_some(Claim {
                views: [main, simulated],
                power_up: PowerUp::Usual,
                suspects,
            }));
        }
        if let Some((netlist, suspects)) = &stale {
            // A stale value may be 0, 1, or the X of power-up, which a guard would see.
            for guards_see_unknown in [false, true] {
                let stale =
                    View { netlist, semantics: Semantics { guards_see_unknown, ..semantics } };
                claims.push(Claim { views: [main, stale], power_up: PowerUp::Usual, suspects });
            }
        }
        if main.netlist.may_race() {
            let doubting = Semantics { doubts_writes: true, doubts_timing: true, ..semantics };
            let views = [ordered, doubting].map(|semantics| View { semantics, ..main });
            claims.push(Claim { views, power_up: PowerUp::Usual, suspects: &[] });
        }
        for (netlist, suspects) in guards.iter().filter(|(_, guards)| !guards.is_empty()) {
            let [seeing, usual] = [Semantics { guards_see_unknown: true, ..semantics }, semantics]
                .map(|semantics| View { netlist, semantics });
            // Gold was compared with its X of power-up, so no guard may make that 0 or 1.
            let power_up =
                if self.is_gate { PowerUp::UnknownInGold } else { PowerUp::UnknownInBoth };
            claims.push(Claim { views: [seeing, usual], power_up, suspects });
            claims.extend(self.is_gate.then_some(Claim {
                views: [usual, seeing],
                power_up: PowerUp::UnknownInBoth,
                suspects,
            }));
        }
        if self.has_unknowns && !self.is_gate {
            let own = readings.is_main_simulated.then_some(main.netlist);
            let simulated = own.into_iter().chain(texts.iter().map(|it| &it.0));
            claims.extend(self.claims_on_unknowns(main, simulated));
        }
        claims.iter().map(|claim| self.refute(claim)).find_map(Result::transpose).transpose()
    }

    /// An X in gold has allowed anything, so no simulator may show 0 or 1 in its place.
    fn claims_on_unknowns<'a>(
        &'a self,
        main: View<'a>,
        simulated: impl Iterator<Item = &'a Netlist>,
    ) -> Vec<Claim<'a>> {
        let (readings, usual) = (&self.design.readings, main.semantics);
        let seeing = Semantics { branches_see_unknown: true, guards_see_unknown: true, ..usual };
        let mut claims = Vec::from_iter(simulated.map(|netlist| Claim {
            views: [seeing, usual].map(|semantics| View { netlist, semantics }),
            power_up: PowerUp::Alike,
            suspects: &[],
        }));
        // An old value, another write or a two-state type may stand for any X, so then no output may have one.
        let suspects = readings.stale.as_ref().map_or(&readings.leftovers, |(_, reads)| reads);
        let definite = View { semantics: Semantics { has_two_states: true, ..usual }, ..main };
        let has_racing_writes = main.netlist.cells().any(|(_, cell)| cell.has_racing_writes());
        if readings.has_two_states || has_racing_writes || !suspects.is_empty() {
            claims.push(Claim { views: [definite, main], power_up: PowerUp::Alike, suspects });
        }
        claims
    }

    fn refute(&self, &Claim { views, power_up, suspects }: &Claim) -> Result<Option<Doubt>, Error> {
        // No simulator starts from any values, so those count only once the reset has come.
        let counts_reset_cycle = self.comparison.counts_reset_cycle && power_up != PowerUp::Alike;
        let comparison = Comparison {
            views,
            power_up,
            counts_reset_cycle,
            is_of_readings: true,
            ..self.comparison
        };
        let top = [self.design.top.clone(), self.design.top.clone()];
        let nodes = comparison.run(&top)?;
        let example = nodes.values().rev().find_map(|node| match &node.outcome {
            Outcome::Differs { example, .. } => Some(example),
            _ => None,
        });
        let problem = match &nodes[&top].outcome {
            Outcome::Proved(_) => return Ok(None),
            Outcome::Differs { example, has_boxes: false } => {
                format!(
                    "may simulate and synthesise differently at `{}` in cycle {}",
                    example.signal, example.cycle
                )
            }
            Outcome::Differs { .. } => "was not shown to simulate as it synthesises".to_owned(),
            Outcome::OutOfReach(why) | Outcome::Undecided(why) => {
                format!("was not shown to simulate as it synthesises ({why})")
            }
        };
        let origin = example.and_then(|example| example.origin.clone());
        let findings = match origin.filter(|it| suspects.is_empty() || it.cause.contains(" case "))
        {
            Some(origin) => vec![origin],
            None if power_up == PowerUp::Alike && suspects.is_empty() => {
                // The time may be up.
                let (most_gates, deadline) = (comparison.most_gates, Deadline::after(GRACE));
                let circuit = views[1].circuit(&top[0], &Boxes::default(), most_gates, deadline);
                circuit.map(|it| it.sites_of_branches()).unwrap_or_default()
            }
            None => suspects.to_vec(),
        };
        Ok(Some(Doubt { findings, problem }))
    }
}

fn unreadable(problem: &str, partings: &[Finding]) -> Doubt {
    let problem = format!(
        "cannot be read as a simulator reads it ({})",
        problem.lines().next().unwrap_or_default()
    );
    Doubt { findings: partings.to_vec(), problem }
}

fn guards(netlist: &Netlist) -> Vec<Finding> {
    let guards = netlist.cells().filter(|(name, cell)| cell.is_guard(name));
    let finding = |source| Finding {
        place: netlist.lines.place(source),
        cause: "only a simulator can tell an X here".into(),
    };
    let mut findings = Vec::from_iter(guards.map(|(_, cell)| finding(cell.source())));
    findings.dedup();
    findings
}
