//! A request waits past its time-out for a switch that is busy, and not for one that has failed.

use flitforge_models::{Neighbour, program_neighbour};
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::{Kind, PATIENCE_FACTOR};
use flitforge_spec::registers::GROUP_TIMEOUT;
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_testbench::FailureKind::WrongTimeout;
use flitforge_testbench::stimulus::group_packets;
use flitforge_testbench::stimulus::set_group;
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::replies::{answer_another_home, await_copies, last_response};
use super::suspects::reset_members;
use super::{Tables, set_everywhere};
use crate::allowance;
use crate::chip::access::control;

const TIMEOUT: u64 = 24;

struct Case {
    home: usize,
    trunk: usize,
    group: usize,
}

pub fn busy_switch(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (home, group) = (bench.focus(), tables.groups.whole_chip());
    let trunk = (home + 1) % bench.ports();
    let (member, case) = (tables.membership.member_at(trunk), Case { home, trunk, group });
    set_group(bench, group, 1 << member)?;
    set_everywhere(bench, GROUP_TIMEOUT, TIMEOUT)?;
    let (for_a_while, too_long) = (20 * TIMEOUT, 2 * PATIENCE_FACTOR * TIMEOUT);

    // An endpoint's other answers gain it nothing.
    case.time_out(bench, random, for_a_while, TIMEOUT, |_| Ok(()))?;
    bench.program(|bus| program_neighbour(bus, trunk, Some(Neighbour::Switch(member))))?;
    case.time_out(bench, random, for_a_while, for_a_while + TIMEOUT, |_| Ok(()))?;
    case.time_out(bench, random, too_long, PATIENCE_FACTOR * TIMEOUT, |_| Ok(()))?;
    if bench.ports() > 2 && bench.config.has(Feature::Supervision) {
        let twin = (trunk + 1) % bench.ports();
        let cut_off = |bench: &mut Bench| control(bench, twin, CUT_OFF);
        let connect =
            |bench: &mut Bench| control(bench, twin, CONNECT).and_then(|()| bench.await_links());
        bench.hasten_links(16)?;
        // No copy for a switch can be lost with an endpoint.
        case.time_out(bench, random, for_a_while, for_a_while + TIMEOUT, cut_off)?;
        connect(bench)?;
        bench.program(|bus| program_neighbour(bus, twin, Some(Neighbour::Switch(member))))?;
        case.time_out(bench, random, for_a_while, TIMEOUT, cut_off)?;
        connect(bench)?;
        case.time_out(bench, random, for_a_while, for_a_while + TIMEOUT, |_| Ok(()))?;
    }
    Ok(())
}

impl Case {
    /// The member gives only another home's answers, for `busy` cycles, early in which `first` is done.
    /// The request must time out after about `due`.
    fn time_out(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        busy: u64,
        due: u64,
        first: impl FnOnce(&mut Bench) -> Checked,
    ) -> Checked {
        let request = group_packets::sized(random, Kind::MulticastWrite, self.group, 1);
        let start = bench.cycle();
        bench.send(Stream::request(self.home), request);
        let (mut first, copying) = (Some(first), latency::copy(bench.config, 2, 1));
        let waited = loop {
            let waited = bench.cycle() - start;
            if waited < busy && waited.is_multiple_of(TIMEOUT / 3) {
                answer_another_home(bench, random, self.trunk);
            }
            match first.take_if(|_| waited == copying + bench.added_latency()) {
                Some(first) => first(bench)?,
                None => bench.step()?,
            }
            if last_response(bench).is_some() {
                break waited;
            }
        };
        // The chip counts the longest wait in steps of the factor.
        let margin = allowance::BUSY_TIME_OUT
            + bench.ports() as u64
            + if due == PATIENCE_FACTOR * TIMEOUT { PATIENCE_FACTOR } else { 0 };
        if waited.abs_diff(due) > margin {
            let place = Place::Output(Stream::response(self.home));
            let (expected, actual) =
                (format!("a time-out after about {due} cycles"), format!("one after {waited}"));
            return Err(bench.fail(WrongTimeout, place, expected, actual));
        }
        await_copies(bench, 1)?;
        bench.drain()?;
        reset_members(bench)
    }
}
