//! Timing constraints to start from.

use flitforge_hdl::{Design, PortDirection};
use flitforge_spec::Config;
use flitforge_spec::clock::UNCERTAINTY;

use crate::clock::remarks;

/// The text of the SDC file, which also fits a netlist of `design`.
pub fn sdc(design: &Design, config: &Config) -> String {
    let (top, period) = (&design.top, 1.0 / config.clock_ghz());
    let (clock, source, reset) = match design.clocked {
        true => (
            "The reset is synchronous, so it is timed like any input",
            " [get_ports clk]",
            "    rst\n",
        ),
        false => ("The block has no clock, so this one is virtual", "", ""),
    };
    let ports =
        |direction| {
            let ports = design.ports.iter().filter(|port| port.direction == direction);
            String::from_iter(ports.map(|port| {
                format!("    {}{}\n", port.name, if port.width > 1 { "[*]" } else { "" })
            }))
        };
    let (inputs, outputs) = (ports(PortDirection::Input), ports(PortDirection::Output));
    let remarks = String::from_iter(remarks(config).iter().map(|remark| format!("# {remark}\n")));
    format!(
        "\
# Constraints for {top}, to copy and adapt. There are no false or multicycle paths.

# Older versions of OpenSTA only check `set_units`, and would keep the library's unit.
if {{[info commands set_cmd_units] ne \"\"}} {{ set_cmd_units -time ns }}
set_units -time ns

{remarks}# This is from `clock_ghz`: put your own here.
set period {period:.4}
# The part of a cycle that your logic may take, before an input and after an output.
set outside [expr {{0.3 * $period}}]

# {clock}.
create_clock -name clk -period $period{source}
set_clock_uncertainty -setup [expr {{{UNCERTAINTY} * $period}}] [get_clocks clk]

set_input_delay -clock clk $outside [get_ports {{
{reset}{inputs}}}]
set_output_delay -clock clk $outside [get_ports {{
{outputs}}}]
"
    )
}
