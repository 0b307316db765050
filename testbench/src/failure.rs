//! What a failed check says.

use std::fmt;

use flitforge_spec::packet::Header;
use serde::Serialize;

use crate::stream::{Stream, input_name, output_name};

/// The `interface` of a failure that no pin has shown.
const TEST: &str = "test";

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FailureKind {
    /// A packet never left.
    Lost,
    /// A packet left again.
    Duplicated,
    /// A packet left with other bits, flits or poison mark than it came with.
    Altered,
    /// A packet left by the wrong port, or left although it should have been stopped.
    Misrouted,
    /// A packet overtook an earlier one from the same input to the same output.
    Reordered,
    /// A packet began to leave before all of it, or every answer that it merges, had come in.
    Premature,
    /// A packet left that resembles none that came in.
    Unexpected,
    /// A pin broke a rule of AXI4-Stream, of APB or of reset.
    Handshake,
    /// An output followed an input within a cycle.
    CombinationalPath,
    /// A packet took longer, or a port moved fewer, than the data sheet promises.
    Slow,
    /// The chip stopped moving flits, or did not end an access or a reset.
    Hang,
    /// A register access gave the wrong data or the wrong `PSLVERR`.
    Register,
    /// A packet waited too long, or an input missed its turn.
    Starved,
    /// An input took fewer flits than its buffer holds, or a port fewer group requests than fit.
    Capacity,
    /// A response is not what its request's answers, or its endpoint's own accesses, imply.
    WrongResponse,
    /// A copy's stamp names another home, differs from its siblings' or is out of sequence.
    WrongStamp,
    /// A group request timed out too early or too late, or though its members answered in time.
    WrongTimeout,
    /// A port had more group requests under way than its slots, its lines or its limit allow.
    Overcommitted,
    /// The walker made a read that no request implies, or a second one at once for a port.
    WrongWalk,
    /// A request left with an address that no walk had found for it, or that was invalidated.
    Mistranslated,
    /// One tenant could see, or was slowed by, something of another's.
    Leak,
    /// A link sent a bad word, went down without cause, or misstated what it had or could take.
    BrokenLink,
    /// An error in a memory did harm that the chip neither marked nor reported.
    SilentError,
    /// What the chip held at power-up has shown in the timing of a packet.
    Unrepeatable,
    /// The design ended the simulation, or its logic did not settle.
    Stopped,
    /// The chip did as the model does, but not as the test expected.
    UnmetExpectation,
    /// The test asked for something that the chip lacks or refuses, such as a port or a register.
    Misuse,
    /// The test panicked.
    Panic,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Lost => "lost packet",
            Self::Duplicated => "duplicated packet",
            Self::Altered => "altered packet",
            Self::Misrouted => "misrouted packet",
            Self::Reordered => "reordered packet",
            Self::Premature => "premature packet",
            Self::Unexpected => "unexpected packet",
            Self::Handshake => "handshake violation",
            Self::CombinationalPath => "combinational path",
            Self::Slow => "slow chip",
            Self::Hang => "hang",
            Self::Register => "wrong register",
            Self::Starved => "starvation",
            Self::Capacity => "lost buffer room",
            Self::WrongResponse => "wrong response",
            Self::WrongStamp => "wrong stamp",
            Self::WrongTimeout => "wrong time-out",
            Self::Overcommitted => "too many group requests",
            Self::WrongWalk => "wrong walk",
            Self::Mistranslated => "mistranslated request",
            Self::Leak => "leak between tenants",
            Self::BrokenLink => "broken link",
            Self::SilentError => "silent error",
            Self::Unrepeatable => "unrepeatable timing",
            Self::Stopped => "stopped simulation",
            Self::UnmetExpectation => "unmet expectation",
            Self::Misuse => "misuse",
            Self::Panic => "panic",
        })
    }
}

