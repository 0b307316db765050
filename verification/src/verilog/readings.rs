//! From a design's files to the texts that Yosys is given.

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use flitforge_eda::Deadline;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::doubts::Doubts;
use super::preprocess::{Files, Preprocessor};
use super::prune::{self, BLACK_BOX, Edits, edited};
use super::token::{Token, Tokens, same_text};
use super::{Text, demands, misread, outline, regions, rewrites, slang, unmodelled, unread};
use crate::Error;

const SYNTHESIS_MACROS: [&str; 2] = ["SYNTHESIS", "YOSYS"];
/// Each with the macro that tells whether it may read another text.
const OTHER_TOOLS: [(&str, &[&str]); 3] =
    [("VERILATOR", &["VERILATOR"]), ("__ICARUS__", &["__ICARUS__"]), ("YOSYS", &["SYNTHESIS"])];

type Pass<'a> = &'a dyn Fn(&[Token]) -> Edits<'static>;

pub struct Request<'a> {
    /// Where the other paths start from.
    pub folder: &'a Path,
    pub files: &'a [PathBuf],
    /// Those of them that are just as they were generated.
    pub generated: &'a [PathBuf],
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
    /// Whether any simulator reads the main text as it is.
    pub is_main_simulated: bool,
    /// The main text with an X for each read that may be stale, and those reads.
    pub stale: Option<(Text, Vec<Finding>)>,
    /// The clocked blocks with blocking assignments, as `file:line` and the variable.
    pub blocking: Vec<(String, String)>,
    /// Those variables of combinational blocks that get non-blocking assignments.
    pub delayed: Vec<String>,
    /// What no reading models, in any of the texts.
    pub unmodelled: Vec<Finding>,
    /// Where a simulator may have a value from an earlier call, and the main text an X.
    pub leftovers: Vec<Finding>,
    /// Whether anything may turn an X into 0.
    pub has_two_states: bool,
    /// Whether only `read_slang` reads it right.
    pub needs_slang: bool,
    /// What `read_verilog` is likely to get wrong.
    pub suspect: Option<Finding>,
    /// The modules that are worth a second reader, in any of the texts. The others are plain.
    pub demanding: FxHashSet<String>,
    pub modules: IndexMap<String, ModuleOutline>,
    /// The names that stand where a module's would in an instance.
    pub instantiated: FxHashSet<String>,
}

pub struct ModuleOutline {
    pub parameters: Vec<String>,
    pub local_parameters: Vec<String>,
    /// Those that take the width of their value.
    pub untyped_parameters: Vec<String>,
    /// The unpacked arrays of bits whose first element has the lowest index.
    pub rising_arrays: Vec<String>,
    /// Of one that is marked as a black box, and has more than its ports.
    pub hidden_body: Option<String>,
    /// The real numbers in its text and in the parameters of its instances, which `read_slang` rounds.
    pub reals: Vec<String>,
}

