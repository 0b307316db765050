//! Why a cell cannot be modelled.

/// What is not understood in a cell, as a noun phrase.
pub(super) type Refusal = String;
