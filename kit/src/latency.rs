//! How many cycles things take. Tests hold the switch's figures against the RTL.

use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::link::BLOCK_WORDS;

const STREAM_TO_STREAM: usize = 10;
const TRANSLATION: usize = 2;
const LINKS: usize = 6;

/// What is timed, and its cycles. It is empty for a block whose latency is not specified.
pub fn of(block: Block, config: &Config) -> Vec<(&'static str, usize)> {
    let with = |feature, cycles| if config.has(feature) { cycles } else { 0 };
    match block {
        Block::Switch => {
            let idle = STREAM_TO_STREAM
                + with(Feature::Translation, TRANSLATION)
                + with(Feature::Links, LINKS);
            let mut rows =
                vec![("a lone request header, pin to pin, through the idle switch", idle)];
            let with_fec = ("the same with FEC turned on", idle + BLOCK_WORDS);
            rows.extend(config.has(Feature::Fec).then_some(with_fec));
            rows
        }
        Block::Arbiter => vec![("`req` to `grant`", 0)],
        Block::Tlb => vec![("a lookup that hits, to its result", 1)],
        Block::Alu => vec![("the last operand, to the result", 5)],
        Block::AddF16 | Block::AddBf16 | Block::AddF32 | Block::AddF64 => {
            vec![("`a` and `b` to `sum`", 0)]
        }
        _ => Vec::new(),
    }
}
