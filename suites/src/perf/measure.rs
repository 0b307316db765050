//! The measurement itself.

use std::time::Instant;

use flitforge_models::Packet;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, FLIT_BYTES, Kind};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use hdrhistogram::Histogram;

use super::collective::PacedCollective;
use super::plan::Plan;
use super::workload::Workload;
use super::writes::Writes;
use super::{Figures, Latency, Traffic};
use crate::collectives::Deployment;

/// `None` if nothing was delivered in the measured cycles.
pub(super) fn run(bench: &mut Bench, random: &mut Random, plan: &Plan) -> Checked<Option<Figures>> {
    let ports = bench.ports();
    let deployment = Deployment::program(bench)?;
    let min_latency_cycles = idle_latency(bench, random, &deployment, plan)?;
    let mut workload: Box<dyn Workload> = match plan.traffic.collective() {
        Some(algorithm) => {
            Box::new(PacedCollective::new(bench, random, &deployment, plan, algorithm)?)
        }
        None => Box::new(Writes::new(plan, ports, deployment, random)),
    };
    (0..plan.warmup).try_for_each(|_| workload.step(bench, random))?;

    let mut latencies = Histogram::<u64>::new(3).expect("three digits are within its range");
    let mut requests_from = vec![0u64; ports];
    let (before, started) = (workload.tally(bench), Instant::now());
    for _ in 0..plan.cycles {
        workload.step(bench, random)?;
        for request in bench.deliveries().iter().filter(|each| each.output.class == Class::Request)
        {
            latencies.record(request.latency + plan.decoding_cycles).expect("it grows to fit");
            requests_from[request.input.port] += 1;
        }
    }
    let seconds = started.elapsed().as_secs_f64();
    let after = workload.tally(bench);
    workload.finish(bench, random)?;

    let per_cycle = |flits: f64| flits / plan.cycles as f64;
    let [requests, responses] =
        [0, 1].map(|class| after.delivered[class] - before.delivered[class]);
    let on_links = bench.config.has(Feature::Links);
    let throughput =
        per_cycle(if on_links { requests + responses } else { requests.max(responses) });
    let requests = per_cycle(requests);
    let offered = if plan.load == 1.0 { 1.0 } else { per_cycle(after.offered - before.offered) };
    let data_share = (plan.mean_flits() - 1.0) / plan.counted_flits();
    let shares = requests_from.iter().map(|&count| count as f64 / latencies.len() as f64);
    Ok((!latencies.is_empty() && throughput > 0.0).then(|| Figures {
        offered,
        throughput,
        payload_gb_s: requests * data_share * FLIT_BYTES as f64 * bench.config.clock_ghz(),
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
fn idle_latency(
    bench: &mut Bench,
    random: &mut Random,
    deployment: &Deployment,
    plan: &Plan,
) -> Checked<u64> {
    // FEC's parity words hold up a header that meets them, so it is tried at several places in a block.
    let pauses: &[u64] = if plan.decoding_cycles > 0 { &[8, 16, 24] } else { &[8] };
    let mut slowest = 0;
    for port in 0..bench.ports() {
        let next = deployment.addressing.id((port + 1) % bench.ports());
        let mut quickest = u64::MAX;
        for &pause in pauses {
            bench.run(pause)?;
            let write = packets::header(random, Kind::Write, next, 0);
            let write = Packet::new(deployment.scatter(random, write), Vec::new());
            bench.send(Stream::request(port), write);
            bench.run_until(|bench| !bench.deliveries().is_empty())?;
            quickest = quickest.min(bench.deliveries()[0].latency);
        }
        slowest = slowest.max(quickest);
    }
    Ok(slowest + plan.decoding_cycles)
}
