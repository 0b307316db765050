//! Chooses mutants, and puts them all into one design.

use flitforge_hdl::faults::Change;
use flitforge_hdl::{Design, PortDirection};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The input whose bits say, at power-up, which mutants are on.
pub const SELECTOR: &str = "mutants";

/// One mutant in so many is in a single instance of its module.
const CONFINED: u32 = 3;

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
    let confine = |mutant| match random.random_ratio(1, CONFINED) {
        true => design.confine(mutant, &mut random),
        false => mutant,
    };
    chosen.into_iter().map(confine).collect()
}

/// `design` with all of `mutants`, and the input [`SELECTOR`].
pub fn instrumented(design: &Design, mutants: &[Change]) -> Design {
    let instances = Vec::from_iter(mutants.iter().map(|mutant| design.instance_of(mutant)));
    let switch = |(number, instance): (usize, &Option<_>)| match instance {
        Some(_) => format!("has_mutant_{number}"),
        None => format!("{}.selected_mutants[{number}]", design.top),
    };
    let switches = Vec::from_iter(instances.iter().enumerate().map(switch));
    let mut all = design.with(mutants.iter().zip(switches.iter().map(|it| Some(it.as_str()))));

    // The top turns each confined one on in its instance, so that all instances still share their code.
    let mut choices = String::new();
    for (number, instance) in instances.iter().enumerate() {
        let (Some(instance), name) = (instance, &switches[number]) else { continue };
        let module = &mut all.files[mutants[number].file].text;
        *module = module.replacen("\n);", &format!("\n);\nreg {name} = 1'b0;"), 1);
        choices += &format!("\ninitial {instance}.{name} = {SELECTOR}[{number}];");
    }

    // Logic that hung on an input would be evaluated once more in every cycle.
    let top = &mut all.files.last_mut().expect("a design has a top").text;
    let range = format!("[{}:0]", mutants.len() - 1);
    let ending = format!(
        ",\ninput wire {range} {SELECTOR}\n);\nreg {range} selected_mutants;\ninitial selected_mutants = {SELECTOR};{choices}"
    );
    *top = top.replacen("\n);", &ending, 1);
    let mut selector = all.ports[0].clone();
    (selector.name, selector.direction, selector.width) =
        (SELECTOR.into(), PortDirection::Input, mutants.len());
    all.ports.push(selector);
    all
}
