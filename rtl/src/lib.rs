//! The flitforge switch chip, in rust-hdl.
