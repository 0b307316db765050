//! The functional cover groups: what must have happened at the pins, under the checks.

use std::fmt;

use flitforge_models::Reduction;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::latency::{ADMISSION, CROSSBAR};
use flitforge_spec::packet::header::{LENGTH, MASKED, STATUS};
use flitforge_spec::packet::{
    Class, DataType, Kind, LINE_FLITS, MAX_MASKED_FLITS, Operation, Status,
};
use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, SECOND_BIT};
use flitforge_spec::registers::{
    self, Access, Cause, ECC_INJECT, FAULT_CAUSES, FIRST_BIN_END, Guard, LATENCY, Memory,
    PORT_STATUS, Register, Scope, WORDS_PER_COUNT,
};
use rustc_hash::FxHashSet;

use crate::scoreboard::Delivery;

pub(crate) type Events = FxHashSet<Event>;

/// One bin of a cover group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    Length(Kind, u64),
    Masked(Kind, u64),
    Poisoned(Kind),
    Path(Class, usize, usize),
    Status(Status),
    Reduction(Operation, DataType),
    Cause(Cause),
    Count(&'static str, usize),
    Read(&'static str),
    Written(&'static str),
    Refused(&'static str),
    Upset(Memory, u8),
}

/// The names of the functional cover groups.
pub fn cover_groups() -> Vec<&'static str> {
    let config = Config::from_preset("mini", &[]).expect("it has every feature");
    let mut groups = Vec::from_iter(Event::all(&config).iter().map(Event::group));
    groups.sort_unstable();
    groups.dedup();
    groups
}

impl Event {
    pub fn group(&self) -> &'static str {
        match self {
            Self::Length(..) => "lengths",
            Self::Masked(..) => "byte-enables",
            Self::Poisoned(_) => "poison-marks",
            Self::Path(..) => "paths",
            Self::Status(_) => "statuses",
            Self::Reduction(..) => "reductions",
            Self::Cause(_) => "causes",
            Self::Count(..) => "counters",
            Self::Read(_) | Self::Written(_) | Self::Refused(_) => "accesses",
            Self::Upset(..) => "upsets",
        }
    }

    /// Every bin that a chip of this configuration has.
    pub fn all(config: &Config) -> Vec<Self> {
        let (mut all, ports) = (Vec::new(), config.ports());
        let has_groups = config.has(Feature::Groups);
        for &kind in
            Kind::ALL.iter().filter(|kind| has_groups || kind.code() <= Kind::Response.code())
        {
            all.extend((0..=LINE_FLITS as u64).map(|length| Self::Length(kind, length)));
            all.push(Self::Poisoned(kind));
            if !matches!(kind, Kind::Read | Kind::LoadReduce | Kind::Response) {
                all.extend((1..=MAX_MASKED_FLITS as u64).map(|length| Self::Masked(kind, length)));
            }
        }
        for class in Class::ALL {
            all.extend(
                (0..ports * ports).map(|path| Self::Path(class, path / ports, path % ports)),
            );
        }
        let statuses = [
            (Status::NoRoute, true),
            (Status::Unsupported, true),
            (Status::Ok, has_groups),
            (Status::Poisoned, has_groups),
            (Status::TargetError, has_groups),
            (Status::Timeout, has_groups),
            (Status::Denied, config.has(Feature::Isolation)),
        ];
        all.extend(
            statuses
                .iter()
                .filter(|(_, is_made)| *is_made)
                .map(|&(status, _)| Self::Status(status)),
        );
        let reductions =
            Reduction::all().filter(|each| has_groups && (config.fp8() || !each.needs_fp8()));
        all.extend(reductions.map(Self::of_reduction));
        all.extend(
            Cause::ALL
                .iter()
                .filter(|cause| cause.occurs_in(config))
                .map(|&cause| Self::Cause(cause)),
        );
        for register in registers::ALL.iter().filter(|register| register.entries(config) > 0) {
            let name = register.name;
            all.extend([Self::Read(name), Self::Refused(name)]);
            all.extend((register.access != Access::ReadOnly).then_some(Self::Written(name)));
            let counts = if is_counter(register) { register.entries(config) as usize } else { 0 };
            // No header crosses the chip in as few cycles as the first count is for.
            let is_too_fast = *register == LATENCY && FIRST_BIN_END <= ADMISSION + CROSSBAR;
            let counts = usize::from(is_too_fast)..counts.div_ceil(WORDS_PER_COUNT);
            all.extend(counts.map(|count| Self::Count(name, count)));
        }
        for memory in Memory::all_in(config) {
            all.extend([1, 2].map(|bits| Self::Upset(memory, bits)));
        }
        all
    }

    pub fn of_reduction(reduction: Reduction) -> Self {
        Self::Reduction(reduction.operation(), reduction.data_type())
    }

    pub fn of_delivery(
        Delivery { packet, input, output, .. }: &Delivery,
    ) -> impl Iterator<Item = Self> {
        let header = packet.header();
        let (kind, length) = (header.kind(), header.get(LENGTH));
        [
            kind.map(|kind| Self::Length(kind, length)),
            kind.filter(|_| header.get(MASKED) == 1).map(|kind| Self::Masked(kind, length)),
            kind.filter(|_| packet.is_poisoned()).map(Self::Poisoned),
            match input.class == output.class {
                true => Some(Self::Path(input.class, input.port, output.port)),
                false => Status::from_code(header.get(STATUS)).map(Self::Status),
            },
        ]
        .into_iter()
        .flatten()
    }

    pub fn of_read(register: &Register, index: usize, value: u32) -> Vec<Self> {
        let mut events = vec![Self::Read(register.name)];
        if *register == FAULT_CAUSES {
            let causes = Cause::ALL.iter().filter(|cause| value >> cause.code() & 1 == 1);
            events.extend(causes.map(|&cause| Self::Cause(cause)));
        } else if is_counter(register) && value != 0 {
            events.push(Self::Count(register.name, index / WORDS_PER_COUNT));
        }
        events
    }

    pub fn of_write(register: &Register, value: u32) -> impl Iterator<Item = Self> {
        let [first, second, memory] =
            [FIRST_BIT, SECOND_BIT, MEMORY].map(|field| field.get(value.into()));
        let memory = Memory::from_code(memory).filter(|_| *register == ECC_INJECT);
        let upset = memory.map(|memory| Self::Upset(memory, 1 + u8::from(first != second)));
        upset.into_iter().chain([Self::Written(register.name)])
    }
}

fn is_counter(register: &Register) -> bool {
    (register.scope, register.access, register.guard)
        == (Scope::Port, Access::ReadOnly, Guard::Open)
        && *register != PORT_STATUS
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length(kind, length) | Self::Masked(kind, length) => {
                write!(f, "{kind} of length {length}")
            }
            Self::Poisoned(kind) => write!(f, "{kind}"),
            Self::Path(class, input, output) => {
                write!(f, "{class} from port {input} to port {output}")
            }
            Self::Status(status) => write!(f, "{status}"),
            Self::Reduction(operation, data_type) => write!(f, "{operation} of {data_type}"),
            Self::Cause(cause) => write!(f, "{cause}"),
            Self::Count(name, count) => write!(f, "count {count} of {name} above zero"),
            Self::Read(name) => write!(f, "{name} read"),
            Self::Written(name) => write!(f, "{name} written"),
            Self::Refused(name) => write!(f, "{name} refused"),
            Self::Upset(memory, bits) => write!(f, "{bits} bits in {memory}"),
        }
    }
}
