//! Files, sizes and lists of numbers, as people write them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use flitforge_spec::text::{self, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{FabricError, Result, refuse};

/// The version of the topology and job files, which each may state as `format`.
const FORMAT: i64 = 1;

/// A table whose keys are checked one by one, each at its line.
pub(super) type Keys = BTreeMap<String, Spanned<toml::Value>>;

/// The contents of a topology or job file.
pub(super) fn parse<T: DeserializeOwned>(source: &Source) -> Result<T> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<Spanned<i64>>,
    }
    // A later format may have keys that this one lacks; its number is then the better message.
    match source.parse::<Version>().map_err(FabricError::new)?.format {
        Some(format) if *format.get_ref() != FORMAT => {
            let place = source.place(&format);
            refuse!("{place}: `format` is {format}, and this release reads only {FORMAT}")
        }
        _ => source.parse().map_err(FabricError::new),
    }
}

/// Where a file has something, if it is from one. It has no part in what that thing equals.
#[derive(Clone, Debug, Default, Eq)]
pub(super) struct Place(Option<String>);

impl Place {
    pub fn of<T>(source: &Source, value: &Spanned<T>) -> Self {
        Self(Some(source.place(value)))
    }

    pub fn blame(&self, error: FabricError) -> FabricError {
        self.0.iter().fold(error, FabricError::at)
    }
}

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Bytes, from a text such as `4096`, `0x1000`, `16MiB` or `1.5 GB`. A bare `K`, `M`, `G` or `T` is a
/// power of 1,024, as in nccl-tests.
pub fn parse_size(text: &str) -> Result<u64> {
    let lower = text.trim().to_lowercase();
    let size = match lower.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(&digits.replace('_', ""), 16).ok(),
        // `1.024` is no whole number of bytes, and may well mean 1,024.
        None if lower.contains('.') && !lower.contains(['k', 'm', 'g', 't', 'p', 'e']) => None,
        None if lower.ends_with(['k', 'm', 'g', 't']) => parse_size::parse_size(lower + "i").ok(),
        None => parse_size::parse_size(lower).ok(),
    };
    size.ok_or_else(|| FabricError(format!("`{text}` is not a size such as 4096, 0x1000 or 16MiB")))
}

/// The size of a system, for a title.
pub fn format_devices(gpus: usize, switches: usize) -> String {
    format!("{gpus} GPUs and {switches} {}", if switches == 1 { "switch" } else { "switches" })
}

/// The size in the largest binary unit that divides it.
pub(super) fn format_size(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    let unit = (bytes.max(1).trailing_zeros() as usize / 10).min(UNITS.len() - 1);
    format!("{} {}", bytes >> (10 * unit), UNITS[unit])
}

/// A value that may be given as a text, a number, or a list of those, as one text with commas.
pub(super) fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    fn join(value: &toml::Value) -> Option<String> {
        match value {
            toml::Value::String(text) => Some(text.clone()),
            toml::Value::Integer(number) => Some(number.to_string()),
            toml::Value::Array(all) => {
                Some(all.iter().map(join).collect::<Option<Vec<_>>>()?.join(","))
            }
            _ => None,
        }
    }
    let value = toml::Value::deserialize(deserializer)?;
    let problem = || format!("{value} is not a text, a whole number or a list of those");
    join(&value).ok_or_else(|| serde::de::Error::custom(problem()))
}

pub(super) fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    parse_size(&words(deserializer)?).map_err(serde::de::Error::custom)
}

/// Bytes, as [`size`] reads them.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Size(#[serde(deserialize_with = "size")] pub u64);

/// The first and last of each run of ascending `numbers`.
pub(super) fn runs(numbers: impl IntoIterator<Item = usize>) -> Vec<[usize; 2]> {
    let mut runs: Vec<[usize; 2]> = Vec::new();
    for number in numbers {
        match runs.last_mut() {
            Some([_, last]) if *last + 1 == number => *last = number,
            _ => runs.push([number; 2]),
        }
    }
    runs
}

/// Ascending `numbers` as a user would name them, such as `gpu0-3, gpu7`.
pub(super) fn format_runs(prefix: &str, numbers: impl IntoIterator<Item = usize>) -> String {
    list(runs(numbers).into_iter().map(|[first, last]| match first == last {
        true => format!("{prefix}{first}"),
        false => format!("{prefix}{first}-{last}"),
    }))
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// What all spellings of a name have in common.
pub(super) fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The entry of `known` that is called `name`, in either case.
pub(super) fn look_up<'a, T>(
    what: &str,
    name: &str,
    known: &'a [(impl AsRef<str>, T)],
) -> Result<(&'a str, &'a T)> {
    let entries = || known.iter().map(|(name, value)| (name.as_ref(), value));
    let wanted = folded(name);
    entries().find(|(known, _)| folded(known) == wanted).ok_or_else(|| {
        FabricError(text::unknown(what, name, &Vec::from_iter(entries().map(|(name, _)| name))))
    })
}

pub(super) fn within(what: &str, value: usize, allowed: RangeInclusive<usize>) -> Result<usize> {
    if !allowed.contains(&value) {
        let quote = if what.starts_with("the ") { "" } else { "`" };
        let (least, most) = allowed.into_inner();
        refuse!("{quote}{what}{quote} is {value}, and must be {least} to {most}");
    }
    Ok(value)
}
