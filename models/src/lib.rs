//! The untimed golden model of the flitforge switch.
