use flitforge_hdl::prelude::*;

use super::records::{Cycles, DOWN, READY, Report, Requests, StateCode, Tries, UP};

/// Brings a link up, says when to try again, and takes it down.
#[derive(Default, LogicBlock, Simulate)]
pub struct Lifecycle {
    pub clock: Signal<In, ClockReset>,
    pub timeout: Signal<In, Cycles>,
    pub most_tries: Signal<In, Tries>,
    pub cut_off: Signal<In, Bit>,
    pub owes: Signal<In, Bit>,
    /// A control word has brought `news`.
    pub heard: Signal<In, Bit>,
    pub news: Signal<In, Report>,
    /// An acknowledgement has moved on.
    pub progresses: Signal<In, Bit>,
    /// All is acknowledged, and the receiver is aligned.
    pub is_idle: Signal<In, Bit>,
    pub is_lost: Signal<In, Bit>,
    pub is_empty: Signal<In, Bit>,
    pub between_packets: Signal<In, Bit>,

    pub state: Signal<Out, StateCode>,
    pub may_send: Signal<Out, Bit>,
    /// It has been down for so long that the cable holds none of its packets.
    pub is_quiet: Signal<Out, Bit>,
    /// Every count starts from 0.
    pub restart: Signal<Out, Bit>,
    pub retry: Signal<Out, Bit>,
    /// It is about to go down, and not for a cut-off.
    pub fails: Signal<Out, Bit>,

    current: Reg<StateCode>,
    /// It goes down at the end of the packet under way.
    falling: Reg<Bit>,
    timer: Reg<Cycles>,
    tries: Reg<Tries>,
    requests_heard: Reg<Requests>,
    has_heard_up: Reg<Bit>,
    expired: Signal<Local, Bit>,
    is_well: Signal<Local, Bit>,
    hears: Signal<Local, StateCode>,
}

impl Lifecycle {
    pub fn new() -> Self {
        Self { current: Reg::new(DOWN.into()), ..Self::default() }
    }
}

/// The states of a link, and the one timer that they share.
#[exportable]
impl Logic for Lifecycle {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, current, falling, timer, tries, requests_heard, has_heard_up);
        self.state.next = self.current.q.val();
        self.may_send.next = (self.state.val() == UP) & !self.falling.q.val();
        self.expired.next = self.timer.q.val() >= self.timeout.val();
        self.timer.d.next = self.timer.q.val() + !self.expired.val();
        self.is_quiet.next = (self.state.val() == DOWN) & self.expired.val();
        self.is_well.next =
            self.progresses.val() | (self.is_idle.val() & self.has_heard_up.q.val());
        self.hears.next = 0.into();
        if self.heard.val() {
            self.hears.next = self.news.val().state;
        }
        self.restart.next = false;
        self.retry.next = false;
        self.fails.next = false;

        if self.state.val() == DOWN {
            self.restart.next = self.expired.val()
                & ((self.hears.val() == DOWN) | (self.hears.val() == READY))
                & self.is_empty.val()
                & !self.owes.val()
                & !self.cut_off.val();
            if self.restart.val() {
                self.current.d.next = READY.into();
            }
        } else if self.state.val() == READY {
            self.timer.d.next = 0.into();
            self.tries.d.next = 0.into();
            self.requests_heard.d.next = 0.into();
            self.has_heard_up.d.next = false;
            if self.cut_off.val() {
                self.current.d.next = DOWN.into();
            } else if (self.hears.val() == READY) | (self.hears.val() == UP) {
                self.current.d.next = UP.into();
            }
        } else if self.falling.q.val() {
            self.timer.d.next = 0.into();
            if self.between_packets.val() {
                self.current.d.next = DOWN.into();
                self.falling.d.next = false;
            }
        } else {
            if self.hears.val() == UP {
                self.requests_heard.d.next = self.news.val().requests;
                self.has_heard_up.d.next = true;
            }
            self.retry.next = (self.requests_heard.d.next != self.requests_heard.q.val())
                | (self.expired.val() & !self.is_well.val());
            if self.is_well.val() {
                self.tries.d.next = 0.into();
            }
            if self.is_well.val() | self.retry.val() {
                self.timer.d.next = 0.into();
            }
            self.fails.next = !self.cut_off.val()
                & ((self.hears.val() == DOWN)
                    | self.is_lost.val()
                    | (self.retry.val() & (self.tries.d.next >= self.most_tries.val())));
            self.falling.d.next = self.cut_off.val() | self.fails.val();
            self.retry.next = self.retry.val() & !self.falling.d.next;
            self.tries.d.next = self.tries.d.next + self.retry.val();
        }
    }
}
