//! Requests, with all that the golden fabric made of them.

use std::collections::VecDeque;

use flitforge_fabric::{Arrival, End};
use flitforge_models::Packet;

/// A request, and what it must bring about.
pub(in crate::fabric) struct Exchange {
    pub from: End,
    pub request: Packet,
    pub arrivals: Vec<Arrival>,
    pub response: Arrival,
}

/// Requests with one tag on one link, of which each waits for the response to the one before.
pub(in crate::fabric) type Chain = VecDeque<Exchange>;

#[derive(Default)]
pub(in crate::fabric) struct Batch {
    /// By GPU: writes to its own memory, which come before any request.
    pub stores: Vec<(usize, Packet)>,
    pub chains: Vec<Chain>,
    /// Those that reach a GPU.
    pub packets: u64,
    /// The requests and copies among them.
    pub deliveries: u64,
}

impl Batch {
    /// The links whose requests their switches refuse.
    pub fn refused_links(&self) -> impl Iterator<Item = End> {
        self.chains.iter().flatten().filter(|each| each.arrivals.is_empty()).map(|each| each.from)
    }
}
