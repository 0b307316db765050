//! One module's text. Logic that reaches no output and no part is left out.

use super::printer::Printer;
use super::text::{comment, indented, number, range, sections, with_commas};
use super::wires::Span;
use crate::netlist::{Instance, NetId, Op, Origin, Register, Role, pack};

/// A wider bus is assigned part by part, which reads better and simulates faster.
const WIDEST_CONCATENATION: usize = 256;

/// What an instance needs to know of its module.
pub(super) struct Heading {
    pub name: String,
    pub parameters: Vec<String>,
    pub clock_pins: usize,
}

/// The lines, not yet broken, and the names of the parameters. `parts` has the headings of the earlier
/// definitions.
pub(super) fn print(
    printer: &mut Printer,
    name: &str,
    parts: &[Heading],
) -> (Vec<String>, Vec<String>) {
    let module = printer.module;
    let clock: Vec<Span> = match module.clocked {
        true => ["clk", "rst"].map(|name| printer.wires.declare_as(name.into(), 1)).into(),
        false => Vec::new(),
    };
    let clock_ports =
        clock.iter().map(|&pin| vec![format!("input wire {}", printer.wires.text(pin))]);
    let mut ports = Vec::from_iter(clock_ports);
    let outputs = printer.declare_ports(&mut ports);
    // Lint objects to a wire that hides its module.
    printer.wires.names.unique(name);
    let (parameter_names, parameters): (Vec<_>, Vec<_>) = printer.declare_parameters().unzip();
    let registers = module.registers.iter().filter(|register| printer.usage.is_read[register.q]);
    let registers = Vec::from_iter(registers);
    registers.iter().for_each(|register| printer.declare_register(register));
    module.instances.iter().for_each(|instance| printer.declare_results(instance));
    printer.declare_idling_results();

    // Defining the named values first keeps them in the order of the Rust.
    for value in
        module.nets.iter().filter(|net| net.role == Role::Local).filter_map(|net| net.value)
    {
        if printer.usage.readers[value] > 0 && printer.has_wire(value) {
            printer.wire(value);
        }
    }
    let instances = module.instances.iter();
    let instances = instances.map(|it| printer.instance(it, &parts[it.definition], &clock));
    let instances = sections(Vec::from_iter(instances));
    let clocked = printer.clocked(&registers, &clock);
    let assignments =
        Vec::from_iter(outputs.iter().flat_map(|(port, nets)| printer.drive(*port, nets)));
    let idling = printer.unless_idle();
    let unused = printer.unused();

    let Printer { localparams, declarations, fields, definitions, .. } = printer;
    let [localparams, declarations, fields, definitions] =
        [localparams, declarations, fields, definitions].map(std::mem::take);
    let body = [
        localparams,
        declarations,
        fields,
        definitions,
        idling,
        instances,
        clocked,
        assignments,
        unused,
    ];
    let paragraphs = module.about.into_iter().flat_map(comment);
    let mut lines = vec![format!("// From {}", module.file)];
    lines.extend(paragraphs.flat_map(|paragraph| ["//".to_owned(), paragraph]));
    lines.extend(with_parameters(format!("module {name}"), parameters, "("));
    lines.extend([with_commas(ports), vec![");".into()], indented(sections(body))].concat());
    lines.push("endmodule".into());
    (lines, parameter_names)
}

fn with_parameters(start: String, parameters: Vec<String>, end: &str) -> Vec<String> {
    if parameters.is_empty() {
        return vec![format!("{start} {end}")];
    }
    let list = with_commas(parameters.into_iter().map(|line| vec![line]).collect());
    [vec![format!("{start} #(")], list, vec![format!(") {end}")]].concat()
}

impl<'a> Printer<'a> {
    /// Adds the ports' declarations, and returns the outputs that are plain wires, with their nets.
    fn declare_ports(&mut self, declarations: &mut Vec<Vec<String>>) -> Vec<(Span, Vec<NetId>)> {
        let module = self.module;
        let nets = module.nets.iter().enumerate().filter(|(_, net)| net.role.is_port());
        let (mut outputs, mut last_field) = (Vec::new(), None);
        for (name, elements) in pack(nets.map(|(id, net)| (&net.path, id))) {
            let (first, port) = (&module.nets[elements[0]], self.declare(&name, &elements));
            let idles = self.idling.iter().any(|(idling, _)| idling.outputs.contains(&elements[0]));
            let kind = match first.role {
                Role::Input => "input wire",
                _ if idles => "output reg",
                _ => "output wire",
            };
            // The signals of a bundle share one doc comment.
            let field = first.path.fields().next();
            let is_first = std::mem::replace(&mut last_field, field) != field;
            let mut lines = if is_first { comment(first.doc) } else { Vec::new() };
            lines.push(format!("{kind} {}{name}", range(port.width)));
            declarations.push(lines);
            if first.role == Role::Output {
                self.wires.read(port);
            }
            if first.role == Role::Input || idles {
                self.lay_out(port, &elements);
                continue;
            }
            // An output can be its value's wire, unless it is one element of several: lint takes a
            // vector for one signal, and could see a loop through it.
            if let [value] = self.values(&elements)[..]
                && self.has_wire(value)
                && (!self.is_named(value) || self.holders[&value].path.flat() == name)
            {
                self.nodes.entry(value).or_insert(port);
            }
            outputs.push((port, elements));
        }
        outputs
    }

