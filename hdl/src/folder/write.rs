//! Writes a design without harming any file of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::manifest::{Fingerprint, Manifest};
use super::{FILE_LIST, FolderError, JOURNAL, MANIFEST, if_present};
use crate::Design;

/// Each file is written under this name and then renamed, so none is ever seen half written.
const SCRATCH: &str = ".flitforge-scratch";

/// Writes `design` to `folder`, creating it if need be, with `config` recorded in the manifest.
///
/// Only files that an earlier call wrote, and that are unchanged since, are replaced or removed. If
/// anything else is in the way, nothing is changed. The next call finishes an interrupted one.
pub fn write(
    design: &Design,
    config: &impl Serialize,
    folder: impl AsRef<Path>,
) -> Result<(), FolderError> {
    write_with(design, &[], config, folder)
}

/// As [`write()`], with the name and text of some register maps (`.h`, `.rdl`) and files for other
/// flows (`.core`, `.sdc`, `.veo`, `.md`), which are kept alike.
pub fn write_with(
    design: &Design,
    extras: &[(String, String)],
    config: &impl Serialize,
    folder: impl AsRef<Path>,
) -> Result<(), FolderError> {
    let folder = folder.as_ref();
    let wanted = contents(design, extras, config, folder)?;
    fs::create_dir_all(folder).map_err(FolderError::at(folder))?;
    // Two writers take turns. Some network file systems cannot lock a folder, and go without.
    let _lock = File::open(folder).and_then(|handle| handle.lock().map(|()| handle)).ok();
    plan(folder, wanted)?.iter().try_for_each(|change| change.apply(folder))
}

/// The text of each file, by name.
pub(super) type Contents = BTreeMap<String, String>;

pub(super) fn contents(
    design: &Design,
    extras: &[(String, String)],
    config: &impl Serialize,
    folder: &Path,
) -> Result<Contents, FolderError> {
    let path = folder.join(MANIFEST);
    let config = serde_json::to_value(config).map_err(|error| FolderError::new(&path, error))?;
    let manifest = Manifest::of(design, extras, config);
    manifest.check_names(folder)?;
    let modules = design.files.iter().map(|file| (file.name.clone(), file.text.clone()));
    let lists = [(FILE_LIST.into(), manifest.file_list()), (MANIFEST.into(), json(&manifest))];
    Ok(modules.chain(extras.iter().cloned()).chain(lists).collect())
}

/// A step that happens wholly or not at all.
pub(super) enum Change {
    Put { name: String, text: String },
    Remove { name: String },
}

/// The steps that turn `folder` into `wanted`. A plan can be made again after any of them.
pub(super) fn plan(folder: &Path, mut wanted: Contents) -> Result<Vec<Change>, FolderError> {
    let mut ours = our_files(folder)?;
    let names: BTreeSet<_> = ours.iter().map(|file| &file.name).chain(wanted.keys()).collect();
    let mut present = Vec::new();
    for name in names {
        let path = folder.join(name);
        let Some(bytes) = read_plain_file(&path)? else { continue };
        let found = Fingerprint::of(name, bytes);
        if !ours.contains(&found) {
            let was_ours = ours.iter().any(|file| file.name == *name);
            let why = if was_ours { "it was edited" } else { "flitforge did not write it" };
            return Err(in_the_way(&path, why));
        }
        present.push(found);
    }

    let stale = present.iter().filter(|file| !wanted.contains_key(&file.name));
    let removals: Vec<_> = stale.map(|file| Change::Remove { name: file.name.clone() }).collect();
    // Files that are right already keep their time stamps, which users' makefiles go by.
    wanted.retain(|name, text| !present.contains(&Fingerprint::of(name, text)));
    ours = present;
    ours.extend(wanted.iter().map(|(name, text)| Fingerprint::of(name, text)));

    let mut changes = vec![Change::Put { name: JOURNAL.into(), text: json(&ours) }];
    changes.extend(removals);
    changes.extend(wanted.into_iter().map(|(name, text)| Change::Put { name, text }));
    changes.push(Change::Remove { name: JOURNAL.into() });
    Ok(changes)
}

/// What earlier writes put here, by the journal of an unfinished one or else by the manifest.
fn our_files(folder: &Path) -> Result<Vec<Fingerprint>, FolderError> {
    let path = folder.join(JOURNAL);
    if let Some(bytes) = read_plain_file(&path)? {
        let is_generated = |file: &Fingerprint| {
            file.names_a_module()
                || file.names_an_extra()
                || [FILE_LIST, MANIFEST].contains(&&*file.name)
        };
        let files = serde_json::from_slice::<Vec<_>>(&bytes).ok();
        let files = files.filter(|files| files.iter().all(is_generated));
        return files.ok_or_else(|| in_the_way(&path, "it is damaged"));
    }
    let path = folder.join(MANIFEST);
    let Some(bytes) = read_plain_file(&path)? else { return Ok(Vec::new()) };
    let manifest = Manifest::parse(&path, &bytes)?;
    Ok(manifest.companions().chain([Fingerprint::of(MANIFEST, bytes)]).collect())
}

/// We write only plain files, so anything else is the user's, wherever a link may lead.
fn read_plain_file(path: &Path) -> Result<Option<Vec<u8>>, FolderError> {
    match if_present(path, path.symlink_metadata())? {
        None => Ok(None),
        Some(file) if file.is_file() => fs::read(path).map(Some).map_err(FolderError::at(path)),
        Some(file) if file.is_symlink() => Err(in_the_way(path, "it is a symbolic link")),
        Some(_) => Err(in_the_way(path, "it is not a plain file")),
    }
}

fn in_the_way(path: &Path, why: &str) -> FolderError {
    let advice = "move it, or choose another folder; nothing was changed";
    FolderError::new(path, format!("is in the way, as {why}: {advice}"))
}

impl Change {
    pub(super) fn apply(&self, folder: &Path) -> Result<(), FolderError> {
        let (Self::Put { name, .. } | Self::Remove { name }) = self;
        let path = folder.join(name);
        let done = match self {
            Self::Put { text, .. } => replace(&path, text, &folder.join(SCRATCH)),
            Self::Remove { .. } => fs::remove_file(&path),
        };
        done.map_err(FolderError::at(&path))
    }
}

fn replace(path: &Path, text: &str, scratch: &Path) -> io::Result<()> {
    if scratch.is_file() {
        fs::remove_file(scratch)?;
    }
    let mut file = File::create_new(scratch)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(scratch, path)
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("strings, integers and JSON always serialise") + "\n"
}
