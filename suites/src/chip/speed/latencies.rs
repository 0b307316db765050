//! One packet at a time crosses the idle chip.

use flitforge_models::{Packet, Rights};
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::header::LINE;
use flitforge_spec::packet::{Class, FLIT_BYTES, Kind, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::pages::PageSize;
use flitforge_spec::rate::Rates;
use flitforge_testbench::FailureKind::Slow;
use flitforge_testbench::stimulus::{group_packets, packets};
use flitforge_testbench::{Bench, Cable, Checked, Delivery, Place, Random, Rig, Stream};
use rand::Rng;

use super::Service;

const LENGTHS: [usize; 3] = [1, 2, MAX_PACKET_FLITS];
/// The scheduler's arbiters are in another state each time.
const REPEATS: usize = 4;

pub fn of_every_path(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    rig.check_fresh(random.random(), |bench| {
        let service = Service::program(bench, random)?;
        for port in bench.tried_ports() {
            unicast(bench, random, &service, port)?;
            refusal(bench, random, &service, port)?;
            if bench.config.has(Feature::Groups) {
                for members in [1, bench.ports()] {
                    group(bench, random, &service, port, members)?;
                }
            }
        }
        match bench.config.has(Feature::Translation) {
            true => bench.tried_ports().try_for_each(|port| miss(bench, random, &service, port)),
            false => Ok(()),
        }
    })?;
    if !rig.config.has(Feature::Fec) {
        return Ok(());
    }
    let cable = Cable { fec: true, ..Cable::default() };
    Rig { cable, ..*rig }.check_fresh(random.random(), |bench| {
        let service = Service::program(bench, random)?;
        for port in bench.tried_ports() {
            // Some meet parity words. The bench counts from where the model's decoder gives a header out.
            let tries = (0..REPEATS as u64).map(|earlier| {
                // Or all could fall on the same place in a block.
                bench.run(3 * earlier)?;
                let packet = service.unicast(random, Class::Request, port, 1);
                time(bench, Stream::request(port), packet, 1).map(|(left, _)| left)
            });
            let quickest =
                tries.collect::<Checked<Vec<_>>>()?.into_iter().min_by_key(|left| left.latency);
            let left = quickest.expect("there were tries");
            require(
                bench,
                &left,
                left.latency,
                latency::crossing(bench.config),
                "a header, besides FEC,",
            )?;
        }
        Ok(())
    })
}

/// Sends `packet` into the idle chip. Returns the last of the `count` that then leave, and the cycles
/// until the test had that.
fn time(
    bench: &mut Bench,
    input: Stream,
    packet: Packet,
    count: usize,
) -> Checked<(Delivery, u64)> {
    let (start, mut left) = (bench.cycle(), Vec::new());
    bench.send(input, packet);
    while left.len() < count {
        bench.step()?;
        bench.run_until(|bench| !bench.deliveries().is_empty())?;
        left.extend_from_slice(bench.deliveries());
    }
    let took = bench.cycle() - start;
    // For its credit, and for the arbiters.
    bench.run(latency::CROSSING)?;
    Ok((left.pop().expect("one has left"), took))
}

fn require(bench: &Bench, left: &Delivery, actual: u64, promised: u64, what: &str) -> Checked {
    let most = promised + bench.added_latency();
    if actual <= most {
        return Ok(());
    }
    let expected = format!("{what} from port {} within {most} cycles", left.input.port);
    let actual =
        format!("{actual} cycles. If you have added stages on purpose, give --added-latency");
    Err(bench.fail_for(left.packet.header(), Slow, Place::Output(left.output), expected, actual))
}

/// From `port` to each port that is tried.
fn unicast(bench: &mut Bench, random: &mut Random, service: &Service, port: usize) -> Checked {
    let outputs = bench.tried_ports().chain([(port + 1) % bench.ports()]);
    for (output, class) in outputs.flat_map(|output| Class::ALL.map(|class| (output, class))) {
        for flits in LENGTHS.into_iter().chain([1; REPEATS]) {
            let packet = service.unicast(random, class, output, flits);
            let (left, _) = time(bench, Stream { class, port }, packet, 1)?;
            let due = latency::unicast(bench.config, class, flits);
            require(bench, &left, left.latency, due, &format!("a {class} of {flits} flits"))?;
        }
    }
    Ok(())
}

fn refusal(bench: &mut Bench, random: &mut Random, service: &Service, port: usize) -> Checked {
    let nowhere = service.addressing.unrouted_id(random);
    let request = packets::sized(random, Class::Request, nowhere, 1);
    let (left, _) = time(bench, Stream::request(port), request, 1)?;
    require(bench, &left, left.latency, latency::refusal(bench.config), "a refusal")
}

fn group(
    bench: &mut Bench,
    random: &mut Random,
    service: &Service,
    home: usize,
    members: usize,
) -> Checked {
    let ports = service.regroup(bench, home, members)?;
    let cases =
        [Kind::MulticastWrite, Kind::LoadReduce].map(|kind| [(kind, 1), (kind, LINE_FLITS)]);
    for (kind, length) in cases.into_iter().flatten() {
        for last in [ports[members - 1], ports[0]] {
            let request = service.for_group(random, kind, length);
            let due = latency::copy(bench.config, request.flits(), members);
            let (copy, _) = time(bench, Stream::request(home), request, members)?;
            require(
                bench,
                &copy,
                copy.latency,
                due,
                &format!("the copies of a {kind} to {members}"),
            )?;

            let mut answer = || group_packets::good_answer(random, copy.packet.header());
            for &port in ports.iter().filter(|&&port| port != last) {
                bench.send(Stream::response(port), answer());
            }
            let (answer, input) = (answer(), Stream::response(last));
            let length = answer.flits() - 1;
            bench.settle()?;
            // No pin shows the other answers cross the chip, one after the other, or their folding.
            let rates = Rates::new(bench.config, bench.added_latency());
            let crossing = members as u64 * rates.unicast(Class::Response, answer.flits());
            bench.hold_up(crossing + latency::folding(length, members))?;
            // No delivery says when the last answer came in, so a plain response shows the bench's share.
            let plain = service.unicast(random, Class::Response, home, answer.flits());
            let (plain, took) = time(bench, input, plain, 1)?;
            let (response, took_longer) = time(bench, input, answer, 1)?;
            let unfolded = if last == ports[0] { members } else { 1 };
            let due = latency::merge(bench.config, length) + latency::folding(length, unfolded);
            let what =
                format!("after its last answer, the response to a {kind} of {members} members");
            require(bench, &response, took_longer + plain.latency - took, due, &what)?;
        }
    }
    Ok(())
}

/// A gibibyte with an odd number is a large page.
fn miss(bench: &mut Bench, random: &mut Random, service: &Service, port: usize) -> Checked {
    bench.memory().replies[port].latency = 1..=1;
    for (gibibyte, reads) in [(1, 1), (2, 2)] {
        let address = gibibyte << PageSize::Large.offset_bits();
        service.spaces.map(bench, random, 0, port, address, Rights::ALL);
        let request = service.unicast(random, Class::Request, port, 1);
        let header = request.header().with(LINE, address / (LINE_FLITS * FLIT_BYTES) as u64);
        let (left, _) = time(bench, Stream::request(port), request.with_header(header), 1)?;
        let due = latency::miss(bench.config, reads);
        require(
            bench,
            &left,
            left.latency,
            due,
            &format!("a request whose walk has {reads} reads"),
        )?;
    }
    Ok(())
}
