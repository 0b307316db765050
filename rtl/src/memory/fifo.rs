use super::staged::Staged;
use crate::common::RingPosition;
use crate::prelude::*;

/// A first-in, first-out queue of any depth. A word is offered three cycles after its push, and stays
/// until it is popped. From a depth of 4, one word can pass each cycle.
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
    words: Staged<T>,
    write_at: RingPosition,
    read_at: RingPosition,
    held: Reg<Word>,
    /// A word has been read and not loaded; and one has been loaded.
    fetched: Reg<Bit>,
    offering: Reg<Bit>,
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
            words: Staged::new(depth, shape, protection),
            write_at: RingPosition::new(depth),
            read_at: RingPosition::new(depth),
            held: Reg::zeroed(count_width(depth)),
            _depth: depth,
            ..Self::default()
        }
    }
}

#[exportable]
impl<T: Value + From<Word>> Fifo<T> {
    pub fn push_if(&mut self, condition: Bit, tail: T) {
        self.push.next = condition;
        self.tail.next = tail;
    }
}

/// A first-in, first-out queue: a ring in a RAM, whose two registers hold the oldest words.
#[exportable("{}x{}", self._depth, self.head.val().bits())]
impl<T: Value + From<Word>> Logic for Fifo<T> {
    fn update(&mut self) {
        share!(upset, health, failed => words);
        let offering = self.offering.q.val();
        let held = self.held.q.val();
        self.valid.next = offering;
        self.head.next = self.words.read_data.val();
        self.words.in_use.next = offering;
        self.level.next = held;

        let push = self.push.val();
        self.words.write_if(push, self.write_at.position.val(), self.tail.val());
        self.write_at.advance.next = push;

        let pop = offering & self.ready.val();
        let fetched = self.fetched.q.val();
        let may_load = self.ready.val() | !offering;
        let has_unread = held > bit_cast_to(fetched, self.held.width()) + offering;
        let fetch = has_unread & (may_load | !fetched);
        self.words.read_if(fetch, self.read_at.position.val());
        self.read_at.advance.next = fetch;
        self.fetched.d.next = fetch | (fetched & !may_load);
        self.words.needed.next = fetched;
        self.words.load.next = fetched & may_load;
        self.offering.d.next = fetched | !may_load;

        // Both come late in the cycle, so they only choose between sums that are ready.
        if push & !pop {
            self.held.d.next = held + 1;
        } else if pop & !push {
            self.held.d.next = held - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use flitforge_sim::testing::{fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    #[test]
    fn the_fifo_keeps_order_and_level_at_any_depth() {
        for depth in [1, 2, 3, 5, 16] {
            on_both_simulators(
                || Fifo::<Bits<16>>::new(depth, Protection::NONE),
                |dut| {
                    let (mut random, mut held) = (random(), VecDeque::new());
                    let (mut popped, mut was_full) = (0, false);
                    for cycle in 0..2000_u32 {
                        let (pushing, popping) = [(0.9, 0.1), (0.5, 0.5), (0.1, 0.9), (1.0, 1.0)]
                            [cycle as usize / 100 % 4];
                        let (push, ready) = (
                            held.len() < depth && random.random_bool(pushing),
                            random.random_bool(popping),
                        );
                        dut.set("push", push);
                        dut.set("tail", cycle);
                        dut.set("ready", ready);
                        dut.step();

                        // Each word is the cycle of its push.
                        let offered = held.front().copied().filter(|pushed| pushed + 3 <= cycle);
                        assert_eq!(
                            (dut.get("valid") == 1).then(|| dut.get("head") as u32),
                            offered
                        );
                        assert_eq!(dut.get("level"), held.len() as u128);
                        was_full |= held.len() == depth;
                        if ready && offered.is_some() {
                            held.pop_front();
                            popped += 1;
                        }
                        held.extend(push.then_some(cycle));
                    }
                    assert!(was_full && popped > 3 * depth, "depth {depth}: {popped} words passed");
                },
            );
        }
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_fifo_fails() {
        fails_with(the_fifo_keeps_order_and_level_at_any_depth, ["fifo", "ready", "true"]);
    }
}
