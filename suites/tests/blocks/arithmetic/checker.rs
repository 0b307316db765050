//! Holds every result of an ALU against the model's.

use std::collections::VecDeque;

use flitforge_hdl::Design;
use flitforge_models::Reduction;
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::packet::{FLIT_BITS, Flit};
use flitforge_testbench::drivers::{Alu, AluInputs};
use flitforge_testbench::sim::{BuildOptions, Simulator, VerilatorModel};

/// An error says how the ALU differed.
pub type Checked<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub fn alu_design(fp8: bool) -> Design {
    let config = Config::from_preset("mini", &[&format!("fp8={fp8}")]).unwrap();
    generate(&config, Block::Alu, "sw_").unwrap()
}

pub fn compile(design: &Design) -> VerilatorModel {
    VerilatorModel::of_design(design, &BuildOptions::from_env().unwrap()).unwrap()
}

pub struct Checker {
    alu: Alu,
    /// The operands that each position has kept.
    kept: [Vec<Flit>; Alu::POSITIONS],
    due: VecDeque<Expected>,
    elements_compared: u64,
}

struct Expected {
    result: Flit,
    first_operand: Flit,
    inputs: AluInputs,
}

impl Checker {
    pub fn new(simulator: impl Simulator + 'static) -> Self {
        let (kept, due, elements_compared) = Default::default();
        Self { alu: Alu::new(Box::new(simulator)).unwrap(), kept, due, elements_compared }
    }

    pub fn step(&mut self, inputs: AluInputs) -> Checked {
        let AluInputs { valid, operand, reduction, position, first, last } = inputs;
        let kept = &mut self.kept[position];
        if valid && last {
            let earlier = if first { &[] } else { kept.as_slice() };
            let result = reduction.fold_flits(earlier.iter().copied().chain([operand])).unwrap();
            let first_operand = *earlier.first().unwrap_or(&operand);
            self.due.push_back(Expected { result, first_operand, inputs });
        } else if valid {
            if first {
                kept.clear();
            }
            kept.push(operand);
        }
        let result = self.alu.step(inputs)?;
        self.compare(result)
    }

    /// Starts a fold at `position`, and waits until it can take its next operand.
    pub fn start(&mut self, reduction: Reduction, position: usize, operand: Flit) -> Checked {
        self.step(AluInputs {
            valid: true,
            operand,
            reduction,
            position,
            first: true,
            last: false,
        })?;
        self.idle(Alu::SPACING - 1)
    }

    /// Waits for the results on their way, and says how many elements were compared in all.
    pub fn finish(mut self) -> Checked<u64> {
        self.idle(2 * Alu::LATENCY)?;
        assert!(self.due.is_empty());
        Ok(self.elements_compared)
    }

    fn idle(&mut self, cycles: u64) -> Checked {
        (0..cycles).try_for_each(|_| {
            let result = self.alu.idle()?;
            self.compare(result)
        })
    }

    fn compare(&mut self, result: Option<Flit>) -> Checked {
        let Some(seen) = result else { return Ok(()) };
        let Expected { result, first_operand, inputs } = self.due.pop_front().unwrap();
        let AluInputs { reduction, position, operand, .. } = inputs;
        if seen != result {
            return Err(format!(
                "{reduction} at position {position}, from {first_operand:032x} to {operand:032x}: \
                 the ALU gave {seen:032x}, and the model {result:032x}"
            )
            .into());
        }
        self.elements_compared += (FLIT_BITS / reduction.data_type().bits()) as u64;
        Ok(())
    }
}
