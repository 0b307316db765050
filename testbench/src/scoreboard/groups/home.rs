//! The group requests of one port.
//!
//! No pin shows when a request takes its slot, or frees it. So an ideal home runs beside the chip's,
//! with the same room and no latency. It takes each step as early as the rules allow, and a chip
//! that is earlier has broken one.

use std::collections::VecDeque;

use flitforge_models::{Packet, Stamp, Switch};
use flitforge_spec::Config;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::{GROUP_SLOTS, LINE_FLITS};
use flitforge_spec::registers::{BOOT, GROUP_TIMEOUT, REDUCTION_LIMIT, Register, Window};

use super::debts::Debts;
use super::request::Request;
use super::stamps::Stamps;
use super::transit::Transit;
use crate::Failure;
use crate::FailureKind::{Overcommitted, Premature, Reordered, WrongStamp};
use crate::failure::Place;
use crate::pins::has_bit;
use crate::scoreboard::books::Books;
use crate::scoreboard::exits::Exits;
use crate::scoreboard::{Delivery, Expected, Seen};
use crate::stream::Stream;
use crate::verdict::Checked;

pub(super) struct Home {
    port: usize,
    lines: usize,
    most_reductions: usize,
    timeout: Option<u64>,
    /// Oldest first, until their copies and their response have left.
    pub requests: VecDeque<Request>,
    /// How many of them have their response; the ideal home has finished; and it has started.
    pub responded: usize,
    pub finished: usize,
    started: usize,
    /// The next request is known not to fit.
    is_full: bool,
    latest_response: u64,
    pub stamps: Stamps,
    pub debts: Debts,
}

impl Home {
    pub fn new(port: usize, config: &Config, model: &Switch) -> Self {
        let mut home = Self {
            port,
            lines: config.reduction_lines(),
            most_reductions: GROUP_SLOTS,
            timeout: None,
            requests: VecDeque::new(),
            responded: 0,
            finished: 0,
            started: 0,
            is_full: false,
            latest_response: 0,
            stamps: Stamps::new(port),
            debts: Debts::default(),
        };
        home.read_settings(model);
        home
    }

    pub fn read_settings(&mut self, model: &Switch) {
        let window = Window::Port(self.port as u8);
        let limit =
            |register: Register| model.peek(register.address(window, 0)).filter(|&limit| limit > 0);
        self.timeout = limit(GROUP_TIMEOUT).map(u64::from);
        self.most_reductions = limit(REDUCTION_LIMIT).map_or(GROUP_SLOTS, |limit| limit as usize);
        self.stamps.set_boot(limit(BOOT).unwrap_or(0));
    }

    pub fn push(&mut self, request: Request) {
        self.requests.push_back(request);
    }

    pub fn may_see(&mut self, model: &Switch) -> Checked {
        self.is_full = false;
        self.requests.iter_mut().try_for_each(|request| request.may_see(model))
    }

    /// The request that an answer with `stamp` may still join.
    pub fn awaiting(&mut self, stamp: Stamp) -> Option<&mut Request> {
        self.is_full = false;
        self.requests.range_mut(self.responded..self.started).rfind(|r| r.stamp() == Some(stamp))
    }

    pub fn owing(&self, port: usize) -> impl Iterator<Item = &Expected> {
        self.requests
            .iter()
            .filter(move |each| has_bit(each.may_owe(), port))
            .map(|each| &each.asked)
    }

    /// Takes every step that the ideal home can by `cycle`.
    pub fn advance(&mut self, exits: &Exits, cycle: u64) {
        loop {
            if self.responded < self.requests.len() && self.may_have_suspects(cycle) {
                self.spread_suspicion(cycle);
                self.is_full = false;
            }
            let before = (self.finished, self.started);
            self.start_and_finish(exits, cycle);
            if before == (self.finished, self.started) {
                return;
            }
        }
    }

    fn start_and_finish(&mut self, exits: &Exits, cycle: u64) {
        loop {
            if self.finished < self.started && self.may_finish(exits, cycle) {
                (self.finished, self.is_full) = (self.finished + 1, false);
            } else if self.started == self.requests.len() || self.is_full {
                return;
            } else if self.has_room_for(self.started) {
                self.requests[self.started].earliest_start = Some(cycle);
                self.started += 1;
            } else {
                self.is_full = true;
            }
        }
    }

    fn may_finish(&self, exits: &Exits, cycle: u64) -> bool {
        let request = &self.requests[self.finished];
        request.may_be_complete()
            || request.response.is_some()
            || self.deadline(request).is_some_and(|due| due <= cycle)
            || request.may_be_answered_by_returns(exits, cycle)
    }

    /// The first cycle in which `request` may time out.
    pub fn deadline(&self, request: &Request) -> Option<u64> {
        let start = request.earliest_start?;
        self.timeout.map(|timeout| start + timeout).into_iter().chain(request.may_fail_from).min()
    }

