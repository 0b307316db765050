//! A memory as a register for each bit.

use super::cells::{Unknown, constant};
use super::json::digit;
use super::{Cell, Register};
use crate::logic::{Algebra, Graph, Lit};

/// The ports of a memory that are inputs.
pub const INPUTS: [&str; 5] = ["RD_ADDR", "WR_CLK", "WR_EN", "WR_ADDR", "WR_DATA"];
pub const OUTPUT: &str = "RD_DATA";

/// The registers, word by word, and what the read ports give. `None` unless all reads are at once
/// and all writes are on one clock.
pub fn expand(
    graph: &mut Graph,
    name: &str,
    cell: &Cell,
    [read_addresses, clocks, enables, write_addresses, data]: [Vec<Lit>; 5],
    unknown: Unknown,
) -> Option<(Vec<Register>, Vec<Lit>)> {
    let [size, width, first, address_bits] =
        ["SIZE", "WIDTH", "OFFSET", "ABITS"].map(|parameter| cell.number(parameter));
    let flags = |parameter: &str| cell.parameters.get(parameter).map_or("", String::as_str);
    let rises = flags("WR_CLK_POLARITY").contains('1');
    let is_plain = ["RD_CLK_ENABLE", "RD_WIDE_CONTINUATION", "WR_WIDE_CONTINUATION"]
        .iter()
        .all(|parameter| !flags(parameter).contains('1'));
    let has_one_clock = clocks.iter().all(|&clock| clock == clocks[0])
        && !flags("WR_CLK_ENABLE").contains('0')
        && !(rises && flags("WR_CLK_POLARITY").contains('0'));
    if !is_plain || address_bits == 0 || !(clocks.is_empty() || has_one_clock) {
        return None;
    }

    let mut registers = Vec::new();
    let is_whole = first == 0 && Some(size) == 1usize.checked_shl(address_bits as u32);
    let beyond = |_| if is_whole { Lit::FALSE } else { unknown.bit(graph) };
    let mut read = Vec::from_iter((0..read_addresses.len() / address_bits * width).map(beyond));
    for index in 0..size {
        let initial = |bit| digit(cell.parameters.get("INIT"), index * width + bit);
        let word: Vec<Lit> = match clocks[..] {
            [] => (0..width)
                .map(|bit| initial(bit).map_or_else(|| unknown.bit(graph), Lit::from))
                .collect(),
            _ => graph.variables(width),
        };
        let place = constant(first + index, address_bits);
        for (address, read) in read_addresses.chunks(address_bits).zip(read.chunks_mut(width)) {
            let is_read = graph.equal(address, &place);
            read.copy_from_slice(&graph.choose(is_read, &word, read));
        }

        let mut next = word.clone();
        for (port, address) in write_addresses.chunks(address_bits).enumerate() {
            let is_addressed = graph.equal(address, &place);
            for (bit, next) in next.iter_mut().enumerate() {
                let is_written = graph.and(is_addressed, enables[port * width + bit]);
                *next = graph.mux(is_written, data[port * width + bit], *next);
            }
        }
        let Some(clock) = clocks.first().map(|clock| clock.inverted_if(!rises)) else { continue };
        registers.extend((0..width).map(|bit| Register {
            names: vec![(format!("{name}[{}]", first + index), bit)],
            state: word[bit],
            next: next[bit],
            clock,
            initial: initial(bit),
        }));
    }
    Some((registers, read))
}
