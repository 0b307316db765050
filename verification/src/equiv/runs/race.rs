//! Looks for a proof by induction on one core, and for a difference on another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use super::flushing::flush;
use super::question::{PowerUp, Question, Runs};
use crate::Error;
use crate::equiv::induction::Induction;
use crate::equiv::model::Partner;
use crate::logic::Trace;
use crate::solve::Explorer;

pub enum Race<'a> {
    Proved(&'a Question<'a>),
    Found(Trace),
    Open,
}

impl Runs<'_> {
    /// Any of `questions` may be proved. A difference must be one of `plain`.
    pub(super) fn prove_or_hunt<'a>(
        &self,
        questions: &[&'a Question<'a>],
        plain: &Question,
        partners: &[Option<Partner>],
    ) -> Result<Race<'a>, Error> {
        let is_over = &AtomicBool::new(false);
        thread::scope(|scope| {
            let hunter = scope.spawn(|| {
                let trace = self.hunt(plain, partners, is_over);
                is_over.fetch_or(trace.is_some(), Ordering::Relaxed);
                trace
            });
            let proved = self.prove(questions, partners, is_over);
            is_over.fetch_or(!matches!(proved, Ok(None)), Ordering::Relaxed);
            let trace = hunter.join().unwrap_or_else(|it| panic::resume_unwind(it));
            Ok(trace.map(Race::Found).or(proved?.map(Race::Proved)).unwrap_or(Race::Open))
        })
    }

    fn prove<'a>(
        &self,
        questions: &[&'a Question<'a>],
        partners: &[Option<Partner>],
        is_over: &AtomicBool,
    ) -> Result<Option<&'a Question<'a>>, Error> {
        let (abc, circuits) = (self.abc, self.circuits);
        for (is_modest, parts) in [(true, 2), (false, 4)] {
            for &question in questions.iter().take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let (Question { miter, goal, .. }, deadline) = (question, self.share(parts));
                let (goal, settling) = (*goal, flush(miter).steps.max(miter.reset_steps).max(1));
                let induction = Induction {
                    abc,
                    miter,
                    goal,
                    circuits,
                    partners,
                    is_modest,
                    settling,
                    deadline,
                };
                let speculates = is_modest && self.power_up == PowerUp::Alike;
                if induction.proves(is_over)? || speculates && induction.proves_by_speculation()? {
                    return Ok(Some(question));
                }
            }
        }
        Ok(None)
    }

    /// A register that differs from its partner is a lead.
    fn hunt(
        &self,
        plain: &Question,
        partners: &[Option<Partner>],
        is_over: &AtomicBool,
    ) -> Option<Trace> {
        let (mut machine, [gold, gate]) = (plain.miter.machine.clone(), &plain.miter.shown);
        let pairs = gold
            .iter()
            .zip(partners)
            .filter_map(|(ours, &theirs)| Some((ours, gate[theirs?.register])));
        let leads =
            pairs.map(|(ours, theirs)| ours.is_broken_by(theirs, &mut machine.graph)).collect();
        let unknowns = Vec::from_iter(plain.miter.rails[0].iter().filter_map(|it| it.unknown));
        let values = Vec::from_iter(plain.miter.rails[0].iter().map(|it| it.value));
        let mut explorer = Explorer::new(&machine, 1).hunting(leads, &unknowns, &values);

        // The larger a design, the less the solvers that come next can do.
        let (patience, deadline) = (
            machine.graph.size().pow(2) / 100_000 + 6,
            self.deadline.within(self.deadline.remaining() / 3 * 2),
        );
        explorer.run(plain.goal, patience, |_| {
            !deadline.has_passed() && !is_over.load(Ordering::Relaxed)
        })
    }
}
