//! An installed binary needs nothing of the checkout that it came from. These test what is committed.

use std::path::Path;

use tempfile::tempdir;

use crate::{Run, checkout};

/// `install` runs in a clone, and puts the binary under `$ROOT`.
fn assert_works_alone(install: &str) {
    let work = tempdir().unwrap();
    let script = format!(
        r#"set -eu
        export ROOT=$PWD/root XDG_DATA_HOME=$PWD/data FLITFORGE_CACHE=$PWD/cache
        unset FLITFORGE_TOOLS CARGO_TARGET_DIR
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
    let mut shell = std::process::Command::new("bash");
    let run = Run::of(shell.current_dir(&work).args(["-c", &script]).arg(checkout())).expect(0);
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
        r#"cargo package --locked --workspace --exclude own-block --no-verify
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
