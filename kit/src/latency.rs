//! The latencies on a data sheet. Tests hold the switch's figures against the RTL.

use flitforge_rtl::Block;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, LINE_FLITS, MAX_PACKET_FLITS};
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
            rows.extend(other_paths(config));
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

fn other_paths(config: &Config) -> Vec<(&'static str, u64)> {
    let unicast = |class, flits| latency::unicast(config, class, flits);
    let mut rows = vec![
        ("a lone response header", unicast(Class::Response, 1)),
        ("the header of the longest request", unicast(Class::Request, MAX_PACKET_FLITS)),
        ("the header of the longest response", unicast(Class::Response, MAX_PACKET_FLITS)),
        ("a lone request, to its refusal", latency::refusal(config)),
    ];
    if let delay @ 1.. = latency::reset_delay(config) {
        rows.push(("an edge that finds `rst` high, to the one that resets the chip", delay));
    }
    if config.has(Feature::Translation) {
        rows.push((
            "a lone request that misses a 2 MiB page, if memory replies at once",
            latency::miss(config, 2),
        ));
    }
    if config.has(Feature::SelfTest) {
        rows.push(("the self-test of the memories", flitforge_spec::self_test::cycles(config)));
    }
    if config.has(Feature::Groups) {
        rows.extend([
            ("a lone group request, to its copy for one member", latency::copy(config, 1, 1)),
            ("the same with a member at every port", latency::copy(config, 1, config.ports())),
            ("the last acknowledgement of a multicast, to the response", latency::merge(config, 0)),
            (
                "the last member's answer to a load-reduce of 256 B, to the response",
                latency::merge(config, LINE_FLITS),
            ),
        ]);
    }
    rows
}
