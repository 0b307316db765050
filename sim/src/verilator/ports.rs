//! Matches the expected ports with those of the Verilated top module.

use std::ops::Range;

use flitforge_hdl::{Port, PortDirection};

use crate::SimError;

/// The expected ports, and where their values lie in the words that the shim reads and writes.
#[derive(Debug)]
pub(super) struct Interface {
    pub ports: Vec<Port>,
    pub places: Vec<Range<usize>>,
    clocked: bool,
}

/// A port as Verilator's header declares it.
struct Declared<'a> {
    member: &'a str,
    name: String,
    shape: String,
}

impl Interface {
    pub fn new(ports: &[Port], clocked: bool) -> Self {
        let places = ports.iter().scan(0, |end, port| {
            let start = *end;
            *end += port.width.div_ceil(32);
            Some(start..*end)
        });
        Self { ports: ports.to_vec(), places: places.collect(), clocked }
    }

    pub fn words(&self) -> usize {
        self.places.last().map_or(0, |place| place.end)
    }

    /// All that [`bind`](Self::bind) depends on, besides the Verilog.
    pub fn fingerprint(&self) -> String {
        self.glue(|name| name)
    }

    /// The text of `ports.inc`, if the model's `header` has exactly the expected ports.
    pub fn bind(&self, top: &str, header: &str) -> Result<String, SimError> {
        let declared = declared_ports(header);
        let find = |name: &str| declared.iter().find(|port| port.name == name);
        let expected = self.expected_shapes();

        let wrong = expected.iter().filter_map(|(name, wanted)| match find(name) {
            None => Some(format!("`{name}` ({wanted}) is missing")),
            Some(found) if found.shape == *wanted => None,
            Some(found) => Some(format!("`{name}` is {}, not {wanted}", found.shape)),
        });
        let extra = (declared.iter())
            .filter(|found| expected.iter().all(|(name, _)| *name != found.name))
            .map(|found| format!("`{}` ({}) is not expected", found.name, found.shape));
        let differences: Vec<_> = wrong.chain(extra).collect();
        if !differences.is_empty() {
            return Err(SimError::WrongPorts { top: top.to_owned(), differences });
        }
        Ok(self.glue(|name| find(name).map_or(name, |port| port.member)))
    }

    fn expected_shapes(&self) -> Vec<(&str, String)> {
        let clock = ["clk", "rst"].map(|name| (name, shape("input", 1)));
        let ports = self.ports.iter().map(|port| match port.direction {
            PortDirection::Input => (&*port.name, shape("input", port.width)),
            PortDirection::Output => (&*port.name, shape("output", port.width)),
        });
        clock.into_iter().filter(|_| self.clocked).chain(ports).collect()
    }

    fn glue<'a>(&'a self, member_of: impl Fn(&'a str) -> &'a str) -> String {
        let calls = |direction, function| -> String {
            let ports = self.ports.iter().zip(&self.places);
            let call = |(port, place): (&'a Port, &Range<usize>)| {
                let (member, offset, width) = (member_of(&port.name), place.start, port.width);
                format!("    {function}(top.{member}, words + {offset}, {width});\n")
            };
            ports.filter(|(port, _)| port.direction == direction).map(call).collect()
        };
        format!(
            "#define CLOCKED {}\n\
             void drive_inputs(Vtop& top, const uint32_t* words) {{\n{}}}\n\
             void sample_outputs(Vtop& top, uint32_t* words) {{\n{}}}\n",
            u8::from(self.clocked),
            calls(PortDirection::Input, "drive"),
            calls(PortDirection::Output, "sample"),
        )
    }
}

fn shape(kind: &str, width: usize) -> String {
    format!("{kind} of width {width}")
}

fn declared_ports(header: &str) -> Vec<Declared<'_>> {
    let lines = header.lines().map(str::trim).skip_while(|&line| line != "// PORTS");
    let lines = lines.take_while(|&line| line != "// CELLS");
    let declarations = lines.filter(|line| !line.starts_with("//"));
    let ports = declarations.filter_map(|line| {
        let (kind, rest) = line.split_once('&')?;
        let member = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let shape = vector_shape(kind, rest).unwrap_or_else(|| "not a plain vector".into());
        Some(Declared { member, name: verilog_name(member), shape })
    });
    ports.collect()
}

/// Reads the two halves of a line such as `VL_INW(&data,99,0,4);`.
fn vector_shape(kind: &str, rest: &str) -> Option<String> {
    let kind = match kind.strip_suffix('(')?.trim_end_matches(|c: char| c.is_numeric() || c == 'W')
    {
        "VL_IN" => "input",
        "VL_OUT" => "output",
        "VL_INOUT" => "inout",
        _ => return None,
    };
    let mut bounds = rest.split([',', ')']).skip(1).map(|bound| bound.parse::<isize>().ok());
    Some(shape(kind, bounds.next()??.abs_diff(bounds.next()??) + 1))
}

/// Undoes Verilator's escapes of C++ keywords and of double underscores.
fn verilog_name(member: &str) -> String {
    member.trim_start_matches("__SYM__").replace("__05F", "_")
}
