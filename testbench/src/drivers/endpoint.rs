//! What stands in for a GPU.

use std::collections::BTreeMap;

use flitforge_models::{Memory, Packet};
use flitforge_spec::packet::Header;
use flitforge_spec::packet::header::TAG;

use super::agenda::Agenda;

/// An endpoint, on any number of links. It answers requests from its memory, and pairs the responses
/// that it gets with its own requests.
///
/// `T` is what its owner keeps of a request until then, such as the response that must come.
#[derive(Clone, Debug)]
pub struct Endpoint<T = ()> {
    /// What it serves requests from.
    pub memory: Memory,
    /// Its responses, until they are sent.
    pub responses: Agenda<Packet>,
    /// By tag.
    unanswered: BTreeMap<u64, T>,
}

impl<T> Default for Endpoint<T> {
    fn default() -> Self {
        let (memory, responses, unanswered) = Default::default();
        Self { memory, responses, unanswered }
    }
}

impl<T> Endpoint<T> {
    /// Carries out `request` now, and has its response ready in cycle `due`.
    pub fn serve(&mut self, request: &Packet, due: u64) {
        self.responses.add(due, self.memory.serve(request));
    }

    /// Keeps `note` until the response to its own `request` comes.
    ///
    /// # Panics
    /// If another of its requests still has that tag.
    #[track_caller]
    pub fn await_response(&mut self, request: Header, note: T) {
        let earlier = self.unanswered.insert(request.get(TAG), note);
        assert!(earlier.is_none(), "the tag of {request} is still in use");
    }

    /// The note of the request that `response` answers. The error says what should have come instead.
    pub fn take_response(&mut self, response: &Packet) -> Result<T, &'static str> {
        self.unanswered.remove(&response.header().get(TAG)).ok_or("no response with this tag")
    }

    /// Whether no request with `tag` waits for its response.
    pub fn is_free(&self, tag: u64) -> bool {
        !self.unanswered.contains_key(&tag)
    }

    /// The notes of the requests that do, by their tags.
    pub fn unanswered(&self) -> impl ExactSizeIterator<Item = &T> {
        self.unanswered.values()
    }

    /// Whether it neither awaits a response nor has one to send.
    pub fn is_idle(&self) -> bool {
        self.unanswered.is_empty() && self.responses.is_empty()
    }
}
