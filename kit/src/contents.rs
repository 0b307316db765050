//! Which files a kit has.

use flitforge_hdl::Design;
use flitforge_rtl::Block;
use flitforge_spec::Config;

use crate::constraints::sdc;
use crate::{data_sheet, fusesoc, template};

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
