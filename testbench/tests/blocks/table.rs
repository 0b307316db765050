use flitforge_hdl::Word;
use flitforge_rtl::common::Table;
use flitforge_rtl::ecc::Protection;
use rand::Rng;

use crate::support::{on_both_simulators, random};

#[test]
fn a_read_sees_the_write_of_its_own_edge_and_is_held() {
    on_both_simulators(
        || Table::new(3, Word::zero(16), Protection::NONE),
        |dut| {
            let (mut random, mut words, mut expected) = (random(), [None; 3], None);
            let mut checked = 0;
            for cycle in 0..1000_u16 {
                let [write, read] =
                    [(); 2].map(|()| random.random_bool(0.5).then(|| random.random_range(0..3_u8)));
                dut.set("write", write.is_some());
                dut.set("write_address", write.unwrap_or(0));
                dut.set("write_data", cycle);
                dut.set("read", read.is_some());
                dut.set("read_address", read.unwrap_or(0));
                dut.step();
                if let Some(expected) = expected {
                    assert_eq!(dut.get("read_data"), u128::from(expected));
                    checked += 1;
                }
                write.into_iter().for_each(|address| words[usize::from(address)] = Some(cycle));
                read.into_iter().for_each(|address| expected = words[usize::from(address)]);
            }
            assert!(checked > 900);
        },
    );
}
