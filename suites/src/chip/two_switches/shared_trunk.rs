//! Two tenants share a trunk. Whatever the first one's endpoint does, the second is served.

use flitforge_models::{Packet, Reduction};
use flitforge_spec::Config;
use flitforge_spec::packet::header::{SOURCE, STATUS, TAG};
use flitforge_spec::packet::{Class, Kind, MAX_PACKET_FLITS, Status};
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::{CAUSE, CUT_OFF, DESTINATION};
use flitforge_spec::registers::{
    Cause, FAULT, GROUP_TIMEOUT, PORT_STATUS, REDUCTION_LIMIT, Register, STALL_TIMEOUT, Window,
};
use flitforge_testbench::FailureKind::{self, Leak};
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{group_packets, packets};
use flitforge_testbench::{Checked, Place, Random, Rig, Stream};

use super::pair::{Pair, Plug};
use crate::allowance;
use crate::chip::access::set;

const TRUNK: usize = 0;
const CULPRIT: Plug = Plug { chip: 1, port: 1 };
const ACCOMPLICES: [Plug; 2] = [Plug { chip: 0, port: 1 }, Plug { chip: 0, port: 2 }];
/// The second tenant's two endpoints.
const BYSTANDER: Plug = Plug { chip: 0, port: 3 };
const ITS_TARGET: Plug = Plug { chip: 1, port: 3 };
/// Of one flow.
const MOST_TAGS: u64 = TAG.max() / 2;

fn tenant_of(port: usize) -> u8 {
    u8::from(port == BYSTANDER.port)
}

/// Requests of one kind, of which an endpoint keeps a number under way.
struct Flow {
    from: Plug,
    /// `None` is the group of its tenant, for load-reduces.
    to: Option<Plug>,
    /// Of a request, or of its response if it reads.
    flits: usize,
    reads: bool,
    free_tags: Vec<u64>,
    good: u64,
}

impl Flow {
    fn new(from: Plug, to: Option<Plug>, flits: usize, window: u64) -> Self {
        // An endpoint has at most one flow of each kind.
        let tags = (0..window).map(|slot| 2 * slot + u64::from(to.is_some()));
        Self { from, to, flits, reads: false, free_tags: tags.collect(), good: 0 }
    }

    /// Enough writes to fill all the room on their way, or as many as there are tags.
    fn flood(config: &Config, from: Plug, to: Plug, flits: usize) -> Self {
        let [requests, responses] = Class::ALL.map(|class| packets_to_jam(config, class, flits));
        Self::new(from, Some(to), flits, requests.max(responses).min(MOST_TAGS))
    }

    fn top_up(&mut self, pair: &mut Pair, random: &mut Random) {
        for tag in self.free_tags.drain(..) {
            let request = match self.to {
                Some(to) if self.reads => {
                    let header =
                        packets::header(random, Kind::Read, to.id() as usize, self.flits - 1);
                    Packet::new(header, Vec::new())
                }
                Some(to) => packets::sized(random, Class::Request, to.id() as usize, self.flits),
                None => {
                    let sum = Reduction::all().next().expect("there are reductions");
                    group_packets::load_reduce(
                        random,
                        sum,
                        tenant_of(self.from.port).into(),
                        self.flits - 1,
                    )
                }
            };
            let header = request.header().with(TAG, tag).with(SOURCE, self.from.id());
            pair.send(self.from, request.with_header(header));
        }
    }

    fn take(&mut self, at: Plug, response: &Packet) {
        let tag = response.header().get(TAG);
        if at == self.from && tag % 2 == u64::from(self.to.is_some()) {
            self.free_tags.push(tag);
            self.good += u64::from(is_ok(response));
        }
    }
}

/// So many packets fill the far chip and the links on both its sides.
fn packets_to_jam(config: &Config, class: Class, flits: usize) -> u64 {
    let in_chip = config.input_buffer_flits(class) + config.output_buffer_flits();
    ((in_chip + 4 * config.link_buffer_flits()) / flits + 32) as u64
}

