//! What Yosys's combinational cells compute, and where they give X.

use super::circuit::PASSED_ON;
use super::draft::Draft;
use super::gates::Gates;
use super::operands::{Outcome, constant, resized};
use super::{Bit, Cell, Obstacle, arithmetic};
use crate::logic::{Algebra, Lit, Sum, Words};

impl Draft<'_> {
    pub fn add_operator(&mut self, scope: usize, name: &str, cell: &Cell) -> Result<(), Obstacle> {
        let word = match cell.kind.as_str() {
            "$eqx" => vec![self.is_identical(scope, name, cell)?],
            "$nex" => vec![!self.is_identical(scope, name, cell)?],
            _ => {
                let [a, b, select] = ["A", "B", "S"].map(|port| self.pin(scope, cell, port));
                self.operate(cell, &a?, &b?, &select?).ok_or_else(|| self.refuse_kind(cell))?
            }
        };
        self.drive(scope, cell.bits("Y"), &resized(&word, cell.bits("Y").len(), false))
    }

    fn operate(&mut self, cell: &Cell, a: &[Lit], b: &[Lit], select: &[Lit]) -> Option<Vec<Lit>> {
        let (gates, kind, width) =
            (&mut self.circuit.gates, cell.kind.as_str(), cell.bits("Y").len());
        let (a_signed, b_signed) = (cell.number("A_SIGNED") != 0, cell.number("B_SIGNED") != 0);
        let both = |width| [a, b].map(|word| resized(word, width, a_signed && b_signed));
        let widened = || resized(a, width.max(a.len()), a_signed);
        let bitwise = |gates: &mut Gates, gate: fn(&mut Gates, Lit, Lit) -> Lit| {
            let [a, b] = both(width);
            gates.bitwise(&a, &b, gate)
        };
        Some(match kind {
            "$pos" => widened(),
            "$not" => widened().into_iter().map(|bit| !bit).collect(),
            "$and" => bitwise(gates, Gates::and),
            "$or" => bitwise(gates, Gates::or),
            "$xor" => bitwise(gates, Gates::xor),
            "$xnor" => bitwise(gates, |gates, a, b| !gates.xor(a, b)),
            "$mux" => {
                self.circuit
                    .hints
                    .faults
                    .extend(cell.attributes.get("full_case").map(|_| !select[0]));
                gates.choose(select[0], b, a)
            }
            "$bwmux" => (0..width).map(|bit| gates.mux(select[bit], b[bit], a[bit])).collect(),
            "$bmux" => {
                let halve = |word: Vec<Lit>, &bit| {
                    let (low, high) = word.split_at(word.len() / 2);
                    gates.choose(bit, high, low)
                };
                select.iter().rev().fold(a.to_vec(), halve)
            }
            "$demux" => {
                let places = (0..1 << select.len()).map(|place| constant(place, select.len()));
                let are_picked = Vec::from_iter(places.map(|place| gates.equal(select, &place)));
                let (are_picked, gates) = (self.as_written_to(are_picked), &mut self.circuit.gates);
                let pairs =
                    are_picked.into_iter().flat_map(|it| a.iter().map(move |&bit| (it, bit)));
                pairs.map(|(is_picked, bit)| gates.and(is_picked, bit)).collect()
            }
            "$pmux" => self.one_of(cell, select, b, a),
            "$shr" | "$sshr" | "$shl" | "$sshl" | "$shift" | "$shiftx" => self.shift(cell, a, b),
            _ => match condition(gates, kind, [a, b], both(a.len().max(b.len()))) {
                Some(bit) => vec![bit],
                None => {
                    // One X makes all of the result X, so none is followed through the adders.
                    let [left, right] = [a, b]
                        .map(|word| Vec::from_iter(word.iter().map(|&it| gates.definite(it))));
                    let Outcome { word, fails } = arithmetic::outcome(gates, cell, &left, &right)?;
                    let is_unknown = gates.any_unknown(&[a, b].concat());
                    self.circuit.hints.sums.extend(arithmetic::operator(kind).map(|operator| {
                        Sum {
                            operator,
                            operands: both(width),
                            result: word.iter().copied().map(Some).collect(),
                        }
                    }));
                    let word = self.spoil(word, is_unknown, PASSED_ON);
                    let Some((fails, cause)) = fails else { return Some(word) };
                    let site = self.site(cell.source(), cause);
                    self.circuit.hints.faults.push(fails);
                    self.spoil(word, fails, site)
                }
            },
        })
    }

    /// Whether each word is written, from whether it is addressed. A simulator ignores an address with an X.
    pub fn as_written_to(&mut self, are_addressed: Vec<Lit>) -> Vec<Lit> {
        if !self.view.semantics.branches_see_unknown {
            return are_addressed;
        }
        let gates = &mut self.circuit.gates;
        let is_sure = |bit| {
            let is_unknown = gates.is_unknown(bit);
            gates.and(bit, !is_unknown)
        };
        are_addressed.into_iter().map(is_sure).collect()
    }

    fn spoil(&mut self, word: Vec<Lit>, when: Lit, site: u32) -> Vec<Lit> {
        word.into_iter().map(|bit| self.circuit.gates.spoilt(bit, when, site)).collect()
    }

    /// `===`, or the test of an `if` or a `case`.
    fn is_identical(&mut self, scope: usize, name: &str, cell: &Cell) -> Result<Lit, Obstacle> {
        let (semantics, is_guard) = (self.view.semantics, cell.is_guard(name));
        let sees_unknown =
            if is_guard { semantics.guards_see_unknown } else { semantics.branches_see_unknown };
        let written = || cell.bits("A").iter().chain(cell.bits("B"));
        // Z counts as X: only a wire without a driver can have it.
        if is_guard && !sees_unknown && written().any(Bit::is_neither_level) {
            return Ok(Lit::FALSE);
        }
        let width = cell.bits("A").len().max(cell.bits("B").len());
        let is_signed = cell.number("A_SIGNED") != 0 && cell.number("B_SIGNED") != 0;
        let [a, b] = ["A", "B"].map(|port| {
            let bits = cell
                .bits(port)
                .iter()
                .map(|&it| if it == Bit::Floating { Bit::Unknown } else { it });
            Ok(resized(&self.read(scope, &Vec::from_iter(bits), cell.source())?, width, is_signed))
        });
        let (gates, a, b) = (&mut self.circuit.gates, a?, b?);
        self.subjects.extend(a.iter().chain(&b));
        let same = gates.bitwise(&a, &b, |gates, a, b| {
            let is_equal = !gates.xor(a, b);
            if !sees_unknown {
                return is_equal;
            }
            let are_unknown = [a, b].map(|bit| gates.is_unknown(bit));
            let (either, both) = (gates.any(&are_unknown), gates.all(&are_unknown));
            gates.mux(either, both, is_equal)
        });
        let result = gates.all(&same);
        self.circuit.branches.extend((!is_guard).then_some(result));
        Ok(result)
    }

    /// The case whose bit of `select` is set.
    pub fn one_of(
        &mut self,
        cell: &Cell,
        select: &[Lit],
        cases: &[Lit],
        default: &[Lit],
    ) -> Vec<Lit> {
        let may_overlap = cell.attributes.contains_key("parallel_case");
        let site = self.site(cell.source(), "two arms of a parallel case match at once");
        let gates = &mut self.circuit.gates;
        let (mut has_case, mut overlaps) = (Lit::FALSE, Lit::FALSE);
        for &is_picked in select {
            let again = gates.all(&[may_overlap.into(), has_case, is_picked]);
            (overlaps, has_case) = (gates.or(overlaps, again), gates.or(has_case, is_picked));
        }
        let bit = |(bit, &default)| {
            let values = cases[bit..].iter().step_by(cases.len() / select.len().max(1));
            let terms = gates.bitwise(select, &Vec::from_iter(values.copied()), Gates::and);
            let merged = gates.any(&terms);
            let picked = gates.spoilt(merged, overlaps, site);
            gates.mux(has_case, picked, default)
        };
        let word = default.iter().enumerate().map(bit).collect();
        self.circuit.hints.faults.push(overlaps);
        word
    }

    fn shift(&mut self, cell: &Cell, a: &[Lit], amount: &[Lit]) -> Vec<Lit> {
        let (width, is_signed) = (cell.bits("Y").len(), cell.number("A_SIGNED") != 0);
        let offset = (amount, cell.number("B_SIGNED") != 0);
        let widened = resized(a, width.max(a.len()), is_signed);
        let site =
            (cell.kind == "$shiftx").then(|| self.site(cell.source(), "an index is out of range"));
        let gates = &mut self.circuit.gates;
        let word = match (cell.kind.as_str(), site) {
            (_, Some(site)) => {
                let within = window_at(gates, a, offset, width, Lit::FALSE);
                let beyond = window_at(gates, &vec![Lit::FALSE; a.len()], offset, width, Lit::TRUE);
                self.circuit.hints.faults.extend(&beyond);
                gates
                    .bitwise(&within, &beyond, |gates, bit, beyond| gates.spoilt(bit, beyond, site))
            }
            ("$shift", _) => window_at(gates, &widened, offset, width, Lit::FALSE),
            ("$shl" | "$sshl", _) => {
                let reversed = Vec::from_iter(resized(a, width, is_signed).into_iter().rev());
                gates.window(&reversed, amount, width, Lit::FALSE).into_iter().rev().collect()
            }
            (kind, _) => {
                let sign = a.last().copied().filter(|_| is_signed && kind == "$sshr");
                gates.window(&widened, amount, width, sign.unwrap_or_default())
            }
        };
        let is_unknown = gates.any_unknown(amount);
        self.spoil(word, is_unknown, PASSED_ON)
    }
}

