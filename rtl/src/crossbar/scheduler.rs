use super::accepter::{Accepter, InputSide};
use super::granter::{Granter, OutputSide};
use super::multicast_bundles::{MulticastGrants, MulticastRequests};
use crate::common::Transpose;
use crate::prelude::*;

/// An epoch has this many cycles for each port: several turns of the longest packets, so that
/// queues hardly ever become overdue under ordinary load.
const EPOCH_CYCLES_PER_PORT: usize = 64;

/// Matches idle inputs with free outputs for which they have a packet, within the cycle. An output
/// gets one input; an input gets one output, or several for a multicast packet. Inputs that keep
/// asking for one output take turns, and no queue starves.
#[derive(Default, LogicBlock, Simulate)]
pub struct Scheduler {
    pub clock: Signal<In, ClockReset>,
    pub inputs: Vec<InputSide>,
    /// One for each input, if the plane has multicast.
    pub multicast: Vec<MulticastGrants>,
    pub outputs: Vec<OutputSide>,
    epoch_cycle: Reg<Word>,
    accepters: Vec<Accepter>,
    requests: Transpose,
    granters: Vec<Granter>,
    grants: Transpose,
}

impl Scheduler {
    pub fn new(ports: usize, multicast: bool) -> Self {
        let casters = if multicast { ports } else { 0 };
        Self {
            inputs: many(ports, || InputSide::new(ports)),
            multicast: many(casters, || MulticastRequests::new(ports).into()),
            outputs: many(ports, || OutputSide::new(ports)),
            epoch_cycle: Reg::zeroed(Word::index_width(EPOCH_CYCLES_PER_PORT * ports)),
            accepters: many(ports, || Accepter::new(ports, multicast)),
            requests: Transpose::new(ports),
            granters: many(ports, || Granter::new(ports)),
            grants: Transpose::new(ports),
            ..Self::default()
        }
    }
}

