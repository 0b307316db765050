//! The proof that a module keeps to the contract of a RAM.
//!
//! The contract watches one address, which is any. So the proof needs only one word of each memory.

use super::Method;
use super::comparison::Comparison;
use super::contract::Shape;
use super::outcome::{Outcome, Proof};
use super::pairing::Pair;
use super::runs::{Finding, PowerUp, Runs};
use crate::Error;
use crate::netlist::{Boxes, Obstacle, Register, Semantics, TRACKED, Tracking, View};

impl Comparison<'_> {
    pub fn compare_rams(&self, pair: &Pair, shape: Shape) -> Result<Outcome, Error> {
        for side in [1, 0] {
            match self.keeps_contract(self.views[side], &pair[side], shape)? {
                Outcome::Proved(_) => {}
                _ if side == 0 => {
                    return Ok(Outcome::Undecided(
                        "the gold RAM does not keep the contract of the RAMs".into(),
                    ));
                }
                outcome => return Ok(outcome),
            }
        }
        Ok(Outcome::Proved(Proof::exact(Method::Contract)))
    }

    /// Only the last try has all words, so only its counterexample is real.
    fn keeps_contract(&self, view: View, module: &str, shape: Shape) -> Result<Outcome, Error> {
        let address_bits = shape.address_bits();
        let tries = [Some(false), Some(true), None]
            .map(|it| it.map(|is_interleaved| Tracking { address_bits, is_interleaved }));
        let mut outcome = Outcome::OutOfReach(String::new());
        for tracking in tries {
            let view = View { semantics: Semantics { tracking, ..view.semantics }, ..view };
            let mut circuit =
                match view.circuit(module, &Boxes::default(), 3 * self.most_gates, self.deadline) {
                    Ok(circuit) => circuit,
                    Err(limit @ (Obstacle::TooLarge | Obstacle::TimeOut)) => {
                        return Ok(Outcome::OutOfReach(limit.to_string()));
                    }
                    Err(obstacle) => return Ok(Outcome::Undecided(obstacle.to_string())),
                };
            let held = Register::held(&mut circuit.gates, TRACKED, address_bits);
            let missing = held.into_iter().filter(|new| {
                circuit.registers.iter().all(|it| it.names.first() != new.names.first())
            });
            circuit.registers.extend(Vec::from_iter(missing));

            let deadline = self
                .deadline
                .within(self.deadline.remaining() / if tracking.is_some() { 3 } else { 1 });
            let (abc, circuits) = (self.abc, &[shape.contract(), circuit]);
            let power_up = PowerUp::Watching;
            let runs = Runs {
                abc,
                circuits,
                reset: None,
                counts_reset_cycle: true,
                power_up,
                refuses_vacuity: false,
                is_agreed: false,
                deadline,
            };
            outcome = match runs.compare()? {
                Finding::Equal(_) => return Ok(Outcome::Proved(Proof::exact(Method::Contract))),
                Finding::Different(example) => Outcome::Differs { example, has_boxes: false },
                Finding::OutOfReach(reason) | Finding::Undecided(reason) => {
                    Outcome::OutOfReach(reason)
                }
            };
        }
        Ok(outcome)
    }
}