fn is_ok(response: &Packet) -> bool {
    response.header().get(STATUS) == Status::Ok.code()
}

/// Runs `flows` for `cycles`, with `each_cycle` before every one. All the bystander's must succeed.
fn run(
    pair: &mut Pair,
    random: &mut Random,
    flows: &mut [Flow],
    cycles: u64,
    mut each_cycle: impl FnMut(&mut Pair) -> Checked,
) -> Checked {
    for _ in 0..cycles {
        each_cycle(pair)?;
        flows.iter_mut().for_each(|flow| flow.top_up(pair, random));
        for (at, response) in pair.step()? {
            flows.iter_mut().for_each(|flow| flow.take(at, &response));
            if at.port == BYSTANDER.port && !is_ok(&response) {
                let place = Place::Output(Stream::response(at.port));
                return Err(pair.chips[at.chip].fail(
                    Leak,
                    place,
                    "`ok`, whatever another tenant does",
                    response,
                ));
            }
        }
    }
    Ok(())
}

fn set_timeouts(
    pair: &mut Pair,
    register: Register,
    at_endpoints: u32,
    at_trunk: Option<u32>,
) -> Checked {
    for bench in &mut pair.chips {
        (1..=BYSTANDER.port).try_for_each(|port| set(bench, port, register, at_endpoints))?;
        at_trunk.map_or(Ok(()), |cycles| set(bench, TRUNK, register, cycles))?;
    }
    Ok(())
}

fn read(pair: &mut Pair, at: Plug, register: Register) -> Checked<u128> {
    let address = register.address(Window::Port(at.port as u8), 0);
    pair.chips[at.chip].value_at(address).map(u128::from)
}

/// A member of the first tenant's group answers no copy, answers each only just in time, or stalls.
pub fn failing_member(rig: &Rig, random: &mut Random, _: u64) -> Checked {
    const HEALTHY: u64 = 1_500;
    const SILENT: u64 = 15_000;
    let flows = || {
        let [first, second] = ACCOMPLICES.map(|from| Flow::new(from, None, 5, 12));
        [
            Flow::new(BYSTANDER, None, 5, 1),
            Flow::new(BYSTANDER, Some(ITS_TARGET), 5, 2),
            first,
            second,
        ]
    };
    Pair::check(rig, random, 1, tenant_of, |pair, random| {
        set_timeouts(pair, GROUP_TIMEOUT, 3_000, Some(1_500))?;
        let mut flows = flows();
        run(pair, random, &mut flows, HEALTHY, |_| Ok(()))?;
        let healthy = flows.each_mut().map(|flow| std::mem::take(&mut flow.good));
        pair.delays.insert(CULPRIT, None);
        run(pair, random, &mut flows, SILENT, |_| Ok(()))?;
        pair.come_to_rest()?;
        for (flow, healthy) in flows.iter().zip(healthy).filter(|each| each.0.from == BYSTANDER) {
            let least = (healthy * SILENT / HEALTHY / 2).max(1);
            if flow.good < least {
                let expected = format!("half of the bystander's rate, or {least} responses");
                let place = Place::Output(Stream::response(BYSTANDER.port));
                return Err(pair.chips[0].fail(Leak, place, expected, flow.good));
            }
        }
        let fault = read(pair, Plug { port: TRUNK, ..CULPRIT }, FAULT)?;
        if [CAUSE.get(fault), DESTINATION.get(fault)]
            == [Cause::SilentMember.code(), CULPRIT.port as u64]
        {
            return Ok(());
        }
        let place = Place::Apb(Some(TRUNK));
        Err(pair.chips[1].fail(
            FailureKind::Register,
            place,
            "FAULT to name the silent member",
            format!("{fault:#x}"),
        ))
    })?;

    // The bystander's requests now wait at the far chip for many times their time-out.
    Pair::check(rig, random, 1, tenant_of, |pair, random| {
        set_timeouts(pair, GROUP_TIMEOUT, 600, Some(400))?;
        set(pair.chips[CULPRIT.chip], TRUNK, REDUCTION_LIMIT, 1)?;
        pair.delays.insert(CULPRIT, Some(250));
        let mut flows = flows();
        while flows[0].good < 3 {
            run(pair, random, &mut flows, 1, |pair| pair.require_progress(0))?;
        }
        Ok(())
    })?;

    // Its copies jam the far chip's queue for longer than the time-out there.
    let mut flows = Vec::from(flows());
    flows.push(Flow::flood(rig.config, Plug { port: 2, ..CULPRIT }, CULPRIT, MAX_PACKET_FLITS));
    stall(rig, random, Some([300, 1_500, 600]), Stream::request(CULPRIT.port), flows)?;
    jam_the_trunk(rig, random)
}

