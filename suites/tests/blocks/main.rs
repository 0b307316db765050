//! The blocks that are held against a golden model, each alone, natively and as Verilog.

mod arithmetic;
mod link;
mod tlb;
