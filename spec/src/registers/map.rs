//! Every register. The RTL's decoder, the model, the manual and the exported maps all read this.

use super::Access::{ClearByOne, Command, ReadOnly, ReadWrite};
use super::Guard::{Lockable, Open, Secure};
use super::Quantity::{self, Fixed};
use super::Scope::{Chip, Port};
use super::{LATENCY_BINS, Register, WORDS_PER_COUNT, WORDS_PER_SET, fields as f};
use crate::config::Feature::{
    Ecc, Fec, Groups, Isolation, Links, SelfTest, Supervision, Telemetry, Translation,
};

const PLAIN: Register = Register {
    name: "",
    scope: Chip,
    offset: 0,
    needs: &[],
    length: Fixed(1),
    access: ReadOnly,
    guard: Open,
    reset: Fixed(0),
    fields: &[f::VALUE],
    about: "",
};
const COUNTER: Register = Register { scope: Port, ..PLAIN };
const COUNT: Register =
    Register { needs: &[Telemetry], length: Fixed(WORDS_PER_COUNT as u32), ..COUNTER };
const REPORT: Register = Register { scope: Port, needs: &[Supervision], guard: Secure, ..PLAIN };
const SETTING: Register = Register { scope: Port, access: ReadWrite, guard: Secure, ..PLAIN };
const PROTECTION: Register = Register { needs: &[Isolation], guard: Lockable, ..SETTING };

