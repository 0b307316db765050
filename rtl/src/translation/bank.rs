use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::Memory;

use super::records::{Invalidation, Key};
use super::way::{Way, WayShape};
use crate::common::{Lowest, RingPosition};
use crate::fields::{PAGE_BITS, Page, RIGHT_BITS, Rights};

/// The sets of a TLB for pages of one size. It is empty once the sweep that follows reset has ended.
#[derive(Default, LogicBlock, Simulate)]
pub struct Bank {
    pub clock: Signal<In, ClockReset>,
    /// Reads the set of `probed_page`. Not while `sweeping`.
    pub probe: Signal<In, Bit>,
    pub probed_page: Signal<In, Page>,
    // From the next cycle until the next probe or sweep:
    pub key: Signal<In, Key>,
    pub hit: Signal<Out, Bit>,
    pub page: Signal<Out, Page>,
    pub rights: Signal<Out, Rights>,
    /// Picks a way of that set for the next fill.
    pub missed: Signal<In, Bit>,
    /// Maps `key`. Not with a probe, or while `sweeping`.
    pub fill: Signal<In, Bit>,
    pub new_page: Signal<In, Page>,
    pub new_rights: Signal<In, Rights>,
    /// Starts a sweep, for which `invalidation` must hold from the next cycle on.
    pub invalidate: Signal<In, Bit>,
    pub invalidation: Signal<In, Invalidation>,
    pub sweeping: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    ways: Vec<Way>,
    first_empty: Lowest,
    turn: RingPosition,
    victim: Reg<Word>,
    probed: Reg<Bit>,
    /// The sweep reads a set, and erases in the one that it read before.
    scanning: Reg<Bit>,
    scan_at: RingPosition,
    erasing: Reg<Bit>,
    erase_at: Reg<Word>,
    /// The page and the tenant that the ways compare with.
    sought: Signal<Local, Key>,
    number: Signal<Local, Word>,
    read_set: Signal<Local, Word>,
    write_set: Signal<Local, Word>,
    tenant: Signal<Local, Word>,
    tag: Signal<Local, Word>,
    mapping: Signal<Local, Word>,
    found: Signal<Local, Word>,
    all_pages: Signal<Local, Bit>,
    all_tenants: Signal<Local, Bit>,
    /// The ways have only the low bits of a tenant, so one that the chip lacks could match.
    names_tenant: Signal<Local, Bit>,
    _ways: usize,
    _last_set: usize,
    _set_width: usize,
    _tag_shift: usize,
    _tenants: usize,
    /// The low bits of a [`Page`] that lie within a page of this size.
    _within: usize,
    _mapping_width: usize,
}

impl Bank {
    pub fn new(config: &Config, size: PageSize) -> Self {
        let (ways, sets) = (config.tlb_ways(), config.tlb_sets(size));
        let within = size.offset_bits() - PageSize::Small.offset_bits();
        let tag_shift = within + sets.ilog2() as usize;
        let shape = WayShape {
            sets,
            tenant: Word::index_width(config.tenants()),
            tag: PAGE_BITS - tag_shift,
            mapping: PAGE_BITS - within + RIGHT_BITS,
        };
        let part = if size == PageSize::Small { "small" } else { "large" };
        let protection = Protection::of(config, Memory::Tlb).part(part);
        Self {
            ways: many(ways, || Way::new(shape, protection)),
            first_empty: Lowest::new(ways),
            turn: RingPosition::new(ways),
            victim: Reg::data(Word::index_width(ways)),
            scanning: Reg::new(true),
            scan_at: RingPosition::new(sets),
            erase_at: Reg::data(Word::index_width(sets)),
            _ways: ways,
            _last_set: sets - 1,
            _set_width: Word::index_width(sets),
            _tag_shift: tag_shift,
            _tenants: config.tenants(),
            _within: within,
            _mapping_width: shape.mapping,
            ..Self::default()
        }
    }
}

