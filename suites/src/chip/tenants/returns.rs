//! A port that is cut off answers in its neighbour's place.

use flitforge_spec::latency;
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::CUT_OFF;
use flitforge_testbench::FailureKind::{Reordered, Slow};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use crate::allowance;
use crate::chip::access::control;

const REQUESTS: u64 = 64;

/// The scoreboard takes these answers in any order.
pub fn in_order(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, addressing) = (bench.focus(), Addressing::program(bench, random)?);
    let requester = (port + 1) % bench.ports();
    let (output, rates) =
        (Stream::response(requester), Rates::new(bench.config, bench.added_latency()));
    control(bench, port, CUT_OFF)?;
    bench.settle()?;
    for is_held in [false, true] {
        let mut limit = bench.cycle() + allowance::ROUND_TRIP;
        for tag in 0..REQUESTS {
            let flits = if tag % 4 == 0 { random.random_range(1..=17) } else { 1 };
            let request = packets::sized(random, Class::Request, addressing.id(port), flits);
            let header = request.header().with(TAG, tag);
            bench.send(
                Stream::request(requester),
                packets::sent_by(addressing.id(requester), request.with_header(header)),
            );
            limit += rates.unicast(Class::Request, flits).max(rates.unicast(Class::Response, 1))
                + latency::DISCARD;
        }
        if is_held {
            bench.stall(output)?;
            bench.settle()?;
            bench.release(output)?;
        }
        for tag in 0..REQUESTS {
            let answer = bench.receive(output)?;
            if answer.header().get(TAG) != tag {
                let expected = format!("the answer with tag={tag}");
                return Err(bench.fail_for(
                    answer.header(),
                    Reordered,
                    Place::Output(output),
                    expected,
                    answer,
                ));
            }
        }
        if !is_held && bench.cycle() > limit {
            return Err(bench.fail(
                Slow,
                Place::Output(output),
                format!("{REQUESTS} answers by cycle {limit}"),
                "the last came now",
            ));
        }
    }
    Ok(())
}