/// The first check of a test that failed. Its `Display` is a report for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The rising clock edge at which it was seen. The test's first is 0.
    pub cycle: u64,
    /// In a fabric, the switch or GPU at which it was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The pins on which it was seen, such as `req_out` or `apb`.
    pub interface: &'static str,
    /// The port that those pins or that register belong to.
    pub port: Option<usize>,
    /// What should have happened.
    pub expected: String,
    /// What did.
    pub actual: String,
    /// The events that led to it, a line each: the life of its packet, or else the latest at its port.
    pub life: Vec<String>,
    #[serde(skip)]
    pub(crate) subject: Option<Subject>,
    /// The smallest failing stimulus found, a line a step, if the test shrinks its stimulus.
    pub shrunk: Vec<String>,
    /// A command that runs into this failure again.
    pub replay: String,
}

impl Failure {
    /// One that has no replay command yet. [`Bench::fail`](crate::Bench::fail) knows the cycle.
    pub fn new(
        kind: FailureKind,
        cycle: u64,
        place: Place,
        expected: impl ToString,
        actual: impl ToString,
    ) -> Self {
        let (interface, port) = match place {
            Place::Input(stream) => (input_name(stream.class), Some(stream.port)),
            Place::Output(stream) => (output_name(stream.class), Some(stream.port)),
            Place::Apb(port) => ("apb", port),
            Place::Axi(port) => ("axi", port),
            Place::Link(port) => ("link", Some(port)),
            Place::Ready => ("ready", None),
            Place::Interrupt => ("irq", None),
            Place::Clock => ("clk", None),
            Place::Test => (TEST, None),
        };
        let (expected, actual) = (expected.to_string(), actual.to_string());
        let (device, life, subject, shrunk, replay) = Default::default();
        Self {
            kind,
            cycle,
            device,
            interface,
            port,
            expected,
            actual,
            life,
            subject,
            shrunk,
            replay,
        }
    }

    /// This failure, with the life of `subject` to be shown.
    pub(crate) fn about(self, subject: impl Into<Subject>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    /// The port where its packet came in, if that is known.
    pub(crate) fn input(&self) -> Option<usize> {
        if let Some(Subject::Entered(input, _)) = self.subject { Some(input.port) } else { None }
    }

    /// This failure, as seen at one device of a fabric.
    pub fn of(self, device: impl ToString) -> Self {
        Self { device: Some(device.to_string()), ..self }
    }

    /// The first line of the report: what, when and where.
    pub fn summary(&self) -> String {
        if self.interface == TEST {
            return format!("{} in the test at cycle {}", self.kind, self.cycle);
        }
        let port = self.port.map(|port| format!(", port {port}")).unwrap_or_default();
        let device = self.device.as_ref().map(|device| format!(" of {device}")).unwrap_or_default();
        format!("{} at cycle {} on {}{device}{port}", self.kind, self.cycle, self.interface)
    }

    /// The report without its last line, the replay command.
    pub fn findings(&self) -> String {
        let Self { expected, actual, life, shrunk, .. } = self;
        let mut text = format!("{}\n  expected: {expected}\n  actual:   {actual}", self.summary());
        if !life.is_empty() {
            text += &format!("\n  life:\n{}", life.join("\n"));
        }
        if !shrunk.is_empty() {
            text += &format!("\n  shrunk:   {}", shrunk.join("\n            "));
        }
        text
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  replay:   {}", self.findings(), self.replay)
    }
}

/// The packet that a failure is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The one whose header came in there in this cycle.
    Entered(Stream, u64),
    /// The latest that came in with this header, or that left with it.
    Like(Header),
}

/// Where a failure was seen.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Place {
    /// An input.
    Input(Stream),
    /// An output.
    Output(Stream),
    /// The management port, and the port whose register it is.
    Apb(Option<usize>),
    /// The page-table port, and the port whose walk it is.
    Axi(Option<usize>),
    /// A port's link.
    Link(usize),
    /// The pin `ready`.
    Ready,
    /// The pin `irq`.
    Interrupt,
    /// No pin in particular.
    Clock,
    /// The test itself.
    Test,
}
