//! A limit with one high bit and the lowest must not run out at once, as it would without the high one.

use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, Kind, Status};
use flitforge_spec::registers::{
    GROUP_TIMEOUT, STALL_TIMEOUT, UNDELIVERED_REQUESTS, WALK_TIMEOUT, Window,
};
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, group_packets, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};

use super::Stall;
use crate::allowance;
use crate::chip::access::set;
use crate::chip::groups::replies::await_copies;
use crate::chip::groups::suspects::require_status;

/// The lower ones could run out meanwhile. Other tests see them do so.
fn limits() -> impl Iterator<Item = u32> {
    (8..u32::BITS).map(|bit| 1 << bit | 1)
}

pub fn never_run_out(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, addressing) = (bench.focus(), Addressing::program(bench, random)?);
    let id = addressing.id(port);
    if bench.config.has(Feature::Supervision) {
        for stall in Stall::all_at(bench, port) {
            set(bench, port, STALL_TIMEOUT, 0)?;
            Stall::begin_all(bench, random, &addressing, &[stall])?;
            bench.hold_up(allowance::PASSAGE)?;
            limits().try_for_each(|limit| set(bench, port, STALL_TIMEOUT, limit))?;
            stall.end(bench);
            bench.drain()?;
        }
    }
    if bench.config.has(Feature::Groups) {
        let member = Membership::program(bench, random, &addressing)?.member_at(port);
        set_group(bench, 0, 1 << member)?;
        bench.copies = Some(Default::default());
        for limit in limits() {
            set(bench, port, GROUP_TIMEOUT, limit)?;
            bench.send(
                Stream::request(port),
                group_packets::sized(random, Kind::MulticastWrite, 0, 0),
            );
            let copy = await_copies(bench, 1)?[0].1;
            bench.send(Stream::response(port), group_packets::good_answer(random, copy));
            require_status(bench, port, Status::Ok)?;
        }
    }
    if bench.config.has(Feature::Translation) {
        let spaces = AddressSpaces::program(bench, 1 << port)?;
        let request = packets::sent_by(id, packets::sized(random, Class::Request, id, 1));
        spaces.cover(bench, random, 0, 1 << port, request.header());
        bench.memory().replies[port].silent = true;
        bench.send(Stream::request(port), request);
        bench.run(allowance::MISS)?;
        limits().try_for_each(|limit| bench.write(Window::Chip, WALK_TIMEOUT, limit))?;
        bench.drain()?;
        bench.expect_register(Window::Port(port as u8), UNDELIVERED_REQUESTS, 0)?;
    }
    Ok(())
}
