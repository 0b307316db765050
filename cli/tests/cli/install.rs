//! An installed binary needs nothing of the checkout that it came from. These test what is committed.

use std::path::Path;

use tempfile::tempdir;

use crate::{Run, checkout};

/// Runs `script` in an empty folder, as a user who has no tools yet. `$0` is the checkout.
#[track_caller]
fn as_a_new_user(script: &str) -> Run {
    let work = tempdir().unwrap();
    let script = format!(
        "set -eu
        export XDG_DATA_HOME=$PWD/data
        unset FLITFORGE_TOOLS CARGO_TARGET_DIR
        {script}"
    );
    let mut shell = std::process::Command::new("bash");
    Run::of(shell.current_dir(&work).args(["-c", &script]).arg(checkout())).expect(0)
}

#[test]
fn cargo_run_means_flitforge() {
    let metadata = crate::layering::metadata();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let defaults = Vec::from_iter(packages.filter_map(|package| package["default_run"].as_str()));
    assert_eq!(defaults, ["flitforge"]);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_first_commands_of_the_readme_work_in_a_fresh_clone() {
    let script = r#"
        git clone --quiet "$0" clone; cd clone
        grep '^cargo run' README.md | bash -e
        test -s verilog/sw_switch.v"#;
    let run = as_a_new_user(script);
    assert!(run.stdout.contains("1 of 1 tests passed"), "{}", run.stdout);
}

/// `install` runs in a clone, and puts the binary under `$ROOT`.
fn assert_works_alone(install: &str) {
    let script = format!(
        r#"export ROOT=$PWD/root FLITFORGE_CACHE=$PWD/cache
        git clone --quiet "$0" clone
        (cd clone; scripts/setup --user; {install})
        rm -rf clone
        mkdir elsewhere; cd elsewhere; PATH=$ROOT/bin:$PATH
        flitforge generate --preset gen1 --ports 3 --out v
        flitforge cosim --verilog v --test poison
        flitforge prove --test 'arbiter ports=3'
        flitforge prove --test float-add-bf16
        flitforge fabric describe nvl72
        flitforge regress --verilog v --test poison --json > regress.json
        flitforge report regress.json
        flitforge doctor"#
    );
    let run = as_a_new_user(&script);
    let own_tools = Path::new("data/flitforge/tools/bin/bitwuzla").display().to_string();
    assert!(run.stdout.contains(&own_tools), "{}", run.stdout);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_binary_installed_from_git_works_alone() {
    assert_works_alone(
        r#"cargo install --locked --git "file://$PWD" --root "$ROOT" flitforge
        # Cargo keeps a checkout of its own.
        rm -rf "${CARGO_HOME:-$HOME/.cargo}"/git/checkouts/clone-*/"$(git rev-parse --short HEAD)"*"#,
    );
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_binary_installed_from_packages_works_alone() {
    assert_works_alone(
        r#"cargo package --locked --workspace --no-verify \
            --exclude own-block --exclude own-test --exclude wrong-tests
        mkdir ../packages; cd ../packages
        for package in ../clone/target/package/*.crate; do tar -xf "$package"; done
        rm -rf ../clone
        # The packages are in no registry, so each is told where the others are.
        for folder in flitforge-[a-z]*; do
            echo "patch.crates-io.${folder%-*}.path = '$PWD/$folder'"
        done > ../patches.toml
        cargo install --config ../patches.toml --path flitforge-[0-9]* --root "$ROOT"
        rm -rf "$PWD""#,
    );
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_crate_elsewhere_runs_its_own_tests_by_a_git_dependency() {
    let script = r#"
        mkdir -p data/flitforge; ln -s "$0/.tools" data/flitforge/tools
        cp -R "$0/examples/own-test" "my tests"; cd "my tests"
        sed -i '/^\[dependencies/,$d' Cargo.toml
        sed -n '/^\[dependencies/,/^opt-level/p' README.md | sed "s|URL|file://$0|" >> Cargo.toml
        # Whatever the registry has by now, these versions build.
        cp "$0/Cargo.lock" .
        cargo test
        cargo run -- regress --seeds 3

        sed -i 's/u32::wrapping_add/u32::max/' src/main.rs
        if cargo test > log; then exit 1; fi
        grep 'FAILED: 1 of 2 tests passed.*simulator verilator' log
        replay=$(sed -n 's/^  replay: *//p' log)
        if (cd /; eval "$replay") > replayed; then exit 1; fi
        grep -F "$(grep 'expected: the sum' log)" replayed"#;
    as_a_new_user(script);
}
