//! Writes VCD and FST alike.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::replace;
use std::path::Path;

use fst_writer::{
    FstBodyWriter, FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalId, FstSignalType,
    FstVarDirection, FstVarType,
};
use vcd::IdCode;

/// An FST file is compressed in blocks, which wait in memory until they have this size.
const BLOCK_BYTES: usize = 64 << 20;

/// The kinds of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Text, which every tool reads.
    Vcd,
    /// Compressed, for GTKWave and Surfer.
    Fst,
}

impl Format {
    /// FST for a name that ends in `.fst`, and else VCD.
    pub fn of(path: &Path) -> Self {
        let is_fst = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fst"));
        if is_fst { Self::Fst } else { Self::Vcd }
    }
}

/// What holds a value. Several names may stand for one.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Vcd(IdCode),
    Fst(FstSignalId),
}

/// A file whose signals are being declared.
pub(super) struct WaveFile {
    header: Header,
    signals: usize,
}

enum Header {
    /// With the next signal's code.
    Vcd(BufWriter<File>, IdCode),
    Fst(FstHeaderWriter<BufWriter<File>>),
}

/// A file that takes values.
pub(super) enum Changes {
    Vcd(BufWriter<File>),
    Fst(Box<FstBodyWriter<BufWriter<File>>>),
}

impl WaveFile {
    pub fn create(path: &Path, format: Format) -> io::Result<Self> {
        let mut file = BufWriter::new(File::create(path)?);
        let header = match format {
            Format::Vcd => {
                writeln!(file, "$timescale 1 ns $end")?;
                Header::Vcd(file, IdCode::FIRST)
            }
            Format::Fst => {
                let (version, date) = ("flitforge".into(), String::new());
                let file_type = FstFileType::Verilog;
                let info =
                    FstInfo { start_time: 0, timescale_exponent: -9, version, date, file_type };
                Header::Fst(FstHeaderWriter::new(file, &info).map_err(cause)?)
            }
        };
        Ok(Self { header, signals: 0 })
    }

    pub fn signals(&self) -> usize {
        self.signals
    }

    pub fn enter(&mut self, scope: &str) -> io::Result<()> {
        match &mut self.header {
            Header::Vcd(file, _) => writeln!(file, "$scope module {scope} $end"),
            Header::Fst(writer) => writer.scope(scope, "", FstScopeType::Module).map_err(cause),
        }
    }

    pub fn leave(&mut self) -> io::Result<()> {
        match &mut self.header {
            Header::Vcd(file, _) => writeln!(file, "$upscope $end"),
            Header::Fst(writer) => writer.up_scope().map_err(cause),
        }
    }

    /// `name` ends with the range of its bits, if it has one. It is another name for `same`, if given.
    pub fn declare(&mut self, name: &str, width: u32, same: Option<Signal>) -> io::Result<Signal> {
        self.signals += 1;
        match (&mut self.header, same) {
            (Header::Vcd(file, next), same) => {
                let id =
                    if let Some(Signal::Vcd(id)) = same { id } else { replace(next, next.next()) };
                writeln!(file, "$var wire {width} {id} {name} $end").map(|()| Signal::Vcd(id))
            }
            (Header::Fst(writer), same) => {
                let alias = if let Some(Signal::Fst(id)) = same { Some(id) } else { None };
                let (bits, direction) = (FstSignalType::bit_vec(width), FstVarDirection::Implicit);
                writer
                    .var(name, bits, FstVarType::Wire, direction, alias)
                    .map(Signal::Fst)
                    .map_err(cause)
            }
        }
    }

    pub fn end_declarations(self) -> io::Result<Changes> {
        match self.header {
            Header::Vcd(mut file, _) => {
                writeln!(file, "$enddefinitions $end").map(|()| Changes::Vcd(file))
            }
            Header::Fst(writer) => Ok(Changes::Fst(writer.finish().map_err(cause)?.into())),
        }
    }
}

impl Changes {
    pub fn advance(&mut self, time: u64) -> io::Result<()> {
        match self {
            Self::Vcd(file) => writeln!(file, "#{time}"),
            Self::Fst(writer) => {
                if writer.size() > BLOCK_BYTES {
                    writer.flush().map_err(cause)?;
                }
                writer.time_change(time).map_err(cause)
            }
        }
    }

    /// `digits` are binary, the highest first.
    pub fn set(&mut self, signal: Signal, digits: &[u8]) -> io::Result<()> {
        match (self, signal) {
            (Self::Vcd(file), Signal::Vcd(id)) => {
                let (before, after) = if digits.len() == 1 { ("", "") } else { ("b", " ") };
                file.write_all(before.as_bytes())?;
                file.write_all(digits)?;
                writeln!(file, "{after}{id}")
            }
            (Self::Fst(writer), Signal::Fst(id)) => writer.signal_change(id, digits).map_err(cause),
            _ => unreachable!("a signal belongs to the file that declared it"),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Vcd(mut file) => file.flush(),
            Self::Fst(writer) => writer.finish().map_err(cause)?.flush(),
        }
    }
}

fn cause(error: fst_writer::FstWriteError) -> io::Error {
    match error {
        fst_writer::FstWriteError::Io(cause) => cause,
        other => io::Error::other(other),
    }
}
