//! The walk against entries written out from `docs/translation.md`, and the builder against both.

use flitforge_models::{MapError, Page, PageTables, Rights, Walk};
use flitforge_spec::packet::Kind;
use flitforge_spec::pages::PageSize::{self, Large, Small};
use flitforge_spec::registers::Cause::{self, BadEntry, PagePermission, Unmapped, WalkError};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// Entry 5 of a directory, and entry 3 of a table.
const ADDRESS: u64 = 5 * GIB + 6 * MIB + 0x1_2340;

/// The walk of tenant 2 from frame 0x100, and the addresses that it read.
fn walk(replies: &[Option<u64>]) -> (Result<Page, Cause>, Vec<u64>) {
    let mut read = Vec::new();
    let result = Walk::new(0x100, 2, ADDRESS).finish(|address| {
        read.push(address);
        replies[read.len() - 1]
    });
    assert_eq!(read.len(), replies.len());
    (result, read)
}

fn page(size: PageSize, base: u64) -> Page {
    Page { size, base, rights: Rights::ALL }
}

#[test]
fn a_large_page_takes_one_read_and_a_small_one_two() {
    let (large, read) = walk(&[Some(0x7f_c000_001f)]);
    assert_eq!((large, read), (Ok(page(Large, 511 * GIB)), vec![0x10_2028]));
    assert_eq!(large.unwrap().translate(ADDRESS, Rights::ALL), Ok(0x7f_c061_2340));

    // Neither the ignored bits nor a pointer's rights count.
    let (small, read) = walk(&[Some(0xfff_ffff_ffe1), Some(0x20_0fff)]);
    assert_eq!((small, read), (Ok(page(Small, 2 * MIB)), vec![0x10_2028, 0xfff_ffff_f018]));
    assert_eq!(small.unwrap().translate(ADDRESS, Rights::ALL), Ok(0x21_2340));
}

#[test]
fn a_directory_wraps_at_the_end_of_memory() {
    assert_eq!(Walk::new(u32::MAX, 3, 511 * GIB).entry_address(), 0x2ff8);
}

#[test]
fn the_first_row_that_applies_is_the_cause() {
    let table = Some(0x5001);
    let cases: [(&[Option<u64>], Cause); 13] = [
        (&[None], WalkError),
        (&[table, None], WalkError),
        (&[Some(!1)], Unmapped),
        (&[table, Some(!1)], Unmapped),
        (&[Some(1 << 44 | 0x5001)], BadEntry),
        (&[Some(1 << 63 | 0x1f)], BadEntry),
        (&[table, Some(1 << 44 | 0x1f)], BadEntry),
        (&[Some(1 << 29 | 0x1f)], BadEntry),
        (&[table, Some(1 << 20 | 0x1f)], BadEntry),
        (&[table, Some(1 << 12 | 0x3)], BadEntry),
        (&[Some(1 << 39 | 0x1f)], BadEntry),
        (&[table, Some(1 << 43 | 0x1f)], BadEntry),
        (&[table, Some(0x20_001d)], BadEntry),
    ];
    for (replies, cause) in cases {
        assert_eq!(walk(replies).0, Err(cause), "{replies:x?}");
    }
}

#[test]
fn each_kind_needs_its_one_right() {
    let kinds = [
        (0x04, [Kind::Read, Kind::LoadReduce]),
        (0x08, [Kind::Write, Kind::MulticastWrite]),
        (0x10, [Kind::Atomic, Kind::MulticastAtomic]),
    ];
    for (bit, twins) in kinds {
        for needs in twins.map(Rights::needed_by) {
            let with = |entry| walk(&[Some(entry)]).0.unwrap().translate(0x40, needs);
            assert_eq!((with(0x3 | bit), with(0x1f ^ bit)), (Ok(0x40), Err(PagePermission)));
        }
    }
}

