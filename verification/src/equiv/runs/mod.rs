//! Compares two circuits by their runs from power-up, however they keep their state.
//!
//! A gold register starts as X, so whatever the gate side does with it is right until it is written.
//! A proof may also take it to start as its twin does: that is one of the things an X can be.

mod flushing;
mod power_up;
mod question;
mod race;
mod vacuity;

use self::flushing::flush;
use self::power_up::Impression;
pub use self::question::{Equality, Finding, PowerUp, Runs};
use self::question::{Question, search};
use self::race::Race;
use self::vacuity::Gaps;
use super::model::{Clocking, Matching, Setting, Start};
use crate::Error;
use crate::netlist::{Obstacle, TRACKED};
use crate::solve::Answer;

/// In larger circuits that agree between their registers, no X is followed from cycle to cycle.
const MOST_LATCHES_FOLLOWED: usize = 500;
const UNKNOWN_IN_GOLD: [bool; 2] = [true, false];

impl Runs<'_> {
    pub fn compare(&self) -> Result<Finding, Error> {
        let clocking = &match Clocking::of(self.abc, self.circuits, self.deadline)? {
            Ok(clocking) => clocking,
            Err(problem) => return Ok(Finding::Undecided(problem)),
        };
        let Self { circuits, reset, counts_reset_cycle, .. } = *self;
        let setting = Setting { circuits, clocking, reset, counts_reset_cycle };
        let (none, mut twins) =
            (Matching::default(), Matching::by_name(circuits).extended(circuits));
        let partners = &twins.partners(circuits);
        twins.0.retain(|&[gold, _]| circuits[0].registers[gold].initial.is_none());
        if self.power_up == PowerUp::Watching {
            twins.0.retain(|&[gold, _]| circuits[0].registers[gold].name().starts_with(TRACKED));
        }
        let start = match self.power_up {
            PowerUp::Watching => Start { twins: &twins, picks: &[], is_unknown: UNKNOWN_IN_GOLD },
            PowerUp::Alike => Start { twins: &twins, picks: &[], is_unknown: [false; 2] },
            power_up => Start {
                twins: &none,
                picks: &[],
                is_unknown: [true, power_up == PowerUp::UnknownInBoth],
            },
        };
        // Any difference that this one shows is real.
        let plain = &Question::new(setting, start);
        if let Some(trace) = self.simulate(plain, &[8, 64], 16) {
            return Ok(plain.difference(setting, &trace));
        }

        if self.deadline.has_passed() && !self.is_agreed {
            return Ok(Finding::OutOfReach(Obstacle::TimeOut.to_string()));
        }

        let Impression { alike, stuck, constants } = &match self.power_up {
            PowerUp::Usual => self.sort_twins(plain, &twins),
            _ => Impression::default(),
        };
        let mut starts = vec![(alike, &constants[..]), (stuck, &[])];
        starts.dedup();
        starts.retain(|(twins, picks)| twins.0.len() + picks.len() > 0);
        let others = starts.into_iter().map(|(twins, picks)| Start {
            twins,
            picks,
            is_unknown: UNKNOWN_IN_GOLD,
        });
        let others = Vec::from_iter(others.map(|start| Question::new(setting, start)));
        let questions = Vec::from_iter(others.iter().chain(stuck.0.is_empty().then_some(plain)));
        let has_state = circuits.iter().any(|circuit| !circuit.registers.is_empty());
        let (strictest, is_large) = (
            questions[questions.len() - 1],
            plain.miter.machine.latches.len() > MOST_LATCHES_FOLLOWED,
        );
        if self.is_agreed && (is_large || !has_state) {
            return self.equal(setting, questions[0], strictest);
        }
        match has_state.then(|| self.prove_or_hunt(&questions, plain, partners)).transpose()? {
            Some(Race::Proved(question)) => return self.equal(setting, question, strictest),
            Some(Race::Found(trace)) => return Ok(plain.difference(setting, &trace)),
            Some(Race::Open) | None => {}
        }
        self.search(setting, plain, stuck.clone())
    }

    /// Leaves it to the solvers. `stuck` has the twins that were not seen to lose their X.
    fn search(
        &self,
        setting: Setting,
        plain: &Question,
        mut stuck: Matching,
    ) -> Result<Finding, Error> {
        loop {
            let twins = stuck.clone();
            let own = (!twins.0.is_empty()).then(|| {
                Question::new(
                    setting,
                    Start { twins: &twins, picks: &[], is_unknown: UNKNOWN_IN_GOLD },
                )
            });
            let question = own.as_ref().unwrap_or(plain);
            let trace =
                match search(self.abc, &question.miter.machine, &[question.goal], self.deadline)? {
                    Answer::Never => return self.equal(setting, question, question),
                    Answer::Unknown => {
                        return Ok(Finding::OutOfReach("the solvers ran out of time".into()));
                    }
                    Answer::Reached(trace) if plain.is_reached_by(&trace) => {
                        return Ok(plain.difference(setting, &trace));
                    }
                    Answer::Reached(trace) => trace,
                };
            let hasty = Runs { deadline: self.share(3), ..*self };
            let (never, is_proved) =
                hasty.never_true(&plain.miter.machine, &plain.known(&twins))?;
            stuck = Matching(never.into_iter().map(|index| twins.0[index]).collect());
            if !is_proved {
                stuck.0.clear();
            } else if stuck == twins {
                return match search(self.abc, &plain.miter.machine, &[plain.goal], self.share(2))? {
                    Answer::Reached(trace) => Ok(plain.difference(setting, &trace)),
                    _ if self.is_due_to_power_up(setting, &trace)? => Ok(Finding::Undecided(
                        "outputs depend on what registers without a reset hold at power-up".into(),
                    )),
                    _ => Ok(question.difference(setting, &trace)),
                };
            }
        }
    }

    /// `strictest` is the question in which the fewest twins power up alike.
    fn equal(
        &self,
        Setting { clocking, .. }: Setting,
        Question { miter, .. }: &Question,
        strictest: &Question,
    ) -> Result<Finding, Error> {
        let keeps_unknowns = !flush(miter).is_complete;
        let undefined = match keeps_unknowns && self.refuses_vacuity {
            true => match self.gaps(miter, &strictest.miter)? {
                Gaps::Agreed(outputs) => outputs,
                Gaps::Unchecked(problem) => return Ok(Finding::Undecided(problem)),
            },
            false => Vec::new(),
        };
        let is_reset_simple = self.reset.is_none() || clocking.counts_cycles();
        Ok(Finding::Equal(Equality {
            reset_edge: self.reset.and(clocking.clock.clone()),
            holds_within: is_reset_simple
                && self.counts_reset_cycle
                && (self.reset.is_none()
                    || clocking.clock.is_some()
                    || miter.rails.iter().all(Vec::is_empty))
                && clocking.depths.iter().all(|depth| depth.rounds <= 1),
            keeps_unknowns,
            undefined,
        }))
    }
}
