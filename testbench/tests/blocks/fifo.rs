use std::collections::VecDeque;

use flitforge_hdl::prelude::Bits;
use flitforge_rtl::common::Fifo;
use flitforge_rtl::ecc::Protection;
use rand::Rng;

use crate::support::{on_both_simulators, random};

#[test]
fn the_fifo_keeps_order_and_level_at_any_depth() {
    for depth in [1, 2, 3, 5, 16] {
        on_both_simulators(
            || Fifo::<Bits<16>>::new(depth, Protection::NONE),
            |dut| {
                let (mut random, mut held) = (random(), VecDeque::new());
                let (mut popped, mut was_full) = (0, false);
                for cycle in 0..2000_u32 {
                    let (pushing, popping) =
                        [(0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (1.0, 1.0)][cycle as usize / 100 % 4];
                    let (push, ready) = (
                        held.len() < depth && random.random_bool(pushing),
                        random.random_bool(popping),
                    );
                    dut.set("push", push);
                    dut.set("tail", cycle);
                    dut.set("ready", ready);
                    dut.step();

                    // Each word is the cycle of its push.
                    let offered = held.front().copied().filter(|pushed| pushed + 2 <= cycle);
                    assert_eq!((dut.get("valid") == 1).then(|| dut.get("head") as u32), offered);
                    assert_eq!(dut.get("level"), held.len() as u128);
                    was_full |= held.len() == depth;
                    if ready && offered.is_some() {
                        held.pop_front();
                        popped += 1;
                    }
                    held.extend(push.then_some(cycle));
                }
                assert!(was_full && popped > 3 * depth, "depth {depth}: {popped} words passed");
            },
        );
    }
}