    /// A load-reduce may begin without lines, once all earlier ones have theirs.
    fn has_room_for(&self, index: usize) -> bool {
        let holders = self.requests.range(self.finished..=index).filter(|each| each.needs_slot());
        let reductions = holders.clone().filter(|each| each.fewest_lines() > 0).count();
        holders.count() <= GROUP_SLOTS
            && reductions <= self.most_reductions
            && self.lines_before(index) <= self.lines
    }

    /// The lines of the unfinished requests before `end`.
    fn lines_before(&self, end: usize) -> usize {
        let unfinished = self.requests.range(self.finished.min(end)..end).enumerate();
        let holders = unfinished.filter(|(_, each)| each.needs_slot());
        holders.map(|(at, each)| each.lines_held(at == 0)).sum()
    }

    /// Whether the request with `stamp` may have no line yet for the member whose copy goes by `port`.
    pub fn may_lack_line(&self, stamp: Stamp, port: usize) -> bool {
        let mut lines = 0;
        self.requests.iter().any(|each| {
            lines += each.fewest_lines();
            each.stamp() == Some(stamp) && has_bit(each.may_owe(), port) && lines > self.lines
        })
    }

    /// Every answer so far has arrived by `cycle`.
    pub fn note_arrivals(&mut self, cycle: u64) {
        for index in self.responded..self.started {
            let waits_for_earlier = index > self.finished;
            let has_time = self.deadline(&self.requests[index]).is_none_or(|due| cycle < due);
            let answers = &mut self.requests[index].answers;
            answers.work = 0;
            if waits_for_earlier || has_time {
                answers.in_time = answers.members;
            }
        }
    }

    /// Whether the oldest open request may be folding its answers, or waiting for its time-out. That
    /// may count only from when it was last `held_up`.
    pub fn may_be_waiting(&self, held_up: u64, cycle: u64) -> bool {
        let Some(request) = self.requests.get(self.responded) else { return false };
        if request.may_be_complete() {
            let fold = (request.fewest_lines() * LINE_FLITS) as u64;
            return cycle < request.answers.latest.max(self.latest_response) + fold;
        }
        let wait = self.timeout.filter(|_| request.first_copy.is_some());
        let times_out = wait.map(|wait| request.latest_copy.max(held_up) + wait);
        request.must_owe() == 0 && times_out.is_some_and(|due| cycle < due)
    }

