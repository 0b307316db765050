//! Copies that their output returns, and responses that a cut-off drops.

use flitforge_models::{Outcome, Packet, Service, Stamp};
use flitforge_spec::packet::header::STATUS;
use flitforge_spec::packet::stamp::ERA;
use flitforge_spec::packet::{Header, Status};
use flitforge_spec::registers::{
    BOOT, GROUP_TIMEOUTS, REFUSED_REQUESTS, STRAY_ANSWERS, UNDELIVERED_RESPONSES, Window,
};

use super::debts::Debts;
use super::request::{Ending, Request, Response};
use crate::pins::{has_bit, set_bits};
use crate::scoreboard::books::{Books, Fate};
use crate::scoreboard::exits::Exits;

impl Request {
    pub fn may_be_returned_by(&self, exits: &Exits, port: usize, cycle: u64) -> bool {
        exits.may_return(port, self.asked.began)
            && !exits.causes(port, &self.asked, cycle).is_empty()
    }

    /// Whether returned copies may have given it the answers that it lacks.
    pub fn may_be_answered_by_returns(&self, exits: &Exits, cycle: u64) -> bool {
        let unseen = self.may_owe().count_ones() + self.returned.len() as u32;
        self.services
            .iter()
            .any(|service| (1..=unseen).contains(&service.unanswered().count_ones()))
            && set_bits(self.may_owe()).all(|port| self.may_be_returned_by(exits, port, cycle))
    }

    /// Takes the copy for `port` as returned, if there is a cause for that, and says so.
    pub fn return_copy(&mut self, books: &mut Books, port: usize, cycle: u64) -> bool {
        let (home, header) = (self.asked.input.port, self.asked.packet.header());
        let stamps = match self.stamp() {
            Some(stamp) => vec![stamp],
            None => {
                let boot = books.model.peek(BOOT.address(Window::Port(home as u8), 0));
                let first = Stamp::first(home, boot.unwrap_or(0));
                Vec::from_iter((0..=ERA.max()).map(|eras| first.after(eras, 0)))
            }
        };
        let copies = Vec::from_iter(stamps.into_iter().map(|stamp| stamp.on(header)));
        let fates = books.fates(port, &self.asked, &copies, cycle);
        if fates.is_empty() {
            return false;
        }
        let is_sure = has_bit(self.must_owe(), port);
        books.record_return(port, &fates, self.asked.entered..=cycle, is_sure);
        self.copied |= 1 << port;
        if fates.iter().any(|fate| matches!(fate.outcome, Outcome::Answer(_))) {
            match self.response {
                Some(_) => books.count(home, &STRAY_ANSWERS, false),
                None => self.returned.push(fates),
            }
        }
        true
    }

    pub fn return_copies(&mut self, books: &mut Books, cycle: u64) -> bool {
        set_bits(self.may_owe()).fold(false, |any, port| self.return_copy(books, port, cycle) | any)
    }

    /// Its response has `header`. Unless that is a time-out or a refusal, every copy that has not
    /// left was returned. This hands over their answers, with the statuses that best explain it.
    pub fn take_returned_answers(&mut self, books: &mut Books, header: Header, cycle: u64) {
        let code = header.get(STATUS);
        let is_refusal = |service: &Service| service.refusal().map(Status::code) == Some(code);
        if code == Status::Timeout.code() || self.services.iter().any(is_refusal) {
            self.doubt_returned_answers(books);
            return;
        }
        if self.services.iter().any(|service| service.refusal().is_none()) {
            self.services.retain(|service| service.refusal().is_none());
        }
        // Another membership may be complete as it is.
        if !self.may_be_complete() {
            self.return_copies(books, cycle);
        }
        for fates in std::mem::take(&mut self.returned) {
            let answers = fates.into_iter().filter_map(|fate| match fate.outcome {
                Outcome::Answer(member) => Some((member, fate.answer)),
                _ => None,
            });
            let best =
                answers.min_by_key(|(_, answer)| (answer.get(STATUS) != code, answer.get(STATUS)));
            if let Some((member, answer)) = best {
                self.answers.count += 1;
                for service in &mut self.services {
                    let _ = service.take_answer(member, &Packet::new(answer, Vec::new()));
                }
            }
        }
    }

    /// Whether it surely needs no more answers.
    pub fn is_complete(&self) -> bool {
        let is_answer = |fate: &Fate| matches!(fate.outcome, Outcome::Answer(_));
        let returned = self.returned.iter().filter(|fates| fates.iter().all(is_answer)).count();
        self.services.iter().all(|service| service.unanswered().count_ones() as usize <= returned)
    }

    /// A cut-off has dropped its response, so nothing says how it ended.
    pub fn drop_response(&mut self, books: &mut Books, debts: &mut Debts, cycle: u64) {
        let (home, header) = (self.asked.input.port, self.asked.packet.header());
        books.count(home, &UNDELIVERED_RESPONSES, true);
        let causes = Vec::from_iter(self.services.iter().filter_map(Service::cause));
        let is_refused = causes.len() == self.services.len();
        if !causes.is_empty() {
            books.count(home, &REFUSED_REQUESTS, is_refused);
            let faults = causes.into_iter().map(|cause| (cause, header));
            books.log(home, faults, self.asked.entered..=cycle, is_refused);
        }
        if !is_refused {
            books.count(home, &GROUP_TIMEOUTS, false);
            self.lapse(books, debts, [self.may_lack(), 0], false, cycle);
        }
        (0..self.answers.count).for_each(|_| books.count(home, &STRAY_ANSWERS, false));
        self.doubt_returned_answers(books);
        self.response = Some(Response { offered: cycle, ending: Ending::Unseen });
    }

    fn doubt_returned_answers(&mut self, books: &mut Books) {
        let home = self.asked.input.port;
        self.returned.drain(..).for_each(|_| books.count(home, &STRAY_ANSWERS, false));
    }
}
