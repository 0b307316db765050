//! The legal configurations, and a draw from them in which every two extremes meet.

use std::collections::BTreeSet;

use flitforge_spec::Config;
use flitforge_spec::config::{
    ConfigError, DEPENDENT_KEYS, Draft, KEYS_FOR_EVERY_PORT, keys_and_values,
};
use rand::Rng;
use rand::seq::IndexedRandom;

/// The best of so many random points is the next of the cover.
const CANDIDATES: usize = 2000;
/// In the order of the keys.
const PORTS: usize = 0;
/// The values with which a key turns off those that depend on it.
const OFF: [&str; 2] = ["0", "stream"];

/// The index of a key, and that of one of its values.
type Choice = (usize, usize);
/// In the order of the keys.
pub(super) type Pair = [Choice; 2];
/// The index of each key's value.
pub(super) type Point = Vec<usize>;

pub(super) struct Space(Vec<Key>);

struct Key {
    name: &'static str,
    /// Ascending.
    values: Vec<String>,
    /// The keys that can turn it off.
    needs: Vec<usize>,
}

impl Space {
    /// All chips that have these settings, each `KEY=VALUE`.
    pub fn new(fixed: &[String]) -> Result<Self, ConfigError> {
        let mut keys = Vec::from_iter(keys_and_values().map(|(name, values)| Key {
            name,
            values,
            needs: Vec::new(),
        }));
        let index = |keys: &[Key], name: &str| keys.iter().position(|key| key.name == name);
        for (key, needed) in DEPENDENT_KEYS {
            let [key, needed] = [key, needed].map(|name| index(&keys, name).expect("it is a key"));
            keys[key].needs.push(needed);
        }
        let mut draft = Draft::preset("mini")?;
        for setting in fixed {
            draft = draft.set(setting)?;
            let (name, _) = setting.split_once('=').expect("the draft has taken it");
            let Some(key) = index(&keys, &name.trim().to_lowercase()) else { continue };
            let value = draft.value(keys[key].name);
            for needed in keys[key].needs.clone() {
                narrow(&mut keys[needed].values, |value| !OFF.contains(&value));
            }
            if KEYS_FOR_EVERY_PORT.contains(&keys[key].name) {
                narrow(&mut keys[PORTS].values, |ports| number(ports) <= number(&value));
            }
            keys[key].values = vec![value];
        }
        let space = Self(keys);
        // A draw leaves out the keys that do not count, so it would pass over one that was asked for.
        let greatest =
            space.settings(&(0..space.0.len()).map(|key| space.greatest(key).1).collect());
        Config::from_preset(
            "mini",
            &Vec::from_iter(greatest.iter().chain(fixed).map(String::as_str)),
        )?;
        Ok(space)
    }

    /// First the points that cover all pairs of extremes, those with the fewest ports ahead, and then
    /// any from the whole space.
    pub fn draw<R: Rng>(&self, random: &mut R) -> impl Iterator<Item = Point> {
        let (mut open, mut cover) = (self.pairs(), Vec::new());
        // A chip with the most ports costs as much as a hundred others, so those must be few.
        let most_ports = (PORTS, self.0[PORTS].values.len() - 1);
        while let Some(&pair) = open.iter().find(|pair| pair[0] == most_ports).or(open.first()) {
            let gain = |point: &Point| {
                let new = Vec::from_iter(self.pairs_at(point).filter(|pair| open.contains(pair)));
                (new.iter().filter(|pair| pair[0] == most_ports).count(), new.len())
            };
            let candidates = (0..CANDIDATES).map(|_| self.corner_with(pair, random));
            let best = candidates.max_by_key(gain).expect("there are candidates");
            self.pairs_at(&best).for_each(|pair| _ = open.remove(&pair));
            cover.push(best);
        }
        cover.sort_by_key(|point| point[PORTS]);
        cover.into_iter().chain(std::iter::repeat_with(|| self.anywhere(random)))
    }

    /// Every two extremes that one chip can have.
    pub fn pairs(&self) -> BTreeSet<Pair> {
        let all = Vec::from_iter(
            (0..self.0.len())
                .flat_map(|key| self.extremes(key).into_iter().map(move |value| (key, value))),
        );
        let pairs = all.iter().flat_map(|&first| all.iter().map(move |&second| [first, second]));
        let can_count = |key: usize, other: Choice| {
            let stays_off = |&needed: &usize| {
                self.is_off(if needed == other.0 { other } else { self.greatest(needed) })
            };
            !self.0[key].needs.iter().any(stays_off)
        };
        pairs.filter(|&[a, b]| a.0 < b.0 && can_count(a.0, b) && can_count(b.0, a)).collect()
    }

