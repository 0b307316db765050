//! What a program does before it knows its subcommand.

use std::env;

use clap::{Command, FromArgMatches};

use crate::output::{Output, Status};
use crate::regress;
use crate::suite::Suite;

/// The arguments of this process, or else how it ends. `default` is the subcommand if they name none.
pub fn parse<T: FromArgMatches>(
    command: Command,
    suite: &Suite,
    default: Option<&str>,
) -> Result<T, Status> {
    let mut words = Vec::from_iter(env::args_os());
    // Not a subcommand, which completions would offer.
    if words.get(1).is_some_and(|word| word == regress::WORKER) {
        return Err(regress::serve(suite));
    }
    let first = words.iter().skip(1).find(|word| *word != "--json").map(|it| it.to_string_lossy());
    if first.is_none_or(|word| word.starts_with('-') && word != "--help" && word != "-h") {
        words.splice(1..1, default.map(Into::into));
    }
    let parsed = command.try_get_matches_from(&words).and_then(|it| T::from_arg_matches(&it));
    parsed.map_err(|error| {
        if !(error.use_stderr() && words.iter().any(|word| word == "--json")) {
            error.exit();
        }
        Output { json: true }.fail(error.to_string().trim_start_matches("error: ").trim_end())
    })
}
