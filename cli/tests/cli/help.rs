//! Help, completions, and the commands that the manual shows.

use std::fs;

use tempfile::tempdir;

use crate::{Run, checkout, flitforge, program};

/// The help of `command`, and of every command below it.
pub fn helps(command: &str) -> Vec<(String, String)> {
    let help = flitforge(".", &format!("{command} --help")).expect(0).stdout;
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let below = lines.map_while(|line| line.split_whitespace().next()).filter(|&it| it != "help");
    let mut all = Vec::from_iter(below.flat_map(|name| helps(&format!("{command} {name}"))));
    all.push((command.into(), help));
    all
}

/// The arguments of the first `flitforge` in a line of shell, unless it is prose.
fn arguments_in(line: &str) -> Option<&str> {
    let line = line.trim_start().rsplit("| ").next()?;
    let arguments =
        ["flitforge ", "cargo run --release -- "].iter().find_map(|it| line.strip_prefix(it))?;
    arguments.split(['#', '<', '>']).next().filter(|it| !it.starts_with("help"))
}

/// `--help` comes too late to hide an unknown command or option, or a bad value.
fn is_understood(arguments: &str) -> bool {
    flitforge(".", &format!("{arguments} --help")).status == 0
}

#[test]
fn every_command_has_examples_that_it_understands() {
    assert!(!is_understood("cosim --sead 1") && !is_understood("regress --shard 9/4 --seed 1"));
    let helps = helps("");
    assert!(helps.len() > 15);
    for (command, help) in helps {
        let examples =
            help.split_once("Examples:").map(|(_, rest)| rest.lines().filter_map(arguments_in));
        let examples = Vec::from_iter(examples.into_iter().flatten());
        assert!(!examples.is_empty(), "`{command}` has no example");
        examples.iter().for_each(|example| assert!(is_understood(example), "{example}"));
    }
}

#[test]
fn the_commands_of_the_manual_are_understood() {
    let pages = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let text =
        String::from_iter(pages.chain([checkout().join("README.md")]).flat_map(fs::read_to_string));
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let commands = Vec::from_iter(blocks.flat_map(str::lines).filter_map(arguments_in));
    assert!(commands.len() > 30);
    commands.iter().for_each(|command| assert!(is_understood(command), "{command}"));
}

#[test]
fn bash_completes_commands_options_and_values() {
    let work = tempdir().unwrap();
    let complete = |line: &str| {
        let script = r#"source <(flitforge completions bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _flitforge flitforge "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}""#;
        Run::of(program("bash", &work).args(["-c", script, "bash"]).args(line.split(' '))).stdout
    };
    assert_eq!(complete("flitforge reg"), "regress\n");
    assert_eq!(complete("flitforge regress --sh"), "--shard\n");
    assert_eq!(complete("flitforge generate --block ar"), "arbiter\n");
    for shell in ["zsh", "fish"] {
        assert!(
            flitforge(&work, &format!("completions {shell}")).expect(0).stdout.contains("shard")
        );
    }
}
