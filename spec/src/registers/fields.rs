//! The fields of the registers.

use super::Cause;
use crate::Field;
use crate::config::MAX_PORT_LIST_ENTRIES;

/// All of a register.
pub const VALUE: Field = Field::new("value", 0, 32);
/// In [`STATUS`](super::STATUS): the tables are cleared and the ports take packets.
pub const READY: Field = Field::new("ready", 0, 1);

/// In [`ROUTE`](super::ROUTE): where the route's ports start in the port list.
pub const FIRST: Field = Field::new("first", 0, MAX_PORT_LIST_ENTRIES.ilog2() as usize);
/// In [`ROUTE`](super::ROUTE): how many ports the route has.
pub const COUNT: Field = Field::new("count", 10, 8);
/// In [`PORT_LIST`](super::PORT_LIST) and [`FIRST_FAULT`](super::FIRST_FAULT): a port.
pub const PORT: Field = Field::new("port", 0, 8);
/// In several registers: the rest counts.
pub const VALID: Field = Field::new("valid", 8, 1);

/// In [`NEIGHBOUR`](super::NEIGHBOUR) and [`MEMBER_RESET`](super::MEMBER_RESET): a member.
pub const MEMBER: Field = Field::new("member", 0, 7);
/// In [`NEIGHBOUR`](super::NEIGHBOUR): that member is a switch.
pub const SWITCH: Field = Field::new("switch", 9, 1);
/// In [`REDUCTION_LIMIT`](super::REDUCTION_LIMIT): the most load-reduces.
pub const LIMIT: Field = Field::new("limit", 0, 5);
/// In [`BOOT`](super::BOOT): the count, whose parts are in [`boot`](crate::packet::boot).
pub const BOOT_NUMBER: Field = Field::new("resets", 0, 8);

/// In [`LOCK`](super::LOCK): lockable registers take no write.
pub const LOCKED: Field = Field::new("locked", 0, 1);
/// In [`IDENTITY`](super::IDENTITY): the source of every packet that comes in at an access port.
pub const ENDPOINT: Field = Field::new("endpoint", 0, 10);
/// In [`IDENTITY`](super::IDENTITY): packets may come in.
pub const OPEN: Field = Field::new("open", 16, 1);
/// In [`IDENTITY`](super::IDENTITY): the port faces a switch, whose packets keep their sources.
pub const TRUNK: Field = Field::new("trunk", 17, 1);
/// In [`TENANT`](super::TENANT) and [`INVALIDATE`](super::INVALIDATE): a tenant's number.
pub const TENANT: Field = Field::new("tenant", 0, 8);
/// In a base or a limit: a byte address divided by 4,096.
pub const FRAME: Field = Field::new("frame", 0, 27);
/// In a limit: the range takes reads and load-reduces.
pub const READ: Field = Field::new("read", 28, 1);
/// In a limit: the range takes writes.
pub const WRITE: Field = Field::new("write", 29, 1);
/// In a limit: the range takes atomics.
pub const ATOMIC: Field = Field::new("atomic", 30, 1);

/// In [`CONTROL`](super::CONTROL): cuts the port off. In [`PORT_STATUS`](super::PORT_STATUS): it is.
pub const CUT_OFF: Field = Field::new("cut_off", 0, 1);
/// In [`CONTROL`](super::CONTROL): ends a cut-off, unless [`CUT_OFF`] is set too.
pub const CONNECT: Field = Field::new("connect", 1, 1);
/// In [`CONTROL`](super::CONTROL): starts a drain, from its first step if one is under way.
pub const DRAIN: Field = Field::new("drain", 2, 1);
/// In [`PORT_STATUS`](super::PORT_STATUS) and [`STATUS`](super::STATUS): a drain is under way.
pub const DRAINING: Field = Field::new("draining", 1, 1);
/// In [`PORT_STATUS`](super::PORT_STATUS) and [`STATUS`](super::STATUS): so is an invalidation.
pub const INVALIDATING: Field = Field::new("invalidating", 2, 1);

/// In [`FAULT`](super::FAULT): a [`Cause`], or 0 if the log is empty.
pub const CAUSE: Field = Field::new("cause", 0, 5);
/// In [`FAULT`](super::FAULT): the header's `kind`.
pub const KIND: Field = Field::new("kind", 5, 3);
/// In [`FAULT`](super::FAULT): the header's `source`.
pub const SOURCE: Field = Field::new("source", 8, 10);
/// In [`FAULT`](super::FAULT): the header's `destination`.
pub const DESTINATION: Field = Field::new("destination", 18, 10);
/// In [`FAULT_ADDRESS_LOW`](super::FAULT_ADDRESS_LOW): bits 31 to 4 of a byte address.
pub const ADDRESS_LOW: Field = Field::new("address", 4, 28);
/// In [`FAULT_ADDRESS_HIGH`](super::FAULT_ADDRESS_HIGH): bits 38 to 32 of a byte address.
pub const ADDRESS_HIGH: Field = Field::new("address", 0, 7);
/// In [`FAULT_CAUSES`](super::FAULT_CAUSES): bit *n* of the register for the [`Cause`] of code *n*.
pub const CAUSES: Field = Field::new("causes", 1, Cause::ALL.len());

