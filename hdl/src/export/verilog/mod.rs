//! Prints a module as Verilog-2005. Logic that reaches no output and no part is left out.

mod expression;
mod idle;
mod names;
mod wires;

pub(super) use names::{Names, is_keyword, is_reserved};

use std::collections::HashMap;

use self::idle::Idling;
use self::wires::{Span, Wires};
use crate::netlist::{
    Definition, Instance, Module, Net, NetId, NodeId, Op, Register, Role, Usage, pack,
};

const COLUMNS: usize = 100;

/// A wider bus is assigned part by part, which reads better and simulates faster.
const WIDEST_CONCATENATION: usize = 256;

/// The range in the declaration of a vector, with a space after it; nothing for one bit.
pub(crate) fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

struct Printer<'a> {
    module: &'a Module,
    /// How many times each node is used.
    readers: Vec<usize>,
    /// For each node that is a signal's value, the first such signal. A local one comes before others.
    holders: HashMap<NodeId, &'a Net>,
    wires: Wires,
    /// Where the bits are of each net that the block does not drive.
    nets: Vec<Option<Span>>,
    /// The same for each node that has been given a wire.
    nodes: HashMap<NodeId, Span>,
    /// The signal being printed, after which its terms are named.
    subject: String,
    /// Registers and the outputs of parts.
    declarations: Vec<String>,
    /// Wires with their values, each after those that it reads.
    definitions: Vec<String>,
    idling: Option<Idling>,
}

pub(super) fn print(
    module: &Module,
    name: &str,
    definitions: &[Definition],
    names: &[String],
) -> String {
    let Usage { readers, is_read } = Usage::of(module);
    let with_role = |role| module.nets.iter().filter(move |net| net.role == role);
    let holders = with_role(Role::Local).chain(with_role(Role::PartInput)).rev();
    let mut printer = Printer {
        module,
        idling: Idling::of(module, &readers),
        readers,
        holders: holders.filter_map(|net| Some((net.value?, net))).collect(),
        wires: Wires::default(),
        nets: vec![None; module.nets.len()],
        nodes: HashMap::new(),
        subject: String::new(),
        declarations: Vec::new(),
        definitions: Vec::new(),
    };
    let clock: Vec<Span> = match module.clocked {
        true => ["clk", "rst"].map(|name| printer.wires.declare_as(name.into(), 1)).into(),
        false => Vec::new(),
    };
    let mut ports: Vec<_> =
        clock.iter().map(|&pin| format!("input wire {}", printer.wires.text(pin))).collect();
    let outputs = printer.declare_ports(&mut ports);
    let registers: Vec<_> =
        module.registers.iter().filter(|register| is_read[register.q]).collect();
    registers.iter().for_each(|register| printer.declare_register(register));
    module.instances.iter().for_each(|instance| printer.declare_results(instance));

    // Defining the named signals first keeps them in the order of the Rust fields.
    for value in with_role(Role::Local).filter_map(|net| net.value) {
        if printer.readers[value] > 0 && printer.has_wire(value) {
            printer.wire(value);
        }
    }
    let mut body: Vec<Vec<String>> = Vec::new();
    for instance in &module.instances {
        let clock = &clock[..definitions[instance.definition].clock_pins()];
        body.push(printer.instance(instance, &names[instance.definition], clock));
    }
    body.extend(registers.iter().map(|register| printer.register(register, &clock)));
    body.push(match printer.idling {
        Some(_) => printer.drive_unless_idle(&outputs),
        None => outputs.iter().flat_map(|(port, nets)| printer.drive(*port, nets)).collect(),
    });
    body.push(printer.unused());

    let sections = [printer.declarations, printer.definitions].into_iter().chain(body);
    let sections: Vec<String> =
        sections.filter(|lines| !lines.is_empty()).map(|lines| indent(&lines)).collect();
    let about: String = module.about.lines().map(|line| format!("//{line}\n")).collect();
    format!(
        "{about}module {name} (\n{});\n{}endmodule\n",
        indent(&with_commas(ports)),
        sections.join("\n")
    )
}

