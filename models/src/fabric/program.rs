//! The steps that take a fabric from one state to the next, and how they are carried out.

use flitforge_spec::registers::{self, OFFSET, RegisterBus, Scope, WINDOW};
use serde::Serialize;

use super::{FabricError, Result, refuse};

/// How often a wait reads its register. A drain may take a whole `GROUP_TIMEOUT`.
const MOST_POLLS: u32 = 1 << 22;

/// What a [`Program`] runs on.
pub trait Hardware {
    /// The management port of a switch. Its accesses must be secure.
    fn bus(&mut self, switch: usize) -> impl RegisterBus;

    /// Writes an entry to the page-table memory of every switch.
    fn store(&mut self, address: u64, entry: u64);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(super) enum Step {
    /// Stops unless the bits of `mask` read as `value`.
    Expect { switch: usize, address: u32, mask: u32, value: u32 },
    /// Reads until they do.
    Wait { switch: usize, address: u32, mask: u32, value: u32 },
    /// Writes `value` to `count` registers in a row.
    Write { switch: usize, address: u32, count: u32, value: u32 },
    /// Writes a page-table entry.
    Store { address: u64, value: u64 },
}

/// The register accesses and page-table writes for one [`Change`](super::Change), in order.
///
/// It first makes sure that each switch is the planned chip and is not locked, and writes nothing
/// otherwise. If it stops later, it can be run again from the start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[must_use = "the switches change only when it is run"]
pub struct Program {
    pub(super) steps: Vec<Step>,
}

impl Program {
    /// Carries out every step.
    pub fn run(&self, hardware: &mut impl Hardware) -> Result<()> {
        self.steps.iter().try_for_each(|step| step.run(hardware))
    }

    /// How many registers it writes.
    pub fn writes(&self) -> usize {
        let writes = |step: &Step| if let Step::Write { count, .. } = step { *count } else { 0 };
        self.steps.iter().map(|step| writes(step) as usize).sum()
    }

    pub(super) fn write(&mut self, switch: usize, address: u32, value: u32) {
        if let Some(Step::Write { switch: before, address: first, count, value: same }) =
            self.steps.last_mut()
            && (*before, *first + 4 * *count, *same) == (switch, address, value)
        {
            *count += 1;
        } else {
            self.steps.push(Step::Write { switch, address, count: 1, value });
        }
    }
}

impl Step {
    fn run(self, hardware: &mut impl Hardware) -> Result<()> {
        let failed = |switch| move |error| FabricError::new(error).at(format!("switch{switch}"));
        match self {
            Self::Store { address, value } => hardware.store(address, value),
            Self::Write { switch, address, count, value } => {
                let mut bus = hardware.bus(switch);
                for index in 0..count {
                    bus.write(address + 4 * index, value).map_err(failed(switch))?;
                }
            }
            Self::Expect { switch, address, mask, value }
            | Self::Wait { switch, address, mask, value } => {
                let polls = if matches!(self, Self::Wait { .. }) { MOST_POLLS } else { 1 };
                let (mut bus, mut read) = (hardware.bus(switch), 0);
                for _ in 0..polls {
                    read = bus.read(address).map_err(failed(switch))?;
                    if read & mask == value {
                        return Ok(());
                    }
                }
                refuse!("{}", mismatch(switch, address, mask, [value, read]));
            }
        }
        Ok(())
    }
}

/// Names the field of a register that is not as the plan needs it.
fn mismatch(switch: usize, address: u32, mask: u32, values: [u32; 2]) -> String {
    let port = WINDOW.get(address.into()).checked_sub(registers::FIRST_PORT_WINDOW);
    let scope = if port.is_some() { Scope::Port } else { Scope::Chip };
    let offset = OFFSET.get(address.into()) as u32;
    let register = registers::ALL.iter().find(|it| (it.scope, it.offset) == (scope, offset));
    let register = register.expect("a program reads only plain registers");
    let wrong = u128::from((values[0] ^ values[1]) & mask);
    let field = register.fields.iter().find(|field| field.mask() & wrong != 0);
    let field = field.unwrap_or(&registers::fields::VALUE);
    let [wanted, read] = values.map(|value| field.get(value.into()));
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    let name = format!("{}.{}", register.name, field.name).replace(".value", "");
    format!("switch{switch}{port}: {name} is {read}, and the plan needs {wanted}")
}
