//! How `read_slang` is run, and how to tell that it has gone wrong. `verilog/slang` prepares its text.

use super::rtlil::DOUBTFUL_WILDCARD;
use super::{Bit, Cell, Module};
use crate::verilog::TEXT_FILE;
use crate::verilog::slang::defines;

/// `parameters` are further options.
pub fn command(top: &str, parameters: &str) -> String {
    format!(
        "read_slang -j 1 --no-proc --ignore-timing --ignore-assertions --empty-blackboxes \
         --allow-use-before-declare --allow-dup-initial-drivers --relax-enum-conversions \
         -Wno-error=range-oob -Wno-error=index-oob -Wno-range-width-oob \
         --unroll-limit 100000 {} --top {top}{parameters} {TEXT_FILE}",
        defines()
    )
}

/// What it may have got wrong in the modules that it has made.
pub fn misreading<'a>(
    mut modules: impl Iterator<Item = &'a Module> + Clone,
) -> Option<&'static str> {
    let narrows_unknown = |cell: &Cell| {
        cell.kind == "$mul"
            && cell.number("Y_WIDTH") < cell.number("A_WIDTH")
            && ["A", "B"].iter().any(|pin| cell.bits(pin).contains(&Bit::Unknown))
    };
    if modules.clone().flat_map(|module| module.cells.values()).any(narrows_unknown) {
        return Some("`read_slang` takes the high bits of a product with `x` for 0");
    }
    let problem = "`read_slang` loses a `casez`'s wildcards beside a signal";
    modules.any(|it| it.attributes.contains_key(DOUBTFUL_WILDCARD)).then_some(problem)
}

/// Whether `read_slang` warns of `b[9]` in `a[b[9] +: 2]`. It takes a base that is all X for 0.
pub fn is_base_out_of_range(warning: &str, verilog: &str) -> bool {
    let rest_of_line = || {
        let mut numbers =
            warning.strip_suffix("-oob]")?.strip_prefix(TEXT_FILE)?.split(':').skip(1);
        let mut number = || numbers.next()?.parse::<usize>().ok()?.checked_sub(1);
        verilog.lines().nth(number()?)?.get(number()?..)
    };
    let after = rest_of_line().and_then(|rest| rest.split_once(']')).map_or("", |it| it.1);
    let base = after.split(['[', ']']).next().unwrap_or_default();
    base.contains("+:") || base.contains("-:")
}
