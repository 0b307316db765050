//! What came of a comparison.

use std::fmt;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

/// With more, the inputs are only in the waves.
const MOST_SHOWN_INPUTS: usize = 12;

/// The result of a comparison. It serialises to the JSON of `equiv`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Equivalent`].
    pub passed: bool,
    /// The answer.
    pub verdict: Verdict,
    /// Why it is inconclusive, if it is.
    pub reason: Option<String>,
    /// How they differ. An inconclusive report may have one too, which another change may make up for.
    pub difference: Option<Difference>,
    /// Where a simulator and a synthesis tool part, or where an X of the gate side comes from.
    pub disagreements: Vec<Disagreement>,
    /// The gold modules whose own logic has changed, and is not shown to do the same.
    pub changed: Vec<String>,
    /// The input that was taken as the reset, with `!` before it if it is active low.
    pub reset: Option<String>,
    /// The macros that were compared at their pins.
    pub black_boxes: Vec<String>,
    /// What the verdict rests on, in sentences.
    pub assumptions: Vec<String>,
    /// Each pair of modules that was compared, with the top one last.
    pub modules: Vec<ModuleReport>,
}

/// Whether two designs are the same at their outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Proved, for every cycle.
    Equivalent,
    /// There is a counterexample.
    Different,
    /// Neither.
    Inconclusive,
}

/// A run from reset on which a module's signal differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The module, by its gold name.
    pub module: String,
    /// One of its outputs, or an input of one of its parts.
    pub signal: String,
    /// From 0. It is a step, unless there is one clock with one edge.
    pub cycle: usize,
    /// The signal on the gold side.
    pub gold: String,
    /// The signal on the gate side.
    pub gate: String,
    /// The module's inputs in that cycle.
    pub inputs: IndexMap<String, String>,
    /// Whether the run is one of the whole design. Otherwise the module's surroundings were free.
    pub reaches_top: bool,
    /// The run, as a VCD file.
    pub waves: PathBuf,
}

/// A line that tools may take in different ways.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// `gold` or `gate`.
    pub side: &'static str,
    /// As `file:line`.
    pub place: String,
    /// What is there.
    pub cause: String,
}

/// One pair of modules.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModuleReport {
    /// Its name on the gold side.
    pub gold: String,
    /// Its name on the gate side.
    pub gate: String,
    /// What was found of the two by themselves.
    pub verdict: Verdict,
    /// How they were proved equivalent.
    pub method: Option<Method>,
}

/// How two modules were proved equivalent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// They come to the same gates, whatever their names.
    Identical,
    /// A solver compared the logic between matched registers.
    Combinational,
    /// A solver compared their runs from power-up.
    Sequential,
    /// They are RAMs, and both do all that the chip asks of one.
    Contract,
}

impl Report {
    /// Takes back a verdict of `equivalent`.
    pub(super) fn doubt(&mut self, reason: String) {
        if self.passed {
            (self.passed, self.verdict, self.reason) = (false, Verdict::Inconclusive, Some(reason));
        }
    }

    pub(super) fn inconclusive(reason: String) -> Self {
        let (difference, changed, assumptions, modules) = Default::default();
        let (disagreements, reset, black_boxes) = Default::default();
        let (passed, verdict, reason) = (false, Verdict::Inconclusive, Some(reason));
        Self {
            passed,
            verdict,
            reason,
            difference,
            disagreements,
            changed,
            reset,
            black_boxes,
            assumptions,
            modules,
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { module, signal, cycle, gold, gate, inputs, waves, .. } = self;
        writeln!(f, "module    {module}\nsignal    {signal}, in cycle {cycle}")?;
        writeln!(f, "gold      {gold}\ngate      {gate}")?;
        if inputs.len() <= MOST_SHOWN_INPUTS {
            inputs
                .iter()
                .try_for_each(|(name, value)| writeln!(f, "input     {name} = {value}"))?;
        }
        if !self.reaches_top {
            writeln!(
                f,
                "scope     this module, with its surroundings free; no run of the whole design was found"
            )?;
        }
        writeln!(f, "waves     {}", waves.display())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(ModuleReport { gold, gate, .. }) = self.modules.last() {
            let count = |method| self.modules.iter().filter(|each| each.method == method).count();
            writeln!(f, "compared  every output of {gold} (gold) and {gate} (gate)")?;
            writeln!(
                f,
                "modules   {} identical, {} equal between registers, {} equal from reset, {} not by themselves",
                count(Some(Method::Identical)),
                count(Some(Method::Combinational)),
                count(Some(Method::Sequential)) + count(Some(Method::Contract)),
                count(None),
            )?;
        }
        self.black_boxes.iter().try_for_each(|name| writeln!(f, "black box {name}"))?;
        self.assumptions.iter().try_for_each(|each| writeln!(f, "assumed   {each}"))?;
        self.changed.iter().try_for_each(|module| writeln!(f, "changed   {module}"))?;
        self.difference.iter().try_for_each(|difference| write!(f, "{difference}"))?;
        for Disagreement { side, place, cause } in &self.disagreements {
            writeln!(f, "line      {place} ({side}): {cause}")?;
        }
        match (self.verdict, &self.reason) {
            (Verdict::Equivalent, _) => write!(f, "\nequivalent"),
            (Verdict::Different, _) => write!(f, "\ndifferent"),
            (_, reason) => write!(f, "\ninconclusive: {}", reason.as_deref().unwrap_or_default()),
        }
    }
}
