use flitforge_rtl::common::Interpolator;
use rand::Rng;

use crate::support::{on_both_simulators, random};

#[test]
fn every_span_gives_the_point_that_arithmetic_does() {
    on_both_simulators(
        || Interpolator::new(11, 8, 12),
        |dut| {
            let mut random = random();
            for span in 0..256_u32 {
                let drawn: [_; 8] = std::array::from_fn(|_| {
                    (random.random_range(0..2048), random.random_range(0..4096))
                });
                for (start, fraction) in drawn.into_iter().chain([(0, 0), (2047_u32, 4095_u32)]) {
                    dut.set("start", start);
                    dut.set("span", span);
                    dut.set("fraction", fraction);
                    dut.step();
                    let expected = (start + span * fraction / 4096) % 2048;
                    assert_eq!(dut.get("point"), u128::from(expected), "{start} {span} {fraction}");
                }
            }
        },
    );
}
