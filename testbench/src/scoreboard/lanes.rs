//! The queues of one output, laid out for few cache misses.
//!
//! A large chip has ten thousand queues, and the simulator empties the cache in every cycle. So an
//! output's queues are lists in one pool, and a search reads only a row of digests.

use std::iter;

use flitforge_spec::packet::Header;
use slab::Slab;

use super::Expected;
use super::packets::without_page;

type Digest = u16;

pub(super) struct Lanes {
    nodes: Slab<Node>,
    /// By lane: the keys of its first and its last node.
    ends: Vec<Option<(u32, u32)>>,
    /// By lane: of the header of its first packet.
    digests: Vec<Digest>,
}

struct Node {
    expected: Expected,
    next: u32,
    next_digest: Digest,
}

impl Lanes {
    pub fn new(lanes: usize) -> Self {
        Self { nodes: Slab::new(), ends: vec![None; lanes], digests: vec![0; lanes] }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The packets of `lane`, oldest first.
    pub fn iter(&self, lane: usize) -> impl Iterator<Item = &Expected> {
        let mut rest = self.ends[lane];
        iter::from_fn(move || {
            let (first, last) = rest?;
            let node = &self.nodes[first as usize];
            rest = (first != last).then_some((node.next, last));
            Some(&node.expected)
        })
    }

    /// Every lane whose first packet has `header` on any page, and a few others.
    pub fn that_may_begin_with(&self, header: Header) -> impl Iterator<Item = usize> {
        let (wanted, mut from) = (digest(header), 0);
        iter::from_fn(move || {
            from += 1 + self.digests[from..].iter().position(|&digest| digest == wanted)?;
            Some(from - 1)
        })
    }

    pub fn push(&mut self, lane: usize, expected: Expected) {
        let digest = digest(expected.packet.header());
        let key = self.nodes.insert(Node { expected, next: 0, next_digest: 0 }) as u32;
        if let Some((_, last)) = &mut self.ends[lane] {
            let previous = &mut self.nodes[*last as usize];
            (previous.next, previous.next_digest, *last) = (key, digest, key);
        } else {
            (self.ends[lane], self.digests[lane]) = (Some((key, key)), digest);
        }
    }

    pub fn pop(&mut self, lane: usize) -> Option<Expected> {
        let (first, last) = self.ends[lane]?;
        let node = self.nodes.remove(first as usize);
        self.ends[lane] = (first != last).then_some((node.next, last));
        self.digests[lane] = node.next_digest;
        Some(node.expected)
    }
}

fn digest(header: Header) -> Digest {
    let Header(bits) = without_page(header);
    bits.to_le_bytes().as_chunks().0.iter().fold(0, |sum, &pair| sum ^ Digest::from_le_bytes(pair))
}