#[test]
fn the_builder_writes_the_documented_entries() {
    let mut tables = PageTables::new(0x100..=0x1ff);
    let directory = tables.new_directory(3).unwrap();
    let read_only = Page { rights: Rights::needed_by(Kind::Read), ..page(Small, 8 * MIB) };
    tables.map(directory, 2, 5 * GIB + 6 * MIB, read_only).unwrap();
    tables.map(directory, 0, GIB, page(Large, 3 * GIB)).unwrap();
    let image = [(0x10_0008, 0xc000_001f), (0x10_2028, 0x10_3001), (0x10_3018, 0x80_0007)];
    assert_eq!((directory, Vec::from_iter(tables.entries())), (0x100, image.to_vec()));
}

#[test]
fn a_page_is_replaced_and_unmapped_for_one_tenant_in_one_directory() {
    for size in PageSize::ALL {
        let mut tables = PageTables::new(0..=u32::MAX);
        let [ours, theirs] = [2, 2].map(|tenants| tables.new_directory(tenants).unwrap());
        let (old, new) = (page(size, GIB), page(size, 2 * GIB));
        for (directory, tenant) in [(ours, 0), (ours, 1), (theirs, 1)] {
            assert_eq!(tables.map(directory, tenant, 7 * GIB, old), Ok(None));
        }
        let last_byte = 7 * GIB + (1 << size.offset_bits()) - 1;
        assert_eq!(tables.map(ours, 1, 7 * GIB, new), Ok(Some(old)));
        assert_eq!(tables.walk(ours, 1, last_byte), Ok(new));
        assert_eq!(tables.walk(ours, 1, last_byte + 1), Err(Unmapped));
        assert_eq!(tables.unmap(ours, 1, last_byte), Ok(Some(new)));
        assert_eq!(tables.unmap(ours, 1, last_byte), Ok(None));
        assert_eq!(tables.walk(ours, 1, 7 * GIB), Err(Unmapped));
        assert_eq!(tables.walk(ours, 0, 7 * GIB), Ok(old));
        assert_eq!(tables.walk(theirs, 1, 7 * GIB), Ok(old));
    }
}

#[test]
fn sizes_take_turns_in_one_place_without_a_new_frame() {
    let mut tables = PageTables::new(u32::MAX - 1..=u32::MAX);
    let directory = tables.new_directory(1).unwrap();
    let (small, large) = ((4 * MIB, page(Small, 0)), (0, page(Large, GIB)));
    for [(address, page), (other_address, other)] in [[small, large], [large, small]].repeat(2) {
        assert_eq!(tables.map(directory, 0, address, page), Ok(None));
        let overlap = tables.map(directory, 0, other_address, other);
        assert_eq!(overlap, Err(MapError::Overlap(other_address)));
        assert_eq!(tables.unmap(directory, 0, 4 * MIB), Ok(Some(page)));
    }
    assert_eq!(tables.map(directory, 0, GIB, small.1), Err(MapError::Full));
}

#[test]
fn bad_input_changes_nothing() {
    let mut tables = PageTables::new(4..=7);
    assert_eq!(tables.new_directory(0), Err(MapError::TenantCount(0)));
    assert_eq!(tables.new_directory(257), Err(MapError::TenantCount(257)));
    assert_eq!(tables.new_directory(5), Err(MapError::Full));
    assert_eq!(tables.new_directory(2), Ok(4));
    let cases = [
        (4, 2, 0, page(Small, 0), MapError::NoDirectory(4, 2)),
        (5, 0, 0, page(Small, 0), MapError::NoDirectory(5, 0)),
        (4, 0, MIB, page(Small, 0), MapError::Misplaced(MIB)),
        (4, 0, 0, page(Large, 2 * MIB), MapError::Misplaced(2 * MIB)),
        (4, 0, 512 * GIB, page(Large, 0), MapError::Misplaced(512 * GIB)),
        (4, 0, 0, page(Small, 512 * GIB), MapError::Misplaced(512 * GIB)),
    ];
    for (directory, tenant, address, page, error) in cases {
        assert_eq!(tables.map(directory, tenant, address, page), Err(error));
    }
    assert_eq!(tables.entries().count(), 0);
}
