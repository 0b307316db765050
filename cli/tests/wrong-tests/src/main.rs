//! Each test's `about` is how it must end: its verdict or kind of failure, and a part of its report.

use flitforge_testbench::prelude::*;
use flitforge_testbench::stimulus::start_translating;

flitforge::main!(TESTS);

/// One good packet, so that a later mistake is all that keeps a test from passing.
fn write(bench: &mut Bench, random: &mut Random) -> Checked<Packet> {
    bench.route(10, &[1])?;
    bench.issue(0, Request::write(10, 0x100, &[random.random()]))
}

const OUT: Stream = Stream::request(1);

const TESTS: &[Test] = &[
    Test::new("good", "passed:", |bench, random| {
        println!("what a test prints is no part of a report");
        let sent = write(bench, random)?;
        bench.attach(0)?;
        bench.attach(1)?;
        // It leaves while the test does something else.
        bench.drain()?;
        bench.expect(OUT, &sent)?;
        bench.group(3, &[0, 1])?;
        bench.issue(0, Request::multicast(3, 0x200, &[7, 8]))?;
        bench.drain()?;
        let held = bench.load(0, (3 << 29) + 0x200, 3)?;
        bench.expect_equal("the memory", held, [7, 8, 0])
    }),
    Test::new("good-for-nothing", "inconclusive: it checked no packet", |bench, _| bench.run(10)),
    Test::new("never-comes", "hang: on req_out, port 2", |bench, random| {
        let sent = write(bench, random)?;
        bench.expect(Stream::request(2), &sent)
    }),
    Test::new("stays-stalled", "hang: stalls 1 of the outputs", |bench, random| {
        let sent = write(bench, random)?;
        bench.stall(OUT)?;
        bench.expect(OUT, &sent)
    }),
    Test::new("never-sent", "hang:", |bench, random| {
        write(bench, random)?;
        bench.drain()?;
        bench.sources[Stream::request(0)].is_held = true;
        write(bench, random).map(drop)
    }),
    Test::new("other-packet", "unmet-expectation: with data", |bench, random| {
        let [_, second] = [write(bench, random)?, write(bench, random)?];
        bench.expect(OUT, &second)
    }),
    Test::new("unwanted", "unmet-expectation: no packet", |bench, random| {
        write(bench, random)?;
        bench.expect_nothing(OUT, 100)
    }),
    Test::new("other-value", "register: 0x5 in PORTS", |bench, random| {
        write(bench, random)?;
        bench.expect_register(Window::Chip, registers::PORTS, 5)
    }),
    Test::new("ignores", "unmet-expectation: two to be 3", |bench, random| {
        write(bench, random)?;
        bench.expect_equal("two", 2, 3).or(Ok(()))
    }),
    Test::campaign("ignores-a-chip", "hang: a packet", |rig, random, _| {
        let _ = rig.check(1, |bench| bench.receive(OUT));
        rig.check(2, |bench| write(bench, random).map(drop))
    }),
    Test::new("panics", "panic: main.rs", |bench, random| {
        assert_eq!(write(bench, random)?.flits(), 9);
        Ok(())
    }),
    Test::new("no-input", "misuse: a port below 4", |bench, random| {
        let sent = write(bench, random)?;
        bench.send(Stream::request(4), sent);
        Ok(())
    }),
    Test::new("no-output", "misuse: a port below 4", |bench, _| bench.route(1, &[300])),
    Test::new("no-sink", "panic: the chip has no port 4", |bench, _| {
        bench.sinks[Stream::request(4)].pace = Pace::Slow;
        Ok(())
    }),
    Test::new("no-entry", "misuse: an entry of ROUTE below 256", |bench, _| {
        bench.write_entry(Window::AllPorts, registers::ROUTE, 256, 0)
    }),
    Test::new("no-window", "misuse: PORTS in `Window::Chip`", |bench, _| {
        bench.read(Window::Port(0), registers::PORTS).map(drop)
    }),
    Test::new("read-only", "misuse: (PORTS)", |bench, _| {
        bench.write(Window::Chip, registers::PORTS, 5)
    }),
    Test::new("no-register", "misuse: CRC_ERRORS", |bench, _| {
        bench.read(Window::Port(0), registers::CRC_ERRORS).map(drop)
    })
    .needs(&[Need::Streams]),
    Test::new("no-line", "misuse: within one line", |bench, _| {
        bench.issue(0, Request::read(1, 0xf0, 2)).map(drop)
    }),
    Test::new("no-address", "misuse: a multiple of 16", |bench, _| {
        bench.issue(0, Request::read(1, 8, 1)).map(drop)
    }),
    Test::new("no-endpoint", "misuse: attached", |bench, _| bench.store(1, 0, &[1])),
    Test::new("too-many", "misuse: at most 1024 packets", |bench, _| {
        bench.route(10, &[1])?;
        (0..1025).try_for_each(|_| bench.issue(0, Request::read(10, 0, 1)).map(drop))?;
        bench.drain()?;
        bench.receive(OUT).map(drop)
    }),
    Test::new("never-settles", "misuse: a walk waits for a silent memory", |bench, random| {
        start_translating(bench, 1)?;
        bench.memory().replies[1].silent = true;
        write(bench, random)?;
        bench.settle()
    }),
    Test::sized("falls-short", "unmet-expectation: packets to be 0", |bench, _, packets| {
        bench.expect_equal("packets", packets, 0)
    }),
];
