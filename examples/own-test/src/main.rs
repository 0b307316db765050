//! Two directed tests. The scoreboard checks every packet and register besides.

use flitforge_testbench::prelude::*;

const TESTS: &[Test] = &[
    Test::new("bystander", "a stalled port holds up only its own packets", bystander),
    Test::new("sum", "a load-reduce adds up what the members hold", sum).needs(&[Need::Groups]),
];

flitforge::main!(TESTS);

fn bystander(bench: &mut Bench, random: &mut Random) -> Checked {
    let (slow, quick) = (Stream::request(1), Stream::request(2));
    bench.route(10, &[slow.port])?;
    bench.route(20, &[quick.port])?;

    bench.stall(slow)?;
    let first = bench.issue(0, Request::write(10, 0x1000, &[random.random()]))?;
    let second = bench.issue(0, Request::write(20, 0x2000, &[random.random()]))?;
    bench.expect(quick, &second)?;
    bench.expect_nothing(slow, 200)?;

    bench.release(slow)?;
    bench.expect(slow, &first)?;
    bench.expect_register(Window::Port(0), registers::REFUSED_REQUESTS, 0)
}

fn sum(bench: &mut Bench, random: &mut Random) -> Checked {
    let (group, members) = (0, [1, 2, 3]);
    let values: [u32; 3] = random.random();
    bench.group(group, &members)?;
    for (port, value) in members.into_iter().zip(values) {
        bench.attach(port)?;
        bench.store(port, 0x40, &[value.into()])?;
    }

    bench.randomize_paces(random);
    bench.issue(0, Request::load_reduce(group, 0x40, 1, Operation::Add, DataType::U32))?;
    let response = bench.receive(Stream::response(0))?;
    let total = values.into_iter().fold(0, u32::wrapping_add);
    bench.expect_equal("the sum", response.body(), [Flit::from(total)])
}
