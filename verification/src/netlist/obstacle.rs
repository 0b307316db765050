//! What keeps a module from becoming a circuit.

/// Why a module cannot be turned into a circuit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it is too large to flatten")]
    TooLarge,
    #[error("time ran out")]
    TimeOut,
    #[error(
        "the module `{0}` has no body, and the other side has no such black box with the same parameters; see --black-box"
    )]
    NoBody(String),
    #[error("{0} has more than one driver")]
    Conflict(String),
    #[error("there is a combinational loop through {0}")]
    Loop(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("the probed `{target}` {problem}")]
    Probe { target: String, problem: String },
}
