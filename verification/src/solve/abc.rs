//! The solvers in ABC.

use std::fs;
use std::sync::OnceLock;

use flitforge_eda::{Deadline, EdaError, Program, Tool, Toolbox, temporary_folder};

use super::exhaust::exhaust;
use super::{Answer, aiger};
use crate::Error;
use crate::logic::{Lit, Machine, Trace, Words};

/// In gates.
const LARGE: usize = 3000;
const SWEEP_AND_PROVE: &str = "&get; &fraig -y -C 1000; &put; orpos; iprove";
const SWEEP_AND_KISSAT: &str = "&get; &fraig -y -C 1000; &put; orpos; &get; &kissat";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// For a machine without latches.
    Sat,
    /// The same, for two circuits that have many equal signals.
    Sweeping,
    /// As `Sweeping`, for hard cases: regrouped parities are merged first.
    Parities,
    /// Looks for a trace, the shortest first. It proves nothing.
    Bounded,
    /// Merges equal signals, retimes, and then tries one prover after another.
    Sequential,
    /// Property-directed reachability.
    Pdr,
}

pub struct Abc {
    program: Program,
    has_kissat: OnceLock<bool>,
}

impl Abc {
    pub fn find(toolbox: &Toolbox) -> Result<Self, Error> {
        Ok(Self { program: toolbox.find(Tool::Abc)?, has_kissat: OnceLock::new() })
    }

    fn has_kissat(&self) -> bool {
        let commands = || self.program.job().args(["-s", "-q", "help"]).run(Deadline::NEVER);
        *self.has_kissat.get_or_init(|| commands().is_ok_and(|it| it.contains("&kissat")))
    }

    /// Whether any of `goals` can be true. At the deadline that is [`Answer::Unknown`].
    pub fn solve(
        &self,
        machine: &Machine,
        goals: &[Lit],
        engine: Engine,
        deadline: Deadline,
    ) -> Result<Answer, Error> {
        let (mut machine, mut goals) = match engine {
            Engine::Parities => machine.cone_with_shared_parities(goals, deadline),
            _ => machine.cone(goals),
        };
        goals.retain(|&goal| goal != Lit::FALSE);
        if goals.is_empty() {
            return Ok(Answer::Never);
        }
        if let Some(answer) = exhaust(&machine, &goals) {
            return Ok(answer);
        }
        let engine = match engine {
            Engine::Bounded | Engine::Sequential if machine.latches.is_empty() => Engine::Sweeping,
            Engine::Pdr if machine.latches.is_empty() => Engine::Sat,
            engine => engine,
        };
        if !matches!(engine, Engine::Sweeping | Engine::Parities) {
            goals = vec![machine.graph.any(&goals)];
        }
        // An ABC that has Kissat has the newer sweeper too, which is far quicker on a large graph.
        // `&cec -m` must not follow it: that then calls anything equivalent.
        let sweeps_anew = machine.graph.size() > LARGE && self.has_kissat();
        let [first, second] = match engine {
            // Kissat is the fastest, but ABC does not pass on its solution.
            Engine::Sat if self.has_kissat() => ["&get; &kissat", "&get; &glucose2"],
            Engine::Sat => ["dsat", "iprove"],
            Engine::Sweeping if sweeps_anew => [SWEEP_AND_PROVE, "orpos; iprove"],
            Engine::Parities if sweeps_anew => [SWEEP_AND_KISSAT, SWEEP_AND_PROVE],
            Engine::Sweeping | Engine::Parities => ["&get; &cec -m", "orpos; iprove"],
            Engine::Bounded => ["scleanup; bmc3", "bmc3"],
            Engine::Sequential => ["scorr; dprove", "pdr"],
            Engine::Pdr => ["pdr", "dprove"],
        };
        // Some commands abort on a problem that simplifies to nothing.
        match self.run(&machine, &goals, first, deadline) {
            Ok(Answer::Unknown) | Err(Error::Eda(EdaError::Failed { .. })) => {
                self.run(&machine, &goals, second, deadline)
            }
            answer => answer,
        }
    }

