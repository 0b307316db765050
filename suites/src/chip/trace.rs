//! What left a chip and when, for tests that run one scenario twice.

use flitforge_models::Packet;
use flitforge_testbench::pins::has_bit;
use flitforge_testbench::{Bench, Checked, Failure, FailureKind, Place, Stream};

#[derive(Default)]
pub struct Trace(Vec<(u64, Stream, Packet)>);

impl Trace {
    /// Adds what left by `ports` in the latest cycle.
    pub fn record(&mut self, bench: &Bench, ports: u128) {
        let own = bench.deliveries().iter().filter(|each| has_bit(ports, each.output.port));
        self.0.extend(own.map(|each| (bench.cycle(), each.output, each.packet.clone())));
    }

    /// Fails at the first difference from `due`, which was recorded `when`.
    pub fn compare(&self, due: &Self, kind: FailureKind, when: &str) -> Checked {
        let describe = |event: Option<&(u64, Stream, Packet)>| match event {
            Some((cycle, output, packet)) => {
                format!("{packet} by port {} in cycle {cycle}", output.port)
            }
            None => "nothing more".to_owned(),
        };
        let mut pairs =
            (0..due.0.len().max(self.0.len())).map(|at| (due.0.get(at), self.0.get(at)));
        let Some((expected, actual)) = pairs.find(|(a, b)| a != b) else { return Ok(()) };
        let &(cycle, output, _) = actual.or(expected).expect("they differ");
        let expected = format!("{}, of {} flits, as {when}", describe(expected), due.flits());
        let actual = format!("{}, of {} flits", describe(actual), self.flits());
        Err(Failure::new(kind, cycle, Place::Output(output), expected, actual).into())
    }

    fn flits(&self) -> usize {
        self.0.iter().map(|(.., packet)| packet.flits()).sum()
    }
}
