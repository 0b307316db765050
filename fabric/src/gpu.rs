//! The parameters of a GPU generation, which stand between a fabric's limit and a real run.

use std::ops::RangeInclusive;

use flitforge_spec::text::{self, Source};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::input::{Keys, look_up};
use super::{FabricError, Result, refuse};

const DEFAULT_GENERATION: &str = "h100";

const PARAMETERS: [(&str, RangeInclusive<f64>); 7] = [
    ("startup_us", 0.0..=1e6),
    ("ramp_us", 0.0..=1e6),
    ("ring_share", 0.01..=1.0),
    ("sharp_share", 0.01..=1.0),
    ("member_cost", 0.0..=0.1),
    ("memory_gb_s", 1.0..=1e6),
    ("host_link_gb_s", 1.0..=1e6),
];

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
    pub fn new(source: &Source, mut keys: Keys) -> Result<Self> {
        let all: Table = include_str!("gpus.toml").parse().expect("the file is TOML");
        let all = Vec::from_iter(all);
        let (name, mut layer) = match keys.remove("generation") {
            None => look_up("GPU generation", DEFAULT_GENERATION, &all)?,
            Some(value) => match value.get_ref() {
                Value::String(name) => look_up("GPU generation", name, &all),
                other => Err(FabricError(format!(
                    "`generation` is {other}, and must be a name such as \"h100\""
                ))),
            }
            .map_err(|error| error.at(source.place(&value)))?,
        };
        let mut values = Table::from_iter([("generation".into(), name.into())]);
        for (key, value) in keys {
            check(&key, value.get_ref()).map_err(|error| error.at(source.place(&value)))?;
            values.insert(key, value.into_inner());
        }
        loop {
            let own = layer.as_table().into_iter().flatten().filter(|(key, _)| *key != "like");
            own.for_each(|(key, value)| _ = values.entry(key).or_insert(value.clone()));
            let Some(Value::String(like)) = layer.get("like") else { break };
            layer = look_up("GPU generation", like, &all)?.1;
        }
        values.try_into().map_err(FabricError::new)
    }
}

fn check(key: &str, value: &Value) -> Result<()> {
    let Some((_, allowed)) = PARAMETERS.iter().find(|(known, _)| *known == key) else {
        let known = [&["generation"], &PARAMETERS.map(|(name, _)| name)[..]].concat();
        return Err(FabricError(text::unknown("GPU key", key, &known)));
    };
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    if !number.is_some_and(|number| allowed.contains(&number)) {
        let (least, most) = (allowed.start(), allowed.end());
        refuse!("`{key}` is {value}, and must be a number from {least} to {most}");
    }
    Ok(())
}
