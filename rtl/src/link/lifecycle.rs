use super::records::{Cycles, DOWN, READY, Report, Requests, StateCode, Tries, UP};
use crate::prelude::*;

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
}

impl Lifecycle {
    pub fn new() -> Self {
        Self { current: Reg::new(DOWN.into()), ..Self::default() }
    }
}

/// The states of a link, and the one timer that they share.
#[exportable]
impl Logic for Lifecycle {
    fn update(&mut self) {
        let state = self.current.q.val();
        let cut_off = self.cut_off.val();
        let expired = self.timer.q.val() >= self.timeout.val();
        let hears = self.news.val().state.only_if(self.heard.val());
        self.state.next = state;
        self.may_send.next = (state == UP) & !self.falling.q.val();
        self.is_quiet.next = (state == DOWN) & expired;
        self.restart.next = self.is_quiet.val()
            & ((hears == DOWN) | (hears == READY))
            & self.is_empty.val()
            & !self.owes.val()
            & !cut_off;
        self.timer.d.next += !expired;

        self.retry.next = false;
        self.fails.next = false;
        if state == DOWN {
            if self.restart.val() {
                self.current.d.next = READY.into();
            }
        } else if state == READY {
            self.timer.d.next = 0.into();
            self.tries.d.next = 0.into();
            self.requests_heard.d.next = 0.into();
            self.has_heard_up.d.next = false;
            if cut_off {
                self.current.d.next = DOWN.into();
            } else if (hears == READY) | (hears == UP) {
                self.current.d.next = UP.into();
            }
        } else if self.falling.q.val() {
            self.timer.d.next = 0.into();
            if self.between_packets.val() {
                self.current.d.next = DOWN.into();
                self.falling.d.next = false;
            }
        } else {
            if hears == UP {
                self.requests_heard.d.next = self.news.val().requests;
                self.has_heard_up.d.next = true;
            }
            let is_well = self.progresses.val() | (self.is_idle.val() & self.has_heard_up.q.val());
            let is_asked = self.requests_heard.d.next != self.requests_heard.q.val();
            let must_retry = is_asked | (expired & !is_well);
            let tried = self.tries.q.val().only_if(!is_well);
            if is_well | must_retry {
                self.timer.d.next = 0.into();
            }
            let gives_up = must_retry & (tried >= self.most_tries.val());
            self.fails.next = !cut_off & ((hears == DOWN) | self.is_lost.val() | gives_up);
            self.falling.d.next = cut_off | self.fails.val();
            self.retry.next = must_retry & !self.falling.d.next;
            self.tries.d.next = tried + self.retry.val();
        }
    }
}
