//! From Verilog to a shared library in the cache.

use std::ffi::OsStr;
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use flitforge_eda::{CacheEntry, CacheKey, EdaError, Program, Sources, Tool, temporary_folder};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::ports::Interface;
use super::{BuildOptions, collisions, flags, units};
use crate::SimError;

pub(super) const LIBRARY: &str = "model.so";
const RUNTIME: &str = "runtime";
const DIRECTIVES: &str = "directives.vlt";
const VERILOG: &str = "preprocessed.sv";

const SUPPORT_FILES: [(&str, &str); 8] = [
    ("Makefile", include_str!("cpp/Makefile")),
    ("coverage.h", include_str!("cpp/coverage.h")),
    ("model.h", include_str!("cpp/model.h")),
    ("prelude.h", include_str!("cpp/prelude.h")),
    ("random.h", include_str!("cpp/random.h")),
    ("runtime.cpp", include_str!("cpp/runtime.cpp")),
    ("shim.cpp", include_str!("cpp/shim.cpp")),
    ("waves.h", include_str!("cpp/waves.h")),
];

pub(super) struct Builder<'a> {
    options: &'a BuildOptions,
    verilator: Program,
    make: Program,
    compiler: Program,
}

impl<'a> Builder<'a> {
    pub fn new(options: &'a BuildOptions) -> Result<Self, EdaError> {
        Ok(Self {
            options,
            verilator: options.toolbox.find(Tool::Verilator)?,
            make: options.toolbox.find(Tool::Make)?,
            compiler: options.toolbox.find(Tool::Cxx)?,
        })
    }

    /// The cache entry that holds [`LIBRARY`], and what tells it from others on any machine.
    pub fn model(
        &self,
        sources: &Sources,
        interface: &Interface,
        directives: &str,
    ) -> Result<(CacheEntry, String), SimError> {
        // The build reads this text and not the user's files, so the key cannot miss an include,
        // or an edit made while the build runs.
        let verilog = self.preprocess(sources)?;
        let flags = self.verilator_flags(sources.top());
        let key = (self.key("Verilated model").with(&verilog).with(flags.join(" ")))
            .with(interface.fingerprint())
            .with(directives)
            .with(flags::UNIT_BYTES.to_le_bytes());

        let entry = self.options.cache.get_or_build(&key, self.options.deadline, |entry| {
            let work = self.workspace(entry)?;
            let work = work.path();
            write(&work.join(VERILOG), &verilog)?;
            write(&work.join(DIRECTIVES), directives)?;
            let job = self.verilator.job().in_folder(work).args(&flags).args([DIRECTIVES, VERILOG]);
            job.log_to(entry.join("verilator.log")).run(self.options.deadline)?;

            // First, since it notices a full disk, on which Verilator leaves empty files and succeeds.
            units::write(work).map_err(EdaError::at(work))?;
            let header = read(&work.join("Vtop.h"))?;
            let glue = interface.bind(sources.top(), &String::from_utf8_lossy(&header))?;
            write(&work.join("ports.inc"), glue)?;
            let runtime = self.runtime()?;
            link(&runtime.path().join(RUNTIME), &work.join(RUNTIME))?;
            Ok::<_, SimError>(self.compile(LIBRARY, work, entry)?)
        })?;
        Ok((
            entry,
            format!("Verilator {} on {:x}", self.verilator.version(), Sha256::digest(verilog)),
        ))
    }

    fn runtime(&self) -> Result<CacheEntry, EdaError> {
        let build = |entry: &Path| self.compile(RUNTIME, self.workspace(entry)?.path(), entry);
        let key = self.key("Verilator runtime");
        self.options.cache.get_or_build(&key, self.options.deadline, build)
    }

    fn key(&self, kind: &str) -> CacheKey {
        let key =
            CacheKey::new(kind).with(self.verilator.identity()).with(self.compiler.identity());
        let texts = SUPPORT_FILES.iter().map(|(_, text)| text);
        texts.chain(flags::COMPILER).fold(key, CacheKey::with)
    }

    fn verilator_flags<'t>(&self, top: &'t str) -> Vec<&'t str> {
        let traced = if self.options.traced { flags::VERILATOR_TRACED } else { &[] };
        let covered = if self.options.covered { flags::VERILATOR_COVERED } else { &[] };
        let tuning = flags::VERILATOR
            .iter()
            .chain(traced)
            .chain(covered)
            .flat_map(|option| option.split(' '));
        tuning.chain(["--cc", "--prefix", "Vtop", "--Mdir", ".", "--top-module", top]).collect()
    }

    fn preprocess(&self, sources: &Sources) -> Result<Vec<u8>, EdaError> {
        let scratch = temporary_folder()?;
        let output = scratch.path().join(VERILOG);
        sources.preprocess(&self.verilator, &output).run(self.options.deadline)?;
        Ok(collisions::spoiled(&read(&output)?))
    }

    /// A folder in `entry` with what the makefile needs. It is dropped with the object files.
    fn workspace(&self, entry: &Path) -> Result<TempDir, EdaError> {
        let work = TempDir::new_in(entry).map_err(EdaError::at(entry))?;
        for (name, text) in SUPPORT_FILES {
            write(&work.path().join(name), text)?;
        }
        let root = self.verilator_root(work.path())?;
        link(&root.join("include"), &work.path().join("verilator"))?;
        Ok(work)
    }

    fn verilator_root(&self, work: &Path) -> Result<PathBuf, EdaError> {
        let answer = work.join("root.txt");
        let job = self.verilator.job().args(["--getenv", "VERILATOR_ROOT"]);
        job.stdout_to(&answer).run(self.options.deadline)?;
        Ok(OsStr::from_bytes(read(&answer)?.trim_ascii_end()).into())
    }

    /// Makes `target` in `work`, and moves it to `entry`.
    fn compile(&self, target: &str, work: &Path, entry: &Path) -> Result<(), EdaError> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let job = self.make.job().in_folder(work).env("COMPILER", self.compiler.path());
        let job = job.arg(format!("-j{cores}")).args(flags::COMPILER);
        let job = job
            .arg(format!("TRACED={}", u8::from(self.options.traced)))
            .arg(format!("COVERED={}", u8::from(self.options.covered)))
            .arg(target);
        job.log_to(entry.join("make.log")).run(self.options.deadline)?;
        fs::rename(work.join(target), entry.join(target)).map_err(EdaError::at(entry))
    }
}

fn read(path: &Path) -> Result<Vec<u8>, EdaError> {
    fs::read(path).map_err(EdaError::at(path))
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), EdaError> {
    fs::write(path, contents).map_err(EdaError::at(path))
}

fn link(target: &Path, path: &Path) -> Result<(), EdaError> {
    symlink(target, path).map_err(EdaError::at(path))
}
