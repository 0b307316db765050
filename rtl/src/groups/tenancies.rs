use crate::prelude::*;
use crate::registers::WORD_BITS;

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

#[exportable]
impl Logic for Tenancies {
    fn update(&mut self) {
        let housed = self.housed.q.val();
        if self.stores.val() {
            let owner = self.access.val().entry.get_bits::<TENANT_BITS>(WORD_BITS);
            self.last_written.d.next = owner;
            self.housed.d.next = housed.replace_bit(owner.index(), self.stores_ports.val());
        }
        self.was_emptied.d.next = self.stores.val() & !self.stores_ports.val();
        self.emptied.next = self.was_emptied.q.val();
        self.written.next = self.last_written.q.val();
        self.has_ports.next = housed.get_bit(self.tenant.val().index());
    }
}
