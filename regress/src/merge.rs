//! Puts the shards of one regression together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::journal::Contents;
use crate::slurm::SCRIPT;
use crate::{Error, Report, Shard};

/// The report of the regression whose shards are in or below `places`. It fails if one is missing.
pub fn merge(places: &[PathBuf]) -> Result<Report, Error> {
    let mut shards = BTreeMap::<Shard, (PathBuf, Contents)>::new();
    let paths = places.iter().flat_map(|place| files_below(place)).collect::<Result<Vec<_>, _>>();
    let mut paths = paths.map_err(|error| Error::BadInput(error.to_string()))?;
    paths.retain(|path| is_journal(path));
    // Two places may lead to one file.
    let paths = BTreeMap::from_iter(paths.into_iter().map(|path| (path.canonicalize().ok(), path)));
    for path in paths.into_values() {
        let Some(contents) = Contents::read(&path)? else { continue };
        let clash = |other: &Path, why: &str| {
            Err(Error::BadInput(format!("{} and {} {why}", other.display(), path.display())))
        };
        if let Some((other, first)) = shards.values().next()
            && first.campaign.name() != contents.campaign.name()
        {
            let how = match [first, &contents].map(|shard| shard.campaign.revision) {
                [a, b] if a != b => format!("they tested revisions {a} and {b} of the chip"),
                _ => "the options, the Verilog, the simulator or flitforge differ".into(),
            };
            return clash(
                other,
                &format!("are of different regressions: {how}. Name the folder of one"),
            );
        }
        if let Some((other, _)) = shards.get(&contents.shard) {
            return clash(other, "are the same shard: keep one");
        }
        shards.insert(contents.shard, (path, contents));
    }

    let (paths, shards): (Vec<_>, Vec<_>) = shards.into_values().unzip();
    let Some(folder) = paths.first().and_then(|path| path.parent()) else {
        let places = Vec::from_iter(places.iter().map(|place| place.to_string_lossy())).join(", ");
        return Err(Error::BadInput(format!("no shard has left results in {places}")));
    };
    Ok(Report::new(&shards, &Vec::from_iter(Shard::all(shards[0].shard.count())), folder))
}

/// The journals and job scripts that can be found in or below `place`.
pub fn stored_files(place: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files_below(place).flatten().filter(|path| is_journal(path) || path.ends_with(SCRIPT))
}

fn files_below(place: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    WalkDir::new(place).follow_links(true).into_iter().map(|entry| Ok(entry?.into_path()))
}

fn is_journal(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("shard-") && name.ends_with(".jsonl")
}
