//! Which tests a filter selects.

use flitforge_spec::Config;

use crate::Error;
use crate::run::Effort;
use crate::test::Test;

/// Those of `tests` for this chip whose names contain `filter`, and at least one.
///
/// A whole name selects that test alone, so that its replay command runs no other.
pub fn select<'a>(
    config: &Config,
    tests: &'a [Test],
    filter: &str,
    effort: Effort,
) -> Result<Vec<&'a Test>, Error> {
    check_names(tests)?;
    let is_whole = tests.iter().any(|test| test.name() == filter);
    let matches = |name: &str| if is_whole { name == filter } else { name.contains(filter) };
    let named = || tests.iter().filter(|test| matches(test.name()));
    let mut selected = Vec::from_iter(named().filter(|test| test.unmet_need(config).is_none()));
    if effort == Effort::Quick && selected.iter().any(|test| !test.is_long()) {
        selected.retain(|test| !test.is_long());
    }
    if !selected.is_empty() {
        return Ok(selected);
    }
    Err(match named().find_map(|test| Some((test.name(), test.unmet_need(config)?))) {
        Some((test, needs)) => Error::TestNotForChip { test, needs },
        None => {
            let names = tests.iter().map(Test::name).collect();
            Error::NoSuchTest { filter: filter.to_owned(), names }
        }
    })
}

/// A name is a key in journals, and a word in replay commands.
fn check_names(tests: &[Test]) -> Result<(), Error> {
    if tests.is_empty() {
        return Err(Error::bad_option("the number of tests", 0, "at least 1"));
    }
    for (index, name) in tests.iter().map(Test::name).enumerate() {
        let is_word = name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each));
        let allowed = if !is_word {
            "a letter or digit, and then any of those, `-`, `_` and `.`"
        } else if tests[..index].iter().any(|earlier| earlier.name() == name) {
            "that of no other test"
        } else {
            continue;
        };
        return Err(Error::bad_option("a test's name", format!("`{name}`"), allowed));
    }
    Ok(())
}
