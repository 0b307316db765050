//! Every choice that trades build time against speed. All are part of the cache key.

/// Options, each with its value after a space.
pub(super) const VERILATOR: &[&str] = &[
    "-O3",
    // These passes make each instance's code different, so that it cannot be shared.
    "-fno-dfg",
    "-fno-table",
    // The C++ compiler's time grows faster than the size of a function.
    "--output-split 20000",
    "--output-split-cfuncs 2000",
    "--x-initial unique",
    "--x-assign unique",
    "--assert",
    // RAM models and netlists have delays, which mean nothing cycle by cycle.
    "--no-timing",
    // A netlist's vectors can feed themselves bit by bit, which takes a pass for each bit.
    "--converge-limit 1000",
    // A user's style is their own, but of two modules with one name, one would be dropped unseen.
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    "-Werror-MODDUP",
];

/// By default, wide buses are left out of a trace.
pub(super) const VERILATOR_TRACED: &[&str] = &["--trace", "--trace-max-width 1048576"];

pub(super) const VERILATOR_COVERED: &[&str] = &["--coverage-line", "--coverage-toggle"];

/// The variables of `cpp/Makefile`.
pub(super) const COMPILER: &[&str] = &[
    // Hidden symbols keep the models in one process apart.
    "COMMON=-std=gnu++17 -pipe -w -pthread -fPIC -fvisibility=hidden",
    // Code that runs in every cycle.
    "FAST=-O1 -fstrict-aliasing",
    // Code that runs once, at power-up.
    "SLOW=-O0",
    "RUNTIME=-O1",
];

/// Verilator's files are compiled in groups of about this size, since each run of the compiler
/// spends a second or more on headers.
pub(super) const UNIT_BYTES: u64 = 2 << 20;
