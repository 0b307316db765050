//! Open processor cores, against what plain Yosys makes of them.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flitforge_eda::{Deadline, EdaError, Tool, Toolbox};
use tempfile::TempDir;

use super::expect;
use crate::{Run, checkout, flitforge, program};

const IBEX: &str = "pkg alu compressed_decoder controller counter cs_registers csr decoder ex_block id_stage \
    if_stage load_store_unit multdiv_fast prefetch_buffer fetch_fifo register_file_ff wb_stage core";
const IBEX_PRIMITIVES: [&str; 7] = [
    "dv/uvm/core_ibex/common/prim/prim_pkg.sv",
    "vendor/lowrisc_ip/ip/prim/rtl/prim_ram_1p_pkg.sv",
    "vendor/lowrisc_ip/ip/prim/rtl/prim_secded_pkg.sv",
    "vendor/lowrisc_ip/ip/prim/rtl/prim_secded_inv_39_32_dec.sv",
    "vendor/lowrisc_ip/ip/prim_generic/rtl/prim_generic_buf.sv",
    "dv/uvm/core_ibex/common/prim/prim_buf.sv",
    "syn/rtl/prim_clock_gating.v",
];
const PEER_LIMIT: Duration = Duration::from_secs(120);

struct Core {
    /// Has the package as `core`, its list `core.f`, `cells.lib` and `netlist.v`.
    work: TempDir,
    top: &'static str,
    /// For Yosys.
    reading: String,
    options: &'static str,
}

impl Core {
    fn synthesised(name: &str) -> Self {
        let (work, code) = (
            TempDir::new().unwrap(),
            format!("import pythondata_cpu_{name} as it; print(it.data_location)"),
        );
        let package = PathBuf::from(
            Run::of(program("python", ".").args(["-c", &code])).expect(0).stdout.trim(),
        );
        std::os::unix::fs::symlink(&package, work.path().join("core")).unwrap();
        fs::copy(
            checkout().join(".tools/share/osu018_stdcells.lib"),
            work.path().join("cells.lib"),
        )
        .unwrap();
        let (top, options, files) = match name {
            "picorv32" => ("picorv32", "--reading synthesis", vec!["core/picorv32.v".to_owned()]),
            "serv" => {
                let names =
                    fs::read_dir(package.join("rtl")).unwrap().map(|it| it.unwrap().file_name());
                let mut files =
                    Vec::from_iter(names.map(|name| format!("core/rtl/{}", name.display())));
                files.sort();
                ("serv_rf_top", "", files)
            }
            _ => {
                let includes = ["ip/prim/rtl", "dv/sv/dv_utils"]
                    .map(|it| format!("+incdir+core/vendor/lowrisc_ip/{it}"));
                let own = IBEX
                    .split_whitespace()
                    .chain(["top"])
                    .map(|it| format!("core/rtl/ibex_{it}.sv"));
                (
                    "ibex_top",
                    // The default is enough only on an idle machine.
                    "--effort 120",
                    includes
                        .into_iter()
                        .chain(IBEX_PRIMITIVES.map(|it| format!("core/{it}")))
                        .chain(own)
                        .collect(),
                )
            }
        };
        fs::write(work.path().join("core.f"), files.join("\n")).unwrap();
        let mut reading = format!("read_verilog {}", files.join(" "));
        if name == "ibex" {
            // `read_slang` refuses a variable there that nothing reads.
            let text = fs::read_to_string(package.join("rtl/ibex_top.sv")).unwrap();
            fs::write(
                work.path().join("top.sv"),
                text.replace("logic unused_scramble_inputs", "wire unused"),
            )
            .unwrap();
            fs::write(work.path().join("yosys.f"), files[..files.len() - 1].join("\n")).unwrap();
            reading = "read_slang -j 1 --top ibex_top -f yosys.f top.sv".to_owned();
        }
        let core = Self { work, top, reading, options };
        let mapping = "dfflibmap -liberty cells.lib; abc -liberty cells.lib; opt_clean; write_verilog -noattr netlist.v";
        core.yosys(&format!("synth -flatten -top {top}; {mapping}"), Deadline::NEVER).unwrap();
        core
    }

    fn yosys(&self, script: &str, deadline: Deadline) -> Result<String, EdaError> {
        let yosys = Toolbox::from_env().unwrap().find(Tool::Yosys).unwrap();
        yosys
            .job()
            .in_folder(&self.work)
            .args(["-p", &format!("{}; {script}", self.reading)])
            .run(deadline)
    }

    fn expect(&self, netlist: &str, verdict: &str) {
        let (Self { top, options, .. }, started) = (self, Instant::now());
        let arguments = format!(
            "equiv core.f {netlist} --top {top} --liberty cells.lib {options} --json --waves w.vcd"
        );
        let report = expect(flitforge(&self.work, &arguments), verdict);
        println!("{top}: {verdict} in {:.0?}", started.elapsed());
        assert!(verdict != "different" || report["difference"]["reaches_top"] == true);
    }

    /// The netlist, with the NAND gate in the middle made a NOR gate.
    fn with_wrong_gate(&self) -> &str {
        let mut text = fs::read_to_string(self.work.path().join("netlist.v")).unwrap();
        let gates = Vec::from_iter(text.match_indices("NAND2X1").map(|(at, _)| at));
        text.replace_range(gates[gates.len() / 2]..gates[gates.len() / 2] + 4, "NOR");
        fs::write(self.work.path().join("wrong.v"), text).unwrap();
        "wrong.v"
    }

    /// What Yosys's own flow says of the netlist.
    fn peer(&self) -> String {
        let (top, started) = (self.top, Instant::now());
        let flat = format!("hierarchy -top {top}; proc; flatten; memory; async2sync; opt_clean");
        let script = format!(
            "{flat}; rename {top} gold; design -stash gold; read_liberty -ignore_miss_func cells.lib; \
             read_verilog netlist.v; {flat}; rename {top} gate; design -copy-from gold gold; \
             equiv_make gold gate both; hierarchy -top both; equiv_simple -undef; equiv_induct -undef; equiv_status"
        );
        match self.yosys(&script, Deadline::after(PEER_LIMIT)) {
            Ok(log) => format!(
                "{} in {:.0?}",
                log.lines().rfind(|it| it.contains("Of those cells")).unwrap().trim(),
                started.elapsed()
            ),
            Err(error) => error.to_string(),
        }
    }
}

#[test]
fn serv_is_equivalent_to_its_netlist() {
    Core::synthesised("serv").expect("netlist.v", "equivalent");
}

#[test]
#[ignore = "takes minutes"]
fn open_cores_are_equivalent_to_their_netlists_until_a_gate_is_changed() {
    for core in ["serv", "picorv32", "ibex"].map(Core::synthesised) {
        core.expect("netlist.v", "equivalent");
        core.expect(core.with_wrong_gate(), "different");
        println!("{} by equiv_make: {}", core.top, core.peer());
    }
}
