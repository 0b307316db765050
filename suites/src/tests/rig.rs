//! Chips that build in seconds, and scripts that run on them.

use flitforge_spec::Config;
use flitforge_testbench::Rig;
use flitforge_testbench::run::{Build, Engine, Goal, Meter, Setup};

/// Small, so that reset and filling take few cycles. With streams alone, its idle outputs may show anything.
pub fn small_chip() -> Config {
    small_chip_with(["groups=0", "tenants=0"])
}

pub fn small_chip_with_groups() -> Config {
    small_chip_with(["groups=4", "tenants=0"])
}

pub fn small_chip_with_tenants() -> Config {
    small_chip_with(["groups=4", "tenants=8"])
}

fn small_chip_with(features: [&str; 2]) -> Config {
    let buffers = ["request_buffer_flits=64", "response_buffer_flits=64"];
    let plain = ["port_interface=stream", "ecc=false", "telemetry=false"];
    let sizes = ["ports=3", "endpoints=64", "port_list_entries=8"];
    Config::from_preset("mini", &[&sizes[..], &buffers, &plain, &features].concat()).unwrap()
}

/// Runs `script`, which powers up its own chips.
pub fn on_rig(config: &Config, script: impl FnOnce(&Rig)) {
    let mut setup = Setup::default();
    setup.engine = Engine::Verilator;
    let build = Build::new(config, &setup, &|_| {}).unwrap();
    script(&Rig::new(&build, &Meter::new("script", Goal::Unknown, None, &|_| {})).unwrap());
}
