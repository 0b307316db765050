use flitforge_hdl::prelude::*;

use crate::fields::{TENANT_BITS, Tenant};
use crate::management::Access;

/// Which tenants have a partition. It follows the writes to that table, whose one read port is busy.
#[derive(Default, LogicBlock, Simulate)]
pub struct Tenancies {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    /// The access stores a partition, and that has ports.
    pub stores: Signal<In, Bit>,
    pub stores_ports: Signal<In, Bit>,
    /// The partition of `written` has just been stored, empty.
    pub emptied: Signal<Out, Bit>,
    pub written: Signal<Out, Tenant>,
    pub tenant: Signal<In, Tenant>,
    pub has_ports: Signal<Out, Bit>,
    housed: Reg<Word>,
    was_emptied: Reg<Bit>,
    last_written: Reg<Tenant>,
}

impl Tenancies {
    pub fn new(tenants: usize) -> Self {
        Self { housed: Reg::zeroed(tenants), ..Self::default() }
    }
}

/// A bit for each tenant, which says that its partition is not empty.
#[exportable]
impl Logic for Tenancies {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, housed, was_emptied, last_written);
        if self.stores.val() {
            self.last_written.d.next = self.access.val().entry.get_bits::<TENANT_BITS>(2);
            self.housed.d.next = self
                .housed
                .q
                .val()
                .replace_bit(self.last_written.d.next.index(), self.stores_ports.val());
        }
        self.was_emptied.d.next = self.stores.val() & !self.stores_ports.val();
        self.emptied.next = self.was_emptied.q.val();
        self.written.next = self.last_written.q.val();
        self.has_ports.next = self.housed.q.val().get_bit(self.tenant.val().index());
    }
}
