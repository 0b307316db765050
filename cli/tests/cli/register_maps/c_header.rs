use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use flitforge_eda::{Deadline, Tool, Toolbox};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{ID, Quantity, Window};

use super::{assert_catches, causes_of, chips, compare, exported, registers_of};
use crate::Run;

const C: [&str; 3] = ["-x", "c", "-std=c99"];
const CXX: [&str; 3] = ["-x", "c++", "-std=c++11"];

/// As `docs/ecc.md` has them.
const MEMORIES: &str = "inputs queues outputs received replay tables tlb answers records refusals";

/// As `docs/translation.md` has them.
const ENTRY: [(&str, u64, u64); 7] = [
    ("valid", 0, 0x1),
    ("leaf", 1, 0x2),
    ("read", 2, 0x4),
    ("write", 3, 0x8),
    ("atomic", 4, 0x10),
    ("frame", 12, 0xfff_ffff_f000),
    ("reserved", 44, 0xffff_f000_0000_0000),
];

/// Every macro that the header should have, as a C expression, and its value.
fn macros(prefix: &str, config: &Config) -> Vec<(String, u64)> {
    let mut macros = Vec::new();
    let mut add =
        |name: &str, value| macros.push((format!("{prefix}{name}").to_uppercase(), value));
    let last = config.ports() - 1;
    for (name, window) in [
        ("chip_window", Window::Chip),
        ("all_ports_window", Window::AllPorts),
        (&format!("port_window(0 + {last})"), Window::Port(last as u8)),
    ] {
        add(name, ID.address(window, 0).into());
    }
    for register in registers_of(config) {
        let name = register.name;
        add(&format!("{name}_offset"), register.offset.into());
        add(&format!("{name}_reset"), register.reset.of(config).into());
        if register.length != Quantity::Fixed(1) {
            add(&format!("{name}_length"), register.entries(config).into());
        }
        for field in register.fields {
            add(&format!("{name}_{}_shift", field.name), field.offset as u64);
            add(&format!("{name}_{}_mask", field.name), field.mask() as u64);
        }
    }
    causes_of(config).for_each(|(name, code)| add(&format!("cause_{name}"), code));
    for (code, memory) in (1..).zip(MEMORIES.split(' ')).filter(|_| config.has(Feature::Ecc)) {
        add(&format!("memory_{memory}"), code);
    }
    if config.has(Feature::Isolation) {
        add("frame_bytes", 4096);
    }
    if config.has(Feature::Translation) {
        add("small_page_shift", 21);
        add("large_page_shift", 30);
        add("table_entries", 512);
        for (name, shift, mask) in ENTRY {
            add(&format!("entry_{name}_shift"), shift);
            add(&format!("entry_{name}_mask"), mask);
        }
    }
    macros
}

/// Includes every chip's header, twice, in one program that prints all their macros.
fn check(folder: &Path, language: [&str; 3]) -> Result<(), String> {
    let (mut includes, mut prints, mut expected) = (String::new(), String::new(), BTreeSet::new());
    for (prefix, config) in chips() {
        let (file, macros) = (format!("{prefix}registers.h"), macros(prefix, &config));
        // One more is the include guard.
        let defined = fs::read_to_string(folder.join(&file)).unwrap().matches("#define").count();
        if defined != macros.len() + 1 {
            return Err(format!("{file} has {defined} macros"));
        }
        includes += &format!("#include \"{file}\"\n").repeat(2);
        for (name, value) in macros {
            prints += &format!("printf(\"{name} %llu\\n\", (unsigned long long) {name});\n");
            assert!(expected.insert(format!("{name} {value}")), "two things are called {name}");
        }
    }
    let program =
        format!("{includes}#include <stdio.h>\nint main(void) {{\n{prints}return 0;\n}}\n");
    fs::write(folder.join("print.c"), program).unwrap();
    let compiler = Toolbox::from_env().unwrap().find(Tool::Cxx).unwrap();
    let strictly = ["-Wall", "-Wextra", "-Werror", "-pedantic", "print.c", "-o", "print"];
    let job = compiler.job().args(language).args(strictly).in_folder(folder);
    job.run(Deadline::NEVER).map_err(|error| error.to_string())?;
    compare(&expected, &Run::of(&mut Command::new(folder.join("print"))).expect(0).stdout)
}

#[test]
fn the_headers_compile_together_and_have_the_values_of_the_description() {
    for language in [C, CXX] {
        check(exported().path(), language).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_broken_header_is_caught() {
    let edits = [
        ["SW_ROUTE_LENGTH ", "SW_ROUTE_LENGTH 1 + ", "SW_ROUTE_LENGTH"],
        ["0x00000ffffffff000", "0x00000000fffff000", "SW_ENTRY_FRAME_MASK"],
        ["* (PORT)", "* PORT", "SW_PORT_WINDOW"],
        ["#endif", "#endif junk", "junk"],
        ["#endif", "#define SW_MORE 1\n#endif", "macros"],
    ];
    assert_catches("sw_registers.h", |folder| check(folder, C), &edits);
}