    /// Each one's name and declaration.
    fn declare_parameters(&mut self) -> impl Iterator<Item = (String, String)> {
        self.module.parameters.iter().map(|parameter| {
            let name = self.wires.names.unique(&parameter.name);
            self.parameters.insert(parameter.origin, name.clone());
            let (range, default) =
                (range(parameter.width), number(&parameter.value, parameter.width));
            (name.clone(), format!("parameter {range}{name} = {default}"))
        })
    }

    fn declare_register(&mut self, register: &Register) {
        let doc = self.say([register.doc]);
        self.declarations.extend(doc);
        let span = self.declare_as("reg", &register.path.flat(), &[register.q]);
        self.lay_out(span, &[register.q]);
    }

    fn declare_results(&mut self, instance: &Instance) {
        for (port, elements) in packed_pins(instance) {
            if self.module.nets[elements[0]].role == Role::PartOutput {
                let span = self.declare_as("wire", &pin_name(instance, &port), &elements);
                self.lay_out(span, &elements);
            }
        }
    }

    fn declare_idling_results(&mut self) {
        let outputs =
            Vec::from_iter(self.idling.iter().flat_map(|(idling, _)| idling.outputs.clone()));
        for net in outputs.into_iter().filter(|&net| self.module.nets[net].role != Role::Output) {
            let span = self.declare_as("reg", &self.module.nets[net].path.flat(), &[net]);
            self.lay_out(span, &[net]);
        }
    }

    fn declare(&mut self, name: &str, elements: &[NetId]) -> Span {
        self.wires.declare(name, self.total_width(elements))
    }