impl Printer<'_> {
    /// Adds the ports' declarations, and returns the outputs with their nets.
    fn declare_ports(&mut self, declarations: &mut Vec<String>) -> Vec<(Span, Vec<NetId>)> {
        let nets = self.module.nets.iter().enumerate().filter(|(_, net)| net.role.is_port());
        let mut outputs = Vec::new();
        for (name, elements) in pack(nets.map(|(id, net)| (&net.path, id))) {
            let port = self.wires.declare(&name, self.total_width(&elements));
            let is_input = self.module.nets[elements[0]].role == Role::Input;
            let kind = match (is_input, &self.idling) {
                (true, _) => "input wire",
                (false, None) => "output wire",
                (false, Some(_)) => "output reg",
            };
            declarations.push(format!("{kind} {}{name}", range(port.width)));
            if is_input {
                self.lay_out(port, &elements);
                continue;
            }
            // An output can be its value's wire, unless it is one element of several: lint takes a
            // vector for one signal, and could see a loop through it.
            if let [value] = self.values(&elements)[..]
                && self.has_wire(value)
                && !self.holders.get(&value).is_some_and(|net| net.role == Role::Local)
            {
                self.nodes.entry(value).or_insert(port);
            }
            self.wires.read(port);
            outputs.push((port, elements));
        }
        outputs
    }

    fn declare_register(&mut self, register: &Register) {
        let span = self.wires.declare(&register.path.flat(), self.module.nets[register.q].width);
        self.declarations.push(format!("reg {}{};", range(span.width), self.wires.text(span)));
        self.nets[register.q] = Some(span);
    }

    fn declare_results(&mut self, instance: &Instance) {
        for (port, elements) in packed_pins(instance) {
            if self.module.nets[elements[0]].role == Role::PartOutput {
                let span = self.declare_bus(instance, &port, &elements);
                self.lay_out(span, &elements);
            }
        }
    }

    fn declare_bus(&mut self, instance: &Instance, port: &str, elements: &[NetId]) -> Span {
        let span = self
            .wires
            .declare(&format!("{}_{port}", instance.path.flat()), self.total_width(elements));
        self.declarations.push(format!("wire {}{};", range(span.width), self.wires.text(span)));
        span
    }

    fn total_width(&self, elements: &[NetId]) -> usize {
        elements.iter().map(|&net| self.module.nets[net].width).sum()
    }

    fn lay_out(&mut self, vector: Span, elements: &[NetId]) {
        let mut offset = 0;
        for &net in elements {
            let width = self.module.nets[net].width;
            self.nets[net] = Some(vector.part(offset, width));
            offset += width;
        }
    }

    fn values(&self, nets: &[NetId]) -> Vec<NodeId> {
        nets.iter().filter_map(|&net| self.module.nets[net].value).collect()
    }

    fn drive(&mut self, vector: Span, elements: &[NetId]) -> Vec<String> {
        self.subject = self.wires.text(vector);
        let values = self.values(elements);
        if self.nodes.get(&values[0]) == Some(&vector) {
            return vec![format!(
                "assign {} = {};",
                self.wires.text(vector),
                self.operation(values[0])
            )];
        }
        if vector.width <= WIDEST_CONCATENATION {
            return vec![format!(
                "assign {} = {};",
                self.wires.text(vector),
                self.concatenation(&values)
            )];
        }
        let mut offset = 0;
        let assignments = self.runs(&values).into_iter().map(|(text, width)| {
            offset += width;
            format!("assign {} = {text};", self.wires.text(vector.part(offset - width, width)))
        });
        assignments.collect()
    }

    fn instance(&mut self, instance: &Instance, module: &str, clock: &[Span]) -> Vec<String> {
        let mut lines = Vec::new();
        let mut pins: Vec<_> =
            clock.iter().map(|&pin| format!("    .{0}({0})", self.wires.read(pin))).collect();
        for (port, elements) in packed_pins(instance) {
            self.subject = format!("{}_{port}", instance.path.flat());
            let width = self.total_width(&elements);
            let text = if self.module.nets[elements[0]].role == Role::PartOutput {
                let first = self.net(elements[0]);
                self.wires.text(first.part(0, width))
            } else if width <= WIDEST_CONCATENATION || elements.len() == 1 {
                self.concatenation(&self.values(&elements))
            } else if let Some(run) = self.single_run(&self.values(&elements)) {
                self.wires.read(run)
            } else {
                let bus = self.declare_bus(instance, &port, &elements);
                lines.extend(self.drive(bus, &elements));
                self.wires.read(bus)
            };
            pins.push(format!("    .{port}({text})"));
        }
        let name = self.wires.names.unique(&format!("u_{}", instance.path.flat()));
        lines.push(format!("{module} {name} ("));
        lines.extend(with_commas(pins));
        lines.push(");".into());
        lines
    }

    fn register(&mut self, register: &Register, clock: &[Span]) -> Vec<String> {
        let graph = &self.module.graph;
        let span = self.net(register.q);
        let name = self.wires.text(span);
        self.subject.clone_from(&name);
        let holds = |node| *graph.op(node) == Op::Net(register.q);

        let mut arms = Vec::new();
        if let Some(value) = &register.reset {
            let value = expression::constant(value, span.width);
            arms.push(format!("if ({}) {name} <= {value};", self.wires.read(clock[1])));
        }
        let mut rest = self.values(&[register.d])[0];
        while let (&Op::Mux(condition, then, otherwise), false) =
            (graph.op(rest), self.has_wire(rest))
        {
            arms.push(format!(
                "if ({}) {name} <= {};",
                self.expression(condition),
                self.expression(then)
            ));
            rest = otherwise;
        }
        if arms.is_empty() || !holds(rest) {
            arms.push(format!("{name} <= {};", self.expression(rest)));
        }
        let mut lines = vec![format!("always @(posedge {})", self.wires.read(clock[0]))];
        let otherwise = |at| if at == 0 { "" } else { "else " };
        lines
            .extend(arms.iter().enumerate().map(|(at, arm)| format!("    {}{arm}", otherwise(at))));
        lines
    }

    /// Lists the bits that nothing reads, so that lint needs no waiver and can still find others.
    fn unused(&mut self) -> Vec<String> {
        let unread = self.wires.unread();
        if unread.is_empty() {
            return Vec::new();
        }
        vec![format!(
            "wire {} = &{{1'b0, {}}};",
            self.wires.names.unique("unused"),
            unread.join(", ")
        )]
    }
}

fn packed_pins(instance: &Instance) -> Vec<(String, Vec<NetId>)> {
    pack(instance.pins.iter().map(|(path, net)| (path, *net)))
}

fn with_commas(mut lines: Vec<String>) -> Vec<String> {
    lines.iter_mut().rev().skip(1).for_each(|line| line.push(','));
    lines
}

fn indent(lines: &[String]) -> String {
    let wrap = |line: &String| {
        let text = line.trim_start();
        let first = " ".repeat(4 + line.len() - text.len());
        let further = format!("{first}    ");
        let options = textwrap::Options::new(COLUMNS)
            .initial_indent(&first)
            .subsequent_indent(&further)
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(false);
        textwrap::fill(text, options) + "\n"
    };
    lines.iter().map(wrap).collect()
}
