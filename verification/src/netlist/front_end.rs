//! Yosys's readers of Verilog.

#[derive(Clone, Copy, PartialEq)]
pub enum FrontEnd {
    Verilog,
    /// The same reader, with the part of SystemVerilog that it knows.
    SystemVerilog,
    /// All of SystemVerilog. It flattens the design.
    Slang,
}
