//! Exported Verilog computes what the Rust computes.

mod copies;
mod faults;
mod forms;
mod idling;
mod language;
mod primitives;
mod random_expressions;
mod upkeep;

use bitvec::prelude::*;
use flitforge_hdl::prelude::Block;
use flitforge_hdl::{Design, Pins, PortDirection};
use flitforge_sim::testing::{Dut, random};
use rand::Rng;

/// The share of ones in an input. Carries, signs and comparisons go wrong near all zeros and all ones.
fn density(random: &mut impl Rng) -> f64 {
    [0.0, 0.05, 0.5, 0.5, 0.95, 1.0][random.random_range(0..6)]
}

/// Gives the block and the design the same random inputs, and returns the first output that differs,
/// with its lowest wrong bit.
fn first_difference<B: Block + Pins + 'static>(
    block: B,
    design: &Design,
    cycles: usize,
) -> Option<(String, usize)> {
    let (mut native, mut verilog, mut random) =
        (Dut::native(|| block), Dut::verilated(design), random());
    assert_eq!(native.0.ports(), design.ports);
    let ports = |direction| {
        design.ports.iter().enumerate().filter(move |(_, port)| port.direction == direction)
    };
    for cycle in 0..cycles {
        for (index, port) in ports(PortDirection::Input) {
            let ones = density(&mut random);
            let bits = &mut native.0.value_mut(index).view_bits_mut::<Lsb0>()[..port.width];
            bits.fill_with(|_| random.random_bool(ones));
            verilog.0.value_mut(index).copy_from_slice(native.0.value(index));
        }
        let reset = cycle == 0 || random.random_ratio(1, 100);
        [&mut native, &mut verilog].into_iter().for_each(|dut| dut.0.step(reset).unwrap());
        for (index, port) in ports(PortDirection::Output).filter(|_| cycle > 0) {
            let [rust, exported] =
                [&native, &verilog].map(|dut| dut.0.value(index).view_bits::<Lsb0>());
            if let Some(bit) = (rust.to_bitvec() ^ exported).first_one() {
                return Some((port.name.clone(), bit));
            }
        }
    }
    None
}
