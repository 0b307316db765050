use crate::ecc::UPSET_BITS;
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use super::page_walker::{AxiRead, PageWalker};
use super::records::{Frame, WalkerClient};
use super::tlb::{Invalidate, Lookup, LookupResult, Tlb};

/// A TLB with a walker of its own, for use without the rest of the chip.
#[derive(Default, LogicBlock, Simulate)]
pub struct TranslationUnit {
    pub clock: Signal<In, ClockReset>,
    pub directory: Signal<In, Frame>,
    pub timeout: Signal<In, Bits<32>>,
    pub lookup: Lookup,
    pub result: LookupResult,
    pub invalidate: Invalidate,
    pub axi: AxiRead,
    tlb: Tlb,
    walker: PageWalker,
}

impl TranslationUnit {
    /// The configuration must have translation.
    pub fn new(config: &Config) -> Self {
        Self { tlb: Tlb::new(config), walker: PageWalker::new(1), ..Self::default() }
    }
}

/// A set-associative TLB, tagged by tenant, with a walker that reads page tables over AXI4.
#[exportable]
impl Logic for TranslationUnit {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tlb, walker);
        self.tlb.upset.next = bit_cast_to(0, UPSET_BITS).into();
        self.tlb.directory.next = self.directory.val();
        Lookup::link(&mut self.lookup, &mut self.tlb.lookup);
        LookupResult::link(&mut self.result, &mut self.tlb.result);
        Invalidate::link(&mut self.invalidate, &mut self.tlb.invalidate);
        WalkerClient::join(&mut self.tlb.walker, &mut self.walker.clients[0]);
        self.walker.timeout.next = self.timeout.val();
        AxiRead::link(&mut self.axi, &mut self.walker.axi);
    }
}
