use crate::ecc::{Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;

use super::{RingPosition, count_width};

/// A first-in, first-out queue of any depth. A word is offered two cycles after its push, and stays
/// until it is popped. From a depth of 3, one word can pass each cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Fifo<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    /// Must be low while `level` equals the depth.
    pub push: Signal<In, Bit>,
    pub tail: Signal<In, T>,
    pub valid: Signal<Out, Bit>,
    /// Pops `head`, if it is valid.
    pub ready: Signal<In, Bit>,
    pub head: Signal<Out, T>,
    /// `head` could not be corrected, and is zero.
    pub failed: Signal<Out, Bit>,
    /// Pushes less pops, up to the last edge.
    pub level: Signal<Out, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    words: Protected<T>,
    write_at: RingPosition,
    read_at: RingPosition,
    held: Reg<Word>,
    offering: Reg<Bit>,
    pop: Signal<Local, Bit>,
    fetch: Signal<Local, Bit>,
    _depth: usize,
}

impl Fifo<Word> {
    pub fn of_words(depth: usize, width: usize, protection: Protection) -> Self {
        Self::shaped(depth, Word::zero(width), protection)
    }
}

impl<T: Value + From<Word>> Fifo<T> {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self::shaped(depth, T::default(), protection)
    }

    fn shaped(depth: usize, shape: T, protection: Protection) -> Self {
        Self {
            tail: signal_like(shape),
            head: signal_like(shape),
            level: word(count_width(depth)),
            words: Protected::new(depth, shape, protection),
            write_at: RingPosition::new(depth),
            read_at: RingPosition::new(depth),
            held: Reg::zeroed(count_width(depth)),
            _depth: depth,
            ..Self::default()
        }
    }
}

/// A first-in, first-out queue: a ring in a RAM, whose read register holds the head.
#[exportable("{}x{}", self._depth, self.head.val().bits())]
impl<T: Value + From<Word>> Logic for Fifo<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, offering);
        clock!(self, clock, words, write_at, read_at);
        self.words.upset.next = self.upset.val();
        self.health.next = self.words.health.val();
        self.valid.next = self.offering.q.val();
        self.head.next = self.words.read_data.val();
        self.words.needed.next = self.offering.q.val();
        self.words.in_use.next = self.offering.q.val();
        self.failed.next = self.words.failed.val();
        self.level.next = self.held.q.val();

        self.words.write.next = self.push.val();
        self.words.write_address.next = self.write_at.position.val();
        self.words.write_data.next = self.tail.val();
        self.write_at.advance.next = self.push.val();

        self.pop.next = self.offering.q.val() & self.ready.val();
        self.fetch.next = (self.held.q.val() - self.offering.q.val()).any()
            & (self.pop.val() | !self.offering.q.val());
        self.words.read.next = self.fetch.val();
        self.words.read_address.next = self.read_at.position.val();
        self.read_at.advance.next = self.fetch.val();
        self.offering.d.next = self.fetch.val() | (self.offering.q.val() & !self.ready.val());
        // Both come late in the cycle, so they only choose between sums that are ready.
        if self.push.val() & !self.pop.val() {
            self.held.d.next = self.held.q.val() + 1;
        } else if self.pop.val() & !self.push.val() {
            self.held.d.next = self.held.q.val() - 1;
        }
    }
}
