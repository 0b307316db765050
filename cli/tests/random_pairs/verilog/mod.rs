//! Writes a design as Verilog.

mod driver;
mod logic;
mod printer;

pub use self::printer::Dialect;
use self::printer::Printer;
use crate::tree::{Design, Driver, FIRST_DATA_INPUT, Id, Signal};

#[derive(Clone)]
pub struct Verilog {
    pub text: String,
    pub state: Vec<Variable>,
}

/// Something that a simulator remembers.
#[derive(Clone)]
pub struct Variable {
    /// From the top module.
    pub path: String,
    /// A symbol for each bit, `x` if it has no initial value.
    pub initial: String,
    pub storage: Storage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Clocked,
    Latched,
    /// No register in hardware, so it starts as X on the gate side too.
    Stale,
}

impl Variable {
    fn new(path: String, width: u32, initial: Option<u32>, storage: Storage) -> Self {
        let width = width as usize;
        let initial = initial.map_or("x".repeat(width), |value| format!("{value:0width$b}"));
        Self { path, initial, storage }
    }
}

/// Text that is written into one module, and the state that it declares.
#[derive(Default)]
struct Body {
    lines: Vec<String>,
    state: Vec<Variable>,
}

impl Body {
    fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn register(&mut self, declaration: &str, variable: Variable) {
        let Variable { path, initial, .. } = &variable;
        let value = format!(" = {}'b{initial}", initial.len());
        let value = if initial.contains('x') { "" } else { &value };
        self.line(format!("reg {declaration}{path}{value};"));
        self.state.push(variable);
    }

    fn module(&self, name: &str, ports: &[String]) -> String {
        let body = logic::indent(&self.lines.join("\n"));
        format!("module {name}({});\n{body}\nendmodule\n", ports.join(", "))
    }
}

/// The top module is `top`, after the prefix that every module's name gets.
pub fn write(design: &Design, inputs: &[Id], dialect: Dialect, prefix: &str) -> Verilog {
    let printer = Printer { design, dialect };
    let (mut text, mut top) = (String::new(), Body::default());
    let mut ports: Vec<_> = inputs.iter().map(|&id| printer.port("input", id)).collect();
    let mut logic = Vec::new();
    for (id, signal) in design.signals.iter().enumerate() {
        let name = &signal.name;
        match signal.driver {
            Driver::Input => continue,
            Driver::Output(_) => ports.push(printer.port("output", id)),
            _ if signal.in_submodule => top.line(format!("wire {}{name};", signal.shape())),
            _ => printer.declare(signal, &mut top),
        }
        let controls = printer.controls(signal, &mut top, &mut logic);
        if signal.in_submodule {
            let module = format!("{prefix}{name}_part");
            let (definition, instance) = printer.submodule(id, &module, &controls, &mut top.state);
            text += &definition;
            logic.push(instance);
        } else {
            logic.extend(printer.drive(signal));
        }
    }
    top.lines.extend(logic);
    text += &top.module(&format!("{prefix}top"), &ports);
    Verilog { text, state: top.state }
}

impl Printer<'_> {
    /// The definition and the instance of a module that holds one signal's driver.
    fn submodule(
        &self,
        id: Id,
        module: &str,
        controls: &[String],
        state: &mut Vec<Variable>,
    ) -> (String, String) {
        let signal @ Signal { name, .. } = &self.design.signals[id];
        let mut part = Body::default();
        self.declare(signal, &mut part);
        part.lines.extend(self.drive(signal));
        part.line(format!("assign result = {name};"));

        let (mut ports, mut pins) = (Vec::new(), Vec::new());
        for read in signal.driver.reads().into_iter().filter(|&read| read != id) {
            ports.push(self.port("input", read));
            pins.push(format!(".{0}({0})", self.name(read)));
        }
        ports.extend(controls.iter().map(|control| format!("input {control}")));
        pins.extend(controls.iter().map(|control| format!(".{control}({control})")));
        ports.push(format!("output {}result", signal.shape()));
        pins.push(format!(".result({name})"));

        state.extend(part.state.iter().map(|variable| Variable {
            path: format!("{name}_unit.{}", variable.path),
            ..variable.clone()
        }));
        (part.module(module, &ports), format!("{module} {name}_unit({});", pins.join(", ")))
    }

    fn name(&self, id: Id) -> &str {
        &self.design.signals[id].name
    }

    fn port(&self, direction: &str, id: Id) -> String {
        let shape = self.design.signals[id].shape();
        format!("{direction} {}{}", if id < FIRST_DATA_INPUT { "" } else { &shape }, self.name(id))
    }
}

impl Signal {
    /// What stands before its name in a declaration.
    fn shape(&self) -> String {
        format!("{}[{}:0] ", if self.signed { "signed " } else { "" }, self.width - 1)
    }
}
