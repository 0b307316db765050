//! What the model, the scoreboard and a whole simulated cycle cost.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use flitforge_spec::Config;
use flitforge_spec::packet::Class;
use flitforge_suites::perf;
use flitforge_testbench::benchmarks;
use flitforge_testbench::run::Engine;

const PACKETS: usize = 4096;

fn packets(criterion: &mut Criterion) {
    let config = Config::from_preset("gen4", &["tenants=0", "port_interface=stream"]).unwrap();
    let requests = benchmarks::requests(&config, PACKETS);
    let mut group = criterion.benchmark_group("gen4");
    group.throughput(Throughput::Elements(PACKETS as u64));

    let mut model = benchmarks::model(&config);
    group.bench_function("model", |bencher| {
        bencher.iter(|| {
            for (input, packet) in &requests {
                black_box(model.receive(*input, Class::Request, packet));
            }
        });
    });
    let mut scoreboard = benchmarks::scoreboard(&config, &requests);
    group.bench_function("scoreboard", |bencher| bencher.iter(&mut scoreboard));
}

fn cycle(criterion: &mut Criterion) {
    let config = Config::from_preset("mini", &[]).unwrap();
    let mut group = criterion.benchmark_group("mini cycle at full load");
    group.sample_size(10).warm_up_time(Duration::from_millis(100));
    for (name, engine) in [("native", Engine::Native), ("verilator", Engine::Verilator)] {
        let mut options = perf::Options::default();
        (options.setup.engine, options.warmup) = (engine, Some(100));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|cycles| {
                // Fewer cycles might see no packet leave.
                options.cycles = Some(cycles.max(100));
                let figures = perf::run(&config, &options, &|_| {}).unwrap().figures.unwrap();
                Duration::from_secs_f64(cycles as f64 / figures.cycles_per_second)
            });
        });
    }
}

criterion_group!(benches, packets, cycle);
criterion_main!(benches);
