//! Which modules of a user's Verilog are not the generated ones.

use std::collections::BTreeMap;
use std::path::Path;

use flitforge_hdl::folder;
use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_testbench::cosim::Edits;
use flitforge_testbench::run::design_arguments;

use crate::verilog::{Lexer, Token, modules};
use crate::{Error, PREFIX};

/// Compares the Verilog at `path` with a chip that is generated now, word for word. Layout and
/// comments do not count, except for those comments that a tool obeys.
pub fn edits(config: &Config, path: &Path) -> Result<Edits, Error> {
    let folder = folder::read(path).map_err(|error| Error::BadInput(error.to_string()))?;
    let prefix = folder.top.as_deref().and_then(|top| top.strip_suffix("switch")).unwrap_or(PREFIX);
    let design = flitforge_rtl::generate(config, Block::Switch, prefix)?;
    let generated = String::from_iter(design.files.iter().map(|file| file.text.as_str()));
    // The compiler has the last word on a file that cannot be read.
    let texts =
        folder.files.iter().flat_map(|file| flitforge_files::read_text(&folder.path.join(file)));
    let own = Vec::from_iter(texts).join("\n");

    let (generated, own) = (words_by_module(&generated), words_by_module(&own));
    let lacking = |from: &Modules, to: &Modules| {
        Vec::from_iter(
            from.keys().filter(|name| !to.contains_key(*name)).map(|name| name.to_string()),
        )
    };
    let changed =
        own.iter().filter(|(name, words)| generated.get(*name).is_some_and(|it| it != *words));
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let renaming =
        if prefix == PREFIX { String::new() } else { format!(" --prefix {}", quoted(prefix)) };
    Ok(Edits {
        changed: changed.map(|(name, _)| name.to_string()).collect(),
        added: lacking(&own, &generated),
        missing: lacking(&generated, &own),
        equiv: format!(
            "gold=$(mktemp -d) && flitforge generate {}{renaming} --out \"$gold\" && flitforge equiv \"$gold\" {}",
            design_arguments(config),
            quoted(&path.to_string_lossy()),
        ),
    })
}

type Modules<'a> = BTreeMap<&'a str, Vec<&'a str>>;

fn words_by_module(text: &str) -> Modules<'_> {
    let is_pragma = |token: &Token| {
        let text = token.text.trim_start_matches(['/', '*', ' ', '\t']).to_lowercase();
        ["synopsys ", "synthesis ", "pragma ", "cadence "]
            .iter()
            .any(|start| text.starts_with(start))
    };
    let counts =
        |token: &Token| !token.text.trim().is_empty() && (!token.is_comment() || is_pragma(token));
    let tokens = Vec::from_iter(Lexer::new(text, 0).filter(counts));
    let words = |(name, span): (_, std::ops::Range<usize>)| {
        (name, tokens[span].iter().map(|it| it.text).collect())
    };
    modules(&tokens).into_iter().map(words).collect()
}
