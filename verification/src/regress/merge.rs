//! Puts the shards of one regression together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::journal::Contents;
use super::{Report, Shard};
use crate::Error;

/// The report of the regression whose shards are in or below `places`. It fails if one is missing.
pub fn merge(places: &[PathBuf]) -> Result<Report, Error> {
    let mut shards = BTreeMap::<Shard, (PathBuf, Contents)>::new();
    let paths = places.iter().map(|place| journals(place)).collect::<Result<Vec<_>, _>>()?.concat();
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
            let why = "are of different regressions: the options, the Verilog, the simulator or \
                       flitforge differ. Name the folder of one";
            return clash(other, why);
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

/// The files of the shards in or below `place`.
pub fn journals(place: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut found = Vec::new();
    for entry in WalkDir::new(place).follow_links(true) {
        let entry = entry.map_err(|error| Error::BadInput(error.to_string()))?;
        let name = entry.file_name().to_string_lossy();
        if name.starts_with("shard-") && name.ends_with(".jsonl") {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}
