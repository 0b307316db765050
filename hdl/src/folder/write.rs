//! Writes a design without harming any file of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use flitforge_files::{OutputFolder, Writer};
use serde::Serialize;

use super::manifest::{Fingerprint, Manifest};
use super::package::Package;
use super::{FILE_LIST, FolderError, JOURNAL, MANIFEST, if_present};
use crate::Design;

/// [Writes](Package::write) `design` alone to `folder`, with `config` recorded in the manifest.
pub fn write(
    design: &Design,
    config: &impl Serialize,
    folder: impl AsRef<Path>,
) -> Result<(), FolderError> {
    let folder = Writer::default().into_folder(folder.as_ref())?;
    Package { design, config, revision: None, extras: &[] }.write(&folder)
}

/// The text of each file, by name.
pub(super) type Contents = BTreeMap<String, String>;

impl<C: Serialize> Package<'_, C> {
    /// Writes it to `folder`, which is made if need be.
    ///
    /// Only files that an earlier call wrote, and that are unchanged since, are replaced or removed.
    /// If anything else is in the way, nothing is changed. The next call finishes an interrupted one.
    pub fn write(&self, folder: &OutputFolder) -> Result<(), FolderError> {
        let wanted = self.contents(folder.path())?;
        folder.create()?;
        let _turn = folder.take_turn();
        allowed_plan(folder, wanted)?.iter().try_for_each(|change| change.apply(folder))
    }

    /// Refuses what [`write`](Self::write) would, and changes nothing.
    pub fn check(&self, folder: &OutputFolder) -> Result<(), FolderError> {
        let _turn = folder.take_turn();
        allowed_plan(folder, self.contents(folder.path())?).map(drop)
    }

    pub(super) fn contents(&self, folder: &Path) -> Result<Contents, FolderError> {
        let config = serde_json::to_value(self.config);
        let config = config.map_err(|error| FolderError::new(&folder.join(MANIFEST), error))?;
        let manifest = Manifest::of(self, config);
        manifest.check_names(folder)?;
        let modules = self.design.files.iter().map(|file| (file.name.clone(), file.text.clone()));
        let lists = [(FILE_LIST.into(), manifest.file_list()), (MANIFEST.into(), json(&manifest))];
        Ok(modules.chain(self.extras.iter().cloned()).chain(lists).collect())
    }
}

fn allowed_plan(folder: &OutputFolder, wanted: Contents) -> Result<Vec<Change>, FolderError> {
    let changes = plan(folder.path(), wanted)?;
    folder.check(BTreeSet::from_iter(changes.iter().map(Change::name)))?;
    Ok(changes)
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
    fn name(&self) -> &str {
        let (Self::Put { name, .. } | Self::Remove { name }) = self;
        name
    }

    pub(super) fn apply(&self, folder: &OutputFolder) -> Result<(), FolderError> {
        let file = folder.file(self.name())?;
        match self {
            Self::Put { text, .. } => Ok(file.write(text)?),
            Self::Remove { .. } => {
                fs::remove_file(file.path()).map_err(FolderError::at(file.path()))
            }
        }
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("strings, integers and JSON always serialise") + "\n"
}
