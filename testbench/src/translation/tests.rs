//! The oracle against scripted traffic. `tests/blocks/tlb` breaks a real TLB in front of it.

use flitforge_models::Rights;
use flitforge_spec::Config;
use flitforge_spec::packet::Kind;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{self as at, Cause, Register, Window};

use super::axi::Read;
use super::{Lookup, Oracle, Traffic, Violation};

const PORT: usize = 1;
/// Entry 5 of tenant 2's directory, and entry 3 of the table at frame 9.
const LOOKUP: Lookup = Lookup { tenant: 2, address: 0x1_4060_0040, needs: Rights::ALL, began: 0 };
const FIRST: Read = Read { id: 0x01, address: 0x10_2028 };
const SECOND: Read = Read { id: 0x81, address: 0x9018 };
const POINTER: u64 = 0x9001;
/// At physical address 1 GiB, and of either size.
const LEAF: u64 = 0x4000_001f;

struct Script {
    oracle: Oracle,
    cycle: u64,
}

impl Script {
    fn new() -> Self {
        let keys = ["tenants=8", "tlb_ways=2", "tlb_sets=8", "tlb_large_sets=2"];
        let oracle = Oracle::new(&Config::from_preset("mini", &keys).unwrap());
        let mut script = Self { oracle, cycle: 0 };
        script.write(at::DIRECTORY, Window::Port(PORT as u8), 0x100);
        script.write(at::TRANSLATION, Window::AllPorts, 1);
        script.cycle = 100;
        script
    }

    fn write(&mut self, register: Register, window: Window, value: u128) {
        self.oracle.begin_write(register.address(window, 0), value as u32, self.cycle);
        self.cycle += 2;
        self.oracle.end_write(self.cycle);
    }

    fn read(&mut self, register: Register, window: Window, actual: u32) -> u32 {
        self.cycle += 2;
        self.oracle.reconcile(register.address(window, 0), 0, actual, self.cycle)
    }

    fn invalidate(&mut self, command: u128) {
        self.write(at::INVALIDATE, Window::AllPorts, command);
        self.read(at::STATUS, Window::Chip, 0);
    }

    fn step(&mut self, traffic: Traffic) -> Result<(), Violation> {
        self.cycle += 1;
        self.oracle.watch(&traffic, self.cycle, |port| (port == PORT).then_some(lookup()))
    }

    fn ask(&mut self, read: Read) -> Result<(), Violation> {
        self.step(Traffic { offered: Some((read, true)), accepted: true, reply: None })
    }

    fn reply(&mut self, entry: Option<u64>) {
        let reply = super::Reply { port: PORT, address: 0, is_second: false, entry };
        self.step(Traffic { reply: Some(reply), ..Traffic::default() }).unwrap();
    }

    fn walk(mut self, entries: &[u64]) -> Self {
        for (read, &entry) in [FIRST, SECOND].into_iter().zip(entries) {
            self.ask(read).unwrap();
            self.reply(Some(entry));
        }
        self
    }

    fn addresses(&self, lookup: Lookup) -> Vec<u64> {
        self.oracle.addresses(PORT, &lookup, self.cycle + 1, self.cycle + 1).collect()
    }

    fn causes(&self, lookup: Lookup) -> Vec<Cause> {
        self.oracle.causes(PORT, &lookup, self.cycle + 1)
    }
}

fn lookup() -> Lookup {
    Lookup { began: 100, ..LOOKUP }
}

fn page(tenant: u64, address: u64) -> u128 {
    TENANT.set(PAGE.set(0, address >> 21), tenant)
}

#[test]
fn only_a_walk_of_that_port_tenant_and_page_allows_an_address() {
    assert!(Script::new().addresses(lookup()).is_empty());
    let script = Script::new().walk(&[POINTER, LEAF]);
    assert_eq!((script.addresses(lookup()), script.causes(lookup())), (vec![0x4000_0040], vec![]));
    assert!(script.addresses(Lookup { tenant: 3, ..lookup() }).is_empty());
    assert!(
        script.addresses(Lookup { address: LOOKUP.address + (1 << 21), ..lookup() }).is_empty()
    );
    assert_eq!(script.oracle.addresses(0, &lookup(), 200, 200).count(), 0);
    assert_eq!(script.oracle.addresses(PORT, &lookup(), script.cycle, 200).count(), 0);
    // This one was in the chip when translation was turned on.
    assert_eq!(script.addresses(LOOKUP), [0x4000_0040, LOOKUP.address]);
}

