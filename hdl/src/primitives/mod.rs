//! The only hardware that is not exported from rust-hdl source. Each has a native twin.

mod ram;
mod reg;
mod selector;

pub use ram::Ram;
pub use reg::Reg;
pub use selector::Selector;

pub(crate) use ram::RamShape;
pub(crate) use selector::SelectorShape;

use num_bigint::BigUint;
use rust_hdl::core::ast::Verilog;
use serde::{Deserialize, Serialize};

/// What a primitive's `hdl()` tells the export, in place of a syntax tree.
#[derive(Serialize, Deserialize)]
pub(crate) enum Primitive {
    Reg { reset: Option<BigUint> },
    Ram(RamShape),
    Selector(SelectorShape),
}

impl Primitive {
    fn announce(&self) -> Verilog {
        Verilog::Custom(serde_json::to_string(self).expect("a primitive is plain data"))
    }

    pub(crate) fn recognise(tree: &Verilog) -> Option<Self> {
        let Verilog::Custom(custom) = tree else { return None };
        serde_json::from_str(custom).ok()
    }
}
