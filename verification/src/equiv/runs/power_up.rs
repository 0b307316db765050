//! Which twins are taken to power up alike, and whether a difference is only due to that.

use rustc_hash::FxHashSet;

use super::question::{Question, Runs};
use super::vacuity::unseen;
use crate::Error;
use crate::equiv::model::{Matching, Setting, Start};
use crate::logic::{Algebra, Lit, Machine, Run, Trace};
use crate::solve::{Answer, Engine};

/// A difference is watched for this many more cycles.
const AFTERMATH: usize = 8;

/// What random runs suggest of the registers without initial values.
#[derive(Default)]
pub struct Impression {
    /// The twins that are equal.
    pub alike: Matching,
    /// Those that never lose their X.
    pub stuck: Matching,
    /// The gold registers without twins that are only ever given one value, which synthesis takes for constants.
    pub constants: Vec<(usize, bool)>,
}

impl Runs<'_> {
    pub(super) fn sort_twins(&self, plain: &Question, twins: &Matching) -> Impression {
        let (mut machine, [gold, gate]) = (plain.miter.machine.clone(), &plain.miter.shown);
        let differ = |&[ours, theirs]: &[usize; 2]| {
            gold[ours].is_broken_by(gate[theirs], &mut machine.graph)
        };
        let mut goals = [Vec::from_iter(twins.0.iter().map(differ)), plain.known(twins)].concat();
        let (twinned, levels) =
            (FxHashSet::from_iter(twins.0.iter().map(|pair| pair[0])), goals.len());
        let is_single = |index: &usize| {
            !twinned.contains(index) && self.circuits[0].registers[*index].initial.is_none()
        };
        let singles = Vec::from_iter((0..gold.len()).filter(is_single));
        goals.extend(
            singles
                .iter()
                .flat_map(|&it| [!gold[it], gold[it]])
                .map(|it| machine.graph.and(it.value, !it.unknown)),
        );
        let never = FxHashSet::from_iter(unseen(&machine, &goals, self.deadline));

        // In a recoded word, a bit may be equal by chance.
        let (pairs, word) = (twins.0.iter().copied().zip(0..), |pair: [usize; 2]| {
            self.circuits[0].registers[pair[0]].word
        });
        let recoded = FxHashSet::from_iter(
            pairs.clone().filter(|(_, at)| !never.contains(at)).filter_map(|(it, _)| word(it)),
        );
        let alike = pairs.clone().filter(|(pair, at)| {
            never.contains(at) && word(*pair).is_none_or(|it| !recoded.contains(&it))
        });
        let stuck = pairs.filter(|(_, at)| never.contains(&(twins.0.len() + at)));
        let [alike, stuck] =
            [alike.map(|(pair, _)| pair).collect(), stuck.map(|(pair, _)| pair).collect()]
                .map(Matching);
        let only_value = |(at, &index): (usize, &usize)| {
            let [is_never_0, is_never_1] =
                [0, 1].map(|level| never.contains(&(levels + 2 * at + level)));
            (is_never_0 != is_never_1).then_some((index, is_never_0))
        };
        Impression {
            alike,
            stuck,
            constants: singles.iter().enumerate().filter_map(only_value).collect(),
        }
    }

    /// Whether the gold side, from some other power-up, could have done what the gate side does in `trace`.
    pub(super) fn is_due_to_power_up(
        &self,
        setting: Setting,
        trace: &Trace,
    ) -> Result<bool, Error> {
        let twins = &Matching::default();
        let Question { miter, goal, .. } =
            Question::new(setting, Start { twins, picks: &[], is_unknown: [false; 2] });
        let mut choices = Machine::default();
        // The gold side's choices come last.
        let mut power_up = Vec::from_iter(trace.power_up.iter().copied().map(Lit::from));
        power_up.resize_with(miter.machine.power_up.len(), || choices.input());

        let (mut run, mut agrees) = (Run::from_power_up(&miter.machine, &power_up), Lit::TRUE);
        let aftermath = trace.inputs.last().into_iter().cycle().take(AFTERMATH);
        for inputs in trace.inputs.iter().chain(aftermath) {
            let inputs = Vec::from_iter(inputs.iter().copied().map(Lit::from));
            let differs = run.cycle(&mut choices.graph, &inputs).get(goal);
            agrees = choices.graph.and(agrees, !differs);
        }
        Ok(!matches!(
            self.abc.solve(&choices, &[agrees], Engine::Sat, self.deadline)?,
            Answer::Never
        ))
    }
}
