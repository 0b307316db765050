//! Reads lines of hex operands as they arrive.

use std::io::{ErrorKind, Read};

use flitforge_spec::packet::DataType;

use super::ReduceError;

const READ_BYTES: usize = 1 << 16;
/// How much of a bad operand an error repeats.
const QUOTED_CHARACTERS: usize = 40;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// For each read, the operands of the lines that it completed. Lines without any are left out.
pub(super) struct Batches<R> {
    /// `None` after its end, or an error.
    input: Option<R>,
    data_type: DataType,
    /// The start of a line whose end has not come.
    text: String,
    line: u64,
    /// Whether a line feed would only complete the last line's end.
    after_return: bool,
    any_operands: bool,
    /// Held back until the lines before it have their results.
    error: Option<ReduceError>,
}

impl<R: Read> Batches<R> {
    /// `input` is [decoded](flitforge_files::decode).
    pub fn new(input: R, data_type: DataType) -> Self {
        let (text, line, after_return, any_operands, error) = Default::default();
        Self { input: Some(input), data_type, text, line, after_return, any_operands, error }
    }

    /// Reads once, and adds the lines that are now whole to `batch`. False at the input's end.
    fn read(&mut self, input: &mut R, batch: &mut Vec<Vec<u64>>) -> Result<bool, ReduceError> {
        let mut bytes = [0; READ_BYTES];
        let count = match input.read(&mut bytes) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(true),
            count => count.map_err(ReduceError::Read)?,
        };
        let (ended, old) = (count == 0, self.text.len());
        self.text += str::from_utf8(&bytes[..count]).expect("a read gives whole characters");

        let whole = match self.text[old..].rfind(LINE_ENDS) {
            _ if ended => self.text.len(),
            Some(newline) => old + newline + 1,
            None => 0,
        };
        for text in self.text.drain(..whole).as_str().split_inclusive(LINE_ENDS) {
            self.line += u64::from(!(self.after_return && text == "\n"));
            self.after_return = text.ends_with('\r');
            let operands = operands(text, self.line, self.data_type)?;
            if !operands.is_empty() {
                self.any_operands = true;
                batch.push(operands);
            }
        }
        // A wrong input, such as a device, may never end its line. Look each time that it doubles.
        if self.text.len() > READ_BYTES && Some(self.text.len().ilog2()) > old.checked_ilog2() {
            let without_half_marks = self.text.trim_end_matches(['x', 'X', '/']);
            operands(without_half_marks, self.line + 1, self.data_type)?;
        }
        if ended && !self.any_operands { Err(ReduceError::NoOperands) } else { Ok(!ended) }
    }
}

impl<R: Read> Iterator for Batches<R> {
    type Item = Result<Vec<Vec<u64>>, ReduceError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batch = Vec::new();
        while batch.is_empty() {
            let Some(mut input) = self.input.take() else {
                return self.error.take().map(Err);
            };
            match self.read(&mut input, &mut batch) {
                Ok(more) => self.input = more.then_some(input),
                Err(error) => self.error = Some(error),
            }
        }
        Some(Ok(batch))
    }
}

fn operands(text: &str, line: u64, data_type: DataType) -> Result<Vec<u64>, ReduceError> {
    let words = text.trim().split([' ', '\t', '\u{a0}', ',', ';', '"']);
    // Only `#` alone starts a comment: a spreadsheet writes `#N/A` for an operand that it lacks.
    let words = words.take_while(|word| *word != "#" && !word.starts_with("//"));
    let parse = |word: &str| {
        let operand = || word.chars().take(QUOTED_CHARACTERS).collect();
        let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
        let is_hex = |each: char| each.is_ascii_hexdigit();
        if !digits.starts_with(is_hex) || !digits.chars().all(|each| is_hex(each) || each == '_') {
            return Err(ReduceError::NotHex { line, operand: operand() });
        }
        let fits = |value: &u64| value.unbounded_shr(data_type.bits() as u32) == 0;
        let append = |value: u64, digit| Some(value.checked_mul(16)? + u64::from(digit));
        let value = digits.chars().filter_map(|each| each.to_digit(16)).try_fold(0, append);
        value.filter(fits).ok_or_else(|| ReduceError::TooWide {
            line,
            operand: operand(),
            data_type,
        })
    };
    words.filter(|word| !word.is_empty()).map(parse).collect()
}
