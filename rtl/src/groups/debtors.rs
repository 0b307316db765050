use crate::prelude::*;

/// A tenant for each member: the one for whose requests it owes. Without isolation, all are alike.
#[derive(Default, LogicBlock, Simulate)]
pub struct Debtors {
    pub clock: Signal<In, ClockReset>,
    /// These members get `tenant`.
    pub members: Signal<In, Word>,
    pub tenant: Signal<In, Tenant>,
    pub sought: Vec<Signal<In, Tenant>>,
    /// For each of those, the members that have it.
    pub found: Vec<Signal<Out, Word>>,
    /// Plane *n* holds bit *n* of every member's tenant.
    planes: Vec<Reg<Word>>,
}

impl Debtors {
    pub fn new(config: &Config, searches: usize) -> Self {
        let (ports, width) = (config.ports(), Word::index_width(config.tenants()));
        Self {
            members: word(ports),
            sought: many(searches, Signal::default),
            found: many(searches, || word(ports)),
            planes: many(width, || Reg::zeroed(ports)),
            ..Self::default()
        }
    }
}

/// A memory of tenants that is searched by content.
#[exportable]
impl Logic for Debtors {
    fn update(&mut self) {
        let members = self.members.val();
        for (n, plane) in self.planes.iter_mut().enumerate() {
            plane.d.next = if self.tenant.val().get_bit(n) {
                plane.q.val() | members
            } else {
                plane.q.val() & !members
            };
        }
        for (found, sought) in self.found.iter_mut().zip(&self.sought) {
            found.next = Word::ones(found.width());
            for (n, plane) in self.planes.iter().enumerate() {
                found.next &= if sought.val().get_bit(n) { plane.q.val() } else { !plane.q.val() };
            }
        }
    }
}
