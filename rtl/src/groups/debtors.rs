use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use crate::fields::Tenant;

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
    one_sought: Signal<Local, Tenant>,
    alike: Signal<Local, Word>,
    _ports: usize,
    _width: usize,
    _searches: usize,
}

impl Debtors {
    pub fn new(config: &Config, searches: usize) -> Self {
        let (ports, width) = (config.ports(), Word::index_width(config.tenants()));
        Self {
            members: word(ports),
            sought: many(searches, Signal::default),
            found: many(searches, || word(ports)),
            planes: many(width, || Reg::zeroed(ports)),
            _ports: ports,
            _width: width,
            _searches: searches,
            ..Self::default()
        }
    }
}

/// A memory of tenants that is searched by content.
#[exportable]
impl Logic for Debtors {
    #[hdl_gen]
    fn update(&mut self) {
        for n in 0..self._width {
            self.planes[n].clock.next = self.clock.val();
            self.planes[n].d.next = self.planes[n].q.val() & !self.members.val();
            if self.tenant.val().get_bit(n) {
                self.planes[n].d.next = self.planes[n].q.val() | self.members.val();
            }
        }
        for s in 0..self._searches {
            self.one_sought.next = self.sought[s].val();
            self.alike.next = !bit_cast_to(0, self._ports);
            for n in 0..self._width {
                if self.one_sought.val().get_bit(n) {
                    self.alike.next = self.alike.val() & self.planes[n].q.val();
                } else {
                    self.alike.next = self.alike.val() & !self.planes[n].q.val();
                }
            }
            self.found[s].next = self.alike.val();
        }
    }
}