impl Readings {
    pub fn of(request: &Request) -> Result<Self, Error> {
        let (arena, folder, include_folders) =
            (&Bump::new(), request.folder, request.include_folders);
        let files = &mut Files { arena, folder, include_folders, texts: IndexMap::new() };
        let own_macros = if request.simulates { &[][..] } else { &SYNTHESIS_MACROS };
        let (main, dialects) = read(request, files, own_macros)?;

        if let Some((at, what)) = misread::unreadable(&main) {
            let place = files.describe(main[at].place);
            return Err(Error::BadInput(format!("{place}: {what} is not supported")));
        }

        let (mut others, mut unmodelled) = (Vec::new(), unmodelled_in(&main, files));
        let generated = FxHashSet::from_iter(request.generated.iter().map(|it| folder.join(it)));
        let demands_of = |tokens: &[_], files: &Files| {
            demands::demanding_modules(tokens, |place| generated.contains(files.path(place.file)))
        };
        let (mut demanding, mut is_main_simulated) = (demands_of(&main, files), true);
        if request.wants_both {
            let plain = edited(main.clone(), prune::attributes(&main, false));
            let (mut seen, mut is_plain_read) = (Vec::<Vec<Token>>::new(), dialects.is_empty());
            for macros in dialects {
                match read(request, files, macros)
                    .map(|it| regions::without_idle_regions(it.0, &plain))
                {
                    Ok(text) if same_text(&plain, &text) => is_plain_read = true,
                    Ok(text) if seen.iter().any(|it| same_text(it, &text)) => {}
                    Ok(text) => {
                        others.push(Ok((Text::of(&text, files), partings(&text, &plain, files))));
                        unmodelled.extend(unmodelled_in(&text, files));
                        demanding.extend(demands_of(&text, files));
                        seen.push(text);
                    }
                    Err(error) => others.push(Err(error)),
                }
            }
            is_main_simulated = is_plain_read && same_text(&plain, &main);
            if is_plain_read && !is_main_simulated {
                others.push(Ok((Text::of(&plain, files), Vec::new())));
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
        let leftover = |&place| Finding {
            place: files.describe(place),
            cause: "a static variable may keep its value from an earlier call".into(),
        };
        let blocking =
            doubts.blocking.into_iter().map(|(place, name)| (files.describe(place), name));
        Ok(Self {
            main: Text::of(&main, files),
            others,
            is_main_simulated,
            leftovers: doubts.leftovers.iter().map(leftover).collect(),
            has_two_states: unmodelled::has_two_states(&main),
            stale,
            blocking: blocking.collect(),
            delayed: doubts.delayed,
            unmodelled,
            suspect: misread::suspect(&main).map(|(at, what)| Finding {
                place: files.describe(main[at].place),
                cause: what.into(),
            }),
            needs_slang: misread::needs_slang(&main),
            demanding: demanding.into_iter().map(str::to_owned).collect(),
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
    let synthesises = macros.contains(&"SYNTHESIS");
    let defines = macros.iter().copied().chain(request.defines.iter().map(String::as_str));
    let preprocessor = Preprocessor::new(files, &Vec::from_iter(defines), synthesises);
    let expansion = preprocessor.run(request.files, request.deadline)?;

    let is_tested = |macros: &[&str]| macros.iter().any(|name| expansion.tested.contains(name));
    let mut dialects =
        Vec::from_iter(OTHER_TOOLS.iter().filter(|it| is_tested(&[it.0])).map(|it| it.1));
    if expansion.has_translate_off || is_tested(&SYNTHESIS_MACROS) || !dialects.is_empty() {
        dialects.insert(0, &[]);
    }
    let passes: [Pass; 10] = [
        &rewrites::used_specparams,
        &|tokens| prune::attributes(tokens, macros == SYNTHESIS_MACROS),
        &prune::reports,
        &unread::assignments,
        // Some blocks have just lost their last assignment.
        &prune::reports,
        &rewrites::late_assignments,
        &rewrites::promising_ifs,
        &slang::widened,
        &slang::unknown_bases,
        &|tokens| black_box_marks(tokens, request.black_boxes),
    ];
    let tokens = passes.iter().fold(expansion.tokens, |tokens, pass| {
        let edits = pass(&tokens);
        edited(tokens, edits)
    });
    Ok((tokens, dialects))
}

fn unmodelled_in(tokens: &[Token], files: &Files) -> Vec<Finding> {
    let finding = |(at, what): (usize, &str)| Finding {
        place: files.describe(tokens[at].place),
        cause: what.into(),
    };
    unmodelled::constructs(tokens).into_iter().map(finding).collect()
}

fn black_box_marks(tokens: &[Token], names: &[String]) -> Edits<'static> {
    let modules = outline::modules(tokens).into_iter();
    let named = modules.filter(|(name, _)| names.iter().any(|it| it == name));
    named.map(|(_, span)| (span.start..span.start, BLACK_BOX)).collect()
}

fn partings(simulated: &[Token], synthesised: &[Token], files: &Files) -> Vec<Finding> {
    let sides = [(simulated, synthesised, "some tools"), (synthesised, simulated, "synthesis")];
    let findings = sides.into_iter().flat_map(|(ours, theirs, reader)| {
        regions::only_in(ours, theirs).into_iter().map(move |region| Finding {
            place: files.describe(ours[region.start].place),
            cause: format!("this is read only by {reader}"),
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
        let is_box = code.iter().any(|it| it.text == "parameter") && (is_marked || !has_body());
        let uses = 0..if is_box { tokens.len() } else { 0 };
        let uses = uses.filter(|&at| tokens[at].name() == name && tokens.text(at + 1) == "#");
        let numbers = uses
            .flat_map(|at| tokens[at..tokens.past(at + 2)].windows(3))
            .chain(code.windows(3).filter(|_| is_box));
        let is_real = |it: &&[Token]| {
            it[1].text == "." && it[0].text.starts_with(|c: char| c.is_ascii_digit())
        };
        let mut reals = Vec::from_iter(
            numbers.filter(is_real).map(|it| format!("{}.{}", it[0].text, it[2].text)),
        );
        reals.sort();
        let hidden_body = (is_marked && has_body()).then(body);
        let parameters = Vec::from_iter(parameters);
        let locals = outline::declared(code, &["localparam"]).into_iter().map(str::to_owned);
        let local_parameters = locals.filter(|name| !parameters.contains(name)).collect();
        let is_untyped = |name: &&String| {
            let mut places = (0..code.len()).filter(|&at| code[at].name() == *name);
            places.next().is_some_and(|at| matches!(code.before(at), "parameter" | ","))
        };
        let untyped_parameters = parameters.iter().filter(is_untyped).cloned().collect();
        let rises = |&at: &usize| {
            let end = code.past(at + 1);
            code.before(at) != "]" && [code.text(end - 3), code.text(end - 2)] != [":", "0"]
        };
        let rising = outline::arrays(code).into_iter().filter(rises);
        let rising_arrays = rising.map(|at| code[at].name().to_owned()).collect();
        (
            name.to_owned(),
            ModuleOutline {
                parameters,
                local_parameters,
                untyped_parameters,
                rising_arrays,
                hidden_body,
                reals,
            },
        )
    };
    outline::modules(tokens).into_iter().map(outline).collect()
}
