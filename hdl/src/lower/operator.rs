//! Rust's operators, and the reductions that rust-hdl has as methods.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Of integers only, as is `Rem`.
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Not,
    Neg,
    All,
    Any,
    Xor,
}
