//! The latencies on a data sheet. Tests hold the switch's figures against the RTL.

use flitforge_rtl::Block;
use flitforge_spec::config::Feature;
use flitforge_spec::{Config, latency};

/// What is timed, and its cycles. It is empty for a block whose latency is not specified.
pub fn of(block: Block, config: &Config) -> Vec<(&'static str, u64)> {
    match block {
        Block::Switch => {
            let idle = latency::crossing(config);
            let mut rows =
                vec![("a lone request header, pin to pin, through the idle switch", idle)];
            let with_fec = ("the same with FEC turned on", idle + latency::FEC);
            rows.extend(config.has(Feature::Fec).then_some(with_fec));
            rows
        }
        Block::Arbiter => vec![("`req` to `grant`", 0)],
        Block::Tlb => vec![("a lookup that hits, to its result", latency::TLB_HIT)],
        Block::Alu => vec![("the last operand, to the result", latency::ALU)],
        Block::AddF16 | Block::AddBf16 | Block::AddF32 | Block::AddF64 => {
            vec![("`a` and `b` to `sum`", 0)]
        }
        _ => Vec::new(),
    }
}
