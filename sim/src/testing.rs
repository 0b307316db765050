//! For a block's own tests: drives it by the names of its ports, and panics at any error.

use std::cell::Cell;
use std::ops::Range;
use std::panic::catch_unwind;
use std::process::Command;

use bitvec::prelude::*;
use flitforge_eda::{Check, Deadline, Tool, Toolbox};
use flitforge_hdl::faults::Fault;
use flitforge_hdl::prelude::Block;
use flitforge_hdl::{Design, Pins, export};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{BuildOptions, Native, Simulator, VerilatorModel, design_sources};

thread_local! {
    /// What [`fails_with`] wants in the Verilog, and whether the latest [`Dut`] has it.
    static FAULT: Cell<Option<Fault<'static>>> = const { Cell::new(None) };
    static IS_FAULTY: Cell<bool> = const { Cell::new(false) };
}

/// `FLITFORGE_SEED` gives the random tests other stimulus.
pub fn seed() -> u64 {
    let seed = std::env::var("FLITFORGE_SEED").map_or(1, |seed| seed.parse().unwrap());
    println!("FLITFORGE_SEED={seed}");
    seed
}

/// A generator that starts from the [`seed`].
pub fn random() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed())
}

/// A block under test.
pub struct Dut(pub Box<dyn Simulator>);

impl Dut {
    /// The block as Rust.
    pub fn native<B: Block + Pins + 'static>(build: impl FnOnce() -> B) -> Self {
        IS_FAULTY.set(false);
        Self(Box::new(Native::start(build, seed(), None).unwrap()))
    }

    /// The design under Verilator.
    pub fn verilated(design: &Design) -> Self {
        IS_FAULTY.set(false);
        let changes =
            FAULT.get().map_or(Vec::new(), |fault| design.changes(fault).unwrap_or_default());
        let faulty =
            (!changes.is_empty()).then(|| design.with(changes.iter().map(|it| (it, None))));
        let options = BuildOptions::from_env().unwrap();
        let model = VerilatorModel::of_design(faulty.as_ref().unwrap_or(design), &options).unwrap();
        IS_FAULTY.set(faulty.is_some());
        Self(Box::new(model.start(seed(), None).unwrap()))
    }

    /// The index of a port.
    pub fn port(&self, name: &str) -> usize {
        self.0
            .ports()
            .iter()
            .position(|port| port.name == name)
            .unwrap_or_else(|| panic!("no port {name}"))
    }

    /// The value of a port of at most 128 bits.
    pub fn get(&self, name: &str) -> u128 {
        self.0.get(name).unwrap()
    }

    /// Sets an input of at most 128 bits.
    pub fn set(&mut self, name: &str, value: impl Into<u128>) {
        self.set_element(name, 0, self.0.ports()[self.port(name)].width, value);
    }

    /// One element of a packed port whose elements have `width` bits.
    pub fn element(&self, name: &str, index: usize, width: usize) -> u128 {
        self.bits(name, index * width..(index + 1) * width)
    }

    /// Some bits of a port.
    pub fn bits(&self, name: &str, bits: Range<usize>) -> u128 {
        self.0.value(self.port(name)).view_bits::<Lsb0>()[bits].load_le()
    }

    /// Sets one [`element`](Self::element).
    pub fn set_element(&mut self, name: &str, index: usize, width: usize, value: impl Into<u128>) {
        self.set_bits(name, index * width..(index + 1) * width, value);
    }

    /// Sets some bits of an input.
    pub fn set_bits(&mut self, name: &str, bits: Range<usize>, value: impl Into<u128>) {
        let port = self.port(name);
        self.0.value_mut(port).view_bits_mut::<Lsb0>()[bits].store_le(value.into());
    }

    /// Runs one cycle.
    pub fn step(&mut self) {
        self.0.step(false).unwrap();
    }

    /// Runs one cycle in reset.
    pub fn reset(&mut self) {
        self.0.step(true).unwrap();
    }
}

/// Runs one test body natively and on the block's Verilog, each time after one edge of reset.
pub fn on_both_simulators<B: Block + Pins + 'static>(
    build: impl Fn() -> B,
    body: impl Fn(&mut Dut),
) {
    let design = export(&build(), "t_").unwrap();
    let run = |name: &str, mut dut: Dut| {
        println!("on {name}");
        dut.reset();
        body(&mut dut);
    };
    run("native", Dut::native(&build));
    run("Verilator", Dut::verilated(&design));
}

/// Asserts that `test` fails under Verilator if its block has this [`Fault`].
#[track_caller]
pub fn fails_with(test: fn(), [block, signal, becomes]: [&'static str; 3]) {
    FAULT.set(Some(Fault { block, signal, becomes }));
    let failed = catch_unwind(test).is_err();
    FAULT.set(None);
    assert!(failed && IS_FAULTY.get(), "`{signal}` of `{block}` is absent, or may be `{becomes}`");
}

/// Lint has no warning, and Icarus and Yosys accept it.
pub fn assert_accepted(design: &Design) {
    let (sources, tools) = (design_sources(design).unwrap(), Toolbox::from_env().unwrap());
    for check in Check::ALL {
        check.run(&tools, &sources, Deadline::NEVER).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// What the module `bench` prints under Icarus, which has X values where Verilator has random ones.
pub fn run_in_icarus(design: &Design, bench: &str) -> String {
    let (folder, icarus) =
        (tempfile::tempdir().unwrap(), Toolbox::from_env().unwrap().find(Tool::Icarus).unwrap());
    let texts = design.files.iter().map(|file| file.text.as_str()).chain([bench]);
    std::fs::write(folder.path().join("all.v"), String::from_iter(texts)).unwrap();
    let compile = icarus.job().args(["-g2005", "-s", "bench", "-o", "compiled", "all.v"]);
    compile.in_folder(folder.path()).run(Deadline::NEVER).unwrap();
    let run = Command::new(icarus.path().with_file_name("vvp"))
        .arg(folder.path().join("compiled"))
        .output()
        .unwrap();
    assert!(run.status.success(), "{run:?}");
    String::from_utf8(run.stdout).unwrap()
}
