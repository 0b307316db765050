//! Numbers, comments and the breaking of lines.

use std::sync::LazyLock;

use num_bigint::BigUint;
use regex::Regex;

const COLUMNS: usize = 100;
const INDENT: &str = "    ";

/// A break any further left would leave a ragged line for no gain.
const SHORTEST_LINE: usize = 24;

/// The range in the declaration of a vector, with a space after it; nothing for one bit.
pub(super) fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

pub(super) fn number(value: &BigUint, width: usize) -> String {
    match (width, value.bits()) {
        (1, _) => format!("1'b{value}"),
        (..=16, _) | (_, ..=8) => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

/// A line for each paragraph of a Rust comment, without rustdoc's links.
pub(super) fn comment(text: &str) -> Vec<String> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[([^\[\]]+)\]\([^)]*\)|\[(`[^`]+`)\]").expect("the pattern is valid")
    });
    let text = LINK.replace_all(text, "$1$2");
    let paragraphs = text.split("\n\n").map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
    paragraphs.filter(|it| !it.is_empty()).map(|it| format!("// {it}")).collect()
}

pub(super) fn indented(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let indent = |line: String| if line.is_empty() { line } else { format!("{INDENT}{line}") };
    lines.into_iter().map(indent).collect()
}

/// The items of a list, each of which is some comments and a line.
pub(super) fn with_commas(mut items: Vec<Vec<String>>) -> Vec<String> {
    items
        .iter_mut()
        .rev()
        .skip(1)
        .filter_map(|item| item.last_mut())
        .for_each(|line| line.push(','));
    indented(items.concat())
}

/// The sections that are not empty, with a blank line between them.
pub(super) fn sections(sections: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    Vec::from_iter(sections.into_iter().filter(|lines| !lines.is_empty())).join(&String::new())
}

pub(super) fn file(lines: &[String]) -> String {
    let broken = lines.iter().flat_map(|line| {
        let text = line.trim_start();
        let indent = &line[..line.len() - text.len()];
        match text.strip_prefix("// ") {
            Some(words) => break_comment(indent, words),
            None => break_code(indent, text),
        }
    });
    broken.map(|line| line + "\n").collect()
}

fn break_comment(indent: &str, words: &str) -> Vec<String> {
    // Tools take a comment that starts with one of these for an order.
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i)^(verilator|synopsys|synthesis|pragma|cadence|ambit)\w*";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let options = textwrap::Options::new(COLUMNS - indent.len() - "// ".len()).break_words(false);
    let lines = textwrap::wrap(words, options);
    lines.iter().map(|line| format!("{indent}// {}", DIRECTIVE.replace(line, "\"$0\""))).collect()
}

/// Breaks after a comma or before an operator, where the fewest brackets are open.
fn break_code(indent: &str, code: &str) -> Vec<String> {
    let (mut depth, mut breaks) = (0_usize, Vec::new());
    for (at, letter) in code.char_indices() {
        let (before, after) = (&code[..at], &code[at + letter.len_utf8()..]);
        depth += usize::from("({[".contains(letter));
        depth = depth.saturating_sub(")}]".contains(letter).into());
        let binding = match letter {
            ' ' if before.ends_with(',') || after.starts_with(": ") => Some(0),
            ' ' if after.starts_with("? ") => Some(1),
            ' ' if after.starts_with(['|', '&', '^', '+', '-']) && after[1..].starts_with(' ') => {
                Some(2)
            }
            ' ' if before.ends_with(['=', ')']) => Some(3),
            _ => None,
        };
        breaks.extend(binding.map(|binding| (at, 4 * depth + binding)));
    }

    let (mut lines, mut start, mut lead) = (Vec::new(), 0, indent.to_owned());
    while lead.len() + code.len() - start > COLUMNS {
        breaks.drain(..breaks.partition_point(|&(at, _)| at < start));
        let fitting = breaks.iter().take_while(|(at, _)| lead.len() + at - start <= COLUMNS);
        let best = fitting.max_by_key(|&&(at, cost)| (at - start >= SHORTEST_LINE, !cost));
        let Some(&(end, _)) = best.or(breaks.first()) else { break };
        lines.push(format!("{lead}{}", &code[start..end]));
        (start, lead) = (end + 1, format!("{indent}{INDENT}"));
    }
    lines.push(format!("{lead}{}", &code[start..]));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_breaks_outside_its_brackets() {
        let terms = Vec::from_iter((0..6).map(|at| format!("^(some_data & SOME_MASK_{at})")));
        let text = file(&[format!("    assign checks = {{{}}};", terms.join(", "))]);
        assert!(
            text.lines().count() > 1 && text.lines().all(|line| line.len() <= COLUMNS),
            "{text}"
        );
        assert!(terms.iter().all(|term| text.contains(term)), "{text}");
    }

    #[test]
    fn a_comment_keeps_its_words_and_gives_no_order() {
        let text =
            " synthesis translate_off\n\n Like a [`Ram`] or a [table](super::Table), at x[3].\n";
        let printed = "// \"synthesis\" translate_off\n// Like a `Ram` or a table, at x[3].\n";
        assert_eq!(file(&comment(text)), printed);
    }
}
