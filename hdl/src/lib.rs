//! A Verilog back end and hardware primitives for rust-hdl.

mod design;

pub use design::{Design, Memory, Port, PortDirection, VerilogFile};
