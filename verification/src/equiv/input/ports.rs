//! Gives the two tops the same ports.

use super::edit::Edit;
use super::options::setting;
use super::{Design, Options};
use crate::netlist::{Direction, Module, Port, supply_level};

impl Design<'_> {
    fn edit(&mut self, edit: Edit) {
        edit.apply(self.netlist.module_mut(&self.top).expect("`read` has found it"));
        self.edits.push(edit);
    }

    fn port(&self, name: &str) -> Option<&Port> {
        self.top_module().ports.get(name)
    }
}

/// Returns what was assumed for that, in sentences.
pub fn align(designs: &mut [Design; 2], options: &Options) -> Result<Vec<String>, String> {
    for side in 0..2 {
        let joins = joins(designs[1 - side].top_module(), designs[side].top_module());
        let whole = &designs[1 - side];
        let arrays = &whole.readings.modules[&whole.top].rising_arrays;
        let is_joined = |name: &&String| {
            joins.iter().any(|it| matches!(it, Edit::Join(bus, _) if bus == *name))
        };
        if let Some(name) = arrays.iter().find(is_joined) {
            return Err(format!(
                "the array `{name}` is split into bits on one side, and tools number those from either end"
            ));
        }
        joins.into_iter().for_each(|join| designs[side].edit(join));
    }
    let (mut assumptions, mut held, mut is_test_mode) = (Vec::new(), Vec::new(), false);
    for hold in &options.holds {
        let (name, value) = setting(hold)?;
        if held.contains(&name) {
            return Err(format!("--hold {hold}: `{name}` is held twice"));
        }
        held.push(name);
        is_test_mode |= designs[0].port(name).is_none();
        let fits =
            |port: &Port| port.direction != Direction::Output && value.len() <= port.bits.len();
        if !edit_both(designs, name, fits, || Edit::Hold(name.to_owned(), value.clone())) {
            return Err(format!(
                "--hold {hold}: neither top has an input `{name}` that is wide enough"
            ));
        }
        assumptions.push(format!("`{}` is held", hold.replace('=', " = ")));
    }
    for name in &options.ignored {
        if !edit_both(designs, name, |port| !port.is_input(), || Edit::Drop(name.clone())) {
            return Err(format!("--ignore {name}: neither top has such an output"));
        }
        assumptions.push(format!("`{name}` is not compared"));
    }

    let mut shared = Module { ports: designs[1].top_module().ports.clone(), ..Module::default() };
    for (name, port) in designs[1].top_module().ports.clone() {
        let is_extra = designs[0].port(&name).is_none();
        let is_supply = port.bits.len() == 1
            && (port.direction == Direction::Inout || is_extra && port.is_input());
        if let Some(level) = supply_level(&name).filter(|_| is_supply) {
            edit_both(designs, &name, |_| true, || Edit::Hold(name.clone(), vec![level]));
            assumptions.push(format!("the supply `{name}` is {}", u8::from(level)));
        } else if is_extra && is_test_mode && port.direction == Direction::Output {
            designs[1].edit(Edit::Drop(name.clone()));
            assumptions.push(format!("`{name}`, which only the gate side has, is not compared"));
        } else if !(is_extra && is_test_mode) {
            continue;
        }
        shared.ports.shift_remove(&name);
    }

    let (gold, differences) = (
        designs[0].top_module(),
        designs[0].top_module().port_differences(&shared, ["gold", "gate"]),
    );
    if !differences.is_empty() {
        return Err(format!("the top modules have other ports:\n  {}", differences.join("\n  ")));
    } else if gold.ports.values().all(|port| port.is_input()) {
        return Err(format!("`{}` has no output to compare", designs[0].top));
    }
    Ok(assumptions)
}

/// Whether either has such a port.
fn edit_both(
    designs: &mut [Design; 2],
    name: &str,
    fits: impl Fn(&Port) -> bool,
    edit: impl Fn() -> Edit,
) -> bool {
    let owners = designs.iter_mut().filter(|design| design.port(name).is_some_and(&fits));
    owners.map(|design| design.edit(edit())).count() > 0
}

/// For each bus of `whole` that `split` has bit by bit.
fn joins(whole: &Module, split: &Module) -> Vec<Edit> {
    let join = |(name, port): (&String, &Port)| {
        let net = whole.nets.get(name).filter(|_| !split.ports.contains_key(name))?;
        let part = |position| {
            let index = net.index(position);
            let spellings =
                [format!("{name}[{index}]"), format!("{name}_{index}_"), format!("{name}_{index}")];
            let fits = |it: &Port| it.direction == port.direction && it.bits.len() == 1;
            spellings
                .into_iter()
                .find(|it| split.ports.get(it).is_some_and(fits) && !whole.ports.contains_key(it))
        };
        Some(Edit::Join(name.clone(), (0..port.bits.len()).map(part).collect::<Option<_>>()?))
    };
    whole.ports.iter().filter_map(join).collect()
}