/// `left` and `right` are the operands at one width.
fn condition(
    gates: &mut Gates,
    kind: &str,
    [a, b]: [&[Lit]; 2],
    [left, right]: [Vec<Lit>; 2],
) -> Option<Lit> {
    Some(match kind {
        "$eq" => gates.equal(&left, &right),
        "$ne" => !gates.equal(&left, &right),
        "$reduce_and" => gates.all(a),
        "$reduce_or" | "$reduce_bool" => gates.any(a),
        "$reduce_xor" => gates.parity(a),
        "$reduce_xnor" => !gates.parity(a),
        "$logic_not" => !gates.any(a),
        "$logic_and" | "$logic_or" => {
            let truths = [gates.any(a), gates.any(b)];
            if kind == "$logic_and" { gates.all(&truths) } else { gates.any(&truths) }
        }
        _ => return None,
    })
}

/// A window that may also start below the word.
fn window_at(
    gates: &mut Gates,
    word: &[Lit],
    (offset, is_signed): (&[Lit], bool),
    width: usize,
    fill: Lit,
) -> Vec<Lit> {
    if !is_signed || offset.last() == Some(&Lit::FALSE) {
        return gates.window(word, offset, width, fill);
    }
    // With this much room, an offset that stays negative reads as one beyond the end.
    let bits = offset.len() + (word.len() + 2 * width).ilog2() as usize + 2;
    let (offset, _) = gates.add(&resized(offset, bits, true), &constant(width, bits), Lit::FALSE);
    gates.window(&[&vec![fill; width], word].concat(), &offset, width, fill)
}
