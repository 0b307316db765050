//! What goes wrong in silicon: flip-flops that flip, and RAMs with defects.

mod defects;
mod flips;
mod judge;
mod management;
mod stage;
