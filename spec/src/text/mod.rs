//! What every reader of a user's text file needs.

mod error;
mod source;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use self::error::ConfigError;
pub use self::source::Source;

/// Far more than any input needs; it stops a wrong path such as a device or a waveform.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The text of a file in UTF-8, or in the encoding that its byte-order mark names. An error is a
/// problem without its place.
pub fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err("is over 1 MiB, too large for a configuration".into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A user's `text`, fit for a message of one line.
pub(crate) fn excerpt(text: &str) -> String {
    printable(text, 80)
}

/// The first `most` characters, with escapes for those that cannot be seen.
fn printable(text: &str, most: usize) -> String {
    let shown = text.chars().take(most).map(|each| match each {
        '"' | '\'' | '\\' => each.to_string(),
        _ => each.escape_debug().to_string(),
    });
    String::from_iter(shown.chain(text.chars().nth(most).map(|_| "…".into())))
}

/// Says that `name` is not one of `known`.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let name = excerpt(name);
    let (nearest, all) = (nearest(&name, known), known.join(", "));
    format!("there is no {what} `{name}`; the nearest is `{nearest}` (allowed: {all})")
}

pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> &'a str {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}
