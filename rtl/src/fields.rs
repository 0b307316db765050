//! The specification's fields and codes, in the form that hardware can use.

use flitforge_hdl::prelude::*;
use flitforge_spec::packet::{DataType, FLIT_BITS, Kind, Operation, Status, boot, header, stamp};
use flitforge_spec::{link, pages, registers};

pub type Flit = Bits<FLIT_BITS>;
pub type EndpointId = Bits<{ header::SOURCE.width }>;
/// A header without its `link` bits.
pub type Summary = Bits<{ inner::SUMMARY.width }>;
/// The fields of a header that say how long its packet is.
pub type Shape = Bits<{ inner::SHAPE.width }>;
/// Cycles since reset. Wraps.
pub type Time = Bits<{ inner::ARRIVAL.width }>;
pub type KindCode = Bits<{ header::KIND.width }>;
pub type CauseCode = Bits<{ registers::fields::CAUSE.width }>;
pub type Tenant = Bits<TENANT_BITS>;
/// An address in units of 2 MiB.
pub type Page = Bits<PAGE_BITS>;
/// Read, write and atomic, from bit 0.
pub type Rights = Bits<RIGHT_BITS>;
pub type Tag = Bits<{ header::TAG.width }>;
pub type Length = Bits<{ header::LENGTH.width }>;
pub type StampField = Bits<{ header::REQUEST_STAMP.width }>;
pub type StatusCode = Bits<{ header::STATUS.width }>;
/// Wide enough for the largest chip.
pub type PortNumber = Bits<PORT_BITS>;

/// The two header fields with which a switch marks a copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Stamp {
    pub sequence: Tag,
    pub high: StampField,
}

/// A packet that did not go on, unless `cause` is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Fault {
    pub header: Summary,
    pub cause: CauseCode,
}

/// What a port faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Identity {
    pub endpoint: EndpointId,
    pub open: Bit,
    pub is_trunk: Bit,
}

pub const PORT_BITS: usize = clog2(flitforge_spec::config::MAX_PORTS);
pub const TENANT_BITS: usize = registers::fields::TENANT.width;
pub const PAGE_BITS: usize = registers::fields::PAGE.width;
pub const RIGHT_BITS: usize = 3;
/// The most flits that an ingress has taken and not yet judged.
pub const INGRESS_STAGES: usize = 6;

pub const NO_KIND: u64 = 0;
pub const READ: u64 = Kind::Read.code();
pub const RESPONSE: u64 = Kind::Response.code();
pub const LOAD_REDUCE: u64 = Kind::LoadReduce.code();

pub const ADD: u64 = Operation::Add.code();
pub const MIN: u64 = Operation::Min.code();
pub const MAX: u64 = Operation::Max.code();
pub const AND: u64 = Operation::And.code();
pub const OR: u64 = Operation::Or.code();
pub const XOR: u64 = Operation::Xor.code();

pub const U64: u64 = DataType::U64.code();
/// The first float type. The integers below it are signed and unsigned in turn.
pub const F16: u64 = DataType::F16.code();
pub const F64: u64 = DataType::F64.code();

pub const OK: u64 = Status::Ok.code();
pub const NO_ROUTE: u64 = Status::NoRoute.code();
pub const UNSUPPORTED: u64 = Status::Unsupported.code();
pub const POISONED: u64 = Status::Poisoned.code();
pub const TARGET_ERROR: u64 = Status::TargetError.code();
pub const TIMEOUT: u64 = Status::Timeout.code();
pub const DENIED: u64 = Status::Denied.code();
pub const UNMAPPED: u64 = Status::Unmapped.code();
pub const CUT_OFF: u64 = Status::CutOff.code();

pub mod cause {
    use flitforge_spec::registers::Cause;

