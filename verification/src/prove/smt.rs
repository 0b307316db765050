//! Holds a combinational harness against definitions in SMT-LIB, with Bitwuzla.
//!
//! Each port of the harness is a bit-vector of its name. The definitions give a Boolean for each
//! property and cover, and for a proof by cases a 16-bit `case`.

use std::fmt::Write;
use std::fs;

use flitforge_eda::{Deadline, EdaError, Program, temporary_folder};

use super::harness::Harness;
use super::report::Finding;
use crate::Error;
use crate::logic::{Lit, Node};

pub struct Theory {
    solver: Program,
    /// The circuit and the definitions.
    text: String,
    ports: String,
    deadline: Deadline,
}

pub enum Solution {
    None,
    /// The values of the ports.
    Found(String),
    Unknown,
}

impl Theory {
    pub fn new(
        solver: Program,
        harness: &Harness,
        definitions: &str,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let Harness { machine, ports, .. } = harness;
        let (cone, bits) = machine.cone(&Vec::from_iter(ports.values().flatten().copied()));
        if !cone.latches.is_empty()
            || !harness.assertions.is_empty()
            || harness.assumed != Lit::TRUE
        {
            return Err(Error::BadInput("a harness for SMT has no state and no checks".into()));
        }
        let term = |lit: Lit| match lit.is_inverted() {
            true => format!("(not n{})", lit.node()),
            false => format!("n{}", lit.node()),
        };
        let mut text = String::from("(set-logic QF_BVFP)\n(set-option :produce-models true)\n");
        for (index, node) in cone.graph.nodes().iter().enumerate() {
            let _ = match *node {
                Node::Variable if index == 0 => writeln!(text, "(define-fun n0 () Bool false)"),
                Node::Variable => writeln!(text, "(declare-const n{index} Bool)"),
                Node::And(a, b) | Node::Xor(a, b) => {
                    let gate = if matches!(node, Node::And(..)) { "and" } else { "xor" };
                    writeln!(text, "(define-fun n{index} () Bool ({gate} {} {}))", term(a), term(b))
                }
            };
        }
        let mut bits = bits.into_iter();
        for (name, port) in ports {
            let word =
                bits.by_ref().take(port.len()).map(|bit| format!("(ite {} #b1 #b0)", term(bit)));
            let word =
                word.reduce(|lower, bit| format!("(concat {bit} {lower})")).unwrap_or_default();
            let _ = writeln!(text, "(define-fun |{name}| () (_ BitVec {}) {word})", port.len());
        }
        let ports = Vec::from_iter(ports.keys().map(|name| format!("|{name}|"))).join(" ");
        Ok(Self { solver, text: text + definitions, ports, deadline })
    }

    /// Values of the ports for which `formula` is true.
    pub fn solve(&self, formula: &str) -> Result<Solution, Error> {
        match self.ask(&format!("(assert {formula})\n(check-sat)"))?.as_deref().map(str::trim) {
            Some("unsat") => Ok(Solution::None),
            Some("sat") => {
                let question =
                    format!("(assert {formula})\n(check-sat)\n(get-value ({}))", self.ports);
                let answer = self.ask(&question)?.unwrap_or_default();
                Ok(Solution::Found(Vec::from_iter(answer.split_whitespace().skip(1)).join(" ")))
            }
            None | Some("unknown") => Ok(Solution::Unknown),
            Some(other) => Err(Error::Tool(format!("Bitwuzla answered: {other}"))),
        }
    }

    /// Each value of `case` below `cases` is solved by itself, and then all the others together.
    pub fn prove(&self, properties: &[&str], cases: usize) -> Result<Finding, Error> {
        let condition = |case| match case {
            _ if cases == 0 => "true".to_owned(),
            case if case < cases => format!("(= case (_ bv{case} 16))"),
            _ => format!("(bvuge case (_ bv{cases} 16))"),
        };
        for case in 0..=cases {
            for property in properties {
                match self.solve(&format!("(and {} (not {property}))", condition(case)))? {
                    Solution::None => {}
                    Solution::Found(values) => {
                        return Ok(Finding::failed(format!("{property} fails for {values}")));
                    }
                    Solution::Unknown if case == 0 => return Ok(Finding::out_of_time()),
                    Solution::Unknown => {
                        return Ok(Finding::Unknown(format!(
                            "cases 0 to {} are proved, and time ran out for those up to {cases}",
                            case - 1
                        )));
                    }
                }
            }
        }
        Ok(Finding::Proved)
    }

    /// `None` at the deadline.
    fn ask(&self, question: &str) -> Result<Option<String>, Error> {
        let scratch = temporary_folder()?;
        let file = scratch.path().join("problem.smt2");
        fs::write(&file, format!("{}\n{question}\n", self.text)).map_err(EdaError::at(&file))?;
        match self.solver.job().arg(&file).run(self.deadline) {
            Err(EdaError::TimedOut { .. }) => Ok(None),
            answer => Ok(Some(answer?)),
        }
    }
}
