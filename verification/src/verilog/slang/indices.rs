//! Other spellings of indices that `read_slang` gets wrong.

use rustc_hash::FxHashSet;

use crate::verilog::outline;
use crate::verilog::prune::Edits;
use crate::verilog::token::{Token, Tokens};

/// Widens each narrow index that is signed. A negative one is taken for its bits.
pub fn widened(tokens: &[Token]) -> Edits<'static> {
    let mut edits = Edits::new();
    for span in outline::modules(tokens).into_values() {
        let code = &tokens[span.clone()];
        let signed = signed_names(code);
        // There a name may be declared again, without its sign.
        let has_scopes = code.iter().any(|it| matches!(it.text, "function" | "task"));
        for open in span.filter(|&at| tokens[at].text == "[") {
            let (start, end) = (open + 1, tokens.past(open) - 1);
            if start >= end || !is_signed(&tokens[start..end], &signed) {
                continue;
            }
            let is_operand = end == start + 1
                || tokens[start].text == "$signed" && tokens.past(start + 1) == end;
            if is_operand {
                edits.push((end..end, "+ 0"));
            } else if !has_scopes {
                edits.extend([(start..start, "$signed("), (end..end, ") + 0")]);
            }
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    edits
}

/// Whether it is sure to be signed, and has no integer that makes it wide.
fn is_signed(index: &[Token], signed: &FxHashSet<&str>) -> bool {
    let mut at = 0;
    while at < index.len() {
        let follows_operand = at > 0 && (index[at - 1].is_word() || index.before(at) == ")");
        at = match index[at].text {
            "$signed" => index.past(at + 1),
            "signed" if index.text(at + 1) == "'" => index.past(at + 2),
            "+" | "-" | "*" | "~" | "(" | ")" => at + 1,
            "&" | "|" | "^" if follows_operand => at + 1,
            _ if index.text(at + 1).starts_with("'s") => at + 2,
            _ if signed.contains(index[at].name()) => at + 1,
            _ => return false,
        };
    }
    true
}

fn signed_names<'a>(code: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for start in
        (0..code.len()).filter(|&at| matches!(code[at].text, "signed" | "byte" | "shortint"))
    {
        let mut at = if code.text(start + 1) == "[" { code.past(start + 1) } else { start + 1 };
        while code.get(at).is_some_and(Token::is_word)
            && matches!(code.text(at + 1), "," | ";" | ")" | "=")
        {
            names.insert(code[at].name());
            at = code.seek(at, &[",", ";", ")"]);
            at += usize::from(code.text(at) == ",");
        }
    }
    names
}

/// Moves a select that starts at an X constant far out of range, where it has the same meaning.
pub fn unknown_bases(tokens: &[Token]) -> Edits<'static> {
    let bases = (2..tokens.len())
        .filter(|&at| tokens[at].is_unknown() && matches!(tokens.text(at + 1), "+:" | "-:"));
    let open = |at: usize| (at - 2..at).find(|&it| tokens[it].text == "[");
    bases.filter_map(|at| Some((open(at)? + 1..at + 1, "1000000000"))).collect()
}
