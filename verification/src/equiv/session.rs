//! One comparison, from the files to the report.

use std::path::PathBuf;
use std::sync::Arc;
use std::{panic, thread};

use flitforge_eda::{Deadline, EdaError, Tool, Toolbox};

use super::agreement::{Doubt, Inquiry};
use super::comparison::Comparison;
use super::contract::{Rams, Shape};
use super::input::{Design, Loader, align};
use super::model::Reset;
use super::outcome::Outcome;
use super::runs::PowerUp;
use super::{Disagreement, Options, Reading, Report, Verdict, conclusion};
use crate::Error;
use crate::liberty::Library;
use crate::netlist::{Boxes, Circuit, Netlist, Semantics, View};
use crate::solve::Abc;
use crate::verilog::{Finding, ModuleOutline};
use crate::waves::Waves;

/// A long chain of `else if` nests that deep.
pub(super) const STACK_BYTES: usize = 512 << 20;

/// Larger circuits are out of the solvers' reach.
const MOST_GATES: usize = 6_000_000;
const MOST_LINES_NAMED: usize = 8;
const SIDES: [&str; 2] = ["gold", "gate"];

pub fn run(
    paths: &[PathBuf; 2],
    options: &Options,
    deadline: Deadline,
) -> Result<(Report, Option<Waves>), Error> {
    deadline.check("the comparison")?;
    let toolbox = Toolbox::from_env()?;
    let (yosys, library) =
        (&toolbox.find(Tool::Yosys)?, &Arc::new(Library::read(&options.liberty, deadline)?));
    let loader = Loader { yosys, library, options, deadline };
    let simulates = options.reading == Some(Reading::Simulation);
    let semantics = Semantics {
        guards_see_unknown: simulates,
        doubts_writes: !simulates,
        ..Semantics::default()
    };
    let nothing = &Netlist::default();
    let plain = Comparison {
        views: [View { netlist: nothing, semantics }; 2],
        abc: &Abc::find(&toolbox)?,
        reset: None,
        counts_reset_cycle: true,
        power_up: PowerUp::Usual,
        is_of_readings: false,
        rams: &Rams::default(),
        effort: options.effort,
        most_gates: MOST_GATES,
        deadline,
    };
    let load = |side: usize, top: Option<&str>| {
        let mut design = loader.load(&paths[side], top.or(options.top.as_deref()))?;
        let notes = design.seek_second_opinion(plain, SIDES[side])?;
        Ok::<_, Error>((design, notes))
    };
    let [(gold, gold_notes), (gate, gate_notes)] = thread::scope(|scope| {
        let gate = || load(1, options.gate_top.as_deref());
        let gate = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, gate);
        let gate = gate.map_err(EdaError::at(&paths[1]))?;
        let gold = load(0, None);
        Ok::<_, Error>([gold?, gate.join().unwrap_or_else(|it| panic::resume_unwind(it))?])
    })?;
    let mut designs = [gold, gate];
    check_names(&designs, options).map_err(Error::BadInput)?;
    let mut assumptions = align(&mut designs, options).map_err(Error::BadInput)?;
    let (reset, designs) = (reset_of(&designs[0], options).map_err(Error::BadInput)?, &designs);
    assumptions.extend(gold_notes.into_iter().chain(gate_notes));

    // A design with initial values is meant to work without a reset.
    let starts_with_reset = options.after_reset
        || !has_initial_values(
            View { netlist: &designs[0].netlist, semantics },
            &designs[0].top,
            deadline,
        );
    let comparison = Comparison {
        views: designs.each_ref().map(|design| View { netlist: &design.netlist, semantics }),
        reset: reset.as_ref().filter(|_| starts_with_reset),
        counts_reset_cycle: !options.after_reset,
        rams: &rams_of(&designs[0]),
        ..plain
    };
    let top = designs.each_ref().map(|design| design.top.clone());
    let nodes = comparison.run(&top)?;
    let (mut report, waves) = conclusion::report(&comparison, &nodes);
    report.reset = reset.as_ref().map(Reset::to_string);
    assumptions.extend(
        options.reading.map(|it| format!("only the reading of {it:?} counts").to_lowercase()),
    );
    report.assumptions.extend(assumptions);

    if let Some(name) = box_with_two_bodies(designs, &options.black_boxes) {
        report.doubt(format!(
            "the black box `{name}` has another body or other parameters on each side"
        ));
    }
    for (design, side) in designs.iter().zip(SIDES).filter(|(it, _)| it.lacks_second_opinion) {
        if let Some(Finding { place, cause }) = &design.readings.suspect {
            report.doubt(format!("`read_slang` cannot read all of {side}, and `read_verilog` may misread {cause} at {place}"));
        }
    }
    if let Some(reason) = report.reason.as_mut().filter(|_| !designs[0].readings.others.is_empty())
    {
        reason.push_str("; gold has code that tools read differently, so --reading may help");
    }
    let is_explained = report.verdict == Verdict::Inconclusive || !report.disagreements.is_empty();
    for side in (0..2).filter(|_| !is_explained && options.reading != Some(Reading::Synthesis)) {
        let has_unknowns =
            matches!(&nodes[&top].outcome, Outcome::Proved(proof) if proof.keeps_unknowns);
        // With a difference in hand, this can only add a hint.
        let deadline = if report.passed { deadline } else { deadline.within(options.effort / 10) };
        let comparison = Comparison { deadline, ..comparison };
        let inquiry =
            Inquiry { comparison, design: &designs[side], is_gate: side == 1, has_unknowns };
        let Some(Doubt { findings, problem }) =
            inquiry.first_doubt().or_else(|it| if report.passed { Err(it) } else { Ok(None) })?
        else {
            continue;
        };
        let lines = findings.into_iter().take(MOST_LINES_NAMED);
        let lines = Vec::from_iter(lines.map(|it| Disagreement {
            side: SIDES[side],
            place: it.place,
            cause: it.cause,
        }));
        let first =
            lines.first().map(|it| format!(": at {}, {}", it.place, it.cause)).unwrap_or_default();
        report.doubt(format!("{} {problem}{first}; see --reading", SIDES[side]));
        report.disagreements.extend(lines);
    }
    Ok((report, waves))
}

