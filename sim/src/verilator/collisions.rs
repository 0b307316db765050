//! A generated RAM gives the old word when a read meets a write, and the macro that replaces it may
//! give anything. A design that depended on the old word would pass in simulation, and fail in silicon.

use regex::bytes::Regex;

const PORTS: &str = r"(if \(write\) words\[write_address\] <= write_data;\s+if \(read\) read_data <= )(words\[read_address\];)";
/// The choice is the simulator's, and so no part of the design's coverage.
const SPOILED: &[u8] = b"${1}/* verilator coverage_off */ \
    write && write_address == read_address ? ~write_data : ${2} /* verilator coverage_on */";

/// `verilog` with RAMs that then give a wrong word, as their native twin does. Every line keeps its number.
pub(super) fn spoiled(verilog: &[u8]) -> Vec<u8> {
    Regex::new(PORTS).expect("it is well formed").replace_all(verilog, SPOILED).into_owned()
}