/// One iteration of iSLIP a cycle: inputs request, each free output grants one input, and each idle
/// input accepts. An arbiter moves on only after a match, which drives them out of step.
#[exportable]
impl Logic for Scheduler {
    fn update(&mut self) {
        self.epoch_cycle.d.next += 1;
        share!(epoch_ends = self.epoch_cycle.q.val().all() => accepters);
        for (i, accepter) in self.accepters.iter_mut().enumerate() {
            connect!(self.inputs[i] => accepter.side);
            if let Some(multicast) = self.multicast.get_mut(i) {
                connect!(*multicast => accepter.multicast);
            }
            self.requests.rows[i].next = accepter.requests.val();
            accepter.grants.next = self.grants.columns[i].val();
        }
        let accepted = gather!(accepters.accepted);
        for (o, granter) in self.granters.iter_mut().enumerate() {
            connect!(self.outputs[o] => granter.side);
            granter.requests.next = self.requests.columns[o].val();
            self.grants.rows[o].next = granter.grant.val();
            granter.accepted.next = accepted.get_bit(o);
        }
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    const PORTS: usize = 5;
    const INDEX_BITS: usize = 3;
    const EVERY_PORT: u8 = (1 << PORTS) - 1;

    /// The pairs of input and output that are matched in one cycle, on which both sides must agree.
    fn matching(dut: &mut Dut, occupied: [u8; PORTS], busy: u8, free: u8) -> Vec<(usize, usize)> {
        for port in ["inputs_occupied", "inputs_wanted"] {
            (0..PORTS).for_each(|input| dut.set_element(port, input, PORTS, occupied[input]));
        }
        dut.set("inputs_busy", busy);
        dut.set("outputs_free", free);
        dut.step();
        let pairs = |start: &str, partner: &str| {
            let started = (0..PORTS).filter(|&port| dut.element(start, port, 1) == 1);
            Vec::from_iter(
                started.map(|port| (port, dut.element(partner, port, INDEX_BITS) as usize)),
            )
        };
        let mut by_outputs = Vec::from_iter(
            pairs("outputs_start", "outputs_input").into_iter().map(|(o, i)| (i, o)),
        );
        by_outputs.sort_unstable();
        assert_eq!(pairs("inputs_start", "inputs_output"), by_outputs);
        by_outputs
    }

    fn matches_only_what_it_may(dut: &mut Dut) {
        let (mut random, mut occupied) = (random(), [0; PORTS]);
        for _ in 0..5000 {
            occupied.iter_mut().for_each(|queues| {
                *queues |= random.random::<u8>() & random.random::<u8>() & EVERY_PORT
            });
            let [busy, free] = [(); 2].map(|()| random.random::<u8>() & EVERY_PORT);
            let pairs = matching(dut, occupied, busy, free);
            let could_match =
                (0..PORTS).any(|input| busy >> input & 1 == 0 && occupied[input] & free != 0);
            assert_eq!(!pairs.is_empty(), could_match);
            for (input, output) in pairs {
                assert!(busy >> input & 1 == 0 && (occupied[input] & free) >> output & 1 == 1);
                occupied[input] ^= 1 << output;
            }
        }
    }

    /// This is what iSLIP is for: under full load its arbiters drift apart, until every port is matched.
    fn reaches_a_full_matching(dut: &mut Dut) {
        let sizes = Vec::from_iter(
            (0..50).map(|_| matching(dut, [EVERY_PORT; PORTS], 0, EVERY_PORT).len()),
        );
        assert_eq!(sizes[25..], [PORTS; 25]);
    }

    /// Input 1 keeps output 0 busy with packets of two flits. Input 0 is busy whenever one of them ends.
    fn serves_an_input_that_is_never_idle_at_the_right_time(dut: &mut Dut) {
        let mut output_is_busy = false;
        let served = (0..3 * 512).find(|cycle| {
            let busy = u8::from(cycle % 2 == 0) | u8::from(output_is_busy) << 1;
            let pairs = matching(dut, [1, 1, 0, 0, 0], busy, u8::from(!output_is_busy));
            output_is_busy = !pairs.is_empty();
            pairs.contains(&(0, 0))
        });
        assert!(served.is_some_and(|cycle| cycle > 512), "served in cycle {served:?}");
    }

    #[test]
    fn a_multicast_packet_takes_all_its_grants_and_shares_an_output_by_turns() {
        on_both_simulators(
            || Scheduler::new(PORTS, true),
            |dut| {
                let mut served = |occupied: u8, owed: u8, free: u8| {
                    dut.set("inputs_occupied", occupied);
                    dut.set("inputs_wanted", occupied);
                    dut.set("multicast_owed", owed);
                    dut.set("outputs_free", free);
                    dut.step();
                    let unicast =
                        dut.get("inputs_start") << dut.element("inputs_output", 0, INDEX_BITS);
                    assert_eq!(dut.get("outputs_start"), unicast | dut.get("multicast_served"));
                    (unicast, dut.get("multicast_served"))
                };
                assert_eq!(served(0, 0b11110, 0b01111), (0, 0b01110));
                for (occupied, owed) in [(1, 1), (1, 0b110)] {
                    for _ in 0..3 {
                        assert_eq!(served(occupied, owed, EVERY_PORT), (1, 0));
                        assert_eq!(served(occupied, owed, EVERY_PORT), (0, owed.into()));
                    }
                }

                let from_two_inputs = 1_u128 | 1 << PORTS;
                for port in ["inputs_occupied", "inputs_wanted"] {
                    dut.set(port, 0_u8);
                }
                dut.set("multicast_owed", from_two_inputs);
                let mut turns = [(); 2].map(|()| {
                    dut.step();
                    dut.get("multicast_served")
                });
                turns.sort();
                assert_eq!(turns, [1, 1 << PORTS]);
            },
        );
    }

    #[test]
    fn the_scheduler_is_legal_efficient_and_fair() {
        on_both_simulators(
            || Scheduler::new(PORTS, false),
            |dut| {
                for test in [
                    matches_only_what_it_may,
                    reaches_a_full_matching,
                    serves_an_input_that_is_never_idle_at_the_right_time,
                ] {
                    dut.reset();
                    test(dut);
                }
            },
        );
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_scheduler_fails() {
        fails_with(the_scheduler_is_legal_efficient_and_fair, ["granter", "side.free", "true"]);
        fails_with(
            the_scheduler_is_legal_efficient_and_fair,
            ["granter", "arbiter.ready", "false"],
        );
        fails_with(
            a_multicast_packet_takes_all_its_grants_and_shares_an_output_by_turns,
            ["granter", "arbiter.ready", "false"],
        );
    }
}
