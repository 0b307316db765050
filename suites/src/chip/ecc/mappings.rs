//! An error in each bit of each way of a TLB.

use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::{ECC_FAILURES, Memory, TLB_MISSES};
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;

use super::counters::counts;
use super::{Upset, word_bits};
use crate::chip::translation::probe::Tlb;

/// A mapping with a wrong bit still hits, and the scoreboard judges its address and rights.
pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let (config, memory) = (bench.config, Memory::Tlb);
    let mut tlb = Tlb::new(bench, random)?;
    for (part, size) in (1..).zip(PageSize::ALL) {
        tlb.size = size;
        let tenant = tlb.random.random_range(0..config.tenants());
        tlb.start([tenant; 2])?;
        let (first, before) = (tlb.any_page(), counts(tlb.bench, tlb.port)?);
        let pages = Vec::from_iter((0..config.tlb_ways()).map(|way| tlb.rival(first, way)));
        for bit in 0..word_bits(memory)[1] {
            for &page in &pages {
                Upset::single(memory, part, bit).inject(tlb.bench, tlb.window)?;
                tlb.map(0, page);
                tlb.visit(0, page)?;
            }
            let misses = tlb.misses()?;
            pages.iter().try_for_each(|&page| tlb.use_every_right(page))?;
            tlb.bench.expect_register(tlb.window, TLB_MISSES, misses)?;
            pages.iter().try_for_each(|&page| tlb.invalidate(tlb.command_for(page)))?;
        }
        tlb.bench.expect_register(tlb.window, ECC_FAILURES, before[1])?;
    }
    Ok(())
}
