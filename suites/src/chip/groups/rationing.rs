//! A load-reduce that begins with too few lines. No member could answer a copy that it has not got, so
//! the scoreboard does not follow that, and this test judges for itself.

use flitforge_models::{Reduction, answer_to};
use flitforge_spec::packet::{DataType, Flit, GROUP_SLOTS, Header, Operation, Status};
use flitforge_spec::registers::{GROUP_TIMEOUT, STRAY_ANSWERS, Window};
use flitforge_testbench::FailureKind::{Overcommitted, Register, SilentError};
use flitforge_testbench::stimulus::{group_packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::replies::{await_copies, await_response, take_copies};
use super::{Tables, set_everywhere};
use crate::allowance;

pub fn with_one_line(bench: &mut Bench, random: &mut Random) -> Checked {
    let (home, ports, others) = (bench.focus(), bench.ports(), bench.config.reduction_lines() - 1);
    if others.div_ceil(ports) >= GROUP_SLOTS {
        return Ok(());
    }
    let tables = Tables::program(bench, random)?;
    set_everywhere(bench, GROUP_TIMEOUT, 0)?;
    bench.stop_judging();
    let mut earlier = Vec::new();
    for taken in (0..others).step_by(ports) {
        let members = ports.min(others - taken);
        ask(bench, random, &tables, members)?;
        earlier.push(await_copies(bench, members)?);
    }

    ask(bench, random, &tables, ports)?;
    let mut in_order = Vec::from_iter(0..ports);
    in_order.sort_by_key(|&port| tables.membership.member_at(port));
    let mut copies = await_copies(bench, 1)?;
    bench.hold_up(allowance::CLEARANCE)?;
    let (first, more) = (copies[0], take_copies(bench).len() + copies.len() - 1);
    if first.0 != in_order[0] || more > 0 {
        let expected = format!("the one free line to send a copy by port {} alone", in_order[0]);
        let actual = format!("one by port {}, and {more} more", first.0);
        return Err(bench.fail(
            Overcommitted,
            Place::Input(Stream::request(home)),
            expected,
            actual,
        ));
    }

    answer(bench, (in_order[ports - 1], first.1), Flit::MAX);
    bench.hold_up(allowance::CLEARANCE)?;
    let strays = bench.read(Window::Port(home as u8), STRAY_ANSWERS)?;
    if strays != 1 {
        let expected = "STRAY_ANSWERS=1 after an answer from a member that has no line yet";
        return Err(bench.fail(Register, Place::Apb(Some(home)), expected, strays));
    }

    for request in earlier {
        request.into_iter().for_each(|copy| answer(bench, copy, 0));
        await_response(bench)?;
    }
    copies.extend(await_copies(bench, ports - 1)?);
    copies.into_iter().for_each(|copy| answer(bench, copy, 1 << copy.0));
    let response = await_response(bench)?;
    if response.body() == [bench.every_port()] {
        return Ok(());
    }
    let expected = format!("the data {:x}, of each member's one answer", bench.every_port());
    let actual = format!("{response} with data {:x?}", response.body());
    Err(bench.fail(SilentError, Place::Output(Stream::response(home)), expected, actual))
}

fn ask(bench: &mut Bench, random: &mut Random, tables: &Tables, members: usize) -> Checked {
    let (home, group) = (bench.focus(), tables.groups.whole_chip());
    set_group(bench, group, tables.members_from(bench, home, members))?;
    let xor = Reduction::new(Operation::Xor, DataType::U64).expect("integers have it");
    bench.send(Stream::request(home), group_packets::load_reduce(random, xor, group, 1));
    Ok(())
}

fn answer(bench: &mut Bench, (port, copy): (usize, Header), data: Flit) {
    bench.send(Stream::response(port), answer_to(copy, Status::Ok, vec![data]));
}
