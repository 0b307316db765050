//! Software and packets use the same tables in the same cycles.

use flitforge_spec::config::Feature;
use flitforge_spec::registers::{
    GROUP_BASE, GROUP_LIMIT, RANGE_BASE, RANGE_LIMIT, Register, Window,
};
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::access::{tables_in, words_per_entry};
use super::{ecc, random_traffic};

const PACKETS: u64 = 6000;

/// Software reads entries, and writes them again unchanged or with an error that ECC mends, so no
/// packet may notice.
pub fn under_traffic(bench: &mut Bench, random: &mut Random) -> Checked {
    let (mut entries, packets) = (Vec::new(), bench.packets_checked() + PACKETS);
    let mut unwritten = Vec::new();
    random_traffic::run_with(bench, random, packets, |bench, random, _| {
        if entries.is_empty() {
            entries = choose_entries(bench, random, &mut unwritten);
        }
        // One access at a time, or the job would miss what was delivered during the earlier ones.
        if let Some((address, value)) = unwritten.pop() {
            return bench.write_at(address, value);
        }
        let &(table, index) = entries.choose(random).expect("every chip has routes");
        let window = Window::Port(random.random_range(0..bench.ports()) as u8);
        match random.random_range(0..4) {
            0 => bench.step(),
            1 => bench.read_at(table.address(window, index)),
            2 if bench.config.has(Feature::Ecc) => ecc::upset_next_entry(bench, random),
            _ => {
                // The first word of a set takes effect with the three that were written last.
                let words = words_per_entry(table);
                let first = index - index % words;
                unwritten.extend((first..first + words).map(|word| {
                    let value = value_at(bench, table.address(window, word));
                    (table.address(Window::AllPorts, word), value)
                }));
                let (address, value) = unwritten.pop().expect("an entry has a word");
                bench.write_at(address, value)
            }
        }
    })?;
    for port in 0..bench.ports() {
        let window = Window::Port(port as u8);
        entries
            .iter()
            .try_for_each(|(table, index)| bench.read_at(table.address(window, *index)))?;
    }
    Ok(())
}

/// Of each table, some entries that are in use, and as many others. Some of those need a random
/// value first, and those writes go to `unwritten`.
fn choose_entries(
    bench: &Bench,
    random: &mut Random,
    unwritten: &mut Vec<(u32, u32)>,
) -> Vec<(Register, usize)> {
    const EACH: usize = 4;
    let mut entries = Vec::new();
    for table in tables_in(bench.config) {
        // A base is in use if its limit is.
        let marker = match table {
            RANGE_BASE => RANGE_LIMIT,
            GROUP_BASE => GROUP_LIMIT,
            _ => table,
        };
        let (used, unused): (Vec<_>, Vec<_>) = (0..table.entries(bench.config) as usize)
            .partition(|&index| value_at(bench, marker.address(Window::Port(0), index)) != 0);
        entries.extend(used.choose_multiple(random, EACH).map(|&index| (table, index)));
        for &index in unused.choose_multiple(random, EACH) {
            if marker != table {
                // Otherwise all bases are zero, and one would do for another.
                unwritten.push((table.address(Window::AllPorts, index), random.random()));
            }
            entries.push((table, index));
        }
    }
    entries
}

fn value_at(bench: &Bench, address: u32) -> u32 {
    bench.model().peek(address).expect("the chip has the entry")
}
