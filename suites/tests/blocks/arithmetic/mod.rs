//! The model's arithmetic against `rustc_apfloat`, and the ALU and its adders against the model.

mod adders;
mod alu;
mod apfloat;
mod checker;
mod corners;
mod sweeps;