#[test]
fn a_mapping_lasts_until_a_matching_invalidation_is_complete() {
    let (here, next_door) = (LOOKUP.address, LOOKUP.address + (1 << 21));
    let cases = [
        (page(2, here), [true, true]),
        (page(2, next_door), [false, true]),
        (page(2, here + (1 << 30)), [false, false]),
        (page(3, here), [false, false]),
        (page(2, 0) | ALL_PAGES.mask(), [true, true]),
        (page(3, 0) | ALL_PAGES.mask(), [false, false]),
        (ALL_PAGES.mask() | ALL_TENANTS.mask(), [true, true]),
    ];
    for (command, removes) in cases {
        for (entries, removes) in [&[POINTER, LEAF][..], &[LEAF]].into_iter().zip(removes) {
            let mut script = Script::new().walk(entries);
            script.write(at::INVALIDATE, Window::Port(PORT as u8), command);
            assert_eq!(script.read(at::STATUS, Window::Chip, 4), 4);
            assert_eq!(script.read(at::PORT_STATUS, Window::Port(0), 4), 0);
            assert_eq!(script.read(at::PORT_STATUS, Window::Port(0), 0), 0);
            assert_eq!(script.addresses(lookup()).len(), 1);
            script.read(at::PORT_STATUS, Window::Port(PORT as u8), 0);
            assert_eq!(script.addresses(lookup()).is_empty(), removes, "{command:#x} {entries:x?}");
            let left_before = script.oracle.addresses(PORT, &lookup(), 105, script.cycle);
            assert_eq!(left_before.count(), 1);
            assert_eq!(script.read(at::STATUS, Window::Chip, 4), 0);
        }
    }
}

#[test]
fn a_walk_that_an_invalidation_overtakes_finds_nothing() {
    for last in [LEAF, 0] {
        let mut script = Script::new().walk(&[POINTER]);
        script.invalidate(page(2, LOOKUP.address));
        script.ask(SECOND).unwrap();
        script.reply(Some(last));
        assert_eq!((script.addresses(lookup()), script.causes(lookup())), (vec![], vec![]));
        let mut script = script.walk(&[LEAF]);
        assert_eq!(script.addresses(lookup()), [0x4060_0040]);
        assert_eq!(script.read(at::TLB_MISSES, Window::Port(PORT as u8), 0), 2);
    }
}

#[test]
fn a_fault_is_only_for_a_request_that_was_there_but_rights_are_kept() {
    let later = Lookup { began: 101, ..LOOKUP };
    let script = Script::new().walk(&[POINTER, 0]);
    assert_eq!((script.causes(lookup()), script.causes(later)), (vec![Cause::Unmapped], vec![]));

    let script = Script::new().walk(&[LEAF & !0x8]);
    assert_eq!(
        (script.addresses(later), script.causes(later)),
        (vec![], vec![Cause::PagePermission])
    );
    assert_eq!(script.causes(Lookup { needs: Rights::needed_by(Kind::Read), ..later }), []);
}

#[test]
fn a_time_out_needs_slow_memory_and_voids_the_late_reply() {
    let mut script = Script::new();
    script.write(at::WALK_TIMEOUT, Window::Chip, 50);
    script.cycle += 500;
    script.ask(FIRST).unwrap();
    (0..30).for_each(|_| script.step(Traffic::default()).unwrap());
    assert_eq!(script.causes(lookup()), []);
    (0..30).for_each(|_| script.step(Traffic::default()).unwrap());
    script.reply(Some(LEAF));
    assert_eq!(script.causes(lookup()), [Cause::WalkTimeout]);
    assert!(script.addresses(lookup()).is_empty());
}

#[test]
fn a_read_must_follow_from_a_due_request() {
    let wrong_firsts = [Read { id: 0, ..FIRST }, Read { address: 0x10_3028, ..FIRST }, SECOND];
    assert!(wrong_firsts.into_iter().all(|read| Script::new().ask(read).is_err()));
    let wrong_seconds = [Read { address: 0x9020, ..SECOND }, Read { id: 1, ..SECOND }];
    assert!(
        wrong_seconds.into_iter().all(|read| Script::new().walk(&[POINTER]).ask(read).is_err())
    );
    assert!(Script::new().walk(&[POINTER, LEAF]).ask(SECOND).is_err());
    assert!(Script::new().walk(&[POINTER - 1]).ask(SECOND).is_err());
}
