//! An endpoint that takes part in a collective: its memory, and its packets on their way out.

use std::collections::VecDeque;
use std::fmt;

use flitforge_models::Packet;
use flitforge_spec::packet::header::{LENGTH, LINE, SOURCE, STATUS, TAG};
use flitforge_spec::packet::{Class, Flit, GROUP_SLOTS, Header, Kind, Status};
use flitforge_testbench::Bench;
use flitforge_testbench::drivers::Endpoint;

use super::deployment::BUFFER_LINES;
use super::link::Link;

/// A line of the buffer, which is at the same network address in every member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Line(u64);

impl Line {
    /// As many as a port can have group requests under way.
    pub(super) const PER_OWNER: usize = GROUP_SLOTS;
    /// The address bit that sets the scratch lines apart, above the lines of all owners.
    const SCRATCH: u64 = 1 << 16;

    pub(super) fn all_of(owner: usize) -> impl Iterator<Item = Self> {
        (0..Self::PER_OWNER).map(move |index| Self((owner * Self::PER_OWNER + index) as u64))
    }

    /// Translation moves the buffer as a whole, so `request` may be from before or after it.
    pub(super) fn of(request: Header) -> Self {
        Self(request.get(LINE) % BUFFER_LINES)
    }

    pub(super) fn owner(self) -> usize {
        self.in_buffer().0 as usize / Self::PER_OWNER
    }

    /// Where a partial sum for this line is put, so that it does not overwrite an input.
    pub(super) fn in_scratch(self) -> Self {
        Self(self.0 | Self::SCRATCH)
    }

    pub(super) fn in_buffer(self) -> Self {
        Self(self.0 & !Self::SCRATCH)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {:#x}", self.0)
    }
}

pub(super) struct Member {
    port: usize,
    /// Where in its memory the buffer starts.
    first_line: u64,
    chunk_flits: usize,
    endpoint: Endpoint<Header>,
    link: Link,
    unsent: VecDeque<(Header, Vec<Flit>)>,
    free_tags: VecDeque<u64>,
    load_reduces: usize,
}

impl Member {
    pub fn new(bench: &Bench, port: usize, first_line: u64, chunk_flits: usize) -> Self {
        let (endpoint, unsent, load_reduces) = Default::default();
        let (link, free_tags) = (Link::new(bench, port), (0..=TAG.max()).collect());
        Self { port, first_line, chunk_flits, endpoint, link, unsent, free_tags, load_reduces }
    }

    /// Also its endpoint ID, and its number as a member.
    pub fn port(&self) -> usize {
        self.port
    }

    /// How many of its load-reduces have no response yet.
    pub fn load_reduces(&self) -> usize {
        self.load_reduces
    }

    pub fn is_idle(&self) -> bool {
        self.unsent.is_empty() && self.endpoint.is_idle()
    }

    /// The header of this member's request for the chunk in `line`.
    pub fn header(&self, kind: Kind, line: Line) -> Header {
        let header = Header::new(kind).with(SOURCE, self.port as u64);
        header.with(LINE, line.0).with(LENGTH, self.chunk_flits as u64)
    }

    pub fn load(&mut self, line: Line) -> Vec<Flit> {
        self.access(Kind::Read, line, Vec::new()).body().to_vec()
    }

    pub fn store(&mut self, line: Line, data: Vec<Flit>) {
        self.access(Kind::Write, line, data);
    }

    fn access(&mut self, kind: Kind, line: Line, data: Vec<Flit>) -> Packet {
        let physical = self.header(kind, line).with(LINE, self.first_line + line.0);
        self.endpoint.memory.serve(&Packet::new(physical, data))
    }

    /// Queues a request, which gets its tag when it is sent. A load-reduce goes ahead of writes, so that
    /// it is at its home when lines come free.
    pub fn request(&mut self, header: Header, data: Vec<Flit>) {
        let reduces = |header: Header| header.kind() == Some(Kind::LoadReduce);
        self.load_reduces += usize::from(reduces(header));
        let place = self.unsent.partition_point(|&(queued, _)| reduces(queued) || !reduces(header));
        self.unsent.insert(place, (header, data));
    }

    /// Carries out `request` now, and has its answer ready in cycle `due`.
    pub fn serve(&mut self, request: &Packet, due: u64) {
        self.endpoint.serve(request, due);
    }

    /// The request that `response` is a good response to. The error says what should have come.
    pub fn take_response(&mut self, response: &Packet) -> Result<Header, String> {
        let request = self.endpoint.take_response(response)?;
        if response.header().get(STATUS) != Status::Ok.code() || response.is_poisoned() {
            return Err(format!("a good response to {request}"));
        }
        self.free_tags.push_back(request.get(TAG));
        self.load_reduces -= usize::from(request.kind() == Some(Kind::LoadReduce));
        Ok(request)
    }

    /// Call this before every cycle.
    ///
    /// Acknowledgements go first, since they take one cycle and free a slot. Requests come next, to
    /// keep the pipeline full; the window bounds them, so they cannot starve the answers with data.
    pub fn drive(&mut self, bench: &mut Bench) {
        self.link.limit_receiving(bench);
        let may_answer = self.link.can_send(bench, Class::Response);
        let answer = self.endpoint.responses.due(bench.cycle()).filter(|_| may_answer);
        if answer.is_none_or(|answer| answer.flits() > 1)
            && self.link.can_send(bench, Class::Request)
            && let Some(&tag) = self.free_tags.front()
            && let Some((header, data)) = self.unsent.pop_front()
        {
            let header = header.with(TAG, tag);
            self.free_tags.pop_front();
            self.endpoint.await_response(header, header);
            self.link.send(bench, Class::Request, Packet::new(header, data));
        } else if may_answer && let Some(answer) = self.endpoint.responses.take(bench.cycle()) {
            self.link.send(bench, Class::Response, answer);
        }
    }
}
