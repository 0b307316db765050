use crate::prelude::*;

/// A partition's end of the bus, with a register each way. It passes on only what is for its port, and
/// holds a read until the first reply.
#[derive(Default, LogicBlock, Simulate)]
pub struct Window {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub own_access: Signal<Out, Access>,
    pub own_reply: Signal<In, Reply>,
    request: Reg<Access>,
    answer: Reg<Reply>,
    /// The read on the bus has been answered.
    has_answered: Reg<Bit>,
}

#[exportable]
impl Logic for Window {
    fn update(&mut self) {
        let access = self.access.val();
        let answers = (self.own_reply.val() & DONE).any();
        self.has_answered.d.next = access.read & (self.has_answered.q.val() | answers);
        let is_own = access.all_ports | (access.port == self.number.val());
        self.request.d.next = access.enabled_if(is_own & !self.has_answered.d.next);
        self.own_access.next = self.request.q.val();
        self.answer.d.next = self.own_reply.val();
        self.reply.next = self.answer.q.val();
    }
}
