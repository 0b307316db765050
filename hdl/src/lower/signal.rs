//! What rust-hdl tells of a signal.

use num_bigint::BigInt;
use rust_hdl::core::prelude::{Atom, AtomKind, TypeKind, VCDValue};

use super::fixed::literal;
use crate::netlist::Path;
use crate::{clock, word};

/// Tells one signal from another. rust-hdl's own IDs do not, since a clone has the same one.
pub(crate) type Address = *const ();

pub(super) fn address_of(atom: &dyn Atom) -> Address {
    std::ptr::from_ref(atom).cast()
}

#[derive(Clone)]
pub(crate) struct SignalInfo {
    pub address: Address,
    pub path: Path,
    pub kind: AtomKind,
    pub of_type: SignalType,
    /// 0 for a [`Word`](crate::Word) that has not been given a width.
    pub width: usize,
    /// The value, if it is a `Constant`.
    pub constant: Option<BigInt>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SignalType {
    Unsigned,
    Signed,
    Clock,
}

impl SignalInfo {
    pub fn new(path: Path, atom: &dyn Atom) -> Self {
        let descriptor = atom.descriptor();
        let of_type = match descriptor.kind {
            TypeKind::Signed(_) => SignalType::Signed,
            _ if descriptor.name == clock::TYPE_NAME => SignalType::Clock,
            _ => SignalType::Unsigned,
        };
        let width = match (descriptor.name == word::TYPE_NAME).then(|| atom.vcd()) {
            Some(VCDValue::Vector(levels)) => levels.len(),
            _ => atom.bits(),
        };
        let constant = (atom.kind() == AtomKind::Constant).then(|| literal(&atom.verilog()));
        Self { address: address_of(atom), path, kind: atom.kind(), of_type, width, constant }
    }

    pub fn is_input(&self) -> bool {
        self.kind == AtomKind::InputParameter
    }

    pub fn is_port(&self) -> bool {
        self.kind.is_parameter()
    }
}
