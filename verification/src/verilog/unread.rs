//! Variables that nothing reads, once the prints are gone. A file handle or a time stamp is one, and
//! Yosys cannot parse what they are given.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline;
use super::prune::Edits;
use super::token::{Token, Tokens};

const TYPES: [&str; 10] =
    ["reg", "logic", "bit", "integer", "int", "longint", "time", "real", "realtime", "string"];

/// Takes out the plain assignments to them.
pub fn assignments(tokens: &[Token]) -> Edits<'static> {
    let members = tokens.windows(2).filter(|pair| pair[0].text == ".");
    let (members, mut edits) =
        (FxHashSet::from_iter(members.map(|pair| pair[1].name())), Edits::new());
    for module in outline::modules(tokens).into_values() {
        let mut depth = 0;
        // Within braces it would be the member of a struct.
        let declarations = module.clone().filter(|&at| {
            depth += i32::from(tokens[at].text == "{") - i32::from(tokens[at].text == "}");
            depth == 0 && TYPES.contains(&tokens[at].text) && starts_item(tokens, at)
        });
        let names = declarations.map(|at| (at, tokens.seek(at, &["=", ",", ";"]) - 1));
        let names = names
            .filter(|&(_, name)| tokens[name].is_word() && !members.contains(tokens[name].name()));
        let mut uses = FxHashMap::from_iter(
            names.map(|(start, name)| (tokens[name].name(), ((start, name), Vec::new()))),
        );
        // `.*` connects by name, without naming anything.
        if uses.is_empty()
            || module.clone().any(|at| tokens.before(at) == "." && tokens[at].text == "*")
        {
            continue;
        }
        for at in module {
            uses.get_mut(tokens[at].name()).into_iter().for_each(|(_, places)| places.push(at));
        }
        for ((start, name), places) in uses.into_values() {
            let is_write = |&at: &usize| {
                matches!(tokens.text(at + 1), "=" | "<=") && starts_statement(tokens, at)
            };
            let end = |at: usize| tokens.seek(at, &[",", ";"]);
            let is_pure = |at: usize| {
                !(at..end(at))
                    .any(|it| matches!(tokens.text(it), "++" | "--") || has_effect(tokens, it))
            };
            if places.iter().all(|at| {
                (*at == name || is_write(at) && tokens.text(end(*at)) == ";") && is_pure(*at)
            }) && tokens.text(end(name)) == ";"
            {
                edits.extend([(start..name, "reg"), (name + 1..end(name), "")]);
                let writes = places.into_iter().filter(|&at| at != name);
                edits.extend(writes.map(|at| (at..end(at) + 1, "begin end")));
            }
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    edits
}

fn starts_item(tokens: &[Token], at: usize) -> bool {
    let before = tokens.before(at);
    matches!(before, ";" | "begin") || before.starts_with("end") || follows_label(tokens, at)
}

fn starts_statement(tokens: &[Token], at: usize) -> bool {
    starts_item(tokens, at) && !in_loop_header(tokens, at)
        || matches!(tokens.before(at), ")" | "else" | "initial")
}

fn follows_label(tokens: &[Token], at: usize) -> bool {
    tokens.text(at.wrapping_sub(2)) == ":"
        && matches!(tokens.text(at.wrapping_sub(3)), "begin" | "end")
}

fn in_loop_header(tokens: &[Token], at: usize) -> bool {
    tokens.text(tokens.seek(at, &[";", ")"])) == ")"
        || tokens[..at].iter().rev().take_while(|it| it.text != ")").any(|it| it.text == "for")
}

/// A call may change its arguments, or what else it can see.
fn has_effect(tokens: &[Token], at: usize) -> bool {
    let is_harmless =
        ["$fopen", "$signed", "$unsigned", "$urandom_range"].contains(&tokens.text(at));
    tokens.text(at + 1) == "("
        && (tokens[at].is_word() || tokens[at].text.starts_with('$') && !is_harmless)
}
