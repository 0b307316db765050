//! From a design's files to the texts that Yosys is given.

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use flitforge_eda::Deadline;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::doubts::{Doubts, divides_in_select};
use super::preprocess::{Files, Preprocessor};
use super::prune::{self, BLACK_BOX, Edits, edited};
use super::token::{Token, Tokens, same_text};
use super::{Text, outline, regions, unread};
use crate::Error;

const SYNTHESIS_MACROS: [&str; 2] = ["SYNTHESIS", "YOSYS"];
const SIMULATOR_MACROS: [&str; 2] = ["VERILATOR", "__ICARUS__"];

pub struct Request<'a> {
    /// Where the other paths start from.
    pub folder: &'a Path,
    pub files: &'a [PathBuf],
    pub include_folders: &'a [PathBuf],
    pub defines: &'a [String],
    /// Modules whose bodies are to be left out.
    pub black_boxes: &'a [String],
    /// Whether the main text is a simulator's.
    pub simulates: bool,
    /// Whether to look for a simulator's texts beside a synthesis tool's.
    pub wants_both: bool,
    pub deadline: Deadline,
}

/// Something at a place in the user's files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Finding {
    /// As `file:line`.
    pub place: String,
    pub cause: String,
}

pub struct Readings {
    pub main: Text,
    /// The simulators' texts that differ from it, each with the places where it has other code.
    /// One that cannot be read is an error only for those who need it.
    pub others: Vec<Result<(Text, Vec<Finding>), Error>>,
    /// The main text with an X for each read that may be stale, and those reads.
    pub stale: Option<(Text, Vec<Finding>)>,
    /// The clocked blocks with blocking assignments, as `file:line` and the variable.
    pub blocking: Vec<(String, String)>,
    /// Whether only `read_slang` reads it right.
    pub needs_slang: bool,
    pub modules: IndexMap<String, ModuleOutline>,
    /// The names that stand where a module's would in an instance.
    pub instantiated: FxHashSet<String>,
}

pub struct ModuleOutline {
    pub parameters: Vec<String>,
    /// Of one that is marked as a black box, and has more than its ports.
    pub hidden_body: Option<String>,
}

impl Readings {
    pub fn of(request: &Request) -> Result<Self, Error> {
        let (arena, folder, include_folders) =
            (&Bump::new(), request.folder, request.include_folders);
        let files = &mut Files { arena, folder, include_folders, texts: IndexMap::new() };
        let own_macros = if request.simulates { &[][..] } else { &SYNTHESIS_MACROS };
        let (main, dialects) = read(request, files, own_macros)?;

        let mut others = Vec::new();
        if request.wants_both {
            let plain = edited(main.clone(), prune::attributes(&main, false));
            let mut texts = vec![Ok(plain.clone())];
            texts.extend(dialects.into_iter().map(|macros| {
                Ok(regions::without_idle_regions(read(request, files, macros)?.0, &plain))
            }));
            // Each of the others has lost its pragmas too.
            let mut seen = vec![main.clone()];
            for text in texts.split_off(usize::from(texts.len() > 1)) {
                if !text.as_ref().is_ok_and(|text| seen.iter().any(|it| same_text(it, text))) {
                    seen.extend(text.as_ref().ok().cloned());
                    others
                        .push(text.map(|it| (Text::of(&it, files), partings(&it, &plain, files))));
                }
            }
        }

        let doubts = Doubts::of(&main);
        let stale = (!doubts.stale.is_empty()).then(|| {
            let finding = |(span, cause): &(std::ops::Range<usize>, String)| Finding {
                place: files.describe(main[span.start].place),
                cause: cause.clone(),
            };
            let text = Text::of(&edited(main.clone(), doubts.edits()), files);
            (text, doubts.stale.iter().map(finding).collect())
        });
        let blocking =
            doubts.blocking.into_iter().map(|(place, name)| (files.describe(place), name));
        Ok(Self {
            main: Text::of(&main, files),
            others,
            stale,
            blocking: blocking.collect(),
            needs_slang: divides_in_select(&main),
            modules: outlines(&main),
            instantiated: outline::instantiated(&main).into_iter().map(str::to_owned).collect(),
        })
    }
}

/// The tokens for a tool that defines `macros`, and the macros of each simulator that may read others.
fn read<'a>(
    request: &Request<'a>,
    files: &mut Files<'a>,
    macros: &[&'static str],
) -> Result<(Vec<Token<'a>>, Vec<&'static [&'static str]>), Error> {
    let synthesises = macros == SYNTHESIS_MACROS;
    let defines = macros.iter().copied().chain(request.defines.iter().map(String::as_str));
    let preprocessor = Preprocessor::new(files, &Vec::from_iter(defines), synthesises);
    let expansion = preprocessor.run(request.files, request.deadline)?;

    let is_tested = |macros: &[&str]| macros.iter().any(|name| expansion.tested.contains(name));
    let mut dialects = Vec::from_iter(SIMULATOR_MACROS.chunks(1).filter(|it| is_tested(it)));
    if expansion.has_translate_off || is_tested(&SYNTHESIS_MACROS) || !dialects.is_empty() {
        dialects.insert(0, &[]);
    }
    let mut tokens = expansion.tokens;
    for pass in 0..5 {
        let edits = match pass {
            0 => prune::attributes(&tokens, synthesises),
            1 => prune::reports(&tokens),
            2 => unread::assignments(&tokens),
            3 => prune::late_assignments(&tokens),
            _ => black_box_marks(&tokens, request.black_boxes),
        };
        tokens = edited(tokens, edits);
    }
    Ok((tokens, dialects))
}

fn black_box_marks(tokens: &[Token], names: &[String]) -> Edits<'static> {
    let modules = outline::modules(tokens).into_iter();
    let named = modules.filter(|(name, _)| names.iter().any(|it| it == name));
    named.map(|(_, span)| (span.start..span.start, BLACK_BOX)).collect()
}

fn partings(simulated: &[Token], synthesised: &[Token], files: &Files) -> Vec<Finding> {
    let sides = [(simulated, synthesised, "a simulator"), (synthesised, simulated, "synthesis")];
    let findings = sides.into_iter().flat_map(|(ours, theirs, reader)| {
        regions::only_in(ours, theirs).into_iter().map(move |region| Finding {
            place: files.describe(ours[region.start].place),
            cause: format!("only {reader} reads this"),
        })
    });
    findings.collect()
}

fn outlines(tokens: &[Token]) -> IndexMap<String, ModuleOutline> {
    let outline = |(name, span): (&str, std::ops::Range<usize>)| {
        let code = &tokens[span.clone()];
        let is_marked = tokens.text(span.start.wrapping_sub(3)) == "blackbox";
        let has_body = || {
            let is_code = |at| code.text(at).starts_with("always") || code.text(at) == "assign";
            (0..code.len()).any(|at| is_code(at) || outline::is_instance(code, at) && at > 1)
        };
        let body = || code.iter().flat_map(|token| [token.text, " "]).collect();
        let parameters = outline::declared(code, &["parameter"]).into_iter().map(str::to_owned);
        let hidden_body = (is_marked && has_body()).then(body);
        (name.to_owned(), ModuleOutline { parameters: parameters.collect(), hidden_body })
    };
    outline::modules(tokens).into_iter().map(outline).collect()
}
