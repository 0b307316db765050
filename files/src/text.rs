//! The one place where a user's bytes become text.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, UTF_8};

const READ_BYTES: usize = 1 << 16;

/// `bytes` as UTF-8. They are taken to be that, unless a byte-order mark names another encoding.
/// What cannot be decoded becomes U+FFFD, and a read into four bytes or more gives whole characters.
pub fn decode(bytes: impl Read) -> impl Read {
    let bytes = BufReader::with_capacity(READ_BYTES, bytes);
    Decoded { bytes, decoder: Some(UTF_8.new_decoder()), text: String::new(), given: 0 }
}

/// Not `encoding_rs_io`, which waits for three bytes: a caller of `reduce` may send two, and wait.
struct Decoded<R> {
    bytes: BufReader<R>,
    /// `None` after the end.
    decoder: Option<Decoder>,
    text: String,
    given: usize,
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.given == self.text.len()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.bytes.fill_buf()?;
            let room = decoder.max_utf8_buffer_length(bytes.len()).expect("a read is small");
            (self.text, self.given) = (String::with_capacity(room), 0);
            let (_, taken, _) = decoder.decode_to_string(bytes, &mut self.text, bytes.is_empty());
            if bytes.is_empty() {
                self.decoder = None;
            }
            self.bytes.consume(taken);
        }
        let most = buffer.len().min(self.text.len() - self.given);
        let whole = (1..=most).rfind(|count| self.text.is_char_boundary(self.given + count));
        let count = (&self.text.as_bytes()[self.given..][..whole.unwrap_or(most)]).read(buffer)?;
        self.given += count;
        Ok(count)
    }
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
    fn a_read_gives_whole_characters_and_waits_for_no_more_than_it_needs() {
        struct Silent;
        impl Read for Silent {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::ErrorKind::WouldBlock.into())
            }
        }
        for (sent, first) in [("1\n", "1\n"), ("ab€", "ab")] {
            let mut buffer = [0; 4];
            let count = decode(sent.as_bytes().chain(Silent)).read(&mut buffer).unwrap();
            assert_eq!(&buffer[..count], first.as_bytes());
        }
    }

    #[test]
    fn a_stray_byte_costs_one_character() {
        assert_eq!(text_of(b"// \xa9 Acme\nwire a;\xc3"), "// \u{fffd} Acme\nwire a;\u{fffd}");
        assert_eq!([text_of(b""), text_of(b"1")], ["", "1"]);
    }
}
