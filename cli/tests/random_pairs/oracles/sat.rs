//! The second oracle: Yosys's `sat` on the synthesis reading, for a few cycles from power-up.

use std::fs;
use std::path::Path;

use crate::pair::Pair;
use crate::tools;
use crate::tree::{CLOCK, Construct, Driver, RESET, SECOND_CLOCK};
use crate::verilog::Dialect;

const CYCLES: u32 = 4;
/// Data and clocks change in turn, so a cycle takes four.
const STEPS: u32 = 11;

pub enum SatResult {
    /// With the solver's table of the run.
    Difference(String),
    NoDifference,
    /// Yosys has no faithful model of the pair.
    NotModelled,
}

pub fn solve(pair: &Pair, folder: &Path) -> SatResult {
    if !is_modelled(pair) {
        return SatResult::NotModelled;
    }
    let (top_input, top_output) = (pair.width(&pair.inputs) - 1, pair.width(&pair.outputs()) - 1);
    let [gold, gate] = ["gold", "gate"].map(|side| pair.connections("inputs", side));
    let miter = format!(
        "module miter(input [{top_input}:0] free, changing, output [{top_output}:0] gold, gate);
          (* keep *) wire [{top_input}:0] held, inputs;
          assign inputs = free & changing | held & ~changing;
          \\$ff #(.WIDTH({top_input} + 1)) hold(.D(inputs), .Q(held));
          gold_top gold_unit({gold});
          gate_top gate_unit({gate});
        endmodule\n"
    );
    let gold = pair.gold_verilog(Dialect::Synthesis, "gold_").text;
    let gate = pair.gate_verilog(Dialect::Synthesis, "gate_").text;
    let text = gold + &gate + &miter;
    // For `sat`, a `$pmux` on X is all X, even where its arms agree. Only a promise needs one.
    // `pmuxtree` would drop a default of X, so each X is an undriven wire by then.
    let has_promise = ["parallel_case", "unique"].iter().any(|word| text.contains(word));
    let cases = if has_promise { "" } else { "setundef -anyseq; pmuxtree; delete t:$anyseq" };
    fs::write(folder.join("miter.v"), text).unwrap();

    // Nothing here may optimise, which would give an X a value. The gate side powers up at 0:
    // the walk tries the other values.
    let clocking = if pair.needs_steps() { "clk2fflogic" } else { "async2sync" };
    let script = format!(
        "read_verilog -sv -icells -mem2reg -noopt miter.v
        hierarchy -top miter
        proc -noopt -norom
        {cases}
        flatten gate_top
        zinit -all gate_top
        flatten
        hierarchy -top miter
        setundef -undriven -undef
        {clocking}
        opt_clean
        sat -set-def-inputs -set-init-undef -prove-x gold gate -show inputs -show gold -show gate {}",
        schedule(pair)
    );
    let log = tools::yosys(folder, &script);
    match log.split_once("model found: FAIL!") {
        Some((_, rest)) => {
            let rows = rest.lines().filter_map(|line| {
                let words: Vec<_> = line.split_whitespace().collect();
                let [step, signal @ ("\\inputs" | "\\gold" | "\\gate"), .., bits] = words[..]
                else {
                    return None;
                };
                Some(format!("step {step}: {} {bits}", &signal[1..]))
            });
            SatResult::Difference(rows.collect::<Vec<_>>().join("\n"))
        }
        None if log.contains("no model found: SUCCESS!") => SatResult::NoDifference,
        None => panic!("no result from Yosys: {log}"),
    }
}

/// `sat` has no `**` and no wire with two drivers, `clk2fflogic` samples too early on a divided
/// clock, and Yosys drops the bits of an address that a RAM does not need. `async2sync` loses the
/// value of a latch that synthesis has made of a flip-flop, and `read_verilog` starts a select from X at 0.
fn is_modelled(pair: &Pair) -> bool {
    use Construct::*;
    let has_wide_address = |driver: &Driver| {
        let Driver::Ram(ram) = driver else { return false };
        let mut addresses = ram.writers.iter().map(|each| each.address).chain([ram.read_address]);
        addresses.any(|address| 1 << address.width > ram.words.next_power_of_two())
    };
    let has_new_latch =
        pair.is_netlist() && pair.gate_verilog(Dialect::Source, "").text.contains("always @*");
    let sides = [pair.gold_verilog(Dialect::Source, ""), pair.gate_verilog(Dialect::Source, "")];
    !has_new_latch
        && sides.iter().all(|side| !side.text.contains("'bx +:"))
        && !pair.has_any(&[Power, TwoDrivers, RacingWriters, DividedClock])
        && pair.gold.ids(has_wide_address).is_empty()
}

/// The arguments of `sat` that say which inputs change in each step.
fn schedule(pair: &Pair) -> String {
    let width = pair.width(&pair.inputs);
    let (all, clocks) = ((1 << width) - 1, pair.mask(CLOCK) | pair.mask(SECOND_CLOCK));
    let (length, steps_in_reset) = match (clocks, pair.needs_steps()) {
        (0, false) => (1, 1),
        (0, true) => (CYCLES, 1),
        (_, false) => (CYCLES, 1),
        (_, true) => (STEPS, 4),
    };
    let mut arguments = format!("-seq {length}");
    for step in 1..=length {
        let changing = match step {
            _ if step == 1 || length != STEPS => all,
            _ if step % 2 == 0 => clocks,
            _ => all & !clocks,
        };
        arguments += &format!(" -set-at {step} changing {width}'d{changing}");
        let mut fix = |mask: u32, high: bool| {
            for bit in (0..width).filter(|bit| mask >> bit & 1 == 1) {
                arguments += &format!(" -set-at {step} free[{bit}] {}", u8::from(high));
            }
        };
        let in_reset = pair.starts_in_reset() && step <= steps_in_reset;
        if in_reset {
            fix(pair.mask(RESET), !pair.gold.reset_is_low);
        }
        if step == 1 || in_reset {
            fix(clocks, step == 2);
        }
    }
    arguments
}
