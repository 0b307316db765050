//! Timers and counters that are too narrow show only at the values that a real fabric uses.

pub mod high_counts;
mod link_timers;
pub mod long_waits;
pub mod wide_limits;

use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};

/// A stream that the neighbour holds up.
#[derive(Clone, Copy)]
struct Stall {
    stream: Stream,
    is_input: bool,
}

impl Stall {
    /// Those that `port` has. A link's inputs never stall.
    fn all_at(bench: &Bench, port: usize) -> Vec<Self> {
        let kinds = [false, true].into_iter().filter(|&is_input| !is_input || !bench.has_links());
        let stalls = kinds.flat_map(|is_input| {
            Class::ALL.map(|class| Self { stream: Stream { class, port }, is_input })
        });
        stalls.collect()
    }

    /// Runs until all of `stalls` have just begun. Each port sends to itself.
    fn begin_all(
        bench: &mut Bench,
        random: &mut Random,
        addressing: &Addressing,
        stalls: &[Self],
    ) -> Checked {
        // A link stops with credit for 16 flits left.
        let passing = bench.room_beyond_output().saturating_sub(MAX_PACKET_FLITS - 1);
        let accepted = |bench: &Bench, port: usize| {
            bench.lines.get(port).map_or(0, |it| it.peer.packets_accepted())
        };
        let mut goals = Vec::new();
        for &Self { stream, is_input } in stalls {
            let id = addressing.id(stream.port);
            goals.push((stream.port, accepted(bench, stream.port) + passing as u64));
            bench.sources[stream].stop_after = is_input.then_some(1);
            bench.sinks[stream].stalled = !is_input;
            for flits in vec![1; passing].into_iter().chain([2]) {
                bench.send(
                    stream,
                    packets::sent_by(id, packets::sized(random, stream.class, id, flits)),
                );
            }
        }
        bench.run_until(|bench| goals.iter().all(|&(port, goal)| accepted(bench, port) == goal))
    }

    fn end(self, bench: &mut Bench) {
        (bench.sources[self.stream].stop_after, bench.sinks[self.stream].stalled) = (None, false);
    }
}
