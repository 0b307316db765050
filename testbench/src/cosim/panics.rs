//! Turns a test's panic into its failure, so that the other tests keep their results.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::run::Meter;
use crate::verdict::Checked;
use crate::{Failure, FailureKind, Place};

thread_local! {
    /// Where this thread has last panicked, which only the hook is told.
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

pub(super) fn contain(meter: &Meter, test: impl FnOnce() -> Checked) -> Checked {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            LOCATION.set(info.location().map(ToString::to_string));
            earlier(info);
        }));
    });
    // The test's chips go with it, and the meter only counts.
    panic::catch_unwind(AssertUnwindSafe(test)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let actual = match LOCATION.take() {
            Some(location) => format!("{location}: {message}"),
            None => message.to_owned(),
        };
        Err(Failure::new(FailureKind::Panic, meter.cycles(), Place::Test, "no panic", actual)
            .into())
    })
}
