//! The text of a file, which may be compressed.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use flitforge_eda::{Deadline, EdaError};

use crate::Error;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BYTES_PER_TIME_CHECK: u64 = 1 << 20;

/// In UTF-8.
pub fn read(file: &Path, deadline: Deadline) -> Result<Vec<u8>, Error> {
    let mut stored = BufReader::new(File::open(file).map_err(EdaError::at(file))?);
    let is_compressed = stored.fill_buf().map_err(EdaError::at(file))?.starts_with(&GZIP_MAGIC);
    let bytes: Box<dyn Read> =
        if is_compressed { Box::new(MultiGzDecoder::new(stored)) } else { Box::new(stored) };
    let (mut reader, mut text) = (flitforge_files::decode(bytes), Vec::new());
    loop {
        deadline.check(format_args!("reading {}", file.display()))?;
        let start = text.len();
        let mut piece = reader.by_ref().take(BYTES_PER_TIME_CHECK);
        if piece.read_to_end(&mut text).map_err(EdaError::at(file))? == 0 {
            return Ok(text);
        }
        if text[start..].contains(&0) {
            let problem = "is not Liberty text, plain or compressed with gzip";
            return Err(Error::BadInput(format!("{} {problem}", file.display())));
        }
    }
}
