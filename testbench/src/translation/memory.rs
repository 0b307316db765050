//! An AXI4 subordinate that holds the page tables, and checks the walker's side of the bus.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use flitforge_models::PageTables;
use flitforge_spec::pages::entry::{ATOMIC, LEAF, READ, VALID, WRITE};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use super::axi::{AxiPins, Beat, Read};
use super::{Reply, Traffic, Violation};
use crate::Error;
use crate::FailureKind::{Handshake, WrongWalk};
use crate::random::Random;
use crate::sim::Simulator;

/// When `arready` is high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// In one of this many cycles, at random. 1 is always.
    OneIn(u32),
    /// Only once it has seen `arvalid`.
    Wary,
    /// Never.
    Never,
}

/// How one port's reads are answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replies {
    /// Cycles from the edge that takes a read to the first that may give its reply; at least 1.
    pub latency: RangeInclusive<u64>,
    /// Holds every reply back, for as long as it is set.
    pub silent: bool,
}

/// The memory at the page-table port.
///
/// It looks an entry up as it takes the read, so that a reply is as stale as it can be.
pub struct PageMemory {
    /// What it holds. A test may change that at any time.
    pub tables: PageTables,
    /// The byte addresses whose reads get an error.
    pub broken: BTreeSet<u64>,
    /// When it takes a read.
    pub acceptance: Acceptance,
    /// By port.
    pub replies: Vec<Replies>,
    pins: AxiPins,
    random: Random,
    arready: bool,
    /// The read that was offered in the last cycle and not taken.
    waiting: Option<Read>,
    under_way: Vec<Taken>,
    /// Which of those is answered in this cycle.
    answered: Option<usize>,
}

struct Taken {
    read: Read,
    entry: u64,
    is_error: bool,
    cycles_left: u64,
}

impl PageMemory {
    /// An empty, quick memory for a design with this many `ports`.
    pub fn connect(simulator: &dyn Simulator, ports: usize, seed: u64) -> Result<Self, Error> {
        let mut random = Random::seed_from_u64(seed);
        Ok(Self {
            tables: PageTables::new(random.random_range(0..u32::MAX - (1 << 24))..=u32::MAX),
            broken: BTreeSet::new(),
            acceptance: Acceptance::OneIn(1),
            replies: vec![Replies { latency: 1..=8, silent: false }; ports],
            pins: AxiPins::find(simulator)?,
            random,
            arready: false,
            waiting: None,
            under_way: Vec::new(),
            answered: None,
        })
    }

    /// Draws when reads are taken, and each port's latency, of up to `longest` cycles.
    pub fn randomize_pace(&mut self, longest: u64) {
        use Acceptance::{OneIn, Wary};
        let random = &mut self.random;
        self.acceptance = *[OneIn(1), OneIn(2), OneIn(8), Wary].choose(random).expect("not empty");
        for replies in &mut self.replies {
            replies.latency = 1..=longest.min([1, 4, 30, longest][random.random_range(0..4)]);
        }
    }

    /// Ends all silence.
    pub fn wake(&mut self) {
        self.replies.iter_mut().for_each(|replies| replies.silent = false);
        if self.acceptance == Acceptance::Never {
            self.acceptance = Acceptance::OneIn(1);
        }
    }

    /// Forgets the reads under way, as at a reset.
    pub fn reset(&mut self) {
        (self.waiting, self.answered) = (None, None);
        self.under_way.clear();
    }

    /// Whether it keeps a read waiting, to be taken or for its reply.
    pub fn is_busy(&self) -> bool {
        self.waiting.is_some() || !self.under_way.is_empty()
    }

    /// Whether it has taken a read that it will not answer unless it is woken.
    pub(crate) fn withholds_a_reply(&self) -> bool {
        self.under_way.iter().any(|taken| self.replies[taken.read.port()].silent)
    }

    /// Whether it has taken a read of `port`'s and not yet answered.
    pub fn owes(&self, port: usize) -> bool {
        self.under_way.iter().any(|taken| taken.read.port() == port)
    }

