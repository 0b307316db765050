//! The specification's fields and codes, in the form that `#[hdl_gen]` can translate.

use flitforge_hdl::prelude::*;
use flitforge_spec::packet::{DataType, FLIT_BITS, Kind, Operation, Status, header, stamp};
use flitforge_spec::registers;

pub type Flit = Bits<FLIT_BITS>;
pub type EndpointId = Bits<{ header::SOURCE.width }>;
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

pub const PORT_BITS: usize = clog2(flitforge_spec::config::MAX_PORTS);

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

/// Gives `Bits` the methods `get_value_FIELD` and `set_value_FIELD`, and the two others from which
/// `#[hdl_gen]` learns where the field lies.
macro_rules! accessors {
    ($name:ident from $module:path: $($field:ident)*) => {
        pastey::paste! {
            // Most fields are only ever read.
            #[allow(dead_code)]
            pub trait $name: Value {$(
                fn [<get_value_ $field:lower>](self) -> Bits<{ $module::$field.width }> {
                    self.bits_at($module::$field.offset, $module::$field.width).get_bits(0)
                }

                fn [<set_value_ $field:lower>](&mut self, value: Bits<{ $module::$field.width }>) {
                    *self = self.with_bits_at($module::$field.offset, value.to_word());
                }

                fn [<get_my_offset_ $field:lower>](self) -> usize {
                    $module::$field.offset
                }

                fn [<get_my_width_ $field:lower>](self) -> usize {
                    $module::$field.width
                }
            )*}
        }

        impl<const N: usize> $name for Bits<N> {}
    };
}

accessors!(HeaderFields from header:
    KIND MASKED LENGTH DESTINATION SOURCE TAG LINE_OFFSET LINE LINK STATUS STAMPED
    OPERATION TYPE GROUP REQUEST_STAMP RESPONSE_STAMP);
accessors!(StampFields from stamp: HOME ERA);
accessors!(TableFields from registers::fields: FIRST COUNT PORT VALID MEMBER SWITCH LIMIT);
accessors!(AddressFields from registers: WINDOW OFFSET);
