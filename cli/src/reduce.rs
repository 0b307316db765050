//! `flitforge reduce`.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flitforge_spec::packet::{DataType, Operation};
use flitforge_suites::reduce::{ReduceError, Reducer, Reduction};
use flitforge_testbench::drivers::AluError;
use serde::{Serialize, Serializer};

use crate::output::{Outcome, Output, Status};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// The golden model
    Model,
    /// The generated ALU, under Verilator
    Rtl,
}

#[derive(clap::Args)]
#[command(after_help = "\
Each line of stdin holds the bits of some operands, in hex, and gives a line with those of their result.

Examples:
  echo 3c00 4000 | flitforge reduce --op add --type f16
  flitforge reduce --op max --type e4m3 --engine rtl < operands.txt")]
pub struct Arguments {
    /// Floats have only add, min and max
    #[arg(long = "op", value_name = "O", value_parser = one_of(Operation::ALL), ignore_case = true)]
    operation: Operation,
    /// What the operands are
    #[arg(long = "type", value_name = "T", value_parser = one_of(DataType::ALL), ignore_case = true)]
    data_type: DataType,
    /// What computes
    #[arg(long, default_value = "model")]
    engine: Engine,
}

fn one_of<T: Copy + Display + Send + Sync>(all: &'static [T]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(T::to_string)).try_map(|name| {
        let named = |value: &T| value.to_string().eq_ignore_ascii_case(&name);
        all.iter().copied().find(named).ok_or("unknown")
    })
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let reduction = Reduction::new(arguments.operation, arguments.data_type)?;
    let mut reducer = match arguments.engine {
        Engine::Model => Reducer::model(reduction),
        Engine::Rtl => Reducer::rtl(reduction)?,
    };
    let mut results = Results { data_type: arguments.data_type, values: Vec::new() };
    for batch in reducer.results(io::stdin().lock()) {
        match batch {
            Err(error @ ReduceError::Alu(AluError::Timing { .. })) => {
                output.fail(error);
                return Ok(Status::Failed);
            }
            batch => results.values.extend(batch?),
        }
        // JSON waits for the end, since a bad line must leave only its error on stdout.
        if !output.json {
            match io::stdout().write_all(results.to_string().as_bytes()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                written => written.map_err(|error| format!("cannot write the results: {error}"))?,
            }
            results.values.clear();
        }
    }
    if output.json {
        output.print(&results)?;
    }
    Ok(Status::Passed)
}

struct Results {
    data_type: DataType,
    values: Vec<u64>,
}

impl Results {
    fn hex(&self) -> impl Iterator<Item = String> {
        let digits = self.data_type.bits() / 4;
        self.values.iter().map(move |value| format!("{value:0digits$x}"))
    }
}

impl Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hex().try_for_each(|hex| writeln!(f, "{hex}"))
    }
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("results", Vec::from_iter(self.hex()))])
    }
}