    /// `None` unless `seen` is the next copy that `output` is owed from here.
    pub fn take_copy(
        &mut self,
        books: &mut Books,
        output: Stream,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<Option<Delivery>> {
        let Some(index) = self.original_of(books, output.port, seen, cycle) else {
            return Ok(None);
        };
        let (request, stamp) = (&self.requests[index], Stamp::of(seen.header));
        let fail = |kind, expected: String| {
            let actual = format!("{}, offered from cycle {}", seen.to_packet(), seen.offered);
            Err(Failure::new(kind, cycle, Place::Output(output), expected, actual)
                .about(&request.asked)
                .into())
        };
        if seen.offered <= request.asked.entered {
            return fail(Premature, format!("a copy of {}", request.asked));
        }
        let own_lines = request.fewest_lines().min(request.copied.count_ones() as usize + 1);
        if request.earliest_start.is_none_or(|earliest| seen.offered < earliest)
            || (index > self.finished && self.lines_before(index) + own_lines > self.lines)
        {
            let (lines, limit) = (self.lines, self.most_reductions);
            let room = format!("{GROUP_SLOTS} slots, {limit} load-reduces and {lines} lines");
            return fail(Overcommitted, format!("{} to wait: a port has {room}", request.asked));
        }
        if let Some(first) = request.stamp().filter(|&first| first != stamp) {
            return fail(WrongStamp, format!("{first}, as in the first copy of {}", request.asked));
        }

        let request = &mut self.requests[index];
        request.learn_of_copy(output.port, true);
        request.latest_copy = seen.offered;
        let delivery = Delivery::of(seen, &request.asked, output);
        if request.first_copy.is_none() {
            request.first_copy = Some((stamp, seen.offered));
            self.note_first_copy(index);
        }
        self.retire(&books.exits, cycle)?;
        Ok(Some(delivery))
    }

    /// Copies keep their order, so one that passes a request shows that this owes `port` none, or
    /// that its copy was returned.
    fn original_of(
        &mut self,
        books: &mut Books,
        port: usize,
        seen: &Seen,
        cycle: u64,
    ) -> Option<usize> {
        for (index, request) in self.requests.iter_mut().enumerate() {
            if !has_bit(request.may_owe(), port) {
                continue;
            } else if request.is_original_of(seen) {
                return Some(index);
            } else if request.return_copy(books, port, cycle) {
                continue;
            } else if has_bit(request.must_owe(), port) {
                return None;
            }
            request.learn_of_copy(port, false);
        }
        None
    }

    /// `None` if `seen` names none of the requests that wait for their response.
    pub fn take_response(
        &mut self,
        books: &mut Books,
        transit: &mut Transit,
        seen: &Seen,
        cycle: u64,
    ) -> Checked<Option<Delivery>> {
        let output = Stream::response(self.port);
        let mut open = self.requests.range(self.responded..);
        let Some(ahead) = open.position(|request| request.is_named_by(seen)) else {
            return Ok(None);
        };
        let ahead = ahead - self.drop_responses(books, ahead, cycle);
        let oldest = &self.requests[self.responded];
        if ahead > 0 {
            let expected = format!("the response to {}", oldest.asked);
            let actual = format!("{}, which is for a later request", seen.to_packet());
            return Err(Failure::new(Reordered, cycle, Place::Output(output), expected, actual)
                .about(&oldest.asked)
                .into());
        }

        let deadline = self.deadline(oldest);
        self.rule_out_copies(&books.exits);
        let request = &mut self.requests[self.responded];
        request.respond(books, transit, &mut self.debts, deadline, seen, cycle)?;
        let delivery = Delivery::of(seen, &request.asked, output);
        (self.responded, self.latest_response) = (self.responded + 1, cycle);
        self.retire(&books.exits, cycle)?;
        Ok(Some(delivery))
    }

    pub fn responds_next(&self, response: &Packet) -> bool {
        self.requests.get(self.responded).is_some_and(|next| {
            next.asked.packet.header().get(TAG) == response.header().get(TAG)
                && next.services.iter().any(|each| each.response().as_ref() == Some(response))
        })
    }

    pub fn responds_later(&self, seen: &Seen) -> bool {
        let mut open = self.requests.range(self.responded..);
        open.position(|request| request.is_named_by(seen)).is_some_and(|ahead| ahead > 0)
    }

    /// Says whether `seen`, which a cut-off has ended, was the start of a response that is due.
    pub fn cut_short(&mut self, books: &mut Books, seen: &Seen, cycle: u64) -> Checked<bool> {
        let mut open = self.requests.range(self.responded..);
        let Some(ahead) = open.position(|request| request.is_named_by(seen)) else {
            return Ok(false);
        };
        if self.drop_responses(books, ahead, cycle) < ahead {
            return Ok(false);
        }
        self.requests[self.responded].drop_response(books, &mut self.debts, cycle);
        self.responded += 1;
        self.retire(&books.exits, cycle).map(|()| true)
    }

    /// Takes as returned the copies, and as dropped the responses, that may have been and are overdue.
    pub fn write_off(
        &mut self,
        books: &mut Books,
        drained: Option<u8>,
        cycle: u64,
    ) -> Checked<bool> {
        let is_drained = |request: &Request| drained.is_some() && request.asked.tenant == drained;
        let mut any = false;
        for (index, request) in self.requests.iter_mut().enumerate() {
            if is_drained(request) || (drained.is_none() && index < self.started) {
                any |= request.return_copies(books, cycle);
            }
        }
        let is_over = |request: &Request| {
            request.is_complete()
                || request.may_be_shunned()
                || self.deadline(request).is_some_and(|due| due < cycle)
        };
        let ended = (self.requests.range(self.responded..))
            .take_while(|request| is_drained(request) || (drained.is_none() && is_over(request)));
        any |= self.drop_responses(books, ended.count(), cycle) > 0;
        // A request that has its response, and whose copies never came, had none.
        for request in self.requests.range_mut(..self.responded) {
            if (drained.is_none() || is_drained(request)) && request.may_be_shunned() {
                any |= request.may_owe() != 0;
                request.services.retain(|service| service.is_shunned());
            }
        }
        self.retire(&books.exits, cycle).map(|()| any)
    }

    /// Takes up to `most` responses as dropped, as far as a cut-off allows. Returns how many.
    fn drop_responses(&mut self, books: &mut Books, most: usize, cycle: u64) -> usize {
        let dropped = (self.requests.range(self.responded..).take(most))
            .take_while(|request| books.exits.was_cut_off(self.port, request.asked.entered))
            .count();
        for request in self.requests.range_mut(self.responded..).take(dropped) {
            request.drop_response(books, &mut self.debts, cycle);
        }
        self.responded += dropped;
        dropped
    }

    fn retire(&mut self, exits: &Exits, cycle: u64) -> Checked {
        if self.finished < self.responded {
            self.advance(exits, cycle);
        }
        while self.responded > 0 && self.requests[0].may_owe() == 0 {
            self.requests[0].check_defiance(exits, cycle)?;
            self.stamps.check(&self.requests[0], cycle)?;
            self.requests.pop_front();
            for count in [&mut self.responded, &mut self.finished, &mut self.started] {
                *count -= 1;
            }
        }
        Ok(())
    }
}
