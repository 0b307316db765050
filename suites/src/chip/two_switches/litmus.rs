//! The litmus tests of `docs/ordering.md`. Memory starts at zero, writers write ones, and the last
//! step of each reads some data. What is ordered must never find that stale. What is not must do so
//! in some run, which shows that the runs are able to.

use flitforge_models::Packet;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::{
    DESTINATION, LENGTH, LINE, LINE_OFFSET, OPERATION, SOURCE, STATUS, TAG, TYPE,
};
use flitforge_spec::packet::{DataType, Header, Kind, Operation, Status};
use flitforge_testbench::FailureKind::{Reordered, WrongResponse};
use flitforge_testbench::{Checked, Place, Random, Rig, Stop, Stream};
use rand::Rng;

use self::Step::*;
use super::pair::{Pair, Plug};

/// Runs of one test at a time, each in lines of its own, and the most such batches.
const RUNS: usize = 24;
const BATCHES: usize = 12;
/// What one of the two trunks adds to a request's way.
const DETOUR: u64 = 600;
/// The lines of group 0.
const LINES: u64 = 1 << 21;

const NEAR: Plug = Plug { chip: 0, port: 2 };
const ALSO_NEAR: Plug = Plug { chip: 0, port: 3 };
const FAR: Plug = Plug { chip: 1, port: 2 };
const ALSO_FAR: Plug = Plug { chip: 1, port: 3 };

/// A flit of memory, in one of a run's two lines.
#[derive(Clone, Copy)]
struct Cell {
    line: usize,
    offset: u64,
}

const DATA: Cell = Cell { line: 0, offset: 0 };
const BESIDE_DATA: Cell = Cell { line: 0, offset: 1 };
const FLAG: Cell = Cell { line: 1, offset: 0 };

/// A step names the endpoint whose memory it accesses, unless that is every endpoint's.
#[derive(Clone, Copy)]
enum Step {
    Write(Plug, Cell),
    Multicast(Cell),
    /// Waits for the responses to all earlier steps.
    Fence,
    /// Reads until it finds a one.
    Await(Plug, Cell),
    Read(Plug, Cell),
    /// A load-reduce for the minimum.
    ReadAll(Cell),
}

struct Litmus {
    name: &'static str,
    is_ordered: bool,
    threads: &'static [(Plug, &'static [Step])],
}

const READS_FLAG_THEN_DATA: (Plug, &[Step]) = (ALSO_FAR, &[Await(FAR, FLAG), Read(FAR, DATA)]);
const READS_ONE_LINE: (Plug, &[Step]) = (ALSO_FAR, &[Await(FAR, BESIDE_DATA), Read(FAR, DATA)]);

const TESTS: &[Litmus] = &[
    Litmus {
        name: "a read after a write to its line",
        is_ordered: true,
        threads: &[(NEAR, &[Write(FAR, DATA), Read(FAR, DATA)])],
    },
    Litmus {
        name: "a flag in its data's line",
        is_ordered: true,
        threads: &[(NEAR, &[Write(FAR, DATA), Write(FAR, BESIDE_DATA)]), READS_ONE_LINE],
    },
    Litmus {
        name: "a flag in another line",
        is_ordered: false,
        threads: &[(NEAR, &[Write(FAR, DATA), Write(FAR, FLAG)]), READS_FLAG_THEN_DATA],
    },
    Litmus {
        name: "a flag after its data's response",
        is_ordered: true,
        threads: &[(NEAR, &[Write(FAR, DATA), Fence, Write(FAR, FLAG)]), READS_FLAG_THEN_DATA],
    },
    Litmus {
        name: "a flag from one who has read the data",
        is_ordered: true,
        threads: &[
            (NEAR, &[Write(FAR, DATA)]),
            (ALSO_NEAR, &[Await(FAR, DATA), Write(FAR, FLAG)]),
            READS_FLAG_THEN_DATA,
        ],
    },
    Litmus {
        name: "a load-reduce after a multicast to its line",
        is_ordered: true,
        threads: &[(NEAR, &[Multicast(DATA), ReadAll(DATA)])],
    },
    Litmus {
        name: "a multicast flag in its data's line",
        is_ordered: true,
        threads: &[(NEAR, &[Multicast(DATA), Multicast(BESIDE_DATA)]), READS_ONE_LINE],
    },
    Litmus {
        name: "a multicast flag in another line",
        is_ordered: false,
        threads: &[(NEAR, &[Multicast(DATA), Multicast(FLAG)]), READS_FLAG_THEN_DATA],
    },
    Litmus {
        name: "a flag after a multicast's response",
        is_ordered: true,
        threads: &[
            (NEAR, &[Multicast(DATA), Fence, Write(ALSO_NEAR, FLAG)]),
            (ALSO_NEAR, &[Await(ALSO_NEAR, FLAG), ReadAll(DATA)]),
        ],
    },
    Litmus {
        name: "a unicast flag in a multicast's line",
        is_ordered: false,
        threads: &[(NEAR, &[Multicast(DATA), Write(FAR, BESIDE_DATA)]), READS_ONE_LINE],
    },
    Litmus {
        name: "a multicast that one member has seen, at another",
        is_ordered: false,
        threads: &[
            (NEAR, &[Multicast(DATA)]),
            (ALSO_NEAR, &[Await(ALSO_NEAR, DATA), Read(FAR, DATA)]),
        ],
    },
];

