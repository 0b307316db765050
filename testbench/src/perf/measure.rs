//! The measurement itself.

use std::time::Instant;

use flitforge_spec::packet::{Class, FLIT_BYTES};
use hdrhistogram::Histogram;

use super::traffic::Generator;
use super::{Figures, Latency, Plan, Traffic};
use crate::bench::Bench;
use crate::random::Random;
use crate::stimulus::{Addressing, packets};
use crate::stream::Stream;
use crate::verdict::Checked;

/// `None` if no write left in the measured cycles.
pub(super) fn run(bench: &mut Bench, random: &mut Random, plan: &Plan) -> Checked<Option<Figures>> {
    let ports = bench.ports();
    let addressing = Addressing::program_in_order(bench)?;
    let min_latency_cycles = idle_latency(bench, random, &addressing)?;
    let mut generator = Generator::new(plan, ports, addressing, random);
    (0..plan.warmup).try_for_each(|_| generator.step(bench, random))?;

    let mut latencies = Histogram::<u64>::new(3).expect("three digits are within its range");
    let mut writes_from = vec![0u64; ports];
    let (flits_before, started) = (flits_delivered(bench), Instant::now());
    generator.offered_packets = 0;
    for _ in 0..plan.cycles {
        generator.step(bench, random)?;
        for write in bench.deliveries().iter().filter(|each| each.output.class == Class::Request) {
            latencies.record(write.latency).expect("it grows to fit");
            writes_from[write.input.port] += 1;
        }
    }
    let seconds = started.elapsed().as_secs_f64();

    let per_port_cycle = |flits: u64| flits as f64 / (ports as f64 * plan.cycles as f64);
    let flits = flits_delivered(bench);
    let throughput = per_port_cycle((flits[0] - flits_before[0]).max(flits[1] - flits_before[1]));
    let offered = match plan.load {
        1.0 => 1.0,
        _ => per_port_cycle(generator.offered_packets * plan.packet_flits as u64),
    };
    let data_share = (plan.packet_flits - 1) as f64 / plan.packet_flits as f64;
    let shares = writes_from.iter().map(|&writes| writes as f64 / latencies.len() as f64);
    Ok((!latencies.is_empty()).then(|| Figures {
        offered,
        throughput,
        payload_gb_s: throughput * data_share * FLIT_BYTES as f64 * bench.config.clock_ghz(),
        min_latency_cycles,
        latency_cycles: Latency {
            mean: latencies.mean(),
            median: latencies.value_at_quantile(0.5),
            p99: latencies.value_at_quantile(0.99),
            max: latencies.max(),
        },
        shares: (plan.traffic == Traffic::Hotspot).then(|| shares.collect()),
        warmup_cycles: plan.warmup,
        measured_cycles: plan.cycles,
        cycles_per_second: plan.cycles as f64 / seconds,
    }))
}

/// Sends a lone header from each port to the next, one at a time, and takes the slowest.
fn idle_latency(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked<u64> {
    let mut slowest = 0;
    for port in 0..bench.ports() {
        let next = addressing.id((port + 1) % bench.ports());
        bench.run(8)?;
        bench.send(Stream::request(port), packets::sized(random, Class::Request, next, 1));
        bench.run_until(|bench| !bench.deliveries().is_empty())?;
        slowest = slowest.max(bench.deliveries()[0].latency);
    }
    Ok(slowest)
}

/// By class.
fn flits_delivered(bench: &Bench) -> [u64; 2] {
    Class::ALL.map(|class| {
        Stream::of_class(class, bench.ports()).map(|output| bench.sinks[output].flits_taken()).sum()
    })
}
