//! The parameters of a GPU generation, which stand between a fabric's limit and a real run.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::input::look_up;
use super::{FabricError, Result, refuse};

const DEFAULT_GENERATION: &str = "h100";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gpu {
    pub generation: String,
    /// The time of the shortest all-reduce over 8 GPUs.
    pub startup_us: f64,
    /// What a long one loses until it runs at its full rate.
    pub ramp_us: f64,
    /// The part of the fabric's limit that a ring reaches.
    pub ring_share: f64,
    /// The same in the switch, with 8 members at a switch.
    pub sharp_share: f64,
    /// How much longer each further member makes that take.
    pub member_cost: f64,
    /// Reads and writes together.
    pub memory_gb_s: f64,
    /// Each way.
    pub host_link_gb_s: f64,
}

impl Gpu {
    /// The generation that `keys` names, with any other keys in place of its own.
    pub fn new(mut keys: Table) -> Result<Self> {
        let all: Table = include_str!("gpus.toml").parse().expect("the file is TOML");
        let all = Vec::from_iter(all);
        let name = match keys.get("generation") {
            None => DEFAULT_GENERATION,
            Some(Value::String(name)) => name,
            Some(other) => refuse!("`generation` is {other}, and must be a name such as \"h100\""),
        };
        let (name, mut layer) = look_up("GPU generation", name, &all)?;
        keys.insert("generation".into(), name.into());
        loop {
            let own = layer.as_table().into_iter().flatten().filter(|(key, _)| *key != "like");
            own.for_each(|(key, value)| _ = keys.entry(key).or_insert(value.clone()));
            let Some(Value::String(like)) = layer.get("like") else { break };
            layer = look_up("GPU generation", like, &all)?.1;
        }
        let gpu: Self =
            keys.try_into().map_err(|error| FabricError::new(error.to_string().trim()))?;
        for (key, value, allowed) in [
            ("startup_us", gpu.startup_us, 0.0..=1e6),
            ("ramp_us", gpu.ramp_us, 0.0..=1e6),
            ("ring_share", gpu.ring_share, 0.01..=1.0),
            ("sharp_share", gpu.sharp_share, 0.01..=1.0),
            ("member_cost", gpu.member_cost, 0.0..=0.1),
            ("memory_gb_s", gpu.memory_gb_s, 1.0..=1e6),
            ("host_link_gb_s", gpu.host_link_gb_s, 1.0..=1e6),
        ] {
            if !allowed.contains(&value) {
                refuse!("`{key}` is {value}, and must be {} to {}", allowed.start(), allowed.end());
            }
        }
        Ok(gpu)
    }
}
