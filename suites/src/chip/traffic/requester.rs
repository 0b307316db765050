//! An endpoint that sends random requests, and knows the response that each must get.

use std::borrow::Cow;
use std::collections::HashMap;

use flitforge_models::{Memory, Outcome, Packet, Service, is_group_request};
use flitforge_spec::packet::header::{
    DESTINATION, GROUP, LENGTH, LINE, LINE_OFFSET, MASKED, OPERATION, SOURCE, TAG, TYPE,
};
use flitforge_spec::packet::{DataType, FLIT_BYTES, Header, Kind, LINE_FLITS, Operation};
use flitforge_spec::pages::PageSize;
use flitforge_testbench::Random;
use flitforge_testbench::drivers::Endpoint;
use rand::Rng;

/// Few lines, so that accesses meet, and so that memory does not grow with the run.
const LINES: usize = 2;
const LINES_PER_PAGE: u64 =
    ((1 << PageSize::Small.offset_bits()) / (LINE_FLITS * FLIT_BYTES)) as u64;
const MOST_UNANSWERED: usize = 96;
/// Copies have no set order among unicast requests, so this bit of a line keeps them apart.
const FOR_GROUPS: u64 = 1 << SOURCE.width;

pub struct Requester {
    id: usize,
    /// The lines that this endpoint uses at every target, and that no other does.
    lines: [u64; LINES],
    /// With the response that must come to each request.
    endpoint: Endpoint<Packet>,
    /// By target: what those lines hold once all requests so far have been served, in order.
    shadows: HashMap<u64, Memory>,
}

impl Requester {
    /// With a `page`, a number of 2 MiB, its lines lie within that.
    pub fn new(id: usize, page: Option<u64>, random: &mut Random) -> Self {
        let own_line = |_| {
            let line = (random.random::<u64>() << (SOURCE.width + 1) | id as u64) & LINE.max();
            page.map_or(line, |page| page * LINES_PER_PAGE + line % LINES_PER_PAGE)
        };
        Self {
            id,
            lines: std::array::from_fn(own_line),
            endpoint: Endpoint::default(),
            shadows: HashMap::new(),
        }
    }

    pub fn may_request(&self) -> bool {
        self.endpoint.unanswered().len() < MOST_UNANSWERED
    }

    pub fn is_idle(&self) -> bool {
        self.endpoint.is_idle()
    }

    /// The request of `template`'s shape and data that this endpoint would send: from its ID, to
    /// one of its lines, with a free tag, and zero in the fields that it does not use.
    pub fn adopt(&self, template: &Packet, random: &mut Random) -> Packet {
        let shape = template.header();
        let kind = shape.kind().expect("a template is well formed");
        let mut tags = std::iter::repeat_with(|| random.random_range(0..=TAG.max()));
        let tag = tags.find(|&tag| self.endpoint.is_free(tag)).expect("tags never end");
        let mut header = [DESTINATION, LENGTH, MASKED, LINE_OFFSET]
            .into_iter()
            .fold(Header::new(kind), |header, field| header.with(field, shape.get(field)))
            .with(SOURCE, self.id as u64)
            .with(TAG, tag)
            .with(LINE, self.lines[random.random_range(0..LINES)]);
        if is_group_request(shape) {
            header = (header.with(LINE, header.get(LINE) | FOR_GROUPS))
                .with(GROUP, shape.get(GROUP))
                .with(DESTINATION, 0);
        }
        if matches!(kind, Kind::Atomic | Kind::MulticastAtomic | Kind::LoadReduce) {
            header = header
                .with(OPERATION, random.random_range(0..Operation::ALL.len() as u64))
                .with(TYPE, random.random_range(0..DataType::ALL.len() as u64));
        }
        Packet::new(header, template.body().to_vec()).with_poison(template.is_poisoned())
    }

    /// Notes the response that `request` must get, given what the switch will do with it.
    pub fn expect_response(&mut self, request: &Packet, outcome: Outcome) {
        let header = request.header();
        let response = match outcome {
            Outcome::Refuse(refusal) => Packet::new(refusal, Vec::new()),
            _ => self.shadows.entry(header.get(DESTINATION)).or_default().serve(request),
        };
        self.endpoint.await_response(header, response);
    }

    /// Notes the response that a group request must get from `members`, each a number and an ID.
    pub fn expect_merged_response(
        &mut self,
        request: &Packet,
        mut service: Service,
        members: impl Iterator<Item = (usize, usize)>,
    ) {
        let copy = translated(request);
        for (member, id) in members {
            let answer = self.shadows.entry(id as u64).or_default().serve(&copy);
            assert!(service.take_answer(member, &answer), "member {member} is asked once");
        }
        let response = service.response().expect("every member has answered");
        self.endpoint.await_response(request.header(), response);
    }

    /// Carries out `request` now, and has its response ready in cycle `due`.
    pub fn serve(&mut self, request: &Packet, due: u64) {
        self.endpoint.serve(&translated(request), due);
    }

    pub fn next_response(&mut self, cycle: u64) -> Option<Packet> {
        self.endpoint.responses.take(cycle)
    }

    /// The error describes what should have come in place of `response`.
    pub fn check_response(&mut self, response: &Packet) -> Result<(), String> {
        match self.endpoint.take_response(response)? {
            expected if expected == *response => Ok(()),
            expected => Err(format!("{expected} with data {:x?}", expected.body())),
        }
    }
}

/// Every group's window leads to the same memory, so that groups which overlap leave their members
/// with different data to reduce.
fn translated(request: &Packet) -> Cow<'_, Packet> {
    if !is_group_request(request.header()) {
        return Cow::Borrowed(request);
    }
    let copy = Packet::new(request.header().with(GROUP, 0), request.body().to_vec());
    Cow::Owned(copy.with_poison(request.is_poisoned()))
}

#[cfg(test)]
mod tests {
    use flitforge_testbench::seeded;

    use super::*;

    /// Endpoint 3 writes and then reads; the target gets the two in the given order.
    fn write_then_read(order: [usize; 2]) -> Vec<Result<(), String>> {
        let random = &mut seeded(1, "endpoint");
        let (mut requester, mut target) =
            (Requester::new(3, None, random), Requester::new(5, None, random));
        let header = |kind, tag| Header::new(kind).with(LENGTH, 1).with(TAG, tag);
        let requests = [
            Packet::new(header(Kind::Write, 0), vec![0xda7a]),
            Packet::new(header(Kind::Read, 1), vec![]),
        ];
        requests.iter().for_each(|each| requester.expect_response(each, Outcome::Forward(0)));
        order.into_iter().for_each(|index| target.serve(&requests[index], 10));
        assert_eq!(target.next_response(9), None);
        let responses: Vec<_> = std::iter::from_fn(|| target.next_response(10)).collect();
        (responses.iter().chain(&responses[..1]))
            .map(|each| requester.check_response(each))
            .collect()
    }

    #[test]
    fn a_second_response_is_refused() {
        let twice = Err("no response with this tag".to_owned());
        assert_eq!(write_then_read([0, 1]), [Ok(()), Ok(()), twice]);
    }

    #[test]
    fn a_read_that_overtakes_its_write_is_caught() {
        assert!(write_then_read([1, 0])[0].as_ref().unwrap_err().ends_with("with data [da7a]"));
    }
}
