//! One proof at one size: its assertions, then its covers, then its mutants.

use std::time::{Duration, Instant};

use flitforge_eda::{Deadline, Program, Sources, Tool, Toolbox};

use super::catalogue::{Catalogue, Method, Proof, Property, Size};
use super::harness::{Harness, labelled};
use super::report::{Finding, Outcome, ProofReport, PropertyReport};
use super::sequential::Prover;
use super::smt::{Solution, Theory};
use super::subject::{self, Subject};
use crate::Error;
use crate::logic::Lit;
use crate::netlist::Reader;
use crate::solve::{Abc, Answer};

/// How long to look for a trace to a cover, or to a mutant's failure.
const SEARCH: Duration = Duration::from_secs(300);

pub struct Attempt<'a> {
    pub toolbox: &'a Toolbox,
    pub yosys: &'a Program,
    pub abc: &'a Abc,
    pub catalogue: &'a Catalogue,
    pub name: &'a str,
    pub proof: &'a Proof,
    pub size: &'a Size,
    pub deadline: Deadline,
}

/// The cycle in which something happens, or what follows if it does not.
type Witness = Result<usize, Finding>;

impl Attempt<'_> {
    pub fn run(&self) -> Result<ProofReport, Error> {
        let started = Instant::now();
        let report = |Property { name, says, .. }: &Property| PropertyReport {
            name: name.clone(),
            says: says.clone(),
            covered_in_cycle: None,
            mutant_failed_in_cycle: None,
        };
        let mut properties = Vec::from_iter(self.proof.properties.iter().map(report));
        let finding = match self.find(&mut properties) {
            Err(error) if error.is_time_out() => Finding::out_of_time(),
            finding => finding?,
        };
        let (result, reason, waves) = match finding {
            Finding::Proved => (Outcome::Proved, None, None),
            Finding::Unknown(why) => (Outcome::Inconclusive, Some(why), None),
            Finding::Failed { why, waves } => (Outcome::Failed, Some(why), waves),
            Finding::Bounded { cycles, obstacle } => {
                let (broken, waves) = obstacle.unzip();
                let why =
                    broken.map_or("time ran out".into(), |at| format!("induction fails at {at}"));
                (Outcome::Bounded, Some(format!("it holds for {cycles} cycles, but {why}")), waves)
            }
        };
        let waves = waves.map(|waves| waves.save(None)).transpose()?;
        let (name, size) = (self.name.to_owned(), self.size.name());
        let seconds = started.elapsed().as_secs_f64();
        Ok(ProofReport { name, size, result, reason, waves, seconds, properties })
    }

    fn find(&self, reports: &mut [PropertyReport]) -> Result<Finding, Error> {
        let subject = self.size.subject.as_ref().unwrap_or(&self.proof.subject);
        let subject = subject::generate(subject, &self.size.set)?;
        let harness = &self.harness_around(&subject)?;
        let finding = self.prove(harness)?;
        if !matches!(finding, Finding::Proved) {
            return Ok(finding);
        }
        for (property, report) in self.proof.properties.iter().zip(reports) {
            match self.cover(harness, &property.cover)? {
                Ok(cycle) => report.covered_in_cycle = Some(cycle),
                Err(finding) => return Ok(finding),
            }
            if std::ptr::eq(self.size, &self.proof.sizes[0]) {
                let mutant =
                    subject.mutated(&property.mutant).and_then(|it| self.harness_around(&it));
                let mutant = mutant.map_err(|error| match error {
                    Error::BadInput(_) | Error::Export(_) => {
                        Error::BadInput(format!("with the mutant of `{}`: {error}", property.name))
                    }
                    error => error,
                })?;
                match self.refute(&mutant, &property.name)? {
                    Ok(cycle) => report.mutant_failed_in_cycle = Some(cycle),
                    Err(finding) => return Ok(finding),
                }
            }
        }
        Ok(Finding::Proved)
    }

    fn harness_around(&self, subject: &Subject) -> Result<Harness, Error> {
        let mut texts = Vec::from_iter(subject.files().map(|file| (&*file.name, &*file.text)));
        for name in &self.proof.harness {
            texts.push((name, self.catalogue.file(name)?));
        }
        let mut sources = Sources::from_texts("harness", texts)?;
        for (name, value) in self.size.macros() {
            sources.add_define(&format!("{name}={value}"))?;
        }
        let reader = Reader { yosys: self.yosys, deadline: self.deadline };
        let circuit = reader.harness(&sources)?.harness("harness");
        Harness::of(
            circuit.map_err(|obstacle| Error::BadInput(format!("{}: {obstacle}", self.name)))?,
        )
    }

    fn prove(&self, harness: &Harness) -> Result<Finding, Error> {
        let names = Vec::from_iter(self.proof.properties.iter().map(|each| each.name.as_str()));
        let missing = names.iter().find(|name| labelled(&harness.assertions, name).is_empty());
        match (&self.proof.method, missing) {
            (Method::Smt(file), _) => self.theory(harness, file)?.prove(&names, self.size.cases),
            (_, Some(name)) => Ok(Finding::failed(format!("no assertion `{name}` is left"))),
            (Method::Induction(depth), _) => self.prover(harness).by_induction(*depth),
            (Method::Pdr, _) => self.prover(harness).by_pdr(),
        }
    }

    fn cover(&self, harness: &Harness, cover: &str) -> Result<Witness, Error> {
        let events = labelled(&harness.covers, cover);
        self.witness(harness, &events, cover, &format!("a trace to the cover `{cover}`"))
    }

    fn refute(&self, mutant: &Harness, property: &str) -> Result<Witness, Error> {
        let events = labelled(&mutant.assertions, property);
        let what = format!("a trace on which the mutant breaks `{property}`");
        self.witness(mutant, &events, &format!("(not {property})"), &what)
    }

    /// Looks for one of `events`, or with SMT for a solution of `formula`.
    fn witness(
        &self,
        harness: &Harness,
        events: &[Lit],
        formula: &str,
        what: &str,
    ) -> Result<Witness, Error> {
        let none = || Err(Finding::failed(format!("there cannot be {what}")));
        let unknown = || Err(Finding::Unknown(format!("time ran out in the search for {what}")));
        Ok(match &self.proof.method {
            Method::Smt(file) => match self.theory(harness, file)?.solve(formula)? {
                Solution::Found(_) => Ok(0),
                Solution::None => none(),
                Solution::Unknown => unknown(),
            },
            _ => match self.prover(harness).search(events, self.deadline.within(SEARCH))? {
                Answer::Reached(trace) => Ok(trace.inputs.len() - 1),
                Answer::Never => none(),
                Answer::Unknown => unknown(),
            },
        })
    }

    fn prover<'h>(&'h self, harness: &'h Harness) -> Prover<'h> {
        Prover { abc: self.abc, harness, deadline: self.deadline }
    }

    fn theory(&self, harness: &Harness, file: &str) -> Result<Theory, Error> {
        let mut definitions = self.catalogue.file(file)?.to_owned();
        for (name, value) in self.size.macros() {
            definitions = definitions.replace(&format!("`{name}`"), value);
        }
        Theory::new(self.toolbox.find(Tool::Bitwuzla)?, harness, &definitions, self.deadline)
    }
}
