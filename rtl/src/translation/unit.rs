use super::page_walker::{AxiRead, PageWalker};
use super::records::Frame;
use super::tlb::{Invalidate, Lookup, LookupResult, Tlb};
use crate::prelude::*;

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
        Self { tlb: Tlb::new(config), walker: PageWalker::new(1, None), ..Self::default() }
    }
}

#[exportable]
impl Logic for TranslationUnit {
    fn update(&mut self) {
        share!(directory, timeout, upset = Upset::default() => tlb);
        connect!(self.lookup => self.tlb.lookup);
        connect!(self.tlb.result => self.result);
        connect!(self.invalidate => self.tlb.invalidate);
        self.walker.asks[0].next = self.tlb.walker.asks.val();
        self.walker.place[0].next = self.tlb.walker.place.val();
        self.tlb.walker.granted.next = self.walker.is_granted[0].val();
        self.tlb.walker.answered.next = self.walker.is_answered[0].val();
        self.tlb.walker.entry.next = self.walker.entry.val();
        connect!(self.walker.axi => self.axi);
    }
}
