//! Judges the response to a group request.

use flitforge_models::Service;
use flitforge_spec::packet::header::DESTINATION;
use flitforge_spec::registers::{Cause, GROUP_TIMEOUTS, STRAY_ANSWERS};

use super::debts::{Debts, Lapse};
use super::request::{Ending, Request, Response};
use super::transit::Transit;
use crate::Failure;
use crate::FailureKind::{self, Premature, WrongResponse, WrongTimeout};
use crate::failure::Place;
use crate::pins::set_bits;
use crate::scoreboard::books::Books;
use crate::scoreboard::packets::first_difference;
use crate::scoreboard::{Expected, Seen};
use crate::stream::Stream;
use crate::verdict::{Checked, Stop};

impl Request {
    /// Ends the request with `seen`, and counts that. It may time out after `deadline`.
    pub fn respond(
        &mut self,
        books: &mut Books,
        transit: &mut Transit,
        debts: &mut Debts,
        deadline: Option<u64>,
        seen: &Seen,
        cycle: u64,
    ) -> Checked {
        let shows_all = self.may_owe() == 0 && self.returned.is_empty();
        self.take_returned_answers(books, seen.header, cycle);
        let explanations =
            self.services.iter().enumerate().filter_map(|(index, service)| {
                Some((index, self.ending(service, deadline, seen)?))
            });
        // Whether a request timed out or was refused for a suspect shows only in its copies.
        let (shunned, others): (Vec<_>, Vec<_>) =
            explanations.partition(|&(index, _)| self.services[index].is_shunned());
        let ((index, ending), or_shunned) = match (&others[..], shunned.first()) {
            (&[], None) => return Err(self.wrong_response(deadline, seen, cycle).into()),
            (&[], Some(&only)) | (&[only], None) => (only, None),
            (&[only], Some(&(shunned, _))) => (only, Some(self.services[shunned].clone())),
            _ => return Err(Stop::Inconclusive("a group response has several explanations")),
        };
        let service = self.services.swap_remove(index);
        if ending == Ending::Merged {
            books.model.finish(&service);
            transit.confirm(self.answers.work);
        } else {
            books.count(service.home(), &GROUP_TIMEOUTS, ending == Ending::TimedOut);
            let is_sure = ending == Ending::TimedOut && or_shunned.is_none();
            let sure = if shows_all && is_sure { service.unanswered() } else { 0 };
            let possible = service.members() & !self.answers.in_time;
            self.lapse(books, debts, [possible, sure], is_sure, seen.offered);
        }
        self.count_strays(books, &service, ending);
        if let Some(cause) = service.cause() {
            let fault = (cause, self.asked.packet.header());
            books.log(service.home(), [fault], self.asked.entered..=seen.offered, true);
        }
        self.services = Vec::from_iter([service].into_iter().chain(or_shunned));
        self.response = Some(Response { offered: seen.offered, ending });
        Ok(())
    }

    fn count_strays(&self, books: &mut Books, service: &Service, ending: Ending) {
        let taken = service.members() & !service.unanswered();
        // An answer that raced the time-out may have come too late. If all came, then one did.
        let raced = if ending == Ending::Merged { 0 } else { taken & !self.answers.in_time };
        let late = u32::from(ending == Ending::TimedOut && service.unanswered() == 0);
        let sure = self.answers.count - taken.count_ones() + late;
        (0..sure).for_each(|_| books.model.drop_stray(service.home()));
        (late..raced.count_ones()).for_each(|_| books.count(service.home(), &STRAY_ANSWERS, false));
    }

    /// It has timed out by `cycle`, or else may have, for want of some of the `possible` members
    /// and of all the `sure` ones.
    pub fn lapse(
        &self,
        books: &mut Books,
        debts: &mut Debts,
        [possible, sure]: [u128; 2],
        is_sure: bool,
        cycle: u64,
    ) {
        let Expected { packet, input, began, entered, tenant, .. } = &self.asked;
        let answered = self.answers.members;
        debts.incur(Lapse { tenant: *tenant, began: *began, possible, sure, answered }, cycle);
        let lowest =
            set_bits(possible).take_while(|&member| member <= sure.trailing_zeros() as usize);
        let naming =
            |member| (Cause::SilentMember, packet.header().with(DESTINATION, member as u64));
        books.log(input.port, lowest.map(naming), *entered..=cycle, is_sure);
    }

    /// `None` if `service` cannot have given `seen`.
    fn ending(&self, service: &Service, deadline: Option<u64>, seen: &Seen) -> Option<Ending> {
        match (self.is_merged_response(service, seen), self.is_timeout(service, deadline, seen)) {
            (true, false) => Some(Ending::Merged),
            (false, true) => Some(Ending::TimedOut),
            (true, true) => Some(Ending::Raced),
            (false, false) => None,
        }
    }

    fn is_merged_response(&self, service: &Service, seen: &Seen) -> bool {
        self.has_all_inputs_before(seen.offered)
            && service.response().is_some_and(|due| seen.has_bits_of(&due))
    }

    fn has_all_inputs_before(&self, cycle: u64) -> bool {
        self.earliest_start.is_some_and(|start| start.max(self.answers.latest) < cycle)
    }

    fn is_timeout(&self, service: &Service, deadline: Option<u64>, seen: &Seen) -> bool {
        deadline.is_some_and(|deadline| deadline < seen.offered)
            && service.members() & !self.answers.in_time != 0
            && seen.has_bits_of(&service.timeout_response())
    }

    fn wrong_response(&self, deadline: Option<u64>, seen: &Seen, cycle: u64) -> Failure {
        let (service, packet) = (&self.services[0], seen.to_packet());
        let fail = |kind: FailureKind, expected: String, remark: String| {
            let place = Place::Output(Stream::response(service.home()));
            let expected = format!("{expected}, for {}", self.asked);
            Failure::new(kind, cycle, place, expected, format!("{packet}{remark}"))
                .about(&self.asked)
        };
        let offered = format!(", offered from cycle {}", seen.offered);
        match service.response() {
            Some(due) if due == packet => {
                let latest = self.answers.latest.max(self.asked.entered);
                fail(Premature, format!("no response until after cycle {latest}"), offered)
            }
            _ if service.refusal().is_none() && packet == service.timeout_response() => {
                let expected = match deadline {
                    None => "no time-out".to_owned(),
                    Some(due) if seen.offered <= due => {
                        format!("no time-out until after cycle {due}")
                    }
                    Some(_) => "no time-out, as every member answered in time".to_owned(),
                };
                fail(WrongTimeout, expected, offered)
            }
            Some(due) => fail(WrongResponse, due.to_string(), first_difference(&due, &packet)),
            None => {
                let missing = Vec::from_iter(set_bits(service.unanswered()));
                fail(Premature, format!("no response until members {missing:?} answer"), offered)
            }
        }
    }
}