    /// The pairs that `point` has, be they of extremes or not.
    pub fn pairs_at(&self, point: &Point) -> impl Iterator<Item = Pair> + use<> {
        let choices = Vec::from_iter(self.choices(point));
        let pairs =
            (0..choices.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        pairs.map(move |pair| pair.map(|index| choices[index]))
    }

    /// Each `KEY=VALUE`.
    pub fn settings(&self, point: &Point) -> Vec<String> {
        let ports = &self.0[PORTS].values[point[PORTS]];
        let setting = |(key, value): Choice| {
            let (name, value) = (self.0[key].name, &self.0[key].values[value]);
            let is_too_few = KEYS_FOR_EVERY_PORT.contains(&name) && number(value) < number(ports);
            format!("{name}={}", if is_too_few { ports } else { value })
        };
        self.choices(point).map(setting).collect()
    }

    /// Those of its keys that count.
    fn choices(&self, point: &Point) -> impl Iterator<Item = Choice> {
        let counts = |&(key, _): &Choice| {
            !self.0[key].needs.iter().any(|&needed| self.is_off((needed, point[needed])))
        };
        point.iter().copied().enumerate().filter(counts)
    }

    fn is_off(&self, (key, value): Choice) -> bool {
        self.0.iter().any(|other| other.needs.contains(&key))
            && OFF.contains(&self.0[key].values[value].as_str())
    }

    fn greatest(&self, key: usize) -> Choice {
        (key, self.0[key].values.len() - 1)
    }

    /// The least and the greatest, and the least with which a feature is on.
    fn extremes(&self, key: usize) -> Vec<usize> {
        let last = self.greatest(key).1;
        let mut extremes = vec![0, usize::from(self.is_off((key, 0))).min(last), last];
        extremes.dedup();
        extremes
    }

    fn corner_with(&self, pair: Pair, random: &mut impl Rng) -> Point {
        loop {
            let extreme = |key| *self.extremes(key).choose(random).expect("a key has a value");
            let mut point = Point::from_iter((0..self.0.len()).map(extreme));
            point[PORTS] = 0;
            pair.into_iter().for_each(|(key, value)| point[key] = value);
            if self.pairs_at(&point).any(|each| each == pair) {
                return point;
            }
        }
    }

    /// Each order of magnitude of a value is as likely as another. Many ports are rarer still.
    fn anywhere(&self, random: &mut impl Rng) -> Point {
        let value = |(key, Key { values, .. }): (usize, &Key)| {
            let (end, share) = (values.len() as f64 + 1.0, random.random::<f64>());
            let place = match key {
                PORTS => 1.0 / (1.0 - share * (1.0 - 1.0 / end)),
                _ if values.len() == 2 => 1.0 + 2.0 * share,
                _ => end.powf(share),
            };
            (place as usize).min(values.len()) - 1
        };
        self.0.iter().enumerate().map(value).collect()
    }
}

fn number(text: &str) -> usize {
    text.parse().unwrap_or_default()
}

/// If nothing would be left, the settings contradict each other, and the configuration will say how.
fn narrow(values: &mut Vec<String>, keeps: impl Fn(&str) -> bool) {
    if values.iter().any(|value| keeps(value)) {
        values.retain(|value| keeps(value));
    }
}

#[cfg(test)]
mod tests {
    use flitforge_testbench::seeded;

    use super::*;

    fn drawn(fixed: &[&str], count: usize) -> Vec<Vec<String>> {
        let space = Space::new(&Vec::from_iter(fixed.iter().map(|it| it.to_string()))).unwrap();
        let all = Vec::from_iter(
            space.draw(&mut seeded(1, "test")).take(count).map(|point| space.settings(&point)),
        );
        for settings in &all {
            Config::from_preset("mini", &Vec::from_iter(settings.iter().map(String::as_str)))
                .unwrap();
        }
        all
    }

    #[test]
    fn every_two_extremes_meet_in_a_few_legal_chips_of_which_few_are_large() {
        let extremes = "ports=2 ports=128 port_interface=stream port_interface=link cable_delay=0 \
            cable_delay=900 fec=true fec=false request_buffer_flits=17 request_buffer_flits=65536 \
            output_buffer_flits=65536 endpoints=1024 groups=0 groups=1 groups=1024 reduction_room=8 \
            tenants=0 tenants=1 tenants=256 tlb_ways=0 tlb_ways=8 tlb_sets=1 tlb_sets=1024 ecc=true";
        let all = drawn(&[], 500);
        let meet = |a: &str, b: &str| {
            all[..30].iter().any(|chip| [a, b].iter().all(|it| chip.contains(&it.to_string())))
        };
        for a in extremes.split(' ') {
            for b in extremes.split(' ') {
                let clashes = |a: &str, b: &str| {
                    let [(key, value), (other, _)] = [a, b].map(|it| it.split_once('=').unwrap());
                    key == other && a != b
                        || OFF.contains(&value) && DEPENDENT_KEYS.contains(&(other, key))
                };
                assert_eq!(meet(a, b), !clashes(a, b) && !clashes(b, a), "{a} and {b}");
            }
        }
        assert!(all[..30].iter().filter(|chip| chip[PORTS] == "ports=128").count() <= 5);
        assert!(BTreeSet::from_iter(all.iter().map(|chip| &chip[PORTS])).len() > 20);
    }

    #[test]
    fn a_fixed_key_holds_in_every_chip() {
        for chip in drawn(&["TLB_sets = 4", "endpoints=8", "groups=0"], 60) {
            for setting in ["tlb_sets=4", "endpoints=8", "groups=0"] {
                assert!(chip.contains(&setting.into()), "{chip:?}");
            }
        }
    }
}
