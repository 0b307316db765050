//! The kinds of memory into which software can inject errors.

use crate::codes::codes;

codes! {
    /// The RAMs of one port that have the same job. `docs/ecc.md` says what an error in each does.
    Memory {
        /// The flits in its input buffers.
        Inputs = 1 "inputs",
        /// The pointers that make queues of those.
        Queues = 2 "queues",
        /// The flits that wait to leave, also the responses that it has merged.
        Outputs = 3 "outputs",
        /// The flits that its link has accepted.
        Received = 4 "received",
        /// The flits that its link may have to send again.
        Replay = 5 "replay",
        /// The tables that software fills.
        Tables = 6 "tables",
        /// Its TLB.
        Tlb = 7 "tlb",
        /// The answers to its load-reduces, and their running totals.
        Answers = 8 "answers",
        /// What it notes about its group requests.
        Records = 9 "records",
        /// Its refusals, and its answers to returned requests.
        Refusals = 10 "refusals",
    }
}