/// The culprit's packets fill the trunk, either way, for longer than any group's time-out.
fn jam_the_trunk(rig: &Rig, random: &mut Random) -> Checked {
    let config = rig.config;
    let group_flows = || vec![Flow::new(BYSTANDER, None, 5, 2), Flow::new(ITS_TARGET, None, 5, 2)];
    let cycles_for = |class, packets: usize| {
        let each = Rates::new(config, rig.setup.added_latency).unicast(class, MAX_PACKET_FLITS);
        (packets as u64 * each) as u32
    };
    if packets_to_jam(config, Class::Request, MAX_PACKET_FLITS) <= MOST_TAGS {
        let mut flows = group_flows();
        flows.push(Flow::flood(config, ACCOMPLICES[0], CULPRIT, MAX_PACKET_FLITS));
        // The near chip sees no hold-up until the trunk's buffers are full.
        let unseen = cycles_for(Class::Request, 2 * config.link_buffer_flits() / MAX_PACKET_FLITS);
        let timeouts = [400 + unseen, 600 + unseen, 4_000 + 2 * unseen];
        stall(rig, random, Some(timeouts), Stream::request(CULPRIT.port), flows)?;
    }

    // The bystander's own responses back up in front of its answers, and need time to clear.
    let reads = |from, to| Flow { reads: true, ..Flow::flood(config, from, to, MAX_PACKET_FLITS) };
    let floods = [reads(CULPRIT, ACCOMPLICES[0]), reads(ITS_TARGET, BYSTANDER)];
    let clearing =
        cycles_for(Class::Response, 2 * floods[0].free_tags.len()) + allowance::CLEARANCE as u32;
    let flows = group_flows().into_iter().chain(floods).collect();
    let timeouts = [clearing, clearing + 200, 2 * clearing];
    stall(rig, random, Some(timeouts), Stream::response(CULPRIT.port), flows)
}

/// The culprit stalls its `output` until it is cut off. The `timeouts` are those of groups at the
/// trunk and at the endpoints, and that of stalls. `None` leaves them as after reset.
fn stall(
    rig: &Rig,
    random: &mut Random,
    timeouts: Option<[u32; 3]>,
    output: Stream,
    mut flows: Vec<Flow>,
) -> Checked {
    Pair::check(rig, random, 1, tenant_of, |pair, random| {
        if let Some([at_trunk, at_endpoints, of_stalls]) = timeouts {
            set_timeouts(pair, GROUP_TIMEOUT, at_endpoints, Some(at_trunk))?;
            set_timeouts(pair, STALL_TIMEOUT, of_stalls, None)?;
        }
        let cycles = read(pair, CULPRIT, STALL_TIMEOUT)? as u64 + 1_000;
        let far = &mut pair.chips[CULPRIT.chip];
        let cycles = cycles + 4 * far.room_beyond_output() as u64;
        far.sinks[output].stalled = true;
        if far.has_links() {
            far.expect_stall(CULPRIT.port)?;
        }
        run(pair, random, &mut flows, cycles, |pair| {
            pair.chips.iter_mut().for_each(|chip| chip.excuse_standstill());
            Ok(())
        })?;
        pair.chips[CULPRIT.chip].sinks[output].stalled = false;
        pair.come_to_rest()?;
        require_cut_off(pair, true, "an endpoint stalls")
    })
}

