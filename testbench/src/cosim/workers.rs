//! Runs tests side by side. Each has its own seed and chips, so the order changes no result.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use crate::Error;
use crate::run::Progress;
use crate::test::Test;

/// The native simulator needs as much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

enum News<T> {
    Progress(Progress<'static>),
    Ended(Result<T, Error>),
}

/// What `run` gives for each index into `tests`. `progress` is called on this thread, about the first
/// test that is under way. After an error no further test starts.
pub(super) fn run_all<T: Send>(
    tests: &[&Test],
    workers: usize,
    progress: &dyn Fn(&Progress),
    run: impl Fn(usize, &dyn Fn(&Progress)) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let (next, (sender, receiver)) = (AtomicUsize::new(0), mpsc::channel());
    let mut order = Vec::from_iter(tests.iter().enumerate());
    order.sort_by_key(|(_, test)| !test.is_long());
    let work = |sender: mpsc::Sender<_>| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for &(index, test) in indices.map_while(|index| order.get(index)) {
            let tell = |news| _ = sender.send((index, news));
            let report = |&Progress { fraction, packets, cycles, .. }: &Progress| {
                tell(News::Progress(Progress { stage: test.name(), fraction, packets, cycles }));
            };
            let result = run(index, &report);
            if result.is_err() {
                next.store(tests.len(), Relaxed);
            }
            tell(News::Ended(result));
        }
    };

    let mut results = Vec::from_iter(tests.iter().map(|_| None));
    let mut has_started = vec![false; tests.len()];
    thread::scope(|scope| {
        for sender in vec![sender; workers.clamp(1, tests.len())] {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, || work(sender)).expect("the system has room for a thread");
        }
        for (index, news) in receiver {
            has_started[index] = true;
            let is_first = |results: &[Option<_>]| {
                (0..index).all(|it| results[it].is_some() || !has_started[it])
            };
            match news {
                News::Ended(result) => results[index] = Some(result),
                News::Progress(so_far) if is_first(&results) => {
                    progress(&so_far);
                }
                News::Progress(_) => {}
            }
        }
    });
    // A test is left out only after one that has an error.
    results.into_iter().flatten().collect()
}
