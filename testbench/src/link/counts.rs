//! The counts that a link's ends tell each other, which wrap.

use flitforge_models::link::Checkpoint;
use flitforge_spec::link::{COUNT_BITS, State, Topic};

/// How far the count `to` is on from `from`.
pub(super) fn distance(from: u16, to: u16) -> u16 {
    to.wrapping_sub(from) % (1 << COUNT_BITS)
}

pub(super) fn is_ahead(count: u16, of: u16) -> bool {
    (1..1 << (COUNT_BITS - 1)).contains(&distance(of, count))
}

/// The acknowledgement and the limits that a checkpoint gives.
pub(super) fn feedback(checkpoint: Checkpoint) -> impl Iterator<Item = (Topic, u16)> {
    let all = match checkpoint {
        Checkpoint::Control(word) if word.state == State::Up => {
            let [requests, responses] = word.limits;
            [
                (Topic::Acknowledged, word.acknowledged),
                (Topic::RequestLimit, requests),
                (Topic::ResponseLimit, responses),
            ]
            .map(Some)
        }
        Checkpoint::Control(_) => [None; 3],
        Checkpoint::Header { feedback, .. } => [Some(feedback), None, None],
    };
    all.into_iter().flatten()
}