/// Neither end of the trunk may be cut off.
fn require_cut_off(pair: &mut Pair, is_culprit_cut_off: bool, when: &str) -> Checked {
    for at in [CULPRIT, Plug { chip: 0, port: TRUNK }, Plug { chip: 1, port: TRUNK }] {
        let expected = u64::from(at == CULPRIT && is_culprit_cut_off);
        let actual = CUT_OFF.get(read(pair, at, PORT_STATUS)?);
        if expected != actual {
            let (expected, actual) =
                (format!("cut_off={expected}, when {when}"), format!("cut_off={actual}"));
            return Err(pair.chips[at.chip].fail(
                Leak,
                Place::Apb(Some(at.port)),
                expected,
                actual,
            ));
        }
    }
    Ok(())
}

/// An endpoint of the first tenant's takes a flit only now and then, while the others flood it.
pub fn slow_endpoint(rig: &Rig, random: &mut Random, _: u64) -> Checked {
    const TOLERATED: u64 = 4;
    for (period, flits, at_trunk) in [
        (TOLERATED, None, Some(1_000)),
        (90, Some(MAX_PACKET_FLITS), Some(1_000)),
        (90, Some(1), Some(1_000)),
        (30, None, Some(1_000)),
        (90, None, None),
    ] {
        Pair::check(rig, random, 1, tenant_of, |pair, random| {
            set_timeouts(pair, STALL_TIMEOUT, 100, at_trunk)?;
            let lengths =
                flits.map_or([MAX_PACKET_FLITS, MAX_PACKET_FLITS - 1], |flits| [flits; 2]);
            let [first, second] =
                [0, 1].map(|at| Flow::flood(rig.config, ACCOMPLICES[at], CULPRIT, lengths[at]));
            let mut flows = [Flow::new(BYSTANDER, Some(ITS_TARGET), 5, 2), first, second];
            let output = Stream::request(CULPRIT.port);
            // Behind a link, a sink at full pace takes whole packets.
            pair.chips[CULPRIT.chip].sinks[output].pace = Pace::Wary;
            if period != TOLERATED && pair.chips[CULPRIT.chip].has_links() {
                pair.chips[CULPRIT.chip].expect_stall(CULPRIT.port)?;
            }
            let cycles = 2_500 + 2 * pair.chips[CULPRIT.chip].room_beyond_output() as u64;
            run(pair, random, &mut flows, cycles, |pair| {
                pair.chips[CULPRIT.chip].sinks[output].stalled = pair.now() % period != 0;
                Ok(())
            })?;
            pair.chips[CULPRIT.chip].sinks[output].stalled = false;
            pair.come_to_rest()?;
            require_cut_off(pair, period != TOLERATED, &format!("a flit takes {period} cycles"))
        })?;
    }
    Ok(())
}

#[test]
#[ignore = "a million cycles of two chips"]
fn with_the_reset_values_a_stalled_member_fails_no_other_tenant() {
    let config = Config::from_preset("mini", &["port_interface=stream"]).unwrap();
    crate::tests::rig::on_rig(&config, |rig| {
        let random = &mut flitforge_testbench::seeded(1, "script");
        let flood = Flow::flood(&config, ACCOMPLICES[0], CULPRIT, MAX_PACKET_FLITS);
        let flows =
            vec![Flow::new(BYSTANDER, None, 5, 2), Flow::new(ACCOMPLICES[1], None, 5, 12), flood];
        stall(rig, random, None, Stream::request(CULPRIT.port), flows).unwrap();
    });
}
