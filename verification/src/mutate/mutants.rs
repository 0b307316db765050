//! Chooses mutants, and writes them into the Verilog.

use std::cmp::Reverse;

use flitforge_hdl::{Design, PortDirection};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::operators::{Change, changes};
use super::syntax::{Inputs, Parser};

/// The input whose bits say, at power-up, which mutants are on.
pub const SELECTOR: &str = "mutants";

#[derive(Clone, Debug)]
pub struct Mutant {
    /// Among the design's.
    pub file: usize,
    pub change: Change,
}

/// First one from each module whose name contains `filter`, and then any of theirs alike.
pub fn choose(design: &Design, filter: &str, count: usize, seed: u64) -> Vec<Mutant> {
    let (mut random, mut inputs) = (ChaCha8Rng::seed_from_u64(seed), Inputs::new());
    let (mut firsts, mut others) = (Vec::new(), Vec::new());
    for (file, verilog) in design.files.iter().enumerate() {
        let roots = Parser::new(&verilog.text).roots(&mut inputs);
        let roots = roots.iter().filter(|_| verilog.name.contains(filter));
        let changes = roots.flat_map(|root| changes(&verilog.text, root, &mut random));
        let mut mutants = Vec::from_iter(changes.map(|change| Mutant { file, change }));
        mutants.shuffle(&mut random);
        firsts.extend(mutants.pop());
        others.extend(mutants);
    }
    firsts.shuffle(&mut random);
    others.shuffle(&mut random);
    let mut chosen = Vec::from_iter(firsts.into_iter().chain(others).take(count));
    // An expression comes before those within it.
    chosen.sort_by_key(|Mutant { file, change }| {
        (*file, change.span.start, Reverse(change.span.end))
    });
    chosen
}

impl Mutant {
    /// Its file, with no other mutant.
    pub fn text(&self, design: &Design) -> String {
        let mut text = design.files[self.file].text.clone();
        text.replace_range(self.change.span.clone(), &format!("({})", self.change.new));
        text
    }
}

/// `design` with all of `mutants`, and the input [`SELECTOR`].
pub fn instrumented(design: &Design, mutants: &[Mutant]) -> Design {
    let mut all = design.clone();
    let mut pending = mutants.iter().enumerate().peekable();
    for (file, verilog) in all.files.iter_mut().enumerate() {
        let (old, mut new) = (std::mem::take(&mut verilog.text), String::new());
        let (mut copied, mut open_until) = (0, Vec::new());
        loop {
            let next = pending.next_if(|(_, mutant)| mutant.file == file);
            let start = next.map_or(old.len(), |(_, mutant)| mutant.change.span.start);
            while let Some(end) = open_until.pop_if(|end| *end <= start) {
                new.extend([&old[std::mem::replace(&mut copied, end)..end], "))"]);
            }
            new += &old[std::mem::replace(&mut copied, start)..start];
            let Some((number, Mutant { change, .. })) = next else { break };
            new += &format!("({}.selected_mutants[{number}] ? ({}) : (", design.top, change.new);
            open_until.push(change.span.end);
        }
        verilog.text = new;
    }

    // Logic that hung on an input would be evaluated once more in every cycle.
    let top = &mut all.files.last_mut().expect("a design has a top").text;
    let range = format!("[{}:0]", mutants.len() - 1);
    let ending = format!(
        ",\ninput wire {range} {SELECTOR}\n);\nreg {range} selected_mutants;\ninitial selected_mutants = {SELECTOR};"
    );
    *top = top.replacen("\n);", &ending, 1);
    let mut selector = all.ports[0].clone();
    (selector.name, selector.direction, selector.width) =
        (SELECTOR.into(), PortDirection::Input, mutants.len());
    all.ports.push(selector);
    all
}
