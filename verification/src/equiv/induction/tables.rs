//! The few values that a state machine takes, each with what the other side holds then. That covers
//! any recoding, and tells the solver which states never occur.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hypothesis::{Company, Hypothesis, Link, Table};
use super::problem::Induction;
use super::samples::{Fit, Origin, Samples};
use crate::netlist::{Circuit, Name};

/// Unless there are more registers on the gate side that want explaining.
const MOST_ROWS: usize = 64;

/// The latches of the words that both sides have by name, though no bit has a partner. `partners` is by gold register.
pub fn coded(induction: &Induction, partners: &[Option<Link>]) -> FxHashSet<usize> {
    let ([gold, gate], rails) = (induction.circuits, &induction.miter.rails);
    let taken = FxHashSet::from_iter(partners.iter().flatten().map(|partner| partner.latch));
    let mut spare = FxHashMap::<_, Vec<usize>>::default();
    for (register, rails) in gate.registers.iter().zip(&rails[1]) {
        for name in register.names.iter().filter(|_| !taken.contains(&rails.value)) {
            spare.entry(&name.word).or_default().push(rails.value);
        }
    }
    let is_single = |bits: &Vec<usize>| bits.iter().all(|&bit| partners[bit].is_none());
    let latches = |bits: Vec<usize>| {
        let theirs = gold.registers[bits[0]].names.iter().find_map(|it| spare.get(&it.word))?;
        Some(Vec::from_iter(
            bits.iter().map(|&bit| rails[0][bit].value).chain(theirs.iter().copied()),
        ))
    };
    let words = words(gold).filter(|_| induction.is_modest);
    words.filter(is_single).filter_map(latches).flatten().collect()
}

/// The registers of each.
pub fn words(circuit: &Circuit) -> impl Iterator<Item = Vec<usize>> {
    let mut words = IndexMap::<usize, Vec<usize>>::new();
    for (index, register) in circuit.registers.iter().enumerate() {
        register.word.into_iter().for_each(|word| words.entry(word).or_default().push(index));
    }
    words.into_values()
}

/// At most one table has a latch as a column.
pub fn fitting(
    induction: &Induction,
    samples: &Samples,
    hypothesis: &Hypothesis,
    company: &[Company],
    is_partnered: &[bool],
) -> Vec<Table> {
    let ([gold, gate], rails) = (induction.circuits, &induction.miter.rails);
    let is_orphan = |latch: usize| {
        let Company { has_gold, has_other, .. } = company[latch];
        hypothesis.links[latch].is_none() && !has_gold && !has_other
    };
    let orphans = Vec::from_iter((0..rails[1].len()).filter(|&it| is_orphan(rails[1][it].value)));
    let most_rows = MOST_ROWS.max(orphans.len().min(16 * MOST_ROWS));

    let is_recoded = |bits: &[usize]| {
        bits.iter().any(|&bit| {
            !is_partnered[bit] && hypothesis.source(rails[0][bit].value) != samples.zero()
        })
    };
    let namesakes = |bits: &[usize]| {
        let is_ours =
            |theirs: &Name| gold.registers[bits[0]].names.iter().any(|it| it.word == theirs.word);
        Vec::from_iter(
            orphans.iter().copied().filter(|&it| gate.registers[it].names.iter().any(is_ours)),
        )
    };
    let words = words(gold).map(|bits| (namesakes(&bits), bits));
    let is_wanted = |(namesakes, bits): &(Vec<_>, Vec<_>)| {
        !induction.is_modest || !namesakes.is_empty() || is_recoded(bits)
    };
    let mut words = Vec::from_iter(words.filter(is_wanted));
    words.sort_by_key(|(namesakes, _)| namesakes.is_empty());

    let (mut tables, mut taken) = (Vec::new(), FxHashSet::default());
    for (namesakes, bits) in words {
        let values = Vec::from_iter(bits.iter().map(|&bit| rails[0][bit].value));
        let sources = values.iter().map(|&latch| hypothesis.source(latch));
        let mut columns =
            Vec::from_iter(sources.filter(|it| !company[*it].has_other && !taken.contains(it)));
        columns.sort_unstable();
        columns.dedup();
        let unknowns =
            Vec::from_iter(values.iter().filter_map(|&latch| hypothesis.unknowns[latch]));
        let known = (0..samples.count())
            .map(|at| unknowns.iter().fold(!0, |it, &x| it & !samples.of(x)[at]));
        let (known, cover) = (Vec::from_iter(known), Cover { samples, hypothesis, most_rows });

        let mut rows = Vec::new();
        if columns.len() + namesakes.len() < 2
            || cover.extend(&mut rows, &columns, |at| known[at]).is_none()
        {
            continue;
        }
        // In a word that is seldom known, too much would pass for a function of it.
        let is_evident =
            known.iter().map(|lanes| lanes.count_ones() as usize).sum::<usize>() > 16 * rows.len();
        let candidates = if namesakes.is_empty() && is_recoded(&bits) && is_evident {
            &orphans
        } else {
            &namesakes
        };
        let (own, candidates) = (columns.len(), candidates.iter().map(|&it| rails[1][it].value));
        let candidates = Vec::from_iter(candidates.filter(|it| !taken.contains(it)));
        columns.extend(cover.functions(&rows, &columns, &known, candidates));
        if columns.len() < 2 || columns.len() == own && own < 16 && rows.len() == 1 << own {
            continue;
        }
        let Some(table) = cover.table(columns, &known, unknowns) else { continue };
        taken.extend(table.columns.iter().copied());
        tables.push(table);
    }
    tables
}

