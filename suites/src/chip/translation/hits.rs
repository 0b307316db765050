//! A TLB that never hit would translate rightly, so this counts its misses.

use flitforge_models::Rights;
use flitforge_spec::pages::{PageSize, TABLE_ENTRIES};
use flitforge_spec::registers::TLB_MISSES;
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;
use rand::seq::SliceRandom;

use super::probe::Tlb;
use super::{Spaces, Spot, require};

/// Pages in a row fill each set exactly, so none of them may push another out.
pub fn full_tlb(bench: &mut Bench, random: &mut Random) -> Checked {
    let spaces = Spaces::program(bench, random)?;
    let ports = [0, 1].map(|step| (bench.focus() + step) % bench.ports());
    for (port, size) in ports.into_iter().zip([PageSize::Small, PageSize::Large]) {
        let pages = (bench.config.tlb_sets(size) * bench.config.tlb_ways()).min(TABLE_ENTRIES);
        let first = random.random_range(0..=TABLE_ENTRIES - pages);
        let mut spots = Vec::from_iter((first..first + pages).map(|page| {
            let address = (page as u64) << size.offset_bits();
            Spot { port, side: random.random_range(0..2), size, address }
        }));
        spots.iter().for_each(|&spot| spaces.map(bench, random, spot, Rights::ALL));
        for _ in 0..3 {
            spots.shuffle(random);
            for &spot in &spots {
                let input = random.random_range(0..bench.ports());
                spaces.send_header(bench, random, input, spot);
            }
            bench.drain()?;
            require(bench, TLB_MISSES, port, pages as u32)?;
        }
    }
    empty_ways(bench, random)
}

/// Any two pages of a full set are invalidated, and come back without pushing another out.
fn empty_ways(bench: &mut Bench, random: &mut Random) -> Checked {
    let (ways, mut tlb) = (bench.config.tlb_ways(), Tlb::new(bench, random)?);
    for size in PageSize::ALL {
        tlb.size = size;
        tlb.start([0; 2])?;
        let first = tlb.any_page();
        let pages = Vec::from_iter((0..ways).map(|way| tlb.rival(first, way)));
        pages.iter().for_each(|&page| tlb.map(0, page));
        pages.iter().try_for_each(|&page| tlb.visit(0, page))?;
        for pair in (0..ways).flat_map(|second| (0..second).map(move |first| [first, second])) {
            let before = tlb.misses()?;
            pair.iter().try_for_each(|&way| tlb.invalidate(tlb.command_for(pages[way])))?;
            pages.iter().chain(&pages).try_for_each(|&page| tlb.visit(0, page))?;
            require(tlb.bench, TLB_MISSES, tlb.port, before + 2)?;
        }
    }
    Ok(())
}
