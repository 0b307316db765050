//! A home's response can have the same bits as a refusal or a forwarded response, if a sender uses
//! a tag twice or forges one.
//!
//! The first to leave is taken for the other packet, until the home is seen to have gone on.

use super::packets::Twin;
use super::{Expected, Scoreboard, Seen};
use crate::stream::Stream;
use crate::verdict::Checked;

impl Scoreboard {
    pub(super) fn note_twin(&mut self, output: Stream, expected: &Expected, seen: &Seen) {
        if self.groups.responds_next(output.port, &expected.packet) {
            let twin = Twin { expected: expected.clone(), offered: seen.offered };
            self.twins[output.port] = Some(twin);
        }
    }

    /// If `seen` is the response to a later request, the twin was the home's, and the other is still due.
    pub(super) fn reconsider_twin(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        let groups = &self.groups;
        let was_response = |twin: &mut Twin| {
            groups.responds_next(output.port, &twin.expected.packet)
                && groups.responds_later(output.port, seen)
        };
        if let Some(Twin { expected, offered }) = self.twins[output.port].take_if(was_response) {
            let packet = &expected.packet;
            let (header, body, poisoned) = (packet.header(), packet.body(), packet.is_poisoned());
            let response =
                Seen { header, translated: None, body, poisoned, offered, taken: offered };
            self.groups.response(&mut self.books, output, &response, cycle)?;
            self.outputs[output].put_back(expected);
            self.owed[output.class as usize] += 1;
        }
        Ok(())
    }
}