    /// Sets the inputs for the next cycle.
    pub fn drive(&mut self, simulator: &mut dyn Simulator) {
        self.arready = match self.acceptance {
            Acceptance::OneIn(cycles) => self.random.random_ratio(1, cycles.max(1)),
            Acceptance::Wary => self.waiting.is_some(),
            Acceptance::Never => false,
        };
        for taken in &mut self.under_way {
            taken.cycles_left = taken.cycles_left.saturating_sub(1);
        }
        let is_due = |each: &Taken| each.cycles_left == 0 && !self.replies[each.read.port()].silent;
        let due = (0..self.under_way.len()).filter(|&index| is_due(&self.under_way[index]));
        self.answered = due.choose(&mut self.random);

        let mut beat = self.junk();
        if let Some(Taken { read, entry, is_error, .. }) = self.answered.map(|i| &self.under_way[i])
        {
            let response = if *is_error { self.random.random_range(1..4) } else { 0 };
            let data = if *is_error && self.random.random() { beat.data } else { *entry };
            beat = Beat { valid: true, id: read.id, data, response, ..beat };
        }
        self.pins.drive(simulator, self.arready, beat);
    }

    /// Takes in and checks what the design drove in that cycle.
    pub fn sample(&mut self, simulator: &dyn Simulator) -> Result<Traffic, Violation> {
        let (offered, waiting) = (self.pins.sample(simulator)?, self.waiting.take());
        match (waiting, offered) {
            (Some(waiting), _) if offered != Some(waiting) => {
                let expected = format!("arvalid=1 {waiting}, held until it is taken");
                let actual = offered.map_or("arvalid=0".into(), |read| format!("arvalid=1 {read}"));
                return Err(Violation::new(Handshake, Some(waiting.port()), expected, actual));
            }
            (None, Some(read)) => self.check_turn(read)?,
            _ => {}
        }
        let answered = self.answered.take().map(|index| self.under_way.swap_remove(index));
        match offered {
            Some(read) if self.arready => self.take(read),
            _ => self.waiting = offered,
        }
        Ok(Traffic {
            offered: offered.map(|read| (read, waiting.is_none())),
            accepted: offered.is_some() && self.arready,
            reply: answered.map(|Taken { read, entry, is_error, .. }| Reply {
                port: read.port(),
                address: read.address,
                is_second: read.is_second(),
                entry: (!is_error).then_some(entry),
            }),
        })
    }

    fn check_turn(&self, read: Read) -> Result<(), Violation> {
        let (port, ports) = (read.port(), self.replies.len());
        if port >= ports {
            Err(Violation::new(WrongWalk, None, format!("a port below {ports} in arid"), read))
        } else if self.owes(port) {
            let expected = "no read until the port's last one has its reply";
            Err(Violation::new(WrongWalk, Some(port), expected, read))
        } else {
            Ok(())
        }
    }

    fn take(&mut self, read: Read) {
        self.under_way.push(Taken {
            read,
            entry: self.tables.entry(read.address),
            is_error: self.broken.contains(&read.address),
            cycles_left: self.random.random_range(self.replies[read.port()].latency.clone()),
        });
    }

    /// Junk that would do harm: a good leaf of either size, for a read that is under way.
    fn junk(&mut self) -> Beat {
        let (bits, large) = (self.random.random::<u64>(), PageSize::Large.offset_bits());
        let flags = [VALID, LEAF, READ, WRITE, ATOMIC].iter().map(|flag| flag.mask() as u64);
        let leaf = (bits % (1 << ADDRESS_BITS)) >> large << large | flags.sum::<u64>();
        let awaited = self.under_way.choose(&mut self.random).map(|taken| taken.read.id);
        let (id, last) = (awaited.unwrap_or(bits as u8 & 0x83), bits >> 8 & 1 == 1);
        match bits >> 62 {
            0 => Beat { valid: false, id: bits as u8, data: !bits, response: id % 4, last },
            _ => Beat { valid: false, id, data: leaf, response: 0, last },
        }
    }
}
