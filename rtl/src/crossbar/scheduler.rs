use super::accepter::Accepter;
use super::crosspoints::Crosspoints;
use super::granter::Granter;
use super::multicast_bundles::{MulticastGrants, MulticastRequests};
use super::records::{Queues, QueuesOut};
use crate::prelude::*;

/// The accepters and granters of a plane without its buffers, for their tests and their proof.
///
/// An output gets one input; an input gets one output, or several for a multicast packet. Inputs that keep
/// asking for one output take turns, and no queue starves.
#[derive(Default, LogicBlock, Simulate)]
pub struct Scheduler {
    pub clock: Signal<In, ClockReset>,
    // By input:
    pub queues: Vec<Queues>,
    pub multicast: Vec<MulticastGrants>,
    pub goes_on: Vec<Signal<In, Bit>>,
    // By output:
    pub sender: Vec<Signal<Out, Word>>,
    pub continues: Vec<Signal<Out, Bit>>,
    pub popped: Vec<Signal<In, Bit>>,
    accepters: Vec<Accepter>,
    crosspoints: Crosspoints,
    granters: Vec<Granter>,
}

impl Scheduler {
    pub fn new(ports: usize, output_flits: usize) -> Self {
        Self {
            queues: many(ports, || QueuesOut::new(ports).into()),
            multicast: many(ports, || MulticastRequests::new(ports).into()),
            goes_on: many(ports, Signal::default),
            sender: many(ports, || word(ports)),
            continues: many(ports, Signal::default),
            popped: many(ports, Signal::default),
            accepters: many(ports, || Accepter::new(ports, true)),
            crosspoints: Crosspoints::new(ports),
            granters: many(ports, || Granter::new(ports, output_flits)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Scheduler {
    fn update(&mut self) {
        for (i, accepter) in self.accepters.iter_mut().enumerate() {
            connect!(self.queues[i] => accepter.queues);
            connect!(self.multicast[i] => accepter.multicast);
            connect!(accepter.outputs => self.crosspoints.inputs[i]);
            accepter.goes_on.next = self.goes_on[i].val();
            accepter.halted.next = false;
        }
        for (o, granter) in self.granters.iter_mut().enumerate() {
            connect!(self.crosspoints.outputs[o] => granter.inputs);
            self.sender[o].next = granter.sender.val();
            self.continues[o].next = granter.continues.val();
            granter.popped.next = self.popped[o].val();
            granter.swallows.next = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{Dut, fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    const PORTS: usize = 5;
    const EPOCH: usize = 512;
    /// A number for each input, and then for each output.
    type Matrix = [[usize; PORTS]; PORTS];

    fn check(test: impl Fn(&mut Dut)) {
        on_both_simulators(|| Scheduler::new(PORTS, 2 * MAX_PACKET_FLITS), test);
    }

    fn restart(dut: &mut Dut) {
        dut.set("popped", 0_u8);
        dut.reset();
    }

    /// Gives each queue endless packets of so many flits, and counts the flits that cross in `cycles`.
    fn saturate(dut: &mut Dut, spans: Matrix, cycles: usize) -> Matrix {
        for (input, spans) in spans.iter().enumerate() {
            for (bit, port) in ["queues_span_low", "queues_span_high"].into_iter().enumerate() {
                let queues = spans.iter().rfold(0, |queues, span| queues << 1 | span >> bit & 1);
                dut.set_element(port, input, PORTS, queues as u128);
            }
        }
        let mut flits = Matrix::default();
        for _ in 0..cycles {
            dut.step();
            for output in 0..PORTS {
                let sender = dut.element("sender", output, PORTS);
                assert!(sender.count_ones() <= 1, "output {output} has the senders {sender:#b}");
                dut.set_element("popped", output, 1, sender != 0);
                if let Some(flits) = flits.get_mut(sender.trailing_zeros() as usize) {
                    flits[output] += 1;
                }
            }
        }
        flits
    }

    /// This is what iSLIP is for: under full load its arbiters drift apart.
    #[test]
    fn under_full_load_every_port_is_matched() {
        check(|dut| {
            // A refused grant costs two cycles, which only the shortest packets can hide.
            for (span, least) in [(1, 300), (2, 300), (3, 230)] {
                restart(dut);
                saturate(dut, [[span; PORTS]; PORTS], 100);
                let flits = saturate(dut, [[span; PORTS]; PORTS], 300);
                let sent = flits.map(|row| row.iter().sum::<usize>());
                assert!(sent.iter().all(|&sent| sent >= least), "packets of {span}: {sent:?}");
            }
        });
    }

    #[test]
    fn inputs_share_an_output_evenly() {
        check(|dut| {
            for (span, rivals) in (1..=3).flat_map(|span| (2..=PORTS).map(move |it| (span, it))) {
                let mut spans = Matrix::default();
                spans[..rivals].iter_mut().for_each(|row| row[0] = span);
                restart(dut);
                saturate(dut, spans, 20);
                let flits = saturate(dut, spans, 360).map(|row| row[0]);
                assert_eq!(flits[..rivals], vec![360 / rivals; rivals], "packets of {span}");
            }
        });
    }

    #[test]
    fn no_queue_starves() {
        check(|dut| {
            let mut random = random();
            for _ in 0..40 {
                let mut span = || [0, 0, 1, 2, 3, 3][random.random_range(0..6)];
                let spans = [[(); PORTS]; PORTS].map(|row| row.map(|()| span()));
                restart(dut);
                saturate(dut, spans, 100);
                let is_served = saturate(dut, spans, 3 * EPOCH).map(|row| row.map(|it| it > 0));
                assert_eq!(is_served, spans.map(|row| row.map(|span| span > 0)), "{spans:?}");
            }
        });
    }

    #[test]
    fn a_multicast_packet_takes_all_its_grants_and_shares_its_input_by_turns() {
        check(|dut| {
            dut.set("multicast_owed", 0b01110_u8);
            dut.set("multicast_span", 3_u8);
            let mut spans = Matrix::default();
            saturate(dut, spans, 20);
            assert_eq!(saturate(dut, spans, 60)[0], [0, 60, 60, 60, 0]);

            spans[0][0] = 3;
            saturate(dut, spans, 20);
            assert_eq!(saturate(dut, spans, 60)[0], [30, 30, 30, 30, 0]);

            dut.set("multicast_owed", 0b00001_u8);
            let mut copies = 0;
            for _ in 0..120 {
                saturate(dut, spans, 1);
                copies += dut.get("multicast_served");
            }
            assert!((19..=21).contains(&copies), "{copies} of 40 packets are copies");
        });
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_scheduler_fails() {
        fails_with(under_full_load_every_port_is_matched, ["granter", "is_in_round.d", "false"]);
        fails_with(inputs_share_an_output_evenly, ["granter", "is_in_round.d", "true"]);
        fails_with(inputs_share_an_output_evenly, ["granter", "unserved.d", "0"]);
        fails_with(no_queue_starves, ["ageing", "late.d", "0"]);
        fails_with(
            a_multicast_packet_takes_all_its_grants_and_shares_its_input_by_turns,
            ["turns", "had_unicast.d", "0"],
        );
    }
}
