//! The solvers in ABC.

use std::fs;

use flitforge_eda::{Deadline, EdaError, Program, Tool, Toolbox, temporary_folder};

use super::{Answer, aiger};
use crate::Error;
use crate::logic::{Lit, Machine, Trace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// For a machine without latches.
    Sat,
    /// The same, for two circuits that have many equal signals.
    Sweeping,
    /// Looks for a trace, the shortest first. It proves nothing.
    Bounded,
    /// Merges equal signals, retimes, and then tries one prover after another.
    Sequential,
    /// Property-directed reachability.
    Pdr,
}

pub struct Abc {
    program: Program,
    has_kissat: bool,
}

impl Abc {
    pub fn find(toolbox: &Toolbox) -> Result<Self, Error> {
        let program = toolbox.find(Tool::Abc)?;
        let commands = program.job().args(["-s", "-q", "help"]).run(Deadline::NEVER)?;
        Ok(Self { program, has_kissat: commands.contains("&kissat") })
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
            Engine::Sweeping => machine.cone_with_shared_parities(goals),
            _ => machine.cone(goals),
        };
        goals.retain(|&goal| goal != Lit::FALSE);
        if goals.is_empty() {
            return Ok(Answer::Never);
        }
        let engine = match engine {
            Engine::Bounded | Engine::Sequential if machine.latches.is_empty() => Engine::Sweeping,
            Engine::Pdr if machine.latches.is_empty() => Engine::Sat,
            engine => engine,
        };
        if engine != Engine::Sweeping {
            goals = vec![machine.graph.any(&goals)];
        }
        let [first, second] = match engine {
            // Kissat is the fastest, but ABC does not pass on its solution.
            Engine::Sat if self.has_kissat => ["&get; &kissat", "&get; &glucose2"],
            Engine::Sat => ["dsat", "iprove"],
            Engine::Sweeping => ["&get; &cec -m", "orpos; iprove"],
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
