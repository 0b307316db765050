use super::encoder::Encoder;
use super::next_in_turn::NextInTurn;
use crate::prelude::*;

/// Does what an [`Arbiter`](super::Arbiter) does, with more gates and fewer in a row: for the
/// scheduler, whose grant is also a RAM's address.
#[derive(Default, LogicBlock, Simulate)]
pub struct FastArbiter {
    pub clock: Signal<In, ClockReset>,
    pub req: Signal<In, Word>,
    /// Only with `valid`, since it comes too late to be gated here.
    pub ready: Signal<In, Bit>,
    pub grant: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    pub valid: Signal<Out, Bit>,
    /// The inputs above the last winner.
    ahead: Reg<Word>,
    next_in_turn: NextInTurn,
    encoder: Encoder,
}

impl FastArbiter {
    pub fn new(inputs: usize) -> Self {
        Self {
            req: word(inputs),
            grant: word(inputs),
            index: word(Word::index_width(inputs)),
            ahead: Reg::zeroed(inputs),
            next_in_turn: NextInTurn::new(inputs),
            encoder: Encoder::new(inputs),
            ..Self::default()
        }
    }
}

/// A round-robin arbiter: grants the lowest requester above the last winner, or else the lowest.
#[exportable]
impl Logic for FastArbiter {
    fn update(&mut self) {
        self.next_in_turn.req.next = self.req.val();
        self.next_in_turn.ahead.next = self.ahead.q.val();
        self.grant.next = self.next_in_turn.winner.val();
        self.encoder.one_hot.next = self.grant.val();
        self.index.next = self.encoder.index.val();
        self.valid.next = self.req.val().any();
        if self.ready.val() {
            self.ahead.d.next = self.next_in_turn.above.val();
        }
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;
    use crate::common::arbiter::Arbiter;

    /// The winner of one cycle, after a check that the three outputs agree.
    fn grant(dut: &mut Dut, requests: u128, ready: bool) -> Option<usize> {
        dut.set("req", requests);
        dut.set("ready", ready);
        dut.step();
        let winner = (dut.get("valid") == 1).then(|| dut.get("index") as usize);
        assert_eq!(dut.get("grant"), winner.map_or(0, |winner| 1 << winner));
        winner
    }

    fn follows_its_contract(dut: &mut Dut, inputs: usize, may_be_ready_in_vain: bool) {
        let (mut random, mut first) = (random(), 0);
        for _ in 0..3000 {
            let density = [0.0, 0.03, 0.5, 1.0][random.random_range(0..4)];
            let requests =
                (0..inputs).map(|input| u128::from(random.random_bool(density)) << input).sum();
            let ready = random.random() && (may_be_ready_in_vain || requests != 0);
            let expected = (first..inputs).chain(0..first).find(|input| requests >> input & 1 == 1);
            assert_eq!(
                grant(dut, requests, ready),
                expected,
                "requests {requests:#x}, from {first}"
            );
            if let (Some(winner), true) = (expected, ready) {
                first = winner + 1;
            }
        }
    }

    fn steady_requesters_each_win_once_a_round(dut: &mut Dut, inputs: usize) {
        let mut random = random();
        for _ in 0..20 {
            let requests = random.random_range(1..=Word::ones(inputs).to_u128());
            let round = requests.count_ones() as usize;
            let winners =
                Vec::from_iter((0..3 * round).map(|_| grant(dut, requests, true).unwrap()));
            for window in winners.windows(round) {
                assert_eq!(window.iter().fold(0, |won, winner| won | 1 << winner), requests);
            }
        }
    }

    fn input_0_follows_the_last(dut: &mut Dut, inputs: usize) {
        assert_eq!(grant(dut, 1 << (inputs - 1), true), Some(inputs - 1));
        assert_eq!(grant(dut, Word::ones(inputs).to_u128(), true), Some(0));
    }

    #[test]
    fn the_arbiter_is_round_robin_at_any_size() {
        for inputs in [2, 3, 5, 18, 72, 128] {
            let test = |dut: &mut Dut, is_fast: bool| {
                follows_its_contract(dut, inputs, !is_fast);
                steady_requesters_each_win_once_a_round(dut, inputs);
                input_0_follows_the_last(dut, inputs);
            };
            on_both_simulators(|| Arbiter::new(inputs), |dut| test(dut, false));
            on_both_simulators(|| FastArbiter::new(inputs), |dut| test(dut, true));
        }
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_arbiter_fails() {
        fails_with(the_arbiter_is_round_robin_at_any_size, ["arbiter", "followers", "0"]);
        fails_with(the_arbiter_is_round_robin_at_any_size, ["fast_arbiter", "ready", "true"]);
    }
}
