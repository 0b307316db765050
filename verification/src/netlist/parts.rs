//! Instances of modules and macros, opened or boxed.

use indexmap::IndexMap;

use super::draft::{Draft, inout_or};
use super::{Cell, Direction, Module, Obstacle};

impl<'a> Draft<'a> {
    pub fn add_part(
        &mut self,
        scope: usize,
        path: String,
        cell: &Cell,
        part: &'a Module,
    ) -> Result<(), Obstacle> {
        if self.boxes.contains_key(&path) {
            let pins = part.ports.iter().map(|(name, port)| match port.direction {
                Direction::Output => (&**name, Direction::Output),
                _ => (&**name, Direction::Input),
            });
            return self.add_macro(scope, &path, cell, &pins.collect());
        }
        let probed = match cell.attributes.get("probes") {
            Some(target) => format!("{}{target}.", self.scopes[scope].probed),
            None => self.scopes[scope].probed.clone(),
        };
        let inner = self.instantiate(part, format!("{path}."), probed)?;
        self.check_pins(cell, |pin| part.ports.contains_key(pin))?;
        for (name, port) in &part.ports {
            let (outside, inside) = ((scope, cell.bits(name)), (inner, &port.bits[..]));
            let (from, to) = match port.direction {
                Direction::Output => (inside, outside),
                _ => (outside, inside),
            };
            let value = self.read(from.0, from.1, cell.source())?;
            self.drive(to.0, to.1, &value).map_err(|it| inout_or(it, port.direction, name))?;
        }
        Ok(())
    }

    pub fn add_macro(
        &mut self,
        scope: usize,
        path: &str,
        cell: &Cell,
        pins: &IndexMap<&str, Direction>,
    ) -> Result<(), Obstacle> {
        let written = || self.view.netlist.written_name(&cell.kind).to_owned();
        let label = self.boxes.get(path).ok_or_else(|| Obstacle::NoBody(written()))?;
        self.check_pins(cell, |pin| pins.contains_key(pin))?;
        for (&pin, &direction) in pins {
            let (name, bits) = (format!("{label}.{pin}"), cell.bits(pin));
            match direction {
                Direction::Input => self.expose_output(scope, name, bits)?,
                Direction::Output => {
                    self.circuit.boxed_inputs.push(name.clone());
                    self.expose_input(scope, name, bits)?;
                }
                Direction::Inout if bits.is_empty() => {}
                Direction::Inout => {
                    return Err(self.refuse(&format!("the inout pin `{name}`"), cell.source()));
                }
            }
        }
        Ok(())
    }

    /// A supply may be connected without being declared.
    pub fn check_pins(&self, cell: &Cell, exists: impl Fn(&str) -> bool) -> Result<(), Obstacle> {
        let mut pins = cell.connections.keys();
        let what = match pins.find(|pin| !exists(pin) && super::supply_level(pin).is_none()) {
            Some(pin) if pin.starts_with('$') => format!("connecting `{}` by position", cell.kind),
            Some(pin) => format!("a pin `{pin}` that `{}` does not have,", cell.kind),
            None => return Ok(()),
        };
        Err(self.refuse(&what, cell.source()))
    }
}
