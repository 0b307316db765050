//! The one place where a user's bytes become text.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// `bytes` as UTF-8. They are taken to be that, unless a byte-order mark names another encoding.
/// What cannot be decoded becomes U+FFFD, and a read into four bytes or more gives whole characters.
pub fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes)
}

/// The [`decode`]d file.
pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(decode(File::open(path)?))
}

/// As [`read_text`], but `None` for more than `most_bytes`, as in a device that never ends.
pub fn read_short_text(path: &Path, most_bytes: u64) -> io::Result<Option<String>> {
    let mut file = File::open(path)?.take(most_bytes + 1);
    let text = io::read_to_string(decode(&mut file))?;
    Ok((file.limit() > 0).then_some(text))
}

/// What a tool that does not decode must be given in the file's place, unless that is the same.
pub fn text_for_tools(path: &Path) -> io::Result<Option<String>> {
    let bytes = fs::read(path)?;
    Ok(Some(text_of(&bytes)).filter(|text| text.as_bytes() != bytes))
}

/// The [`decode`]d bytes.
pub fn text_of(bytes: &[u8]) -> String {
    io::read_to_string(decode(bytes)).expect("a slice can be read, and decodes to UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_names_the_encoding_and_is_no_part_of_the_text() {
        let text = "größe = 4 € 𝄞\n";
        let marked = format!("\u{feff}{text}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        let spellings: [Vec<u8>; 4] =
            [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
        spellings.iter().for_each(|bytes| assert_eq!(text_of(bytes), text));
    }

    #[test]
    fn a_short_text_may_have_just_the_most_bytes() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "\u{feff}abc").unwrap();
        assert_eq!(read_short_text(file.path(), 6).unwrap().as_deref(), Some("abc"));
        assert_eq!(read_short_text(file.path(), 5).unwrap(), None);
    }

    #[test]
    fn a_stray_byte_costs_one_character() {
        assert_eq!(text_of(b"// \xa9 Acme\nwire a;\xc3"), "// \u{fffd} Acme\nwire a;\u{fffd}");
        assert_eq!([text_of(b""), text_of(b"1")], ["", "1"]);
    }
}
