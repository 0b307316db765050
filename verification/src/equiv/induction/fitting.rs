//! The strongest relation of a few simple forms that all samples fit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::derivations::Derivations;
use super::hypothesis::{Company, Hypothesis, Link};
use super::problem::Induction;
use super::samples::{Origin, Samples};
use super::tables;

impl Hypothesis {
    pub fn fitting(
        induction: &Induction,
        partners: &[Option<usize>],
        samples: &Samples,
        derivations: &mut Derivations,
    ) -> Self {
        let ([gold, gate], zero) = (&induction.miter.rails, samples.zero());
        let mut unknowns = vec![None; zero + 1];
        for rails in gold {
            unknowns[rails.value] =
                rails.unknown.filter(|&it| samples.of(it).iter().any(|&word| word != 0));
        }
        let skips = induction.is_modest.then_some(Origin::Guess);
        let partners = Vec::from_iter(gold.iter().zip(partners).map(|(rails, partner)| {
            let latch = gate[(*partner)?].value;
            Some(Link {
                latch,
                inverts: samples.relation(
                    rails.value,
                    rails.unknown.unwrap_or(zero),
                    latch,
                    skips,
                )?,
            })
        }));

        let (mut links, mut is_trusted) = (vec![None; zero + 1], vec![false; zero + 1]);
        for (rails, &partner) in gold.iter().zip(&partners).filter(|_| induction.is_modest) {
            partner
                .into_iter()
                .for_each(|it| (is_trusted[it.latch], is_trusted[rails.value]) = (true, true));
            links[rails.value] = partner;
        }
        // A link that holds by chance would let a bit of a code change by itself.
        let coded = tables::coded(induction, &partners);
        let (mut classes, mut is_gold_unknown) = (FxHashMap::default(), vec![false; zero + 1]);
        gold.iter().filter_map(|rails| rails.unknown).for_each(|it| is_gold_unknown[it] = true);
        let is_free = |latch: &usize| !is_trusted[*latch] && !coded.contains(latch);
        for latch in (0..=zero).rev().filter(|&latch| unknowns[latch].is_none()).filter(is_free) {
            let inverts = samples.of(latch)[0] & 1 == 1;
            let upright =
                Vec::from_iter(samples.of(latch).iter().map(|&it| if inverts { !it } else { it }));
            // Which gold bits are X together takes long to learn, and seldom matters.
            let first = match is_gold_unknown[latch] {
                true => classes.get(&upright).copied().unwrap_or(Link { latch, inverts }),
                false => *classes.entry(upright).or_insert(Link { latch, inverts }),
            };
            links[latch] = (first.latch != latch)
                .then_some(Link { inverts: inverts != first.inverts, ..first });
        }

        let taken = FxHashSet::from_iter(partners.iter().flatten().map(|partner| partner.latch));
        let mut spare_first = Vec::from_iter(gate.iter().map(|rails| rails.value));
        spare_first.retain(|latch| !coded.contains(latch));
        spare_first.sort_by_key(|latch| taken.contains(latch));
        let mut hypothesis =
            Self { links, is_trusted, unknowns, tables: Vec::new(), derived: Vec::new() };
        for (rails, partner) in gold.iter().zip(&partners).filter(|it| !coded.contains(&it.0.value))
        {
            if let Some(unknown) = hypothesis.unknowns[rails.value] {
                let mut others = [zero].into_iter().chain(spare_first.iter().copied());
                let found = partner.or_else(|| {
                    others.find_map(|latch| {
                        Some(Link {
                            latch,
                            inverts: samples.relation(rails.value, unknown, latch, None)?,
                        })
                    })
                });
                hypothesis.links[rails.value] = found.map(|link| hypothesis.followed(link));
            }
        }

        let mut company = vec![Company::default(); zero + 1];
        let mut sides = vec![None; zero + 1];
        (0..2).for_each(|side| {
            induction.miter.rails[side].iter().for_each(|it| sides[it.value] = Some(side))
        });
        for (latch, side) in sides.into_iter().enumerate() {
            let company = &mut company[hypothesis.source(latch)];
            *match side {
                Some(0) => &mut company.has_gold,
                Some(_) => &mut company.has_gate,
                None => &mut company.has_other,
            } = true;
        }
        let is_partnered = Vec::from_iter(partners.iter().map(Option::is_some));
        hypothesis.tables =
            tables::fitting(induction, samples, &hypothesis, &company, &is_partnered);
        hypothesis.derived = derivations.fitting(samples, &hypothesis, &company);
        hypothesis
    }

    fn followed(&self, link: Link) -> Link {
        self.links[link.latch]
            .map_or(link, |next| Link { inverts: link.inverts != next.inverts, ..next })
    }
}
