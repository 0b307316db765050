//! Which part of one design answers to which of the other. A wrong guess only costs time.

use crate::netlist::{Boxes, Cell, Netlist};

/// A module of the gold design, and one of the gate design.
pub type Pair = [String; 2];

/// An instance or a memory on each side.
pub struct Part {
    /// From the two modules that hold them.
    pub paths: [String; 2],
    /// `None` for a memory.
    pub modules: Option<Pair>,
}

type Placed<'a> = (String, &'a Cell);

/// The instances that have a twin with the same ports, and the memories outside those that have one
/// of the same shape.
pub fn parts(netlists: [&Netlist; 2], pair: &Pair) -> Vec<Part> {
    let mut cells = [0, 1].map(|side| parts_of(netlists[side], &pair[side], ""));
    let same_ports = |a: &Placed, b: &Placed| {
        let modules = netlists[0].module(&a.1.kind).zip(netlists[1].module(&b.1.kind));
        modules.is_some_and(|(a, b)| a.port_differences(b, [""; 2]).is_empty())
    };
    let mut parts = take_twins(&mut cells, |a, b| a.0 == b.0 && same_ports(a, b));
    parts.extend(take_twins(&mut cells, |a, b| a.1.kind == b.1.kind && same_ports(a, b)));
    parts.extend(take_twins(&mut cells, same_ports));

    let mut memories =
        [0, 1].map(|side| memories_in(netlists[side], std::mem::take(&mut cells[side])));
    let same_shape = |a: &Placed, b: &Placed| a.1.shape().eq(b.1.shape());
    parts.extend(take_twins(&mut memories, |a, b| a.0 == b.0 && same_shape(a, b)));
    parts.extend(take_twins(&mut memories, same_shape));
    parts
}

fn parts_of<'a>(netlist: &'a Netlist, module: &str, path: &str) -> Vec<Placed<'a>> {
    let is_part = |cell: &Cell| {
        let is_plain_memory =
            cell.is_memory() && cell.number("WR_PORTS") > 0 && !cell.has_racing_writes();
        is_plain_memory || netlist.module(&cell.kind).is_some_and(|part| part.has_body())
    };
    let cells =
        netlist.module(module).into_iter().flat_map(|module| module.cells_in_order(is_part));
    cells.map(|(name, cell)| (format!("{path}{name}"), cell)).collect()
}

fn memories_in<'a>(netlist: &'a Netlist, parts: Vec<Placed<'a>>) -> Vec<Placed<'a>> {
    let open = |(path, cell): Placed<'a>| match cell.is_memory() {
        true => vec![(path, cell)],
        false => memories_in(netlist, parts_of(netlist, &cell.kind, &format!("{path}."))),
    };
    parts.into_iter().flat_map(open).collect()
}

/// The macros outside `boxes` that have a twin, and whether any of those is a guess.
pub fn macros(
    netlists: [&Netlist; 2],
    pair: &Pair,
    boxes: &[Boxes; 2],
) -> (Vec<[String; 2]>, bool) {
    let mut cells = [0, 1].map(|side| macros_in(netlists[side], &pair[side], "", &boxes[side]));
    let is_alike = |a: &Placed, b: &Placed| {
        let parameters = [netlists[0].parameters_of(a.1), netlists[1].parameters_of(b.1)];
        let is_plain =
            |cell: &Cell| cell.parameters.is_empty() && !cell.kind.starts_with("$paramod");
        netlists[0].written_name(&a.1.kind) == netlists[1].written_name(&b.1.kind)
            && match parameters {
                [Some(ours), Some(theirs)] => ours == theirs,
                _ => is_plain(a.1) && is_plain(b.1),
            }
    };
    let letters = |path: &str| path.replace(|c: char| !c.is_alphanumeric(), "");
    let mut twins = take_twins(&mut cells, |a, b| is_alike(a, b) && a.0 == b.0);
    twins.extend(take_twins(&mut cells, |a, b| is_alike(a, b) && letters(&a.0) == letters(&b.0)));
    let is_guess = cells[0].iter().any(|a| cells[1].iter().filter(|b| is_alike(a, b)).count() > 1);
    twins.extend(take_twins(&mut cells, is_alike));
    (twins.into_iter().map(|twin| twin.paths).collect(), is_guess)
}

fn macros_in<'a>(netlist: &'a Netlist, module: &str, path: &str, boxes: &Boxes) -> Vec<Placed<'a>> {
    let has_body = |cell: &Cell| netlist.module(&cell.kind).is_some_and(|part| part.has_body());
    let cells = netlist
        .module(module)
        .into_iter()
        .flat_map(|it| it.cells_in_order(|it| has_body(it) || netlist.is_macro(it)));
    let open = |(name, cell): (&String, &'a Cell)| match format!("{path}{name}") {
        path if boxes.contains_key(&path) => Vec::new(),
        path if has_body(cell) => macros_in(netlist, &cell.kind, &format!("{path}."), boxes),
        path => vec![(path, cell)],
    };
    cells.flat_map(open).collect()
}

/// Gives each of the gold side the first twin that is left.
fn take_twins(
    [gold, gate]: &mut [Vec<Placed>; 2],
    are_twins: impl Fn(&Placed, &Placed) -> bool,
) -> Vec<Part> {
    let mut parts = Vec::new();
    gold.retain(|ours| {
        let twin = gate.iter().position(|theirs| are_twins(ours, theirs)).map(|at| gate.remove(at));
        parts.extend(twin.as_ref().map(|theirs| Part {
            paths: [ours, theirs].map(|(path, _)| path.clone()),
            modules:
                (!ours.1.is_memory()).then(|| [ours, theirs].map(|(_, cell)| cell.kind.clone())),
        }));
        twin.is_none()
    });
    parts
}