/// In [`TRANSLATION`](super::TRANSLATION): the port translates the requests that leave by it.
pub const ENABLED: Field = Field::new("enabled", 0, 1);
/// In [`INVALIDATE`](super::INVALIDATE): a network address divided by 2 MiB.
pub const PAGE: Field = Field::new("page", 8, 18);
/// In [`INVALIDATE`](super::INVALIDATE): every page matches.
pub const ALL_PAGES: Field = Field::new("all_pages", 28, 1);
/// In [`INVALIDATE`](super::INVALIDATE): every tenant matches.
pub const ALL_TENANTS: Field = Field::new("all_tenants", 29, 1);

/// In [`FEATURES`](super::FEATURES): the ports are links.
pub const LINKS: Field = Field::new("links", 0, 1);
/// In [`FEATURES`](super::FEATURES): those can use FEC.
pub const HAS_FEC: Field = Field::new("fec", 1, 1);
/// In [`FEATURES`](super::FEATURES): the memories have ECC.
pub const ECC: Field = Field::new("ecc", 2, 1);
/// In [`FEATURES`](super::FEATURES): the ports count their traffic.
pub const TELEMETRY: Field = Field::new("telemetry", 3, 1);

/// In [`PORT_STATUS`](super::PORT_STATUS): the port has a link, and that is up.
pub const LINK_UP: Field = Field::new("link_up", 3, 1);
/// In [`LINK_TIMEOUT`](super::LINK_TIMEOUT): the time-out.
pub const CYCLES: Field = Field::new("cycles", 0, 16);
/// In [`LINK_TRIES`](super::LINK_TRIES): the most tries.
pub const TRIES: Field = Field::new("tries", 0, 8);
/// In [`LINK_MODE`](super::LINK_MODE): the link uses FEC.
pub const FEC: Field = Field::new("fec", 0, 1);
/// In [`LINK_ERROR_LIMIT`](super::LINK_ERROR_LIMIT): the errors that make a fault.
pub const ERRORS: Field = Field::new("errors", 0, 16);
/// In [`LINK_ERROR_LIMIT`](super::LINK_ERROR_LIMIT): the logarithm of the cycles in which they count.
pub const SPAN: Field = Field::new("span", 16, 5);

/// In [`ECC_INJECT`](super::ECC_INJECT): a bit of the stored word to flip.
pub const FIRST_BIT: Field = Field::new("first_bit", 0, 8);
/// In [`ECC_INJECT`](super::ECC_INJECT): another, or the same for a single error.
pub const SECOND_BIT: Field = Field::new("second_bit", 8, 8);
/// In [`ECC_INJECT`](super::ECC_INJECT): how many writes pass unharmed first.
pub const SKIP: Field = Field::new("skip", 16, 8);
/// In [`ECC_INJECT`](super::ECC_INJECT): a [`Memory`](super::Memory), or 0 to call an injection off.
pub const MEMORY: Field = Field::new("memory", 24, 4);
/// In [`ECC_INJECT`](super::ECC_INJECT): one of that memory's [parts](super::Memory::parts), or 0 for any.
pub const PART: Field = Field::new("part", 28, 4);
/// In [`SNAPSHOT`](super::SNAPSHOT): takes one.
pub const TAKE: Field = Field::new("take", 0, 1);
/// In [`SELF_TEST`](super::SELF_TEST): starts one, unless one is under way.
pub const START: Field = Field::new("start", 0, 1);
/// In [`SELF_TEST_STATUS`](super::SELF_TEST_STATUS): one is under way.
pub const RUNNING: Field = Field::new("running", 0, 1);
/// In [`SELF_TEST_STATUS`](super::SELF_TEST_STATUS): the last found every RAM sound.
pub const PASSED: Field = Field::new("passed", 1, 1);
/// In [`SELF_TEST_STATUS`](super::SELF_TEST_STATUS): it did not.
pub const FAILED: Field = Field::new("failed", 2, 1);
/// In [`UPSETS`](super::UPSETS): the partitions that serve a port. The last stands for those that all ports share.
pub const PARTITIONS: [Field; 8] = [
    Field::new("port", 0, 1),
    Field::new("request_input", 1, 1),
    Field::new("request_output", 2, 1),
    Field::new("response_input", 3, 1),
    Field::new("response_output", 4, 1),
    Field::new("engine", 5, 1),
    Field::new("folder", 6, 1),
    Field::new("chip", 7, 1),
];
/// All of those but the last.
pub const OWN_PARTITIONS: &[Field] = PARTITIONS.split_at(PARTITIONS.len() - 1).0;