/// A name that neither design has is a mistake, and must not pass for a setting.
fn check_names(designs: &[Design; 2], options: &Options) -> Result<(), String> {
    let is_set = |text: &&String| {
        let mut set = designs.iter().flat_map(|design| &design.parameters);
        set.any(|(name, _)| text.split('=').next().map(str::trim) == Some(name))
    };
    let is_module =
        |name: &&String| designs.iter().any(|it| it.readings.modules.contains_key(*name));
    match (
        options.parameters.iter().find(|it| !is_set(it)),
        options.black_boxes.iter().find(|it| !is_module(it)),
    ) {
        (Some(text), _) => Err(format!("--parameter {text}: neither top has that parameter")),
        (_, Some(name)) => Err(format!("--black-box {name}: neither design has that module")),
        _ => Ok(()),
    }
}

fn reset_of(gold: &Design, options: &Options) -> Result<Option<Reset>, String> {
    let ports = gold.top_module().ports.iter();
    let mut inputs =
        ports.filter(|(_, port)| port.is_input() && port.bits.len() == 1).map(|(name, _)| name);
    match options.reset.as_deref().map(Reset::named) {
        Some(reset) if inputs.any(|name| *name == reset.name) => Ok(Some(reset)),
        Some(reset) => Err(format!("`{}` has no one-bit input `{}`", gold.top, reset.name)),
        None => match Reset::among(inputs) {
            None if options.after_reset => {
                Err("--after-reset needs a reset; name it with --reset".into())
            }
            reset => Ok(reset),
        },
    }
}

/// Of registers that an output depends on, as far as that can be told.
fn has_initial_values(view: View, top: &str, deadline: Deadline) -> bool {
    let is_set =
        |circuit: Circuit| circuit.registers.iter().any(|register| register.initial.is_some());
    view.netlist.has_initial_values()
        && view.circuit(top, &Boxes::default(), MOST_GATES, deadline).ok().is_none_or(is_set)
}

/// The RAMs of which nothing but their contract is asked.
fn rams_of(gold: &Design) -> Rams {
    let names = gold.readings.modules.keys().filter(|name| gold.is_generated || **name == gold.top);
    names
        .filter_map(|name| Some((name.clone(), Shape::of(name, gold.netlist.module(name)?)?)))
        .collect()
}

/// Yosys ignores the body of a black box, but a simulator runs it. The user vouches for those `chosen`.
fn box_with_two_bodies<'a>([gold, gate]: &'a [Design; 2], chosen: &[String]) -> Option<&'a String> {
    let differs = |(name, ours): &(&String, &ModuleOutline)| {
        let theirs = gate.readings.modules.get(*name).and_then(|it| it.hidden_body.as_ref());
        let has_other_body =
            ours.hidden_body.as_ref().zip(theirs).is_some_and(|(ours, theirs)| ours != theirs);
        has_other_body && !chosen.contains(name)
            || gate.readings.modules.get(*name).is_some_and(|it| it.reals != ours.reals)
    };
    gold.readings.modules.iter().find(differs).map(|(name, _)| name)
}
