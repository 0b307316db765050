//! Where tools are looked for.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use crate::{EdaError, Program, Tool};

/// The folders to search for tools, in order.
#[derive(Clone, Debug)]
pub struct Toolbox {
    folders: Vec<PathBuf>,
}

impl Toolbox {
    /// The folder named by `FLITFORGE_TOOLS` and its `bin`, or else those that `scripts/setup`
    /// fills: in the checkout that this crate was built from, and in the user's data. Then `PATH`.
    pub fn from_env() -> Result<Self, EdaError> {
        let mut folders = Vec::new();
        if let Some(chosen) = env::var_os("FLITFORGE_TOOLS").filter(|value| !value.is_empty()) {
            let chosen = PathBuf::from(chosen);
            if !chosen.is_dir() {
                let problem = format!("FLITFORGE_TOOLS: {} is not a folder", chosen.display());
                return Err(EdaError::BadInput(problem));
            }
            folders.extend([chosen.clone(), chosen.join("bin")]);
        } else {
            folders
                .push(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(".tools").join("bin"));
            let data = env::var_os("XDG_DATA_HOME").filter(|value| !value.is_empty());
            let data =
                data.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".local/share")));
            folders.extend(data.map(|data| data.join("flitforge/tools/bin")));
        }
        folders.extend(env::var_os("PATH").iter().flat_map(env::split_paths));
        Ok(Self::in_folders(folders))
    }

    /// These folders and no others.
    pub fn in_folders(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        // Absolute, because tools run in other working folders.
        let folders = folders.into_iter().filter_map(|folder| path::absolute(folder).ok());
        Self { folders: folders.collect() }
    }

    /// The first copy of `tool`. If that one is unusable it is an error, so that a user who chose
    /// it is not given results from another.
    pub fn find(&self, tool: Tool) -> Result<Program, EdaError> {
        Program::identify(tool, self.locate(tool)?)
    }

    /// Where that copy is, without running it.
    pub fn locate(&self, tool: Tool) -> Result<PathBuf, EdaError> {
        let names = tool.facts().programs.iter();
        let mut paths = names.flat_map(|name| self.folders.iter().map(move |at| at.join(name)));
        paths.find(|path| is_executable(path)).ok_or(EdaError::Missing(tool))
    }
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
