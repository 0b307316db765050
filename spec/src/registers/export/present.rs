//! What one chip has of the whole register map.

use crate::Config;
use crate::registers::{ALL, Cause, Register, Scope};

pub(super) fn registers(config: &Config, scope: Scope) -> impl Iterator<Item = &'static Register> {
    ALL.iter().filter(move |register| register.scope == scope && register.entries(config) > 0)
}

/// The causes that this chip can log, each with its name as an identifier.
pub(super) fn causes(config: &Config) -> impl Iterator<Item = (String, u64)> {
    let present = Cause::ALL.iter().filter(move |cause| cause.occurs_in(config));
    present.map(|cause| (cause.to_string().replace('-', "_"), cause.code()))
}