/// A set-associative store of mappings. A full set gives up its ways in turn.
#[exportable("{}", if self._within == 0 { "small" } else { "large" })]
impl Logic for Bank {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, victim, probed, scanning, erasing, erase_at);
        clock!(self, clock, turn, scan_at);
        self.sweeping.next = self.scanning.q.val() | self.erasing.q.val();
        self.all_pages.next = self.invalidation.val().all_pages;
        self.all_tenants.next = self.invalidation.val().all_tenants;
        self.names_tenant.next = self.invalidation.val().tenant.index() < self._tenants;
        self.sought.next = self.key.val();
        if self.sweeping.val() {
            self.sought.next.page = self.invalidation.val().page;
            self.sought.next.tenant = self.invalidation.val().tenant;
        }
        self.number.next = self.sought.val().page.into();
        self.write_set.next =
            bit_cast_to(self.number.val() >> self._within, self._set_width) & self._last_set;
        self.tag.next =
            bit_cast_to(self.number.val() >> self._tag_shift, PAGE_BITS - self._tag_shift);
        self.tenant.next = bit_cast_to(self.sought.val().tenant, Word::index_width(self._tenants));

        if !self.scanning.q.val() {
            self.read_set.next = bit_cast_to(
                bit_cast_to(self.probed_page.val(), PAGE_BITS) >> self._within,
                self._set_width,
            ) & self._last_set;
        } else if self.all_pages.val() {
            self.read_set.next = self.scan_at.position.val();
        } else {
            self.read_set.next = self.write_set.val();
        }
        self.scan_at.advance.next = self.scanning.q.val() & self.all_pages.val();
        self.scanning.d.next = self.invalidate.val()
            | (self.scan_at.advance.next & (self.scan_at.position.val() != self._last_set));
        self.erasing.d.next = self.scanning.q.val();
        self.erase_at.d.next = self.read_set.val();
        if self.erasing.q.val() {
            self.write_set.next = self.erase_at.q.val();
        }

        self.mapping.next = bit_cast_to(self.new_rights.val(), self._mapping_width)
            | (bit_cast_to(
                bit_cast_to(self.new_page.val(), PAGE_BITS) >> self._within,
                self._mapping_width,
            ) << RIGHT_BITS);
        self.hit.next = false;
        self.health.next = 0.into();
        self.probed.d.next = self.probe.val();
        self.found.next = bit_cast_to(0, self._mapping_width);
        self.first_empty.bits.next = bit_cast_to(0, self._ways);
        for w in 0..self._ways {
            self.ways[w].clock.next = self.clock.val();
            self.ways[w].read.next = self.probe.val() | self.scanning.q.val();
            self.ways[w].in_use.next = self.probed.q.val();
            self.ways[w].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.ways[w].health.val();
            self.ways[w].read_set.next = self.read_set.val();
            self.ways[w].write_set.next = self.write_set.val();
            self.ways[w].tenant.next = self.tenant.val();
            self.ways[w].tag.next = self.tag.val();
            self.ways[w].mapping.next = self.mapping.val();
            self.ways[w].fill.next = self.fill.val() & (self.victim.q.val() == w);
            // An entry that is not valid may be one that cannot be corrected.
            self.ways[w].erase.next = self.erasing.q.val()
                & (!self.ways[w].is_valid.val()
                    | ((self.all_tenants.val()
                        | (self.names_tenant.val() & self.ways[w].has_tenant.val()))
                        & (self.all_pages.val() | self.ways[w].has_tag.val())));
            if self.ways[w].is_valid.val()
                & self.ways[w].has_tenant.val()
                & self.ways[w].has_tag.val()
            {
                self.hit.next = true;
                self.found.next = self.found.val() | self.ways[w].found.val();
            }
            self.first_empty.bits.next =
                self.first_empty.bits.next.replace_bit(w, !self.ways[w].is_valid.val());
        }
        self.rights.next = self.found.val().get_bits::<RIGHT_BITS>(0);
        self.page.next = ((bit_cast_to(self.found.val() >> RIGHT_BITS, PAGE_BITS) << self._within)
            | (self.number.val() & ((1 << self._within) - 1)))
            .get_bits::<PAGE_BITS>(0);

        self.turn.advance.next = self.fill.val();
        if self.missed.val() {
            self.victim.d.next = self.turn.position.val();
            if self.first_empty.bits.next.any() {
                self.victim.d.next = self.first_empty.index.val();
            }
        }
    }
}
