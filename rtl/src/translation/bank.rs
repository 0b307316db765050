use flitforge_spec::pages::PageSize;

use super::records::{Invalidation, Key};
use super::way::{Way, WayShape};
use crate::common::{Lowest, RingPosition};
use crate::prelude::*;

// The stages of a sweep.
const SCANNING: usize = 0;
const LOADING: usize = 1;
const COMPARING: usize = 2;
const ERASING: usize = 3;

/// The sets of a TLB for pages of one size. It is empty once the sweep that follows reset has ended.
#[derive(Default, LogicBlock, Simulate)]
pub struct Bank {
    pub clock: Signal<In, ClockReset>,
    /// Moves the lookups on by a stage. Not while `sweeping`, which makes junk of those under way.
    pub advance: Signal<In, Bit>,
    /// With it: reads the set of `probed_page`.
    pub probe: Signal<In, Bit>,
    pub probed_page: Signal<In, Page>,
    // After a second advance:
    pub key: Signal<In, Key>,
    pub hit: Signal<Out, Bit>,
    pub page: Signal<Out, Page>,
    pub rights: Signal<Out, Rights>,
    /// After a third: maps `new_key`, which has missed. Not with an advance, or while `sweeping`.
    pub fill: Signal<In, Bit>,
    pub new_key: Signal<In, Key>,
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
    victim: DataReg<Word>,
    /// For the two stages: its entries were read for a lookup.
    probed: Reg<Bits<2>>,
    /// The stages of a sweep that are at work, and the set of each but the first.
    sweep: Reg<Bits<{ ERASING + 1 }>>,
    swept: Vec<DataReg<Word>>,
    scan_at: RingPosition,
    _last_set: usize,
    _tag_shift: usize,
    _tenants: usize,
    /// The low bits of a [`Page`] that lie within a page of this size.
    _within: usize,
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
            victim: DataReg::data(Word::index_width(ways)),
            sweep: Reg::new((1 << SCANNING).into()),
            scan_at: RingPosition::new(sets),
            swept: many(ERASING, || DataReg::data(Word::index_width(sets))),
            _last_set: sets - 1,
            _tag_shift: tag_shift,
            _tenants: config.tenants(),
            _within: within,
            ..Self::default()
        }
    }
}

/// A set-associative store of mappings. A full set gives up its ways in turn.
#[exportable("{}", if self._within == 0 { "small" } else { "large" })]
impl Logic for Bank {
    fn update(&mut self) {
        share!(upset, health => ways);
        let (within, set_width) = (self._within, self.scan_at.position.width());
        let (tag_shift, mapping_width) = (self._tag_shift, PAGE_BITS - within + RIGHT_BITS);
        let invalidation = self.invalidation.val();
        let sweep = self.sweep.q.val();
        let scanning = sweep.get_bit(SCANNING);
        let advance = self.advance.val();
        self.sweeping.next = sweep.any();

        // The page and the tenant that the ways compare with.
        let sought = if self.sweeping.val() {
            Key { page: invalidation.page, tenant: invalidation.tenant }
        } else {
            self.key.val()
        };
        let number = bit_cast_to(sought.page, PAGE_BITS);
        let sought_set = bit_cast_to(number >> within, set_width) & self._last_set;
        let probed_number = bit_cast_to(self.probed_page.val(), PAGE_BITS);
        let read_set = if !scanning {
            bit_cast_to(probed_number >> within, set_width) & self._last_set
        } else if invalidation.all_pages {
            self.scan_at.position.val()
        } else {
            sought_set
        };
        self.scan_at.advance.next = scanning & invalidation.all_pages;
        let scans_on = self.scan_at.advance.next & (self.scan_at.position.val() != self._last_set);
        self.sweep.d.next = (sweep << 1).replace_bit(SCANNING, self.invalidate.val() | scans_on);
        self.swept[0].d.next = read_set;
        for stage in 1..ERASING {
            self.swept[stage].d.next = self.swept[stage - 1].q.val();
        }
        if scanning {
            self.probed.d.next = 0.into();
        } else if advance {
            self.probed.d.next = (self.probed.q.val() << 1).replace_bit(0, self.probe.val());
        }

        let new_key = self.new_key.val();
        let new_number = bit_cast_to(new_key.page, PAGE_BITS);
        let write_set = if sweep.get_bit(ERASING) {
            self.swept[ERASING - 1].q.val()
        } else {
            bit_cast_to(new_number >> within, set_width) & self._last_set
        };
        let new_frame = bit_cast_to(self.new_page.val(), PAGE_BITS) >> within;
        let mapping = (bit_cast_to(new_frame, mapping_width) << RIGHT_BITS)
            | bit_cast_to(self.new_rights.val(), mapping_width);
        // The ways have only the low bits of a tenant, so one that the chip lacks could match.
        let names_tenant = invalidation.tenant.index() < self._tenants;
        let mut found = Word::zero(mapping_width);
        let mut empty = Word::zero(self.ways.len());
        self.hit.next = false;
        for (w, way) in self.ways.iter_mut().enumerate() {
            way.read.next = (advance & self.probe.val()) | scanning;
            way.load.next = advance | sweep.get_bit(LOADING);
            way.in_use.next = self.probed.q.val().get_bit(1);
            way.read_set.next = read_set;
            way.write_set.next = write_set;
            way.new_tenant.next = bit_cast_to(new_key.tenant, way.tenant.width());
            way.new_tag.next = bit_cast_to(new_number >> tag_shift, way.tag.width());
            way.tenant.next = bit_cast_to(sought.tenant, way.tenant.width());
            way.tag.next = bit_cast_to(number >> tag_shift, way.tag.width());
            way.mapping.next = mapping;
            way.fill.next = self.fill.val() & (self.victim.q.val() == w);
            let is_named = (invalidation.all_tenants | (names_tenant & way.has_tenant.val()))
                & (invalidation.all_pages | way.has_tag.val());
            // An entry that is not valid may be one that cannot be corrected.
            way.erase.next = sweep.get_bit(COMPARING) & (!way.is_valid.val() | is_named);
            let hits = way.is_valid.val() & way.has_tenant.val() & way.has_tag.val();
            self.hit.next |= hits;
            found |= way.found.val().only_if(hits);
            empty = empty.replace_bit(w, !way.is_valid.val());
        }
        self.rights.next = found.get_bits::<RIGHT_BITS>(0);
        let frame = bit_cast_to(found >> RIGHT_BITS, PAGE_BITS) << within;
        self.page.next = (frame | (number & ((1 << within) - 1))).into();

        self.turn.advance.next = self.fill.val();
        self.first_empty.bits.next = empty;
        if advance {
            self.victim.d.next =
                if empty.any() { self.first_empty.index.val() } else { self.turn.position.val() };
        }

        for (stage, set) in self.swept.iter().enumerate() {
            set.matters_if(sweep.get_bit(stage + 1));
        }
        // Any way will do.
        self.victim.matters_if(false);
    }
}
