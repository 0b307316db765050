//! The paces that other tests leave to chance.

use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Random};

pub fn paces(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let ports = bench.ports();
    for source_pace in [Pace::Full, Pace::Slow] {
        for sink_pace in Pace::ALL {
            bench.sources.values_mut().for_each(|source| source.pace = source_pace);
            bench.sinks.values_mut().for_each(|sink| sink.pace = sink_pace);
            for input in bench.streams() {
                for hops in 0..3 {
                    let destination = addressing.id((input.port + hops) % ports);
                    bench.send(input, packets::unicast(random, input.class, destination));
                }
            }
            bench.run_until(Bench::is_empty)?;
        }
    }
    Ok(())
}
