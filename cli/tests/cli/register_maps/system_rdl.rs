use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use flitforge_spec::config::Feature;
use flitforge_spec::registers::{Access, Register, Scope, Window};
use flitforge_spec::{Config, Field};

use super::{assert_catches, causes_of, chips, compare, exported, registers_of};
use crate::Run;

/// Compiles all files together, and prints each field of each map, at its last port's last entry.
const PRINT_FIELDS: &str = "
import sys, systemrdl
compiler = systemrdl.RDLCompiler(warning_flags=systemrdl.warnings.ALL)
for prefix in sys.argv[1:]:
    compiler.compile_file(prefix + 'registers.rdl')
for prefix in sys.argv[1:]:
    for node in compiler.elaborate(prefix + 'switch').descendants():
        if getattr(node, 'is_array', False):
            node.current_idx = [node.array_dimensions[0] - 1]
        if isinstance(node, systemrdl.FieldNode):
            reg, get = node.parent, node.get_property
            guard = reg.inst.properties.get(prefix + 'guard')
            codes = ','.join(f'{code.name}={code.value}' for code in get('encode') or [])
            print(node.get_path(), hex(reg.absolute_address), node.low, node.width, get('reset'),
                  get('sw').name, get('hw').name, getattr(get('onwrite'), 'name', None), guard,
                  codes, reg.get_property('desc'))
";

/// The chip's registers that hardware never changes.
const CONSTANTS: &str = "ID VERSION REVISION PORTS ENDPOINTS PORT_LIST_ENTRIES GROUPS REDUCTION_LINES FP8 TENANTS TLB_WAYS FEATURES";

fn line(
    prefix: &str,
    config: &Config,
    register: &Register,
    window: Window,
    field: Field,
) -> String {
    let (name, last) = (register.name, register.entries(config) as usize - 1);
    let place = match window {
        Window::Chip => String::new(),
        Window::AllPorts => "all_ports.".to_owned(),
        Window::Port(port) => format!("port[{port}]."),
    };
    let index = if last > 0 { format!("[{last}]") } else { String::new() };
    let access = match (register.access, window) {
        (Access::ReadOnly, _) if CONSTANTS.split(' ').any(|each| each == name) => "r na None",
        (Access::ReadOnly, _) => "r w None",
        (Access::ClearByOne, Window::AllPorts) => "w r woclr",
        (Access::ClearByOne, _) => "rw rw woclr",
        (Access::Command, _) | (_, Window::AllPorts) => "w r None",
        _ => "rw r None",
    };
    let guard = match config.has(Feature::Isolation) {
        true => format!("{:?}", register.guard).to_lowercase(),
        false => "None".to_owned(),
    };
    let codes = match (name, field.name) {
        ("FAULT", "cause") => causes_of(config)
            .fold("none=0".to_owned(), |list, (name, code)| format!("{list},{name}={code}")),
        _ => String::new(),
    };
    format!(
        "{prefix}switch.{place}{name}{index}.{} {:#x} {} {} {} {access} {guard} {codes} {}",
        field.name,
        register.address(window, last),
        field.offset,
        field.width,
        field.get(register.reset.of(config).into()),
        register.about.replace('`', "")
    )
}

fn check(folder: &Path) -> Result<(), String> {
    let mut expected = BTreeSet::new();
    for (prefix, config) in chips() {
        let last_port = Window::Port((config.ports() - 1) as u8);
        for register in registers_of(&config) {
            let windows: &[_] = match (register.scope, register.access) {
                (Scope::Chip, _) => &[Window::Chip],
                (Scope::Port, Access::ReadOnly) => &[last_port],
                (Scope::Port, _) => &[last_port, Window::AllPorts],
            };
            for &window in windows {
                let fields = register.fields.iter();
                expected
                    .extend(fields.map(|&field| line(prefix, &config, register, window, field)));
            }
        }
    }
    let python = Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/python/bin/python");
    assert!(python.exists(), "systemrdl-compiler is missing: run scripts/setup");
    let mut command = Command::new(python);
    command.current_dir(folder).args(["-c", PRINT_FIELDS]).args(chips().map(|(prefix, _)| prefix));
    let Run { status, stdout, stderr } = Run::of(&mut command);
    if status != 0 || !stderr.is_empty() { Err(stderr) } else { compare(&expected, &stdout) }
}

#[test]
fn the_maps_elaborate_together_without_a_warning_and_match_the_description() {
    check(exported().path()).unwrap_or_else(|error| panic!("{error}"));
}

#[test]
fn a_broken_map_is_caught() {
    let edits = [
        ["+= 0x100000", "+= 0x80000", "port[3].ROUTE"],
        ["onwrite = woclr; sticky", "onwrite = woset; sticky", "woset"],
        ["sw_guard = \"lockable\"", "sw_guard = \"secure\"", "LOCK.locked"],
        ["locked[0:0] = 0x0", "locked[0:0]", "warning"],
    ];
    assert_catches("sw_registers.rdl", check, &edits);
}