pub fn every_rule(rig: &Rig, random: &mut Random, _: u64) -> Checked {
    Pair::check(
        rig,
        random,
        2,
        |_| 0,
        |pair, random| {
            pair.delays.insert(Plug { chip: 0, port: 0 }, Some(DETOUR));
            let has_groups = pair.chips[0].config.has(Feature::Groups);
            let mut lines = std::iter::successors(Some(random.random_range(0..LINES)), |line| {
                // A step that is odd visits every line before it repeats one.
                Some((line + 0x9_e377) % LINES)
            });
            for test in TESTS.iter().filter(|test| has_groups || !test.needs_groups()) {
                let mut is_stale = test.run_batch(pair, &mut lines)?;
                for _ in 1..BATCHES {
                    is_stale =
                        is_stale || (!test.is_ordered && test.run_batch(pair, &mut lines)?);
                }
                if is_stale && test.is_ordered {
                    let expected = format!("the new data, in the test of {}", test.name);
                    return Err(pair.chips[1].fail(Reordered, Place::Clock, expected, "the old"));
                } else if !is_stale && !test.is_ordered {
                    return Err(Stop::Inconclusive(
                        "no request overtook another on the second trunk",
                    ));
                }
            }
            Ok(())
        },
    )
}

/// One endpoint's part in one run. Its number is in the tags of its requests.
struct Thread {
    at: Plug,
    steps: &'static [Step],
    lines: [u64; 2],
    unanswered: usize,
    /// The first of `steps` is a read that has been sent.
    is_reading: bool,
}

impl Litmus {
    fn needs_groups(&self) -> bool {
        let mut steps = self.threads.iter().flat_map(|(_, steps)| *steps);
        steps.any(|step| matches!(step, Multicast(_) | ReadAll(_)))
    }

    /// Says whether any run read stale data.
    fn run_batch(&self, pair: &mut Pair, lines: &mut impl Iterator<Item = u64>) -> Checked<bool> {
        let mut threads = Vec::new();
        for _ in 0..RUNS {
            let lines = [(); 2].map(|()| lines.next().expect("they never end"));
            threads.extend(self.threads.iter().map(|&(at, steps)| Thread {
                at,
                steps,
                lines,
                unanswered: 0,
                is_reading: false,
            }));
        }
        let (since, mut is_stale) = (pair.now(), false);
        while threads.iter().any(|thread| !thread.steps.is_empty() || thread.unanswered > 0) {
            threads
                .iter_mut()
                .enumerate()
                .for_each(|(number, thread)| thread.advance(pair, number));
            for (at, response) in pair.step()? {
                if response.header().get(STATUS) != Status::Ok.code() {
                    let place = Place::Output(Stream::response(at.port));
                    return Err(pair.chips[at.chip].fail(WrongResponse, place, "`ok`", response));
                }
                is_stale |=
                    threads[response.header().get(TAG) as usize / MOST_STEPS].take(&response);
            }
            pair.require_progress(since)?;
        }
        Ok(is_stale)
    }
}

/// Each step of a thread has a tag of its own.
const MOST_STEPS: usize = 4;

impl Thread {
    fn advance(&mut self, pair: &mut Pair, number: usize) {
        while let (Some((&step, rest)), false) = (self.steps.split_first(), self.is_reading) {
            let (kind, target, Cell { line, offset }) = match step {
                Write(target, cell) => (Kind::Write, Some(target), cell),
                Multicast(cell) => (Kind::MulticastWrite, None, cell),
                Await(target, cell) | Read(target, cell) => (Kind::Read, Some(target), cell),
                ReadAll(cell) => (Kind::LoadReduce, None, cell),
                Fence if self.unanswered > 0 => return,
                Fence => {
                    self.steps = rest;
                    continue;
                }
            };
            let mut header = (Header::new(kind).with(LENGTH, 1))
                .with(SOURCE, self.at.id())
                .with(DESTINATION, target.map_or(0, Plug::id))
                .with(TAG, (number * MOST_STEPS + rest.len()) as u64)
                .with(LINE, self.lines[line])
                .with(LINE_OFFSET, offset);
            if kind == Kind::LoadReduce {
                header =
                    header.with(OPERATION, Operation::Min.code()).with(TYPE, DataType::U8.code());
            }
            self.is_reading = matches!(kind, Kind::Read | Kind::LoadReduce);
            self.unanswered += 1;
            pair.send(self.at, Packet::new(header, if self.is_reading { vec![] } else { vec![1] }));
            if !self.is_reading {
                self.steps = rest;
            }
        }
    }

    /// Says whether `response` gives the thread's last step stale data.
    fn take(&mut self, response: &Packet) -> bool {
        self.unanswered -= 1;
        let &[value] = response.body() else { return false };
        self.is_reading = false;
        if value == 0 && matches!(self.steps[0], Await(..)) {
            return false;
        }
        self.steps = &self.steps[1..];
        value == 0
    }
}
