//! An instance of the top module, to paste into one's own.

use flitforge_hdl::{Design, PortDirection};

/// The wires start with the module's name, so that several templates fit in one module.
pub fn instance(Design { top, ports, clocked, .. }: &Design) -> String {
    let wires = |direction| {
        let ports = ports.iter().filter(|port| port.direction == direction);
        String::from_iter(ports.map(|port| {
            let range = if port.width > 1 { format!("[{}:0]", port.width - 1) } else { "".into() };
            format!("wire {range:>9} {top}_{};\n", port.name)
        }))
    };
    let (inputs, outputs) = (wires(PortDirection::Input), wires(PortDirection::Output));
    let clock = ["clk", "rst"].into_iter().filter(|_| *clocked).map(|name| (name, name.into()));
    let others = ports.iter().map(|port| (&*port.name, format!("{top}_{}", port.name)));
    let connections = clock.chain(others).map(|(port, wire)| format!("    .{port}({wire})"));
    let connections = Vec::from_iter(connections).join(",\n");
    format!(
        "\
// An instance of {top}, to paste into your module.

// For you to drive.
{inputs}
// Driven by the instance.
{outputs}
{top} u_{top} (
{connections}
);
"
    )
}
