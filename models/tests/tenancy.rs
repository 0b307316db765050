//! The guard, and the software that programs and evicts tenants.

use flitforge_models::{
    Identity, Rights, RouteError, Switch, evict_tenant, program_group_range, program_identity,
    program_partition, program_range, program_tenant,
};
use flitforge_spec::Config;
use flitforge_spec::registers::{BusError, RegisterBus, Window};

const TLB: [&str; 4] = ["tenants=3", "tlb_ways=1", "tlb_sets=1", "tlb_large_sets=1"];
const REFUSED_ACCESSES: u32 = 0x44;

fn switch(keys: &[&str]) -> Switch {
    Switch::new(&Config::from_preset("mini", &[&["ports=40"], keys].concat()).unwrap())
}

#[test]
fn the_guard_refuses_and_counts() {
    let mut switch = switch(&TLB);
    let (open, secure, lockable, command) = (0x800_0100, 0x800_1000, 0x800_8000, 0x800_0308);
    assert_eq!(switch.read_as(open, false), Ok(0));
    for address in [secure, lockable, command] {
        assert_eq!(switch.write_as(address, 1, true), Ok(()));
        assert_eq!(switch.write_as(address, 2, false), Err(BusError::Refused(address)));
        assert_eq!(switch.read_as(address, false), Err(BusError::Refused(address)));
        assert_eq!(switch.read(address), Ok((address != command).into()));
    }
    switch.write(0x40, 1).unwrap();
    for address in [lockable, 0x7f0_8000, 0x40] {
        assert_eq!(switch.write(address, 0), Err(BusError::Refused(address)));
    }
    assert_eq!((switch.write(secure, 3), switch.read(lockable)), (Ok(()), Ok(1)));
    assert_eq!((switch.peek(0x3c), switch.peek(REFUSED_ACCESSES)), (None, Some(9)));
}

#[test]
fn a_chip_without_isolation_has_no_guard() {
    let mut switch = switch(&["tenants=0"]);
    assert_eq!(switch.write_as(0x800_0200, 0x101, false), Ok(()));
    assert_eq!(switch.read_as(0x800_0200, false), Ok(0x101));
    assert_eq!(switch.read(REFUSED_ACCESSES), Err(BusError::Refused(REFUSED_ACCESSES)));
}

#[test]
fn a_partition_has_held_words_of_its_own() {
    let mut switch = switch(&TLB);
    switch.write(0x800_d004, 0xfff).unwrap();
    switch.write(0x800_4004, 0x11).unwrap();
    assert_eq!(switch.read(0x800_d004), Ok(0));
    switch.write(0x800_d010, 5).unwrap();
    switch.write(0x800_d020, 6).unwrap();
    switch.write(0x800_4000, 7).unwrap();
    let words = [0x800_d010, 0x800_d014, 0x800_d024, 0x800_4004].map(|at| switch.read(at).unwrap());
    assert_eq!(words, [5, 0xff, 0, 0x11]);
}

/// Keeps the writes, and has each `PORT_STATUS` busy for some reads after each.
struct Recorder {
    switch: Switch,
    writes: Vec<(u32, u32)>,
    polls_needed: usize,
    polls_left: usize,
}

impl Recorder {
    fn new(keys: &[&str], polls_needed: usize) -> Self {
        Self { switch: switch(keys), writes: Vec::new(), polls_needed, polls_left: 0 }
    }
}

impl RegisterBus for Recorder {
    fn read(&mut self, address: u32) -> Result<u32, BusError> {
        if address & 0xfffff == 0x30c && self.polls_left > 0 {
            self.polls_left -= 1;
            return Ok(0b111);
        }
        self.switch.read(address)
    }

    fn write(&mut self, address: u32, value: u32) -> Result<(), BusError> {
        self.writes.push((address, value));
        self.polls_left = self.polls_needed;
        self.switch.write(address, value)
    }
}

#[test]
fn the_helpers_write_the_documented_words_in_a_safe_order() {
    let (bus, at) = (&mut Recorder::new(&TLB, 0), Window::Port(1));
    for identity in [Identity::Access(9), Identity::Trunk, Identity::Closed] {
        program_identity(bus, at, identity).unwrap();
    }
    program_tenant(bus, at, 9, Some(2)).unwrap();
    program_tenant(bus, at, 9, None).unwrap();
    program_range(bus, at, 2, 0x3000..=0x7f_ffff_ffff, Rights::ALL).unwrap();
    program_group_range(bus, at, 1, 0..=0xfff, Rights { write: true, ..Rights::default() })
        .unwrap();
    program_partition(bus, at, 2, 1 << 33 | 1).unwrap();
    let expected = [
        &[(0x300, 0x1_0009), (0x300, 0x3_0000), (0x300, 0), (0x8024, 0x102), (0x8024, 0)][..],
        &[(0xa008, 0x7ff_ffff), (0x9008, 3), (0xa008, 0x77ff_ffff)],
        &[(0xc004, 0), (0xb004, 0), (0xc004, 0x2000_0000)],
        &[(0xd02c, 0), (0xd028, 0), (0xd024, 2), (0xd020, 1)],
    ];
    let in_window =
        expected.concat().into_iter().map(|(offset, value)| (0x810_0000 + offset, value));
    assert_eq!(bus.writes, Vec::from_iter(in_window));
}

#[test]
fn bad_input_writes_nothing() {
    let (bus, at) = (&mut Recorder::new(&TLB, 0), Window::AllPorts);
    for (first, last) in [(1, 0xfff), (0, 0x1000), (0x2000, 0xfff), (0, 0x80_0000_0fff)] {
        let error = program_range(bus, at, 0, first..=last, Rights::ALL);
        assert!(matches!(error, Err(RouteError::BadRange { .. })), "{error:?}");
    }
    let errors = [
        program_identity(bus, at, Identity::Access(1024)),
        program_identity(bus, Window::Port(128), Identity::Trunk),
        program_tenant(bus, at, 0, Some(256)),
        program_tenant(bus, at, 1024, None),
        program_partition(bus, at, 256, 1),
        program_range(bus, at, 1024, 0..=0xfff, Rights::ALL),
        program_group_range(bus, at, 1024, 0..=0xfff, Rights::ALL),
        evict_tenant(bus, 256, 1, 0, 1),
    ];
    assert!(errors.iter().all(|error| matches!(error, Err(RouteError::TooLarge { .. }))));
    assert_eq!(bus.writes, []);
}

#[test]
fn an_eviction_takes_the_documented_steps() {
    let emptied = [0xd02c, 0xd028, 0xd024, 0xd020].map(|offset| (0x7f0_0000 + offset, 0));
    let drain = [(0x810_0308, 4), (0x830_0308, 4)];
    let steps = [&[(0x810_0308, 1)][..], &emptied, &drain, &drain].concat();
    let invalidation = [(0x810_0408, 0x1000_0002), (0x830_0408, 0x1000_0002)];
    for (keys, last) in [(&TLB[..], &invalidation[..]), (&["tenants=3", "tlb_ways=0"], &[])] {
        let bus = &mut Recorder::new(keys, 4);
        evict_tenant(bus, 2, 0b0010, 0b1000, 5).unwrap();
        assert_eq!((&bus.writes, bus.polls_left), (&[&steps[..], last].concat(), 0));
    }
    let error = evict_tenant(&mut Recorder::new(&TLB, 5), 2, 0b0010, 0b1000, 5).unwrap_err();
    assert_eq!(error.to_string(), "port 1 is still draining");
}
