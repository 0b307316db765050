//! The words of a list: its comments, quotes and environment variables.

pub struct Word {
    pub text: String,
    pub line: usize,
    /// Whether it is known to be a file's name, just as it stands.
    pub is_file: bool,
}

/// Also gives the line of a `/*` that is never closed.
pub fn split(text: &str, is_file: impl Fn(&str) -> bool) -> (Vec<Word>, Option<usize>) {
    let (mut words, mut open_comment) = (Vec::new(), None);
    for (line, whole) in (1..).zip(text.lines()) {
        let mut rest = whole.trim();
        // A name that has a line to itself may have spaces, or any other sign.
        if open_comment.is_none() && !rest.starts_with("//") && is_file(rest) {
            words.push(Word { text: rest.into(), line, is_file: true });
            continue;
        }
        while !rest.is_empty() {
            if open_comment.is_some() {
                let Some((_, after)) = rest.split_once("*/") else { break };
                (rest, open_comment) = (after, None);
            } else if let Some(after) = rest.strip_prefix("/*") {
                (rest, open_comment) = (after, Some(line));
            } else if rest.starts_with("//") || rest.starts_with('#') {
                break;
            } else {
                let word;
                (word, rest) = rest.split_at(length_of_word(rest));
                words.push(Word { text: word.into(), line, is_file: false });
            }
            rest = rest.trim_start();
        }
    }
    (words, open_comment)
}

fn length_of_word(text: &str) -> usize {
    let mut is_quoted = false;
    let end = text.char_indices().find(|&(at, letter)| {
        is_quoted ^= letter == '"';
        !is_quoted && (letter.is_whitespace() || text[at..].starts_with("/*"))
    });
    end.map_or(text.len(), |(at, _)| at)
}

/// Replaces `$NAME`, `${NAME}` and `$(NAME)`. In Verilog, a bare name in lower case is left alone
/// if it is not set, since it may be that of a system task.
pub fn expand(word: &str, is_verilog: bool) -> Result<String, String> {
    let mut pieces = word.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let unclosed = || format!("a variable in `{word}` is never closed");
        let (name, after) = match piece.chars().next() {
            Some('{') => piece[1..].split_once('}').ok_or_else(unclosed)?,
            Some('(') => piece[1..].split_once(')').ok_or_else(unclosed)?,
            _ => {
                let end = piece.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
                piece.split_at(end.unwrap_or(piece.len()))
            }
        };
        let is_plain_text = after == piece || is_verilog && piece.starts_with(char::is_lowercase);
        match std::env::var(name) {
            Ok(value) => expanded.extend([&value, after]),
            Err(_) if is_plain_text => expanded.extend(["$", piece]),
            Err(_) => return Err(format!("the environment variable `{name}` is not set")),
        }
    }
    Ok(expanded)
}
