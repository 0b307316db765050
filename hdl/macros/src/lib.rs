//! Source checks and derives for flitforge-hdl.
