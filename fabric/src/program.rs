//! The steps that take a fabric from one state to the next, and how they are carried out.

use std::io;
use std::ops::Range;

use flitforge_spec::registers::{self, OFFSET, RegisterBus, Scope, WINDOW};
use serde::Serialize;

use super::{FabricError, Result, refuse};

/// A wait may read its register this often for each cycle of the topology's `timeout`, or of the
/// default one if that is longer. A drain can meet a stall and a group's time-out in turn.
const POLLS_PER_CYCLE: u64 = 4;
const DEFAULT_TIMEOUT: u32 = 1 << 20;

/// What a [`Program`] runs on.
pub trait Hardware {
    /// The management port of a switch. Its accesses must be secure.
    fn bus(&mut self, switch: usize) -> impl RegisterBus;

    /// Writes an entry to the page-table memory of every switch.
    fn store(&mut self, address: u64, entry: u64);

    /// Fills these physical addresses of a GPU with zeros, as far as it has them, and returns once
    /// that is done. The GPU must also have dropped all that it had still to send for an earlier job.
    ///
    /// An error stops the program, with the new job's ports still closed.
    fn clear(&mut self, gpu: usize, memory: Range<u64>) -> io::Result<()>;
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
    /// Fills a part of a GPU's memory with zeros.
    Clear { gpu: usize, address: u64, bytes: u64 },
    /// Passes over the next `count` steps if the bits of `mask` read as `value`.
    Skip { switch: usize, address: u32, mask: u32, value: u32, count: u32 },
}

/// The register accesses and the writes to memory for one [`Change`](super::Change), in order.
///
/// It first makes sure that each switch is the planned chip and is as the last program left it, and
/// writes nothing otherwise. If it stops later, it can be run again from the start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
#[must_use = "the switches change only when it is run"]
pub struct Program {
    pub(super) steps: Vec<Step>,
    #[serde(skip)]
    pub(super) timeout: u32,
}

impl Program {
    /// Carries out every step.
    pub fn run(&self, hardware: &mut impl Hardware) -> Result<()> {
        let polls = POLLS_PER_CYCLE * u64::from(self.timeout.max(DEFAULT_TIMEOUT));
        let mut next = 0;
        while let Some(step) = self.steps.get(next) {
            next += 1 + step.run(hardware, polls)?;
        }
        Ok(())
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
    /// Returns how many steps to pass over.
    fn run(self, hardware: &mut impl Hardware, polls: u64) -> Result<usize> {
        let failed = |switch| move |error| FabricError::new(error).at(format!("switch{switch}"));
        match self {
            Self::Store { address, value } => hardware.store(address, value),
            Self::Clear { gpu, address, bytes } => {
                if let Err(error) = hardware.clear(gpu, address..address + bytes) {
                    refuse!("gpu{gpu}: its memory was not cleared: {error}");
                }
            }
            Self::Skip { switch, address, mask, value, count } => {
                let read = hardware.bus(switch).read(address).map_err(failed(switch))?;
                return Ok(if read & mask == value { count as usize } else { 0 });
            }
            Self::Write { switch, address, count, value } => {
                let mut bus = hardware.bus(switch);
                for index in 0..count {
                    bus.write(address + 4 * index, value).map_err(failed(switch))?;
                }
            }
            Self::Expect { switch, address, mask, value }
            | Self::Wait { switch, address, mask, value } => {
                let polls = if matches!(self, Self::Wait { .. }) { polls } else { 1 };
                let (mut bus, mut read) = (hardware.bus(switch), 0);
                for _ in 0..polls {
                    read = bus.read(address).map_err(failed(switch))?;
                    if read & mask == value {
                        return Ok(0);
                    }
                }
                refuse!("{}", mismatch(switch, address, mask, [value, read]));
            }
        }
        Ok(0)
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
    let cause = match *register == registers::HASH_SEED_LOW {
        true => ": the switch has been reset, or has missed an earlier stage",
        false => "",
    };
    format!("switch{switch}{port}: {name} is {read}, and the plan needs {wanted}{cause}")
}
