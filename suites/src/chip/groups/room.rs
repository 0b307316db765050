//! How many group requests a port has under way. The scoreboard sees to it that they are never too
//! many, and this that they are not too few.

use flitforge_spec::packet::{Class, GROUP_SLOTS, Kind};
use flitforge_spec::registers::{GROUP_TIMEOUT, REDUCTION_LIMIT};
use flitforge_testbench::FailureKind::Capacity;
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{group_packets, packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::replies::{answer_all, waiting_copies};
use super::{Tables, set_everywhere};

/// So many may wait in an input without holding up its unicast requests.
const MOST_WAITING: usize = 12;

pub fn slots_lines_and_limit(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (home, ports) = (bench.focus(), bench.ports());
    check_room(bench, random, &tables, home)?;
    for (members, limit) in [(ports.min(3), 0), (1, 0), (1, 1), (1, 5), (1, 31)] {
        let home = bench.focus();
        fill(bench, random, &tables, home, Load { kind: Kind::LoadReduce, members, limit })?;
    }
    Ok(())
}

/// Shows that the requests so far have left no slot and no line of `home` taken.
pub fn check_room(bench: &mut Bench, random: &mut Random, tables: &Tables, home: usize) -> Checked {
    // The limit is not for multicasts.
    let slots = Load { kind: Kind::MulticastWrite, members: 1, limit: 1 };
    let lines = Load { kind: Kind::LoadReduce, members: bench.ports(), limit: 0 };
    [slots, lines].into_iter().try_for_each(|load| fill(bench, random, tables, home, load))
}

struct Load {
    kind: Kind,
    members: usize,
    limit: usize,
}

/// Sends more requests than fit, and a unicast one behind them. Nobody answers until all that can
/// leave has left.
fn fill(
    bench: &mut Bench,
    random: &mut Random,
    tables: &Tables,
    home: usize,
    load: Load,
) -> Checked {
    let (Load { kind, members, limit }, config) = (load, bench.config);
    let (group, input) = (tables.groups.whole_chip(), Stream::request(home));
    bench.sources.values_mut().for_each(|source| source.pace = Pace::Full);
    bench.sinks.values_mut().for_each(|sink| sink.pace = Pace::Full);
    set_group(bench, group, tables.members_from(bench, home, members))?;
    set_everywhere(bench, GROUP_TIMEOUT, 0)?;
    set_everywhere(bench, REDUCTION_LIMIT, limit as u64)?;

    let (due, length) = match (kind, limit) {
        (Kind::LoadReduce, 0) => (config.reduction_lines().min(GROUP_SLOTS * members), 1),
        (Kind::LoadReduce, _) => (config.reduction_lines().min(limit * members), 1),
        _ => (GROUP_SLOTS * members, 0),
    };
    let waiting = (MOST_WAITING - flitforge_spec::latency::wires(config) as usize)
        .min(config.input_buffer_flits(Class::Request) / 2);
    for _ in 0..due / members + waiting {
        bench.send(input, group_packets::sized(random, kind, group, length));
    }
    bench.send(input, packets::sized(random, Class::Request, tables.addressing.id(home), 1));

    let (mut unicast_has_left, mut idle) = (false, 0);
    while idle < 64 + 2 * bench.ports() {
        bench.step()?;
        let mut left = bench.deliveries().iter();
        unicast_has_left |= left.any(|each| each.packet.header().kind() == Some(Kind::Write));
        idle = if bench.deliveries().is_empty() { idle + 1 } else { 0 };
    }
    let copies = waiting_copies(bench);
    if copies < due {
        let expected = format!("{due} copies of {kind} requests to {members} members at once");
        return Err(bench.fail(Capacity, Place::Input(input), expected, copies));
    }
    if !unicast_has_left {
        let expected = format!("a unicast request to pass {waiting} that wait for room");
        return Err(bench.fail(Capacity, Place::Input(input), expected, "it waits too"));
    }
    answer_all(bench, random)
}
