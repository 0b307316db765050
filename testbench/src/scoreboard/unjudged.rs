//! On a link, a packet may wait to be admitted or refused. Its credit shows when it has left the
//! link's buffer, but the last flits to do so still wait if the input is full.

use flitforge_spec::latency;
use flitforge_spec::packet::Class;

use super::{Backlog, Scoreboard};
use crate::stream::Stream;

impl Scoreboard {
    pub fn note_backlog(&mut self, port: usize, backlog: Backlog, cycle: u64) {
        self.backlogs[port] = backlog;
        if self.books.logs.awaits(port) {
            // A fault is logged at its packet's end.
            let oldest = self.oldest_waiting(port, backlog.ends);
            self.books.logs.close(port, oldest, cycle + latency::ADMISSION);
        }
    }

    /// The packets from `port`'s link that began before this have been judged.
    pub(super) fn oldest_unjudged(&self, port: usize) -> Option<u64> {
        self.oldest_waiting(port, self.backlogs[port].headers)
    }

    fn oldest_waiting(&self, port: usize, staged: [Option<u64>; 2]) -> Option<u64> {
        let held_up = Class::ALL.into_iter().filter_map(|class| {
            staged[class as usize]
                .filter(|&began| self.may_hold_earlier(Stream { class, port }, began))
        });
        held_up.chain(self.backlogs[port].buffered).min()
    }

    /// Whether `input` may still hold a packet that began before `cycle`.
    fn may_hold_earlier(&self, input: Stream, cycle: u64) -> bool {
        let unicast = self.in_flight().map(|(_, expected)| expected);
        let returned = self.returns.iter().map(|each| &each.request);
        let mut held = unicast.chain(returned).chain(self.groups.asked());
        (input.class == Class::Response && self.groups.may_hold_answers())
            || held.any(|each| each.input == input && each.began < cycle)
    }
}
