//! The register map of one chip, for other people's tools.

mod c_header;
mod present;
mod system_rdl;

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
