//! Timing constraints to start from.

use flitforge_hdl::{Design, Port, PortDirection};
use flitforge_spec::Config;
use flitforge_spec::clock::UNCERTAINTY;

use crate::clock::remarks;

const BETWEEN_CLOCKS: &str = "
# Between two clocks go only a reset and a Gray code, each into two flip-flops, and words that hold still
# for longer than that. Each may take a period, wherever the edges are. `set_clock_groups` would undo this.
foreach other [list OTHERS] {
    foreach {from to} [list clk $other $other clk] {
        set_max_delay -ignore_clock_latency -from [get_clocks $from] -to [get_clocks $to] $period
        set_false_path -hold -from [get_clocks $from] -to [get_clocks $to]
    }
}
";

/// The text of the SDC file, which also fits a netlist of `design`.
pub fn sdc(design: &Design, config: &Config) -> String {
    let (top, period) = (&design.top, 1.0 / config.clock_ghz());
    let others = Vec::from_iter(other_clocks(design));
    let (exceptions, between) = match others.is_empty() {
        true => (" There are no false or multicycle paths.", String::new()),
        false => ("", BETWEEN_CLOCKS.replace("OTHERS", &others.join(" "))),
    };
    let remarks = String::from_iter(remarks(config).iter().map(|remark| format!("# {remark}\n")));
    let domains =
        String::from_iter(["clk"].iter().chain(&others).map(|clock| domain(design, clock)));
    format!(
        "\
# Constraints for {top}, to copy and adapt.{exceptions}

# Older versions of OpenSTA only check `set_units`, and would keep the library's unit.
if {{[info commands set_cmd_units] ne \"\"}} {{ set_cmd_units -time ns }}
set_units -time ns

{remarks}# This is from `clock_ghz`: put your own here.
set period {period:.4}
# The part of a cycle that your logic may take, before an input and after an output.
set outside [expr {{0.3 * $period}}]
{domains}{between}"
    )
}

/// The inputs that are clocks, besides `clk`. One called `x_clk` is that of the ports whose names begin with `x_`.
pub(crate) fn other_clocks(design: &Design) -> impl Iterator<Item = &str> {
    design.ports.iter().map(|port| &*port.name).filter(|name| name.ends_with("_clk"))
}

fn clock_of<'a>(design: &'a Design, port: &Port) -> &'a str {
    other_clocks(design)
        .find(|clock| port.name.starts_with(clock.trim_end_matches("clk")))
        .unwrap_or("clk")
}

/// One clock, and the ports that go by it.
fn domain(design: &Design, clock: &str) -> String {
    let (about, source, reset) = match (clock, design.clocked) {
        ("clk", true) => {
            ("The reset is synchronous, so it is timed like any input", true, "    rst\n")
        }
        ("clk", false) => ("The block has no clock, so this one is virtual", false, ""),
        _ => ("A PHY's clock", true, ""),
    };
    let source = if source { format!(" [get_ports {clock}]") } else { String::new() };
    let delays = [("input", PortDirection::Input, reset), ("output", PortDirection::Output, "")]
        .map(|(kind, direction, first)| {
            let ports = design.ports.iter().filter(|port| {
                port.direction == direction && port.name != clock && clock_of(design, port) == clock
            });
            let lines = ports.map(|port| {
                format!("    {}{}\n", port.name, if port.width > 1 { "[*]" } else { "" })
            });
            match first.to_owned() + &String::from_iter(lines) {
                lines if lines.is_empty() => lines,
                lines => {
                    format!("set_{kind}_delay -clock {clock} $outside [get_ports {{\n{lines}}}]\n")
                }
            }
        });
    format!(
        "
# {about}.
create_clock -name {clock} -period $period{source}
set_clock_uncertainty -setup [expr {{{UNCERTAINTY} * $period}}] [get_clocks {clock}]

{}",
        delays.concat()
    )
}
