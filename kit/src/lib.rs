//! What goes with the Verilog into another flow. `docs/integration.md` describes the files.
//!
//! ```
//! use flitforge_rtl::Block;
//!
//! let config = flitforge_spec::Config::from_preset("mini", &[])?;
//! let design = flitforge_rtl::generate(&config, Block::Arbiter, "my_")?;
//! let kit = flitforge_kit::files(&design, &config, Block::Arbiter);
//! assert_eq!(kit[0].0, "my_arbiter.core");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod constraints;
mod data_sheet;
mod fusesoc;
mod latency;
mod template;

use flitforge_hdl::Design;
use flitforge_rtl::Block;
use flitforge_spec::Config;

pub use self::constraints::sdc;

/// The name and text of the FuseSoC core, the constraints, the instantiation template and the data
/// sheet of `design`, which is `block` as generated for `config`.
pub fn files(design: &Design, config: &Config, block: Block) -> Vec<(String, String)> {
    let texts = [
        ("core", fusesoc::core(design)),
        ("sdc", sdc(design, config)),
        // Not `.v`, which tools would compile.
        ("veo", template::instance(design)),
        ("md", data_sheet::markdown(design, config, block)),
    ];
    texts.map(|(extension, text)| (format!("{}.{extension}", design.top), text)).into()
}
