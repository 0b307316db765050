//! Operand lines give the same results however they are spelled, and however their bytes arrive.

use std::io::{self, Read};

use flitforge_spec::packet::{DataType, Operation};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::reduce::{Reducer, Reduction};

/// Gives at most so many bytes in a read, as a pipe may.
struct Pipe<'a>(&'a [u8], usize);

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

/// The sum of each line, and the error that ends them.
fn sums(input: impl Read) -> (Vec<u64>, Option<String>) {
    let mut reducer = Reducer::model(Reduction::new(Operation::Add, DataType::U16).unwrap());
    let mut sums = Vec::new();
    for batch in reducer.results(input) {
        match batch {
            Ok(batch) => sums.extend(batch),
            Err(error) => return (sums, Some(error.to_string())),
        }
    }
    (sums, None)
}

/// Some operands, and a line that has them.
fn line() -> impl Strategy<Value = (Vec<u16>, String)> {
    let operands = prop::collection::vec((any::<u16>(), 0..4, "[ \t,;\u{a0}]{1,2}"), 0..4);
    (operands, " |(# |//)\\PC{0,6}", "\r|\n|\r\n").prop_map(|(operands, comment, end)| {
        let spelled = operands.iter().map(|(value, style, gap)| match style {
            0 => format!("{value:x}{gap}"),
            1 => format!("0X{value:020X}{gap}"),
            2 => format!("0x{:x}_{:02x}{gap}", value >> 8, value & 0xff),
            _ => format!("\"{value:04x}\"{gap}"),
        });
        let text = String::from_iter(spelled) + &comment + &end;
        (operands.into_iter().map(|(value, ..)| value).collect(), text)
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_spelling_gives_the_sums_and_the_number_of_a_bad_line(
        lines in prop::collection::vec(line(), 0..6),
        encoding in 0..4,
        piece in 1..40usize,
    ) {
        let text = String::from_iter(lines.iter().map(|(_, text)| &**text)) + "1 #N/A";
        let marked = format!("\u{feff}{text}");
        let bytes: Vec<u8> = match encoding {
            0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            2 => marked.into(),
            _ => text.into(),
        };
        let filled = lines.iter().filter(|(operands, _)| !operands.is_empty());
        let expected = filled.map(|(all, _)| all.iter().map(|&it| u64::from(it)).sum::<u64>() % 0x10000);
        let (sums, error) = sums(Pipe(&bytes, piece));
        prop_assert_eq!(sums, Vec::from_iter(expected));
        let (error, start) = (error.unwrap(), format!("line {}: \"#N/A\"", lines.len() + 1));
        prop_assert!(error.starts_with(&start), "{error}");
    }

    #[test]
    fn any_bytes_give_the_same_in_pieces_as_at_once(
        bytes in prop::collection::vec(
            prop_oneof![9 => prop::sample::select(&b"01fx_ \r\n#/"[..]), 1 => any::<u8>()],
            0..30,
        ),
        piece in 1..4usize,
    ) {
        prop_assert_eq!(sums(Pipe(&bytes, piece)), sums(&bytes[..]));
    }
}

#[test]
fn a_bad_line_is_refused_before_its_end() {
    for byte in [0, b'1', 0xff] {
        let mut endless = io::repeat(byte).take(1 << 24);
        assert!(sums(&mut endless).1.unwrap().starts_with("line 1: "));
        assert!(endless.limit() > 15 << 20, "it went on reading");
    }
}

#[test]
fn a_long_line_is_not_refused_for_where_a_read_ends() {
    for end in ["0x1_0", "0X10", "10 // z", "10 # z"] {
        for before in 0..=end.len() {
            let line = " ".repeat((1 << 17) - before) + end;
            assert_eq!(sums(line.as_bytes()), (vec![0x10], None), "{end} after {before}");
        }
    }
}