macro_rules! registers {
    ($(#[doc = $about:literal] $name:ident: $like:ident { $($key:ident: $value:expr),* })*) => {
        $(
            #[doc = $about]
            pub const $name: Register = Register {
                name: stringify!($name),
                about: $about.trim_ascii(),
                $($key: $value,)*
                ..$like
            };
        )*

        /// Every register, by scope and then by offset.
        pub const ALL: &[Register] = &[$($name),*];
    };
}

registers! {
    /// The ASCII letters `FLIT`, first letter in the top byte.
    ID: PLAIN { offset: 0x00, reset: Fixed(0x464c_4954) }
    /// The version of this register map.
    VERSION: PLAIN { offset: 0x04, reset: Fixed(1) }
    /// How many ports the chip has.
    PORTS: PLAIN { offset: 0x08, reset: Quantity::Ports }
    /// How many entries `ROUTE` has.
    ENDPOINTS: PLAIN { offset: 0x0c, reset: Quantity::Endpoints }
    /// How many entries `PORT_LIST` has.
    PORT_LIST_ENTRIES: PLAIN { offset: 0x10, reset: Quantity::PortListEntries }
    /// How many groups `GROUP` has.
    GROUPS: PLAIN { offset: 0x14, reset: Quantity::Groups }
    /// How many lines each port has for the answers to load-reduces.
    REDUCTION_LINES: PLAIN { offset: 0x18, reset: Quantity::ReductionLines }
    /// 1 if the chip reduces the FP8 types.
    FP8: PLAIN { offset: 0x1c, reset: Quantity::Fp8 }
    /// `ready` is 0 while hardware clears the tables after reset. The others are set if they are in any `PORT_STATUS`.
    STATUS: PLAIN { offset: 0x20, reset: Fixed(1), fields: &[f::READY, f::DRAINING, f::INVALIDATING] }
    /// How many tenants the chip keeps apart; 0 if it has no isolation.
    TENANTS: PLAIN { offset: 0x24, reset: Quantity::Tenants }
    /// How many entries each set of a TLB has; 0 if the chip has no translation.
    TLB_WAYS: PLAIN { offset: 0x28, reset: Quantity::TlbWays }
    /// Which of these the chip has.
    FEATURES: PLAIN { offset: 0x2c, reset: Quantity::Features, fields: &[f::LINKS, f::HAS_FEC, f::ECC, f::TELEMETRY] }
    /// Bits 31 to 0 of the routing hash's seed.
    HASH_SEED_LOW: SETTING { scope: Chip, offset: 0x30, reset: Fixed(0x7f4a_7c15) }
    /// Bits 63 to 32 of the routing hash's seed.
    HASH_SEED_HIGH: SETTING { scope: Chip, offset: 0x34, reset: Fixed(0x9e37_79b9) }
    /// The revision of the chip, as in its manifest. Revision 1 lacks this register.
    REVISION: PLAIN { offset: 0x38, reset: Fixed(crate::REVISION) }
    /// Once set, no lockable register takes a write until reset.
    LOCK: PROTECTION { scope: Chip, offset: 0x40, fields: &[f::LOCKED] }
    /// Management accesses that were refused, for any reason. Wraps.
    REFUSED_ACCESSES: PLAIN { offset: 0x44, needs: &[Isolation] }
    /// The port whose fault log filled first, if any log holds a fault; else zero.
    FIRST_FAULT: REPORT { scope: Chip, offset: 0x48, fields: &[f::PORT, f::VALID] }
    /// The cycles that a TLB miss waits for its walk; 0 for no limit.
    WALK_TIMEOUT: SETTING { scope: Chip, offset: 0x4c, needs: &[Translation], reset: Fixed(1 << 16) }
    /// A bit for each port that raises the interrupt.
    INTERRUPTING_PORTS: REPORT { scope: Chip, offset: 0x50, length: Fixed(WORDS_PER_SET as u32) }

    /// Tests every RAM, and then leaves the ports as a reset does.
    SELF_TEST: PROTECTION { scope: Chip, offset: 0x60, needs: &[SelfTest], access: Command, fields: &[f::START] }
    /// Whether a self-test is under way, or how the last one since reset has ended.
    SELF_TEST_STATUS: PLAIN { offset: 0x64, needs: &[SelfTest], fields: &[f::RUNNING, f::PASSED, f::FAILED] }

    /// Malformed packets that came in on the request stream. Wraps.
    MALFORMED_REQUESTS: COUNTER { offset: 0x100 }
    /// Malformed packets that came in on the response stream. Wraps.
    MALFORMED_RESPONSES: COUNTER { offset: 0x104 }
    /// Requests that came in here and were answered with an error status, not sent on. Wraps.
    REFUSED_REQUESTS: COUNTER { offset: 0x108 }
    /// Well-formed responses that came in here and were dropped. Wraps.
    REFUSED_RESPONSES: COUNTER { offset: 0x10c }
    /// Group requests that came in here and timed out. Wraps.
    GROUP_TIMEOUTS: COUNTER { offset: 0x110, needs: &[Groups] }
    /// Answers that were stamped for this port and that no request waited for. Wraps.
    STRAY_ANSWERS: COUNTER { offset: 0x114, needs: &[Groups] }
    /// Requests for this port that were returned, or cut short by a cut-off. Wraps.
    UNDELIVERED_REQUESTS: COUNTER { offset: 0x118, needs: &[Supervision] }
    /// Responses for this port that were dropped or cut short by a cut-off. Wraps.
    UNDELIVERED_RESPONSES: COUNTER { offset: 0x11c, needs: &[Supervision] }
    /// Walks that this port began: reads of its directory. Wraps.
    TLB_MISSES: COUNTER { offset: 0x120, needs: &[Translation] }
    /// Errors that ended the alignment of the link's receiver: bad checkpoints and lost words. Wraps.
    CRC_ERRORS: COUNTER { offset: 0x124, needs: &[Links] }
    /// Times that the link's sender went back. Wraps.
    REPLAYS: COUNTER { offset: 0x128, needs: &[Links] }
    /// Words that the link's decoder changed. Wraps.
    FEC_CORRECTIONS: COUNTER { offset: 0x12c, needs: &[Fec] }
    /// Cycles in which a word from one of this port's memories was corrected. Wraps.
    ECC_CORRECTIONS: COUNTER { offset: 0x130, needs: &[Ecc] }
    /// Cycles in which one could not be. Wraps.
    ECC_FAILURES: COUNTER { offset: 0x134, needs: &[Ecc] }
    /// The member that this port leads to, and whether that is a switch.
    NEIGHBOUR: PROTECTION { offset: 0x200, needs: &[Groups], fields: &[f::MEMBER, f::VALID, f::SWITCH] }
    /// The cycles that a group request from this port waits for its answers; 0 for no limit.
    GROUP_TIMEOUT: SETTING { offset: 0x204, needs: &[Groups], reset: Fixed(1 << 20) }
    /// The most load-reduces from this port that are under way at once; 0 for no limit.
    REDUCTION_LIMIT: SETTING { offset: 0x208, needs: &[Groups], fields: &[f::LIMIT] }
    /// A count of the chip's resets, which makes this port's stamps differ from those before the last.
    BOOT: SETTING { offset: 0x20c, needs: &[Groups], fields: &[f::BOOT_NUMBER] }
    /// A bit for each member that owes this port an answer which has timed out.
    SUSPECTS: REPORT { offset: 0x210, needs: &[Groups], length: Fixed(WORDS_PER_SET as u32) }
    /// Says that a member was reset, and so owes this port nothing.
    MEMBER_RESET: SETTING { offset: 0x220, needs: &[Groups], access: Command, fields: &[f::MEMBER] }
    /// Whether the port is open, and which endpoint it faces unless it is a trunk.
    IDENTITY: PROTECTION { offset: 0x300, fields: &[f::ENDPOINT, f::OPEN, f::TRUNK] }
    /// The cycles that the neighbour may stall a stream before it is cut off; 0 for no limit. Until it is written, a trunk's is 0.
    STALL_TIMEOUT: SETTING { offset: 0x304, needs: &[Supervision], reset: Fixed(1 << 20) }
    /// Cuts the port off, connects it again, or drains it.
    CONTROL: REPORT { offset: 0x308, access: Command, fields: &[f::CUT_OFF, f::CONNECT, f::DRAIN] }
    /// Whether the port is cut off, what it has still to finish, and whether it has a link that is up.
    PORT_STATUS: REPORT { offset: 0x30c, guard: Open, fields: &[f::CUT_OFF, f::DRAINING, f::INVALIDATING, f::LINK_UP] }
    /// The port's first fault since its log was last empty; zero while it is.
    FAULT: REPORT { offset: 0x310, fields: &[f::CAUSE, f::KIND, f::SOURCE, f::DESTINATION] }
    /// The low part of that fault's byte address.
    FAULT_ADDRESS_LOW: REPORT { offset: 0x314, fields: &[f::ADDRESS_LOW] }
    /// The high part of that fault's byte address.
    FAULT_ADDRESS_HIGH: REPORT { offset: 0x318, fields: &[f::ADDRESS_HIGH] }
    /// Bit n is set by each fault of cause n. Clearing the bit of the logged cause empties the log.
    FAULT_CAUSES: REPORT { offset: 0x31c, access: ClearByOne, fields: &[f::CAUSES] }
    /// The bits of `FAULT_CAUSES` that raise the interrupt.
    INTERRUPT_ENABLE: SETTING { offset: 0x320, needs: &[Supervision], fields: &[f::CAUSES] }
    /// Whether the requests that leave by this port are translated.
    TRANSLATION: PROTECTION { offset: 0x400, needs: &[Translation], fields: &[f::ENABLED] }
    /// The byte address of this port's page directory, divided by 4,096.
    DIRECTORY: PROTECTION { offset: 0x404, needs: &[Translation] }
    /// Removes the matching mappings from this port's TLB.
    INVALIDATE: SETTING {
        offset: 0x408,
        needs: &[Translation],
        access: Command,
        fields: &[f::TENANT, f::PAGE, f::ALL_PAGES, f::ALL_TENANTS]
    }
    /// The cycles that the link waits for an acknowledgement, and that it stays down. More than a round trip.
    LINK_TIMEOUT: SETTING { offset: 0x500, needs: &[Links], reset: Quantity::LinkTimeout, fields: &[f::CYCLES] }
    /// The tries in a row after which the link goes down.
    LINK_TRIES: SETTING { offset: 0x504, needs: &[Links], reset: Fixed(32), fields: &[f::TRIES] }
    /// Whether the link uses FEC.
    LINK_MODE: SETTING { offset: 0x508, needs: &[Fec], fields: &[f::FEC] }
    /// The link logs a fault when it has this many `errors` within 2 to the power of `span` cycles; 0 for never.
    LINK_ERROR_LIMIT: SETTING { offset: 0x50c, needs: &[Links], reset: Fixed(20 << 16 | 16), fields: &[f::ERRORS, f::SPAN] }
    /// Flips one or two bits in a word that is about to be stored.
    ECC_INJECT: PROTECTION {
        offset: 0x600,
        needs: &[Ecc],
        access: Command,
        fields: &[f::FIRST_BIT, f::SECOND_BIT, f::SKIP, f::MEMORY, f::PART]
    }
    /// The partitions in which a flip-flop has flipped, and so halted this port.
    UPSETS: REPORT { offset: 0x604, needs: &[Ecc], fields: &f::PARTITIONS }
    /// Has these partitions act as if one of their flip-flops had flipped.
    UPSET_INJECT: PROTECTION { offset: 0x608, needs: &[Ecc], access: Command, fields: f::OWN_PARTITIONS }
    /// The partitions that have a RAM which failed the last self-test.
    DEFECTS: REPORT { offset: 0x60c, needs: &[SelfTest], fields: f::OWN_PARTITIONS }

    /// Copies the running counts, all on one edge, to the registers that follow.
    SNAPSHOT: SETTING { offset: 0x700, needs: &[Telemetry], access: Command, fields: &[f::TAKE] }
    /// Flits that had come in, in 48 bits with the low word first.
    FLITS_IN: COUNT { offset: 0x710 }
    /// Flits that had left. A replay does not count.
    FLITS_OUT: COUNT { offset: 0x718 }
    /// Packets that had come in, good or bad.
    PACKETS_IN: COUNT { offset: 0x720 }
    /// Packets that had left.
    PACKETS_OUT: COUNT { offset: 0x728 }
    /// Cycles in which an output had waited for the neighbour: for `tready`, or on a link for credit.
    STALLS: COUNT { offset: 0x730 }
    /// Load-reduces that came in here and had ended, with any status.
    REDUCTIONS: COUNT { offset: 0x738, needs: &[Groups, Telemetry] }
    /// Eight such counts of the requests that had left, by their cycles in the chip: below 16, below 32, and so on to 1,024 or more.
    LATENCY: COUNT { offset: 0x740, length: Fixed((LATENCY_BINS * WORDS_PER_COUNT) as u32) }
    /// By destination ID: the `count` entries of `PORT_LIST` from `first` on lead there.
    ROUTE: SETTING { offset: 0x1000, length: Quantity::Endpoints, fields: &[f::FIRST, f::COUNT] }
    /// The output ports that routes choose from.
    PORT_LIST: SETTING { offset: 0x2000, length: Quantity::PortListEntries, fields: &[f::PORT, f::VALID] }
    /// By member: the `count` entries of `PORT_LIST` from `first` on lead there.
    MEMBER: SETTING { offset: 0x3000, needs: &[Groups], length: Quantity::Ports, fields: &[f::FIRST, f::COUNT] }
    /// Four words for each group, with a bit for each member. All four change with a write to the first.
    GROUP: SETTING { offset: 0x4000, needs: &[Groups], length: Quantity::GroupWords }
    /// By endpoint ID: its tenant.
    TENANT: PROTECTION { offset: 0x8000, length: Quantity::Endpoints, fields: &[f::TENANT, f::VALID] }
    /// By destination ID: the first 4 KiB frame that this port's endpoint may access there.
    RANGE_BASE: PROTECTION { offset: 0x9000, length: Quantity::Endpoints, fields: &[f::FRAME] }
    /// By destination ID: the last such frame, and what the endpoint may do.
    RANGE_LIMIT: PROTECTION {
        offset: 0xa000,
        length: Quantity::Endpoints,
        fields: &[f::FRAME, f::READ, f::WRITE, f::ATOMIC]
    }
    /// By group: as `RANGE_BASE`, for group requests.
    GROUP_BASE: PROTECTION {
        offset: 0xb000,
        needs: &[Groups, Isolation],
        length: Quantity::Groups,
        fields: &[f::FRAME]
    }
    /// By group: as `RANGE_LIMIT`, for group requests.
    GROUP_LIMIT: PROTECTION {
        offset: 0xc000,
        needs: &[Groups, Isolation],
        length: Quantity::Groups,
        fields: &[f::FRAME, f::READ, f::WRITE, f::ATOMIC]
    }
    /// Four words for each tenant, with a bit for each port that it may use. All four change with a write to the first.
    PARTITION: PROTECTION { offset: 0xd000, length: Quantity::PartitionWords }
}