    fn declare_as(&mut self, kind: &str, name: &str, elements: &[NetId]) -> Span {
        let span = self.declare(name, elements);
        self.declarations.push(format!("{kind} {}{};", range(span.width), self.wires.text(span)));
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

    fn values(&self, nets: &[NetId]) -> Vec<usize> {
        nets.iter().filter_map(|&net| self.module.nets[net].value).collect()
    }

    fn drive(&mut self, vector: Span, elements: &[NetId]) -> Vec<String> {
        let values = self.values(elements);
        let runs = if self.nodes.get(&values[0]) == Some(&vector) {
            vec![(self.operation(values[0]), vector.width)]
        } else if vector.width <= WIDEST_CONCATENATION {
            vec![(self.concatenation(&values), vector.width)]
        } else {
            self.runs(&values)
        };
        let (mut lines, mut offset) = (self.comments_on(elements), 0);
        for (text, width) in runs {
            lines.push(format!("assign {} = {text};", self.wires.text(vector.part(offset, width))));
            offset += width;
        }
        lines
    }

    fn instance(&mut self, instance: &Instance, module: &Heading, clock: &[Span]) -> Vec<String> {
        let mut lines = Vec::new();
        let clock =
            clock.iter().zip(instance.clock).take(module.clock_pins).map(|(&own, other)| {
                let text = match other {
                    Some(net) => self.expression(self.module.value(net)),
                    None => self.wires.read(own),
                };
                vec![format!(".{}({text})", self.wires.text(own))]
            });
        let mut pins = Vec::from_iter(clock);
        for (port, elements) in packed_pins(instance) {
            let width = self.total_width(&elements);
            let text = if let Some(first) = self.nets[elements[0]] {
                self.wires.text(first.part(0, width))
            } else if width <= WIDEST_CONCATENATION || elements.len() == 1 {
                self.concatenation(&self.values(&elements))
            } else if let Some(run) = self.single_run(&self.values(&elements)) {
                self.wires.read(run)
            } else if let Some(&bus) = self.buses.get(&self.values(&elements)) {
                self.wires.read(bus)
            } else {
                let bus = self.declare_as("wire", &pin_name(instance, &port), &elements);
                lines.extend(self.drive(bus, &elements));
                self.buses.insert(self.values(&elements), bus);
                self.wires.read(bus)
            };
            pins.push([self.comments_on(&elements), vec![format!(".{port}({text})")]].concat());
        }
        let name = self.wires.names.unique(&instance.name());
        let arguments = module.parameters.iter().zip(&instance.arguments);
        let arguments =
            arguments.map(|(name, it)| format!(".{name}({})", number(&it.value, it.width)));
        lines.extend(self.say([instance.doc]));
        lines.extend(with_parameters(
            module.name.clone(),
            arguments.collect(),
            &format!("{name} ("),
        ));
        [lines, with_commas(pins), vec![");".into()]].concat()
    }

    /// One block for all registers: Icarus takes a time that grows with the square of their number.
    fn clocked(&mut self, registers: &[&'a Register], clock: &[Span]) -> Vec<String> {
        if registers.is_empty() {
            return Vec::new();
        }
        let updates =
            Vec::from_iter(registers.iter().map(|register| self.update(register, clock[1])));
        let start = format!("always @(posedge {}) begin", self.wires.read(clock[0]));
        [vec![start], indented(sections(updates)), vec!["end".into()]].concat()
    }

    fn update(&mut self, register: &'a Register, rst: Span) -> Vec<String> {
        let (graph, span) = (&self.module.graph, self.net(register.q));
        let name = self.wires.text(span);
        let mut arms = Vec::new();
        if let Some(reset) = &register.reset {
            let origin = Origin::Reset(register.q);
            let value = self.constant(origin, reset.name.as_deref(), &reset.value, span.width);
            arms.push(format!("if ({}) {name} <= {value};", self.wires.read(rst)));
        }
        let mut rest = self.values(&[register.d])[0];
        while let (&Op::Mux(condition, then, otherwise), false) =
            (graph.op(rest), self.has_wire(rest))
        {
            let (condition, then) = (self.expression(condition), self.expression(then));
            arms.push(self.marked(rest, format!("if ({condition}) {name} <= {then};")));
            rest = otherwise;
        }
        if arms.is_empty() || *graph.op(rest) != Op::Net(register.q) {
            arms.push(format!("{name} <= {};", self.expression(rest)));
        }
        arms[1..].iter_mut().for_each(|arm| arm.insert_str(0, "else "));
        [self.comments_on(&[register.d]), arms].concat()
    }

    /// An `always` block for each group of outputs that can idle.
    fn unless_idle(&mut self) -> Vec<String> {
        // A branch of one block may define a term of another, so all come before any is put together.
        let branches = Vec::from_iter((0..self.idling.len()).map(|at| self.branches(at)));
        let blocks = std::mem::take(&mut self.idling).into_iter().zip(branches);
        let blocks = blocks.map(|((idling, terms), (condition, mut branches))| {
            let (spans, steps): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
            let mut lines = Vec::new();
            if !spans.is_empty() {
                // Or they would be latches.
                let names = Vec::from_iter(spans.iter().map(|&span| self.wires.text(span)));
                let width: usize = spans.iter().map(|span| span.width).sum();
                lines.push(match &names[..] {
                    [only] => format!("{only} = {width}'d0;"),
                    _ => format!("{{{}}} = {width}'d0;", names.join(", ")),
                });
            }
            branches[usize::from(!idling.is_busy_if)].splice(..0, steps.concat());
            let [then, otherwise] = branches.map(indented);
            lines.push(format!("if ({condition}) begin"));
            lines.extend(
                [then, vec!["end else begin".into()], otherwise, vec!["end".into()]].concat(),
            );
            [vec!["always @* begin".into()], indented(lines), vec!["end".into()]].concat()
        });
        sections(Vec::from_iter(blocks))
    }

    /// The condition, and the assignments of both branches.
    fn branches(&mut self, at: usize) -> (String, [Vec<String>; 2]) {
        let (outputs, condition) = (self.idling[at].0.outputs.clone(), self.idling[at].0.condition);
        let mut branches = [self.comments_on(&outputs), Vec::new()];
        for net in outputs {
            let &Op::Mux(_, then, otherwise) = self.module.graph.op(self.values(&[net])[0]) else {
                unreachable!("the condition decides every output")
            };
            let span = self.net(net);
            for (branch, value) in branches.iter_mut().zip([then, otherwise]) {
                let value = self.expression(value);
                branch.push(format!("{} = {value};", self.wires.text(span)));
            }
        }
        (self.expression(condition), branches)
    }

    /// Lists the bits that nothing reads, so that lint needs no waiver and can still find others.
    fn unused(&mut self) -> Vec<String> {
        let unread = self.wires.unread();
        let name = self.wires.names.unique("unused");
        let line = format!("wire {name} = &{{1'b0, {}}};", unread.join(", "));
        Vec::from_iter((!unread.is_empty()).then_some(line))
    }
}

fn packed_pins(instance: &Instance) -> Vec<(String, Vec<NetId>)> {
    pack(instance.pins.iter().map(|(path, net)| (path, *net)))
}

fn pin_name(instance: &Instance, port: &str) -> String {
    format!("{}_{port}", instance.path.flat())
}