    pub const NONE: u64 = 0;
    pub const MALFORMED: u64 = Cause::Malformed.code();
    pub const CLOSED: u64 = Cause::Closed.code();
    pub const SOURCE: u64 = Cause::Source.code();
    pub const UNSUPPORTED: u64 = Cause::Unsupported.code();
    pub const DESTINATION: u64 = Cause::Destination.code();
    pub const RANGE: u64 = Cause::Range.code();
    pub const PERMISSION: u64 = Cause::Permission.code();
    pub const NO_ROUTE: u64 = Cause::NoRoute.code();
    pub const PARTITION: u64 = Cause::Partition.code();
    pub const UNMAPPED: u64 = Cause::Unmapped.code();
    pub const PAGE_PERMISSION: u64 = Cause::PagePermission.code();
    pub const BAD_ENTRY: u64 = Cause::BadEntry.code();
    pub const WALK_ERROR: u64 = Cause::WalkError.code();
    pub const WALK_TIMEOUT: u64 = Cause::WalkTimeout.code();
    pub const STALL: u64 = Cause::Stall.code();
    pub const CUT_OFF: u64 = Cause::CutOff.code();
    pub const LINK_DOWN: u64 = Cause::LinkDown.code();
    pub const LINK_ERRORS: u64 = Cause::LinkErrors.code();
    pub const UNCORRECTABLE: u64 = Cause::Uncorrectable.code();
    pub const UPSET: u64 = Cause::Upset.code();
    pub const SILENT_MEMBER: u64 = Cause::SilentMember.code();
}

/// Fields that the specification has no need to name, or names like one of another word.
mod inner {
    use flitforge_spec::Field;
    use flitforge_spec::registers::fields;

    use super::pages::entry;
    use super::{PAGE_BITS, RIGHT_BITS, TENANT_BITS, header};

    const fn field(offset: usize, width: usize) -> Field {
        Field { name: "", offset, width }
    }

    const fn top_of_address(width: usize) -> Field {
        field(header::ADDRESS.offset + header::ADDRESS.width - width, width)
    }

    pub const SUMMARY: Field = field(0, header::LINK.offset);
    pub const SHAPE: Field = field(0, header::LENGTH.offset + header::LENGTH.width);
    pub const DATA_TYPE: Field = header::TYPE;
    pub const ADDRESS_FRAME: Field = top_of_address(fields::FRAME.width);
    pub const ADDRESS_PAGE: Field = top_of_address(PAGE_BITS);
    // Inside the chip a header's `link` bits are free, and no sender can have set them.
    /// From a packet's ingress to its exit.
    pub const ADMITTED_TENANT: Field = field(header::LINK.offset, TENANT_BITS);
    /// In a request, with telemetry: when it came in.
    pub const ARRIVAL: Field = field(header::LINK.offset + TENANT_BITS, 32);
    pub const RANGE_RIGHTS: Field = field(fields::READ.offset, RIGHT_BITS);
    pub const PAGE_RIGHTS: Field = field(entry::READ.offset, RIGHT_BITS);
}

bit_fields!(HeaderFields from header:
    KIND MASKED LENGTH DESTINATION SOURCE TAG LINE_OFFSET LINE LINK STATUS STAMPED ADDRESS
    OPERATION GROUP REQUEST_STAMP RESPONSE_STAMP);
bit_fields!(StampFields from stamp: HOME ERA ODD_BOOT);
bit_fields!(BootFields from boot: ODD FIRST_ERA FIRST_LAP);
bit_fields!(InnerFields from inner:
    SUMMARY SHAPE DATA_TYPE ADDRESS_FRAME ADDRESS_PAGE ADMITTED_TENANT ARRIVAL
    RANGE_RIGHTS PAGE_RIGHTS);
bit_fields!(TableFields from registers::fields:
    READY FIRST COUNT PORT VALID MEMBER SWITCH LIMIT BOOT_NUMBER ENDPOINT OPEN TRUNK TENANT FRAME
    CUT_OFF CONNECT DRAIN DRAINING INVALIDATING ENABLED PAGE ALL_PAGES ALL_TENANTS
    LINK_UP CYCLES TRIES ERRORS SPAN FIRST_BIT SECOND_BIT SKIP MEMORY PART TAKE);
bit_fields!(SelfTestFields from registers::fields: START RUNNING PASSED FAILED; as test_);
bit_fields!(LogFields from registers::fields: CAUSE KIND SOURCE DESTINATION ADDRESS_LOW ADDRESS_HIGH; as logged_);
bit_fields!(EntryFields from pages::entry: VALID LEAF FRAME RESERVED; as entry_);
bit_fields!(ReadIdFields from pages::read_id: PORT LEVEL; as read_);
bit_fields!(CheckpointFields from link: POISONED CRC);
bit_fields!(LinkHeaderFields from link::header: VALUE);
bit_fields!(SequenceFields from link::sequence: POSITION TOPIC; as sequence_);
bit_fields!(ControlFields from link::control: STATE REQUESTS POSITION ACKNOWLEDGED REQUEST_LIMIT RESPONSE_LIMIT);
bit_fields!(AddressFields from registers: WINDOW OFFSET);