    fn run(
        &self,
        machine: &Machine,
        goals: &[Lit],
        script: &str,
        deadline: Deadline,
    ) -> Result<Answer, Error> {
        // ABC's commands do not all cope with a constant.
        let idle = Trace {
            power_up: vec![false; machine.power_up.len()],
            inputs: vec![vec![false; machine.inputs.len()]],
        };
        if let Some(trace) = confirmed(machine, goals, idle) {
            return Ok(Answer::Reached(trace));
        }
        if deadline.has_passed() {
            return Ok(Answer::Unknown);
        }
        let scratch = temporary_folder()?;
        let problem = scratch.path().join("problem.aig");
        fs::write(&problem, aiger::write(machine, goals)).map_err(EdaError::at(&problem))?;
        let script = format!("read problem.aig; {script}; print_status; write_cex -a trace.txt");
        let job = self.program.job().in_folder(scratch.path()).args(["-s", "-q", &script]);
        let log = match job.run(deadline) {
            Err(EdaError::TimedOut { .. }) => return Ok(Answer::Unknown),
            log => log?,
        };

        let witness = fs::read_to_string(scratch.path().join("trace.txt")).unwrap_or_default();
        let mut traces = readings(machine, &witness).into_iter();
        if let Some(trace) = traces.find_map(|trace| confirmed(machine, goals, trace)) {
            return Ok(Answer::Reached(trace));
        }
        let is_unsatisfiable =
            log.contains("Result: Unsatisfiable") || log.contains("\nUNSATISFIABLE");
        let is_proved =
            log.contains("Status = 1 ") || (is_unsatisfiable && machine.latches.is_empty());
        Ok(if is_proved && witness.is_empty() { Answer::Never } else { Answer::Unknown })
    }
}

/// A witness has a line of inputs for each cycle, and from some commands a line of latches first.
fn readings(machine: &Machine, witness: &str) -> Vec<Trace> {
    let digits =
        |line: &str| Vec::from_iter(line.bytes().take_while(u8::is_ascii_digit).map(|c| c == b'1'));
    let inputs = machine.inputs.len();
    let lines =
        witness.lines().map(digits).filter(|line| line.len() == inputs + machine.power_up.len());
    let lines = Vec::from_iter(lines);
    let trace = |lines: &[Vec<bool>]| {
        let power_up = lines.first()?[inputs..].to_vec();
        Some(Trace { power_up, inputs: lines.iter().map(|line| line[..inputs].to_vec()).collect() })
    };
    (0..2).filter_map(|skipped| trace(lines.get(skipped..)?)).collect()
}

/// `trace` as far as the first cycle in which it reaches a goal, if it does.
fn confirmed(machine: &Machine, goals: &[Lit], mut trace: Trace) -> Option<Trace> {
    let cycle = machine.replay(&trace, goals).iter().position(|goals| goals.contains(&true))?;
    trace.inputs.truncate(cycle + 1);
    Some(trace)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Algebra;

    /// Two long sums in other orders, which differ on one value of an operand or else on none.
    fn miter(differs: bool) -> (Machine, Vec<Lit>) {
        let mut machine = Machine::default();
        let [a, b] = [(); 2].map(|()| Vec::from_iter((0..400).map(|_| machine.input())));
        let graph = &mut machine.graph;
        let (sum, _) = graph.add(&a, &b, Lit::FALSE);
        let (difference, _) = graph.subtract(&a, &Vec::from_iter(b.iter().map(|&bit| !bit)));
        let (mut same, _) =
            graph.subtract(&difference, &[&[Lit::TRUE], &[Lit::FALSE; 399][..]].concat());
        let rare =
            Vec::from_iter(a[..60].iter().zip(0..).map(|(&bit, at)| bit.inverted_if(at % 3 == 0)));
        let is_rare = graph.all(&[&rare[..], &[differs.into()]].concat());
        same[200] = graph.xor(same[200], is_rare);
        let goals = graph.bitwise(&sum, &same, |graph, a, b| graph.xor(a, b));
        (machine, goals)
    }

    #[test]
    fn each_engine_finds_a_rare_value_in_a_large_graph_and_none_where_there_is_none() {
        let abc = Abc::find(&Toolbox::from_env().unwrap()).unwrap();
        for engine in [Engine::Sat, Engine::Sweeping, Engine::Parities] {
            let [same, other] = [false, true].map(|differs| {
                let (machine, goals) = miter(differs);
                assert!(machine.cone(&goals).0.graph.size() > LARGE);
                abc.solve(&machine, &goals, engine, Deadline::NEVER).unwrap()
            });
            assert!(matches!((same, other), (Answer::Never, Answer::Reached(_))));
        }
    }
}
