//! The configuration keys, and the values that each allows.

use std::ops::RangeInclusive;

use toml::Value;

use crate::packet::{MAX_ENDPOINTS, MAX_GROUPS, MAX_PACKET_FLITS};

/// The fewest ports that a chip can have.
pub const MIN_PORTS: usize = 2;

/// The most ports that a chip can have.
pub const MAX_PORTS: usize = 128;

/// The most tenants that a chip can keep apart.
pub const MAX_TENANTS: usize = 256;

/// The version of the configuration format, which a file may state as `format`.
pub(super) const FORMAT: u32 = 1;

/// The longest port list, whose places the register map must have bits for.
pub(crate) const MAX_PORT_LIST_ENTRIES: usize = 1024;
const MAX_BUFFER_FLITS: usize = 1 << 16;
/// Keeps a link's buffers within half the range of its counts.
const MAX_CABLE_DELAY: usize = 900;
const GIGAHERTZ: RangeInclusive<f64> = 0.001..=100.0;

pub(super) enum Allowed {
    Format,
    Count(RangeInclusive<usize>),
    PowerOfTwoUpTo(usize),
    BufferFlits,
    Gigahertz,
    Flag,
    OneOf(&'static [&'static str]),
}

pub(super) const KEYS: [(&str, Allowed); 25] = [
    ("format", Allowed::Format),
    ("ports", Allowed::Count(MIN_PORTS..=MAX_PORTS)),
    ("port_interface", Allowed::OneOf(&["stream", "link"])),
    ("cable_delay", Allowed::Count(0..=MAX_CABLE_DELAY)),
    ("fec", Allowed::Flag),
    ("clock_ghz", Allowed::Gigahertz),
    ("request_buffer_flits", Allowed::BufferFlits),
    ("response_buffer_flits", Allowed::BufferFlits),
    ("output_buffer_flits", Allowed::BufferFlits),
    ("endpoints", Allowed::Count(MIN_PORTS..=MAX_ENDPOINTS)),
    ("port_list_entries", Allowed::Count(MIN_PORTS..=MAX_PORT_LIST_ENTRIES)),
    ("groups", Allowed::Count(0..=MAX_GROUPS)),
    ("reduction_room", Allowed::Count(1..=8)),
    ("fp8", Allowed::Flag),
    ("tenants", Allowed::Count(0..=MAX_TENANTS)),
    ("tlb_ways", Allowed::Count(0..=8)),
    ("tlb_sets", Allowed::PowerOfTwoUpTo(1024)),
    ("tlb_large_sets", Allowed::PowerOfTwoUpTo(256)),
    ("ecc", Allowed::Flag),
    ("telemetry", Allowed::Flag),
    ("wire_stages", Allowed::Count(0..=4)),
    ("smallest_ram_words", Allowed::Count(0..=256)),
    ("self_test", Allowed::Flag),
    ("clock_gating", Allowed::Flag),
    ("link_skips", Allowed::Flag),
];

/// What the keys of a feature are where a preset or a stored configuration does not name them.
pub(super) const FEATURES_OFF: &str = "groups = 0\nreduction_room = 4\nfp8 = false\n\
                                       tenants = 0\ntlb_ways = 0\ntlb_sets = 64\ntlb_large_sets = 32\n\
                                       cable_delay = 100\nfec = false\necc = false\ntelemetry = false\n\
    wire_stages = 0\nsmallest_ram_words = 0\nself_test = false\nclock_gating = false\nlink_skips = false";

/// Keys that must be no less than `ports`.
pub const KEYS_FOR_EVERY_PORT: [&str; 2] = ["endpoints", "port_list_entries"];

/// Keys that count only while another is not 0 or "stream", each with that other.
pub const DEPENDENT_KEYS: [(&str, &str); 10] = [
    ("cable_delay", "port_interface"),
    ("fec", "port_interface"),
    ("link_skips", "port_interface"),
    ("reduction_room", "groups"),
    ("fp8", "groups"),
    ("tlb_ways", "tenants"),
    ("tlb_sets", "tenants"),
    ("tlb_large_sets", "tenants"),
    ("tlb_sets", "tlb_ways"),
    ("tlb_large_sets", "tlb_ways"),
];

/// Each key that shapes a chip, with all its values in ascending order. Of a number that need not be
/// whole, the least and the greatest.
pub fn keys_and_values() -> impl Iterator<Item = (&'static str, Vec<String>)> {
    fn texts(values: impl IntoIterator<Item = impl ToString>) -> Option<Vec<String>> {
        Some(values.into_iter().map(|value| value.to_string()).collect())
    }
    KEYS.into_iter().filter_map(|(key, allowed)| {
        let values = match allowed {
            Allowed::Format => None,
            Allowed::Count(range) => texts(range),
            Allowed::PowerOfTwoUpTo(most) => texts((0..=most.ilog2()).map(|power| 1 << power)),
            Allowed::BufferFlits => texts(MAX_PACKET_FLITS..=MAX_BUFFER_FLITS),
            Allowed::Gigahertz => texts([GIGAHERTZ.start(), GIGAHERTZ.end()]),
            Allowed::Flag => texts([false, true]),
            Allowed::OneOf(names) => texts(names),
        };
        Some((key, values?))
    })
}

impl Allowed {
    /// `value` in its one canonical form, or what would have been allowed.
    pub(super) fn admit(&self, value: &Value) -> Result<Value, String> {
        let count = |range: &RangeInclusive<usize>| {
            let number = usize::try_from(value.as_integer()?).ok()?;
            range.contains(&number).then(|| value.clone())
        };
        match self {
            Self::Format => count(&(1..=FORMAT as usize))
                .ok_or(format!("{FORMAT}; a later format needs a later flitforge")),
            Self::Count(range) => count(range).ok_or(format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            )),
            Self::PowerOfTwoUpTo(most) => count(&(1..=*most))
                .filter(|_| value.as_integer().is_some_and(|number| number.count_ones() == 1))
                .ok_or(format!("a power of two from 1 to {most}")),
            Self::BufferFlits => count(&(MAX_PACKET_FLITS..=MAX_BUFFER_FLITS)).ok_or(format!(
                "a whole number from {MAX_PACKET_FLITS}, the flits of the longest packet, \
                 to {MAX_BUFFER_FLITS}"
            )),
            Self::Gigahertz => (value.as_float())
                .or(value.as_integer().map(|whole| whole as f64))
                .filter(|ghz| GIGAHERTZ.contains(ghz))
                .map(Value::Float)
                .ok_or(format!("a number from {} to {}", GIGAHERTZ.start(), GIGAHERTZ.end())),
            Self::Flag => value.as_bool().map(Value::Boolean).ok_or("true or false".to_owned()),
            Self::OneOf(names) => (value.as_str())
                .and_then(|text| names.iter().find(|name| name.eq_ignore_ascii_case(text)))
                .map(|&name| name.into())
                .ok_or(format!("\"{}\"", names.join("\" or \""))),
        }
    }
}
