//! The parts into which a regression is cut.

use std::fmt;
use std::num::NonZero;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One of several equal parts of a regression, written `I/N` with `I` from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Shard {
    /// The only one.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// The first of `count`.
    pub fn first_of(count: NonZero<u64>) -> Self {
        Self { number: 1, count: count.get() }
    }

    pub(crate) fn all(count: u64) -> impl Iterator<Item = Self> {
        (1..=count).map(move |number| Self { number, count })
    }

    pub(crate) fn number(self) -> u64 {
        self.number
    }

    pub(crate) fn count(self) -> u64 {
        self.count
    }

    pub(crate) fn file_name(self) -> String {
        format!("shard-{}-of-{}.jsonl", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse);
        let shard = shard.filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected I/N with I from 1 to N, such as 1/4")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
