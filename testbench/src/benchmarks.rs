//! Workloads on private parts, for `benches/`. This is no part of the API.

use flitforge_models::{Packet, Switch, program_route};
use flitforge_spec::Config;
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::DESTINATION;
use flitforge_spec::registers::Window;
use rand::Rng;

use crate::random::seeded;
use crate::scoreboard::{Expected, Scoreboard, Seen};
use crate::stimulus::packets;
use crate::stream::Stream;

/// Random requests, with destination `p` at port `p`, and the inputs that they come in by.
pub fn requests(config: &Config, count: usize) -> Vec<(usize, Packet)> {
    let random = &mut seeded(1, "benchmarks");
    let request = |_| {
        let [input, output] = [(); 2].map(|()| random.random_range(0..config.ports()));
        (input, packets::unicast(random, Class::Request, output))
    };
    (0..count).map(request).collect()
}

/// A model with destination `p` at port `p`.
pub fn model(config: &Config) -> Switch {
    let mut model = Switch::new(config);
    for port in 0..config.ports() {
        program_route(&mut model, Window::AllPorts, port, port, &[port]).expect("it fits");
    }
    model
}

/// Each call enters all of `requests` in one scoreboard, and then has them leave.
pub fn scoreboard(config: &Config, requests: &[(usize, Packet)]) -> impl FnMut() {
    let mut board = Scoreboard::with_model(config, model(config));
    let mut cycle = 0;
    move || {
        for (port, packet) in requests {
            cycle += 1;
            let (packet, input) = (packet.clone(), Stream::request(*port));
            board.enter(Expected::new(packet, input, cycle, cycle)).expect("no write");
        }
        for (_, packet) in requests {
            cycle += 1;
            let (header, body, poisoned) = (packet.header(), packet.body(), packet.is_poisoned());
            let output = Stream::request(header.get(DESTINATION) as usize);
            let seen =
                Seen { header, translated: None, body, poisoned, offered: cycle, taken: cycle };
            board.leave(output, &seen, cycle).expect("they leave in order");
        }
    }
}
