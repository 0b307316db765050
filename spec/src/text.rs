//! What every reader of a user's text file needs. An error is a problem without its place.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Far more than any input needs; it stops a wrong path such as a device or a waveform.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The text of a file in UTF-8, or in the encoding that its byte-order mark names.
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

/// `FILE:LINE` of the byte at `offset`.
pub fn place(file: &str, text: &str, offset: usize) -> String {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    format!("{file}:{line}")
}

/// Says that `name` is not one of `known`.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let (nearest, all) = (nearest(name, known), known.join(", "));
    format!("there is no {what} `{name}`; the nearest is `{nearest}` (allowed: {all})")
}

pub(crate) fn nearest<'a>(name: &str, known: &[&'a str]) -> &'a str {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), other);
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}
