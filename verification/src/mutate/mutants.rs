//! Chooses mutants, and puts them all into one design.

use flitforge_hdl::faults::Change;
use flitforge_hdl::{Design, PortDirection};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// The input whose bits say, at power-up, which mutants are on.
pub const SELECTOR: &str = "mutants";

/// First one from each module whose name contains `filter`, and then any of theirs alike.
pub fn choose(design: &Design, filter: &str, count: usize, seed: u64) -> Vec<Change> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut firsts, mut others) = (Vec::new(), Vec::new());
    for file in (0..design.files.len()).filter(|&file| design.files[file].name.contains(filter)) {
        let mut mutants = design.mutations(file, &mut random);
        mutants.shuffle(&mut random);
        firsts.extend(mutants.pop());
        others.extend(mutants);
    }
    firsts.shuffle(&mut random);
    others.shuffle(&mut random);
    let mut chosen = Vec::from_iter(firsts.into_iter().chain(others).take(count));
    chosen.sort_by_key(|mutant| mutant.file);
    chosen
}

/// `design` with all of `mutants`, and the input [`SELECTOR`].
pub fn instrumented(design: &Design, mutants: &[Change]) -> Design {
    let switch = |number| format!("{}.selected_mutants[{number}]", design.top);
    let switches = Vec::from_iter((0..mutants.len()).map(switch));
    let mut all = design.with(mutants.iter().zip(switches.iter().map(|it| Some(it.as_str()))));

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
