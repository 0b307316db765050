//! Makes the ports the links of members, and puts those in groups.

use flitforge_models::{Neighbour, program_group, program_member, program_neighbour};
use flitforge_spec::registers::Window;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom, index};

use super::Addressing;
use crate::bench::Bench;
use crate::pins::{has_bit, set_bits};
use crate::random::Random;
use crate::verdict::Checked;

const GROUPS_IN_USE: usize = 8;

/// Which member each port leads to. A set of members has bit `m` for member `m`.
pub struct Membership {
    /// By port.
    members: Vec<usize>,
}

impl Membership {
    /// Member `p` at port `p`, as a fabric manager would have it.
    pub fn program_in_order(bench: &mut Bench, addressing: &Addressing) -> Checked<Self> {
        Self::one_link_each(bench, addressing, Vec::from_iter(0..bench.ports()))
    }

    /// A member at each port, numbered at random, so that the order of members is not that of ports.
    pub fn program(
        bench: &mut Bench,
        random: &mut Random,
        addressing: &Addressing,
    ) -> Checked<Self> {
        let mut members = Vec::from_iter(0..bench.ports());
        members.shuffle(random);
        Self::one_link_each(bench, addressing, members)
    }

    /// Shares the list entries of `addressing`, since the list may have no others.
    fn one_link_each(
        bench: &mut Bench,
        addressing: &Addressing,
        members: Vec<usize>,
    ) -> Checked<Self> {
        for (port, &member) in members.iter().enumerate() {
            link_member(bench, member, addressing.entry(port), &[port])?;
        }
        Ok(Self { members })
    }

    /// `count` members, among whom the ports are dealt out at random. It overwrites the port list.
    pub fn program_shared(bench: &mut Bench, random: &mut Random, count: usize) -> Checked<Self> {
        let mut numbers = Vec::from_iter(0..bench.ports());
        numbers.shuffle(random);
        let mut members = numbers[..count].to_vec();
        members.resize_with(bench.ports(), || numbers[random.random_range(0..count)]);
        members.shuffle(random);
        let (membership, mut first) = (Self { members }, 0);
        for &member in &numbers[..count] {
            let links = membership.links(member);
            link_member(bench, member, first, &links)?;
            first += links.len();
        }
        Ok(membership)
    }

    /// The member that `port` leads to.
    pub fn member_at(&self, port: usize) -> usize {
        self.members[port]
    }

    /// The ports that lead to `member`.
    pub fn links(&self, member: usize) -> Vec<usize> {
        (0..self.members.len()).filter(|&port| self.members[port] == member).collect()
    }

    /// Any link of the member that `port` leads to.
    pub fn any_twin_of(&self, random: &mut Random, port: usize) -> usize {
        *self.links(self.members[port]).choose(random).expect("`port` is one")
    }

    /// The set of all members.
    pub fn everyone(&self) -> u128 {
        self.members.iter().fold(0, |set, member| set | 1 << member)
    }

    /// Some members: now and then all, and often few.
    pub fn some(&self, random: &mut Random) -> u128 {
        let share = [1.0, 0.5, 0.5, 0.1, 0.1, 0.0][random.random_range(0..6)];
        let one = self.members[random.random_range(0..self.members.len())];
        let others = set_bits(self.everyone()).filter(|_| random.random_bool(share));
        others.fold(1 << one, |set, member| set | 1 << member)
    }

    /// The members that `ports` lead to.
    pub fn members_at(&self, ports: u128) -> u128 {
        set_bits(ports).fold(0, |members, port| members | 1 << self.members[port])
    }

    /// The ports that lead to `members`.
    pub fn ports_of(&self, members: u128) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(move |&port| has_bit(members, self.members[port]))
    }
}

/// Makes `links` lead to the endpoint `member`, through the list entries from `first` on.
pub fn link_member(bench: &mut Bench, member: usize, first: usize, links: &[usize]) -> Checked {
    bench.program(|bus| {
        program_member(bus, Window::AllPorts, member, first, links)?;
        let neighbour = Some(Neighbour::Endpoint(member));
        links.iter().try_for_each(|&port| program_neighbour(bus, port, neighbour))
    })
}

/// Gives `group` these `members` at every port.
pub fn set_group(bench: &mut Bench, group: usize, members: u128) -> Checked {
    bench.program(|bus| program_group(bus, Window::AllPorts, group, members))
}

/// A few groups that overlap, scattered over the table. The first has every member.
pub struct Groups(Vec<(usize, u128)>);

impl Groups {
    /// Programs up to eight.
    pub fn program(bench: &mut Bench, random: &mut Random, members: &Membership) -> Checked<Self> {
        let table = bench.config.groups();
        let mut groups = Vec::new();
        for group in index::sample(random, table, table.min(GROUPS_IN_USE)) {
            let set = if groups.is_empty() { members.everyone() } else { members.some(random) };
            set_group(bench, group, set)?;
            groups.push((group, set));
        }
        Ok(Self(groups))
    }

    /// Programs only `group`.
    pub fn program_one(bench: &mut Bench, group: usize, members: u128) -> Checked<Self> {
        set_group(bench, group, members).map(|()| Self(vec![(group, members)]))
    }

    /// Their numbers.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|each| each.0)
    }

    /// The number of the first.
    pub fn whole_chip(&self) -> usize {
        self.0[0].0
    }

    /// That of any.
    pub fn any(&self, random: &mut Random) -> usize {
        self.0.choose(random).expect("a chip with groups has one").0
    }

    /// The members that `group` was given here.
    pub fn members_of(&self, group: usize) -> u128 {
        self.0.iter().find(|each| each.0 == group).map_or(0, |each| each.1)
    }
}
