//! Snapshots. The bench holds each count that is read against its own, so this mostly has to read.

use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::{
    FIRST_BIN_END, FLITS_IN, FLITS_OUT, LATENCY, LATENCY_BINS, PACKETS_IN, PACKETS_OUT, REDUCTIONS,
    SNAPSHOT, STALLS, Window,
};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

const ROW: u64 = 8;

pub fn snapshots(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = bench.focus();
    let id = Addressing::program(bench, random)?.id(port);
    under_traffic(bench, random, port, id)?;
    let take = SNAPSHOT.address(Window::AllPorts, 0);
    bench.write_at(take, 1)?;
    every_bin(bench, random, port, id)?;
    // The last snapshot must have held still.
    read_counts(bench, port)?;
    bench.write_at(take, 1)?;
    read_counts(bench, port)
}

fn read_counts(bench: &mut Bench, port: usize) -> Checked {
    for count in [FLITS_IN, FLITS_OUT, PACKETS_IN, PACKETS_OUT, STALLS, REDUCTIONS, LATENCY] {
        (0..count.entries(bench.config) as usize)
            .try_for_each(|word| bench.read_at(count.address(Window::Port(port as u8), word)))?;
    }
    Ok(())
}

/// With lone headers, flits equal packets on every edge, and on no two different ones.
fn under_traffic(bench: &mut Bench, random: &mut Random, port: usize, id: usize) -> Checked {
    let window = Window::Port(port as u8);
    for class in Class::ALL.into_iter().cycle().take(800) {
        bench.send(Stream { class, port }, packets::sized(random, class, id, 1));
    }
    let mut last = 0;
    for reach in [window, Window::AllPorts, window] {
        bench.run(flitforge_spec::latency::crossing(bench.config).max(30))?;
        bench.write(reach, SNAPSHOT, 1)?;
        for (flits, packets) in
            [(FLITS_IN, PACKETS_IN), (FLITS_OUT, PACKETS_OUT), (FLITS_IN, PACKETS_IN)]
        {
            let (count, twin) = (bench.read(window, flits)?, bench.read(window, packets)?);
            if count != twin || count <= last {
                let expected =
                    format!("{} and {} to be equal, and above {last}", flits.name, packets.name);
                return Err(bench.fail(
                    Register,
                    Place::Apb(Some(port)),
                    expected,
                    format!("{count} and {twin}"),
                ));
            }
        }
        last = bench.read(window, FLITS_OUT)?;
    }
    bench.drain()
}

/// An output stalls for longer and longer. Lone headers that came in every other cycle then leave in a
/// row, so their latencies count down past the end of a bin.
fn every_bin(bench: &mut Bench, random: &mut Random, port: usize, id: usize) -> Checked {
    let stream = Stream::request(port);
    // A link's stall is too long for the lowest bins, but the wait for a packet's last flit is not.
    for flits in 1..=MAX_PACKET_FLITS {
        bench.send(stream, packets::sized(random, stream.class, id, flits));
        bench.run_until(Bench::is_empty)?;
    }
    for bin in 0..LATENCY_BINS {
        bench.sinks[stream].stalled = true;
        for _ in 0..bench.room_beyond_output() {
            bench.send(stream, packets::sized(random, stream.class, id, 1));
        }
        bench.settle()?;
        for _ in 0..ROW {
            bench.send(stream, packets::sized(random, stream.class, id, 1));
            bench.hold_up(2)?;
        }
        bench.hold_up((FIRST_BIN_END << bin) + ROW / 2 - 2 * ROW)?;
        bench.drain()?;
    }
    Ok(())
}
