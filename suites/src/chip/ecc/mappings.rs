//! Single errors in a TLB, which random traffic writes too seldom.

use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::{ECC_FAILURES, Memory, TLB_MISSES, Window};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::{Bench, Checked, Place, Random};
use rand::Rng;

use super::counters::counts;
use super::{Upset, describe, word_bits};
use crate::chip::translation::Spaces;
use crate::chip::translation::probe::Tlb;

/// In each way. A mapping with a wrong bit still hits, and the scoreboard judges its address and rights.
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

/// The fills before the one that is to get the error count nothing.
pub(super) fn each_port_counts(bench: &mut Bench, random: &mut Random, part: usize) -> Checked {
    let mut spaces = Spaces::program(bench, random)?;
    let upset = Upset::aimed(random, Memory::Tlb, part);
    let (ports, skip) = (Vec::from_iter(bench.tried_ports()), upset.skip);
    upset.inject(bench, Window::AllPorts)?;
    for fill in 0..=skip {
        for &port in &ports {
            let spot = spaces.fresh_page(bench, random, port, PageSize::ALL[part - 1]);
            for _miss_then_hit in 0..2 {
                spaces.send_header(bench, random, port, spot);
                bench.drain()?;
            }
            let [corrections, _] = counts(bench, port)?;
            if (corrections > 0) != (fill == skip) {
                let (place, number) = (describe(Memory::Tlb, part), skip + 1);
                let expected =
                    format!("ECC_CORRECTIONS to count only from fill {number} of {place}");
                let actual = format!("{corrections} after fill {}", fill + 1);
                return Err(bench.fail(Register, Place::Apb(Some(port)), expected, actual));
            }
        }
    }
    Ok(())
}