struct Cover<'a> {
    samples: &'a Samples,
    hypothesis: &'a Hypothesis,
    most_rows: usize,
}

impl Cover<'_> {
    /// `known` has, by sample, the lanes in which none of `unknowns` is set.
    fn table(&self, columns: Vec<usize>, known: &[u64], unknowns: Vec<usize>) -> Option<Table> {
        let mut rows = Vec::new();
        self.extend(&mut rows, &columns, |at| known[at])?;
        let each = Vec::from_iter(unknowns.iter().map(|&unknown| vec![unknown]));
        let counted = |unless: &[Vec<usize>], at: usize| {
            let all = |set: &Vec<usize>| {
                set.iter().fold(!0, |lanes, &it| lanes & self.samples.of(it)[at])
            };
            unless.iter().fold(!0, |lanes, set| lanes & !all(set))
        };
        // A word that is partly X may only show a row that is yet to be seen, unless a run has had it.
        let fits = |(unless, skips): &(Vec<_>, bool)| {
            let mut samples =
                (0..known.len()).filter(|&at| !skips || self.samples.origins[at] == Origin::Run);
            samples.all(|at| self.uncovered(&rows, &columns, at, counted(unless, at)) == 0)
        };
        let (unless, _) = [(Vec::new(), false), (vec![unknowns.clone()], true), (each, true)]
            .into_iter()
            .find(fits)?;
        self.extend(&mut rows, &columns, |at| counted(&unless, at))?;
        Some(Table { columns, rows, unless, unknowns })
    }

    /// Adds rows until they cover `lanes` of each sample. `None` if that takes too many.
    fn extend(
        &self,
        rows: &mut Vec<Vec<bool>>,
        columns: &[usize],
        lanes: impl Fn(usize) -> u64,
    ) -> Option<()> {
        for at in 0..self.samples.count() {
            let mut open = self.uncovered(rows, columns, at, lanes(at));
            while open != 0 {
                let bit =
                    |&column: &usize| self.samples.of(column)[at] >> open.trailing_zeros() & 1 == 1;
                rows.push(columns.iter().map(bit).collect());
                open &= !self.matching(&rows[rows.len() - 1], columns, at);
                (rows.len() <= self.most_rows).then_some(())?;
            }
        }
        Some(())
    }

    /// Those of `candidates` that have one value in each row.
    fn functions(
        &self,
        rows: &[Vec<bool>],
        columns: &[usize],
        known: &[u64],
        mut candidates: Vec<usize>,
    ) -> Vec<usize> {
        for row in rows {
            let lanes = Vec::from_iter(
                (0..known.len()).map(|at| known[at] & self.matching(row, columns, at)),
            );
            candidates.retain(|&candidate| {
                let mut fit = Fit::default();
                self.samples
                    .of(candidate)
                    .iter()
                    .zip(&lanes)
                    .all(|(&word, &lanes)| fit.allows(word, lanes))
            });
        }
        candidates
    }

    fn uncovered(&self, rows: &[Vec<bool>], columns: &[usize], at: usize, lanes: u64) -> u64 {
        rows.iter().fold(
            lanes,
            |open, row| if open == 0 { 0 } else { open & !self.matching(row, columns, at) },
        )
    }

    fn matching(&self, row: &[bool], columns: &[usize], at: usize) -> u64 {
        columns.iter().zip(row).fold(!0, |lanes, (&column, &bit)| {
            let word = self.samples.of(column)[at];
            let unknown = self.hypothesis.unknowns[column].map_or(0, |it| self.samples.of(it)[at]);
            lanes & (unknown | if bit { word } else { !word })
        })
    }
}
