//! The register map of one chip, for other people's tools.

mod c_header;
mod system_rdl;

use super::{ALL, Cause, Register, Scope};
use crate::Config;

/// The name and text of a C header and of a SystemRDL file that describe this chip's registers.
///
/// `prefix` starts the files' names and every global name in them. It is not checked here: one
/// that can start a Verilog name will do.
pub fn exports(config: &Config, prefix: &str) -> [(String, String); 2] {
    [
        (format!("{prefix}registers.h"), c_header::render(config, prefix)),
        (format!("{prefix}registers.rdl"), system_rdl::render(config, prefix)),
    ]
}

fn registers(config: &Config, scope: Scope) -> impl Iterator<Item = &'static Register> {
    ALL.iter().filter(move |register| register.scope == scope && register.entries(config) > 0)
}

/// The causes that this chip can log, each with its name as an identifier.
fn causes(config: &Config) -> impl Iterator<Item = (String, u64)> {
    let present = Cause::ALL.iter().filter(move |cause| cause.occurs_in(config));
    present.map(|cause| (cause.to_string().replace('-', "_"), cause.code()))
}
