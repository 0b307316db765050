//! What is known of each tool before it is found.

use std::fmt;

use serde::Serialize;

/// An outside program that flitforge runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tool {
    /// Verilator.
    Verilator,
    /// Yosys.
    Yosys,
    /// Icarus Verilog.
    Icarus,
    /// GNU make.
    Make,
    /// GCC or Clang, for C++.
    Cxx,
    /// ABC, which comes with Yosys.
    Abc,
    /// The SMT solver Bitwuzla.
    Bitwuzla,
    /// The timing analyser OpenSTA.
    OpenSta,
}

pub(crate) struct Facts {
    pub name: &'static str,
    /// File names to look for, best first.
    pub programs: &'static [&'static str],
    pub version_flag: &'static str,
    pub least_version: &'static str,
    pub purpose: &'static str,
    pub debian_package: Option<&'static str>,
}

impl Tool {
    /// Every tool.
    pub const ALL: &[Self] = &[
        Self::Verilator,
        Self::Yosys,
        Self::Icarus,
        Self::Make,
        Self::Cxx,
        Self::Abc,
        Self::Bitwuzla,
        Self::OpenSta,
    ];

    /// Whether a set-up without it is still complete, since few systems have a package of it.
    pub fn is_optional(self) -> bool {
        self == Self::OpenSta
    }

    pub(crate) fn facts(self) -> Facts {
        match self {
            Self::Verilator => Facts {
                name: "Verilator",
                programs: &["verilator"],
                version_flag: "--version",
                least_version: "5.006",
                purpose: "simulates and lints Verilog",
                debian_package: Some("verilator"),
            },
            Self::Yosys => Facts {
                name: "Yosys",
                programs: &["yosys"],
                version_flag: "-V",
                least_version: "0.23",
                purpose: "reads Verilog for the formal checks, and synthesises it",
                debian_package: Some("yosys"),
            },
            Self::Icarus => Facts {
                name: "Icarus Verilog",
                programs: &["iverilog"],
                version_flag: "-V",
                least_version: "11.0",
                purpose: "simulates with unknown values, and holds Verilog to the 2005 standard",
                debian_package: Some("iverilog"),
            },
            Self::Make => Facts {
                name: "GNU make",
                programs: &["gmake", "make"],
                version_flag: "--version",
                least_version: "3.81",
                purpose: "compiles Verilator's output on all cores",
                debian_package: Some("make"),
            },
            Self::Cxx => Facts {
                name: "the C++ compiler",
                // The last two come with conda-forge's Verilator.
                programs: &[
                    "c++",
                    "g++",
                    "clang++",
                    "x86_64-conda-linux-gnu-c++",
                    "aarch64-conda-linux-gnu-c++",
                ],
                version_flag: "--version",
                least_version: "8.0",
                purpose: "compiles Verilator's output",
                debian_package: Some("g++"),
            },
            Self::Abc => Facts {
                name: "ABC",
                programs: &["yosys-abc", "berkeley-abc", "abc"],
                version_flag: "-qversion",
                least_version: "1.01",
                purpose: "proves equivalence and properties",
                debian_package: Some("yosys"),
            },
            Self::Bitwuzla => Facts {
                name: "Bitwuzla",
                programs: &["bitwuzla"],
                version_flag: "--version",
                least_version: "0.9.1",
                purpose: "proves the arithmetic equal to SMT-LIB's",
                debian_package: None,
            },
            Self::OpenSta => Facts {
                name: "OpenSTA",
                programs: &["sta"],
                version_flag: "-version",
                least_version: "2.0.17",
                purpose: "times a netlist, for `synth --timing` alone",
                debian_package: Some("opensta"),
            },
        }
    }

    pub(crate) fn remedy(self) -> String {
        let Facts { least_version, debian_package, .. } = self.facts();
        let package =
            debian_package.map(|name| format!(" (`apt install {name}`)")).unwrap_or_default();
        format!(
            "run `scripts/setup --user` in a checkout, or install version {least_version} or later{package} \
             on PATH or in the folder named by FLITFORGE_TOOLS"
        )
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.facts().name)
    }
}
