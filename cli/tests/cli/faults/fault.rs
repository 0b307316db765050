//! What a seeded fault is.

/// The module, an expression in it, what that becomes, and the test that shows it.
pub type Fault = [&'static str; 4];
