//! Simulators, endpoints, stimulus and scoreboard for the flitforge switch.

pub mod sim;
