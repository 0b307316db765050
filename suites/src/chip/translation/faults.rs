//! Each way in which an address does not translate, with its status, its count and its log.

use flitforge_models::Rights;
use flitforge_spec::packet::header::{self, ADDRESS, STATUS};
use flitforge_spec::packet::{Class, FLIT_BYTES, Header, Status};
use flitforge_spec::pages::PageSize;
use flitforge_spec::pages::entry::RESERVED;
use flitforge_spec::registers::{self as at, Cause, Window, fields};
use flitforge_testbench::FailureKind::{WrongResponse, WrongTimeout};
use flitforge_testbench::stimulus::packets;
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::{Spaces, Spot, await_packets, require};
use crate::allowance;

const TIMEOUT: u64 = 100;

const CASES: [(Cause, Status); 5] = [
    (Cause::Unmapped, Status::Unmapped),
    (Cause::PagePermission, Status::Denied),
    (Cause::BadEntry, Status::Unmapped),
    (Cause::WalkError, Status::Unmapped),
    (Cause::WalkTimeout, Status::Unmapped),
];

/// The chip must be idle, and its streams and its memory quick.
pub fn one_at_a_time(bench: &mut Bench, random: &mut Random, spaces: &mut Spaces) -> Checked {
    bench.write(Window::Chip, at::WALK_TIMEOUT, TIMEOUT as u32)?;
    for (size, (cause, status)) in PageSize::ALL.into_iter().flat_map(|s| CASES.map(|c| (s, c))) {
        let (input, port) = (random.random_range(0..bench.ports()), bench.focus());
        let spot = spaces.fresh_page(bench, random, port, size);
        let request = packets::unicast(random, Class::Request, spaces.endpoint(spot.side, port));
        let request = spaces.aim(random, request, input, spot);
        let header = request.header();
        spoil(bench, random, spaces, spot, cause, header);

        let window = Window::Port(port as u8);
        bench.write(window, at::FAULT_CAUSES, u32::MAX)?;
        let returned = bench.read(window, at::UNDELIVERED_REQUESTS)?;
        bench.send(Stream::request(input), request);
        let sent = bench.cycle();
        await_packets(
            bench,
            1,
            TIMEOUT + allowance::ROUND_TRIP,
            &format!("the answer to a fault of {cause}"),
        )?;
        let (answer, place) = (&bench.deliveries()[0], Place::Output(Stream::response(input)));
        if answer.output.class != Class::Response
            || answer.packet.header().get(STATUS) != status.code()
        {
            return Err(bench.fail(
                WrongResponse,
                place,
                format!("status={status}"),
                &answer.packet,
            ));
        }
        let took = bench.cycle() - sent;
        if cause == Cause::WalkTimeout && took < TIMEOUT {
            return Err(bench.fail(WrongTimeout, place, format!("{TIMEOUT} cycles"), took));
        }
        bench.drain()?;
        require(bench, at::UNDELIVERED_REQUESTS, port, returned + 1)?;
        require_log(bench, port, cause, header)?;
        bench.memory().broken.clear();
    }
    Ok(())
}

fn spoil(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    spot: Spot,
    cause: Cause,
    request: Header,
) {
    let leaf = spaces.leaf_address(bench, spot);
    match cause {
        Cause::Unmapped => spaces.unmap(bench, spot),
        Cause::PagePermission => {
            let Rights { read, write, atomic } =
                Rights::needed_by(request.kind().expect("it is a request"));
            spaces.map(bench, random, spot, Rights { read: !read, write: !write, atomic: !atomic });
        }
        Cause::BadEntry => {
            let (tables, bit) =
                (&mut bench.memory().tables, random.random_range(RESERVED.offset..64));
            tables.set_entry(leaf, tables.entry(leaf) | 1 << bit);
        }
        Cause::WalkError => drop(bench.memory().broken.insert(leaf)),
        _ => bench.memory().replies[spot.port].silent = true,
    }
}

fn require_log(bench: &mut Bench, port: usize, cause: Cause, request: Header) -> Checked {
    let logged = [
        (fields::KIND, header::KIND),
        (fields::SOURCE, header::SOURCE),
        (fields::DESTINATION, header::DESTINATION),
    ];
    let fault = (logged.into_iter())
        .fold(fields::CAUSE.set(0, cause.code()), |word, (to, from)| {
            to.set(word, request.get(from))
        });
    let address = request.get(ADDRESS) * FLIT_BYTES as u64;
    require(bench, at::FAULT, port, fault as u32)?;
    require(bench, at::FAULT_ADDRESS_LOW, port, address as u32)?;
    require(bench, at::FAULT_ADDRESS_HIGH, port, (address >> 32) as u32)?;
    require(bench, at::FAULT_CAUSES, port, 1 << cause.code())
}
