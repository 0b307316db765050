//! The build cache under reuse, races, kills and its size limit.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use flitforge_eda::{Cache, CacheEntry, CacheKey, Deadline, EdaError};
use tempfile::tempdir;

const PRODUCT: [u8; 100] = [7; 100];

fn write_product(folder: &Path) -> Result<(), EdaError> {
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0, "a build must start clean");
    fs::write(folder.join("product"), PRODUCT).map_err(EdaError::at(folder))
}

fn get(cache: &Cache, name: &str) -> CacheEntry {
    let entry = cache.get_or_build(&CacheKey::new(name), Deadline::NEVER, write_product).unwrap();
    assert_eq!(fs::read(entry.path().join("product")).unwrap(), PRODUCT);
    entry
}

fn place(cache: &Cache, name: &str) -> PathBuf {
    get(cache, name).path().to_owned()
}

#[test]
fn a_build_is_reused_only_for_the_same_inputs() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(&folder, u64::MAX);
    let builds = |first: &str, second: &str| {
        let (key, mut built) = (CacheKey::new("test").with(first).with(second), false);
        let build = |folder: &Path| {
            built = true;
            write_product(folder)
        };
        cache.get_or_build(&key, Deadline::NEVER, build).unwrap();
        built
    };
    assert!(builds("ab", "c"));
    assert!(builds("a", "bc"));
    assert!(builds("ab", "d"));
    assert!(!builds("ab", "c"));
}

#[test]
fn parallel_runs_build_once() {
    let folder = tempdir().unwrap();
    let (cache, builds) = (Cache::new(&folder, u64::MAX), AtomicUsize::new(0));
    let build = |folder: &Path| {
        builds.fetch_add(1, Ordering::Relaxed);
        thread::sleep(Duration::from_millis(100));
        write_product(folder)
    };
    thread::scope(|scope| {
        let run = || cache.get_or_build(&CacheKey::new("a"), Deadline::NEVER, build).unwrap();
        for run in [(); 8].map(|()| scope.spawn(run)) {
            assert!(run.join().unwrap().path().join("product").exists());
        }
    });
    assert_eq!(builds.into_inner(), 1);
}

#[test]
fn parallel_eviction_never_takes_a_build_in_use() {
    let folder = tempdir().unwrap();
    let cache = &Cache::new(&folder, 0);
    thread::scope(|scope| {
        for step in 1..5 {
            scope
                .spawn(move || (0..40).for_each(|i| drop(get(cache, &(i * step % 5).to_string()))));
        }
    });
}

#[test]
fn a_failed_build_is_not_kept() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(&folder, u64::MAX);
    let fail = |folder: &Path| write_product(folder).and(Err(EdaError::BadInput("no".into())));
    assert!(cache.get_or_build(&CacheKey::new("a"), Deadline::NEVER, fail).is_err());
    assert_eq!(fs::read_dir(folder.path().join("builds")).unwrap().count(), 0);
}

#[test]
fn a_killed_build_is_waited_for_and_then_made_again() {
    // The test runs itself as the process to be killed, in the middle of builds `a` and `b`.
    if let Some(folder) = env::var_os("VICTIM_FOLDER").map(PathBuf::from) {
        let cache = Cache::new(&folder, u64::MAX);
        let hang = |partial: &Path| -> Result<(), EdaError> {
            fs::write(partial.join("product"), "half").unwrap();
            fs::write(folder.join("started"), "").unwrap();
            thread::sleep(Duration::from_secs(60));
            panic!("not killed");
        };
        let nest =
            |_: &Path| cache.get_or_build(&CacheKey::new("a"), Deadline::NEVER, hang).map(drop);
        cache.get_or_build(&CacheKey::new("b"), Deadline::NEVER, nest).unwrap();
    }
    let folder = tempdir().unwrap();
    let mut victim = Command::new(env::current_exe().unwrap())
        .args(["--exact", "a_killed_build_is_waited_for_and_then_made_again"])
        .env("VICTIM_FOLDER", folder.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while !folder.path().join("started").exists() {
        assert_eq!(victim.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(10));
    }
    let cache = Cache::new(&folder, u64::MAX);
    let soon = Deadline::after(Duration::from_millis(100));
    let waited = cache.get_or_build(&CacheKey::new("a"), soon, write_product);
    victim.kill().unwrap();
    victim.wait().unwrap();
    assert!(matches!(waited, Err(EdaError::TimedOut { .. })), "{waited:?}");

    get(&cache, "a");
    let left = fs::read_dir(folder.path().join("builds")).unwrap().count();
    assert_eq!(left, 2, "only `a` and its lock should be left");
}

#[test]
fn the_limit_evicts_the_least_recently_used_and_nothing_foreign() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(&folder, 2 * PRODUCT.len() as u64);
    let foreign = folder.path().join("builds/Cargo.lock");
    let (a, b) = (place(&cache, "a"), place(&cache, "b"));
    fs::write(&foreign, [0; 1000]).unwrap();
    get(&cache, "a");
    let c = place(&cache, "c");
    assert_eq!([a, b, c, foreign].map(|path| path.exists()), [true, false, true, true]);
}
