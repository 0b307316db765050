//! Folds lines of hex operands, in the golden model or in the generated ALU.
//!
//! ```
//! use flitforge_spec::packet::{DataType, Operation};
//! use flitforge_suites::reduce::{Reducer, Reduction};
//!
//! let mut reducer = Reducer::model(Reduction::new(Operation::Add, DataType::F16)?);
//! let mut results = Vec::new();
//! for batch in reducer.results("3c00 3c00\n7bff 7bff\n".as_bytes()) {
//!     results.extend(batch?);
//! }
//! assert_eq!(results, [0x4000, 0x7c00]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod input;
mod schedule;

use std::io::Read;

use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_testbench::drivers::Alu;
use flitforge_testbench::sim::{BuildOptions, VerilatorModel};

pub use self::error::ReduceError;
use self::input::Batches;
pub use flitforge_models::Reduction;

/// Does one [`Reduction`] to each line of its input.
pub struct Reducer {
    reduction: Reduction,
    /// Without one, the model computes.
    alu: Option<Alu>,
}

impl Reducer {
    /// Computes in the golden model.
    pub fn model(reduction: Reduction) -> Self {
        Self { reduction, alu: None }
    }

    /// Computes in the generated ALU, under Verilator.
    pub fn rtl(reduction: Reduction) -> Result<Self, ReduceError> {
        let config = Config::from_preset("gen4", &[]);
        let design = flitforge_rtl::generate(&config.expect("it is a preset"), Block::Alu, "sw_")?;
        let model = VerilatorModel::of_design(&design, &BuildOptions::from_env()?)?;
        Ok(Self { reduction, alu: Some(Alu::new(Box::new(model.start(1, None)?))?) })
    }

    /// A result for each line of `input` that has operands, in order, up to the first bad line.
    ///
    /// Each item covers the lines that one read completed. So a long input fills the ALU, and a
    /// caller who sends a line and waits gets its result.
    pub fn results(
        &mut self,
        input: impl Read,
    ) -> impl Iterator<Item = Result<Vec<u64>, ReduceError>> {
        Batches::new(flitforge_files::decode(input), self.reduction.data_type())
            .map(|lines| self.fold(&lines?))
    }

    fn fold(&mut self, lines: &[Vec<u64>]) -> Result<Vec<u64>, ReduceError> {
        let in_model = |line: &Vec<u64>| {
            self.reduction.fold_elements(line.iter().copied()).expect("a line has operands")
        };
        match &mut self.alu {
            Some(alu) => schedule::fold(alu, self.reduction, lines),
            None => Ok(lines.iter().map(in_model).collect()),
        }
    }
}
