//! One page of facts about a generated design.

use flitforge_hdl::{Design, Memory, PortDirection};
use flitforge_rtl::Block;
use flitforge_spec::config::Feature;
use flitforge_spec::{Config, REVISION};

use crate::constraints::other_clocks;
use crate::{clock, latency, rate};

pub fn markdown(design: &Design, config: &Config, block: Block) -> String {
    let (top, name, version) = (&design.top, block.name(), env!("CARGO_PKG_VERSION"));
    let sections = [
        ("Configuration", configuration(config, block)),
        ("Ports", ports(design, block)),
        ("Memories", memories(&design.memories)),
        ("Latency", latencies(config, block)),
    ];
    let of_chip = (block == Block::Switch)
        .then(|| [("Rates", rates(config)), ("Clock", clock(design, config))]);
    let sections = sections.into_iter().chain(of_chip.into_iter().flatten());
    let sections =
        String::from_iter(sections.map(|(title, text)| format!("\n## {title}\n\n{text}")));
    format!(
        "# {top}\n\nThe block `{name}`, revision {REVISION}, of flitforge {version}, whose \
         `docs/integration.md` says what each port does.\n{sections}"
    )
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = [head.map(String::from), ["---"; N].map(String::from)].into_iter().chain(rows);
    rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect()
}

fn configuration(config: &Config, block: Block) -> String {
    let mut keys = config.keys();
    keys.retain(|key, _| key != "format" && block.keys().is_none_or(|keys| keys.contains(&key)));
    if keys.is_empty() {
        return "No key changes this block.\n".into();
    }
    format!("```toml\n{keys}```\n")
}

fn clock(design: &Design, config: &Config) -> String {
    let partitions = Vec::from_iter(design.partitions.iter().map(|module| format!("`{module}`")));
    format!(
        "{}\n\n`flitforge synth --liberty FILE --timing` times its partitions on your cells: {}.\n",
        clock::remarks(config).join("\n"),
        partitions.join(", ")
    )
}

fn ports(design: &Design, block: Block) -> String {
    let clock = ["clk", "rst"].into_iter().filter(|_| design.clocked).map(|name| (name, true, 1));
    let others = design.ports.iter();
    let others =
        others.map(|port| (&*port.name, port.direction == PortDirection::Input, port.width));
    let rows = clock.chain(others).map(|(name, is_input, width)| {
        [format!("`{name}`"), if is_input { "in" } else { "out" }.into(), width.to_string()]
    });
    let clock = match design.clocked {
        true if other_clocks(design).next().is_some() => {
            "The ports `x_*` go by the rising edge of `x_clk`, and all others by that of `clk`. `rst` is synchronous and active high."
        }
        true => "All happens on the rising edge of `clk`. `rst` is synchronous and active high.",
        false => "The block is combinational.",
    };
    let packing = match block {
        Block::Switch | Block::Crossbar => " Each data signal holds all ports, with port 0 lowest.",
        _ => "",
    };
    format!("{clock}{packing}\n\n{}", table(["name", "direction", "bits"], rows))
}

fn memories(memories: &[Memory]) -> String {
    if memories.is_empty() {
        return "None.\n".into();
    }
    let bits = |memory: &Memory| memory.instances * memory.depth * memory.width;
    let rows = memories.iter().map(|memory| {
        let [depth, width, instances, bits] =
            [memory.depth, memory.width, memory.instances, bits(memory)].map(|it| it.to_string());
        [format!("`{}`", memory.module), depth, width, instances, bits]
    });
    let uses = memories.iter().flat_map(|memory| {
        memory.uses.iter().map(|place| {
            let (holds, instances) = (place.holds.clone().unwrap_or_default(), place.instances);
            [
                format!("`{}`", place.path),
                format!("`{}`", memory.module),
                instances.to_string(),
                holds,
            ]
        })
    });
    let mut uses = Vec::from_iter(uses);
    uses.sort();
    format!(
        "Each has one write port and one read port, whose data comes a cycle later. A two-port SRAM \
         macro can replace it.\nThere are {} with {} bits in all.\n\n{}\n{}",
        memories.iter().map(|memory| memory.instances).sum::<usize>(),
        memories.iter().map(bits).sum::<usize>(),
        table(["module", "words", "bits a word", "instances", "bits in all"], rows),
        table(["place", "module", "instances", "holds"], uses),
    )
}

fn latencies(config: &Config, block: Block) -> String {
    let rows = latency::of(block, config);
    if block == Block::Crossing {
        return "A word takes 3 or 4 cycles each way, as the clocks drift.\n".into();
    } else if rows.is_empty() {
        return "It is not fixed: a packet is stored whole before it goes on.\n".into();
    }
    let remark = match block {
        Block::Switch => {
            "\nAll are of the idle switch, from header to header, and `flitforge cosim` holds each port to them.\n\
             `flitforge perf` measures latency under load.\n"
        }
        _ => "",
    };
    let rows = rows.into_iter().map(|(what, cycles)| [what.into(), cycles.to_string()]);
    table(["of", "cycles"], rows) + remark
}

fn rates(config: &Config) -> String {
    let rows = rate::of(config).into_iter();
    let rows =
        rows.map(|(what, [shortest, longest])| [what, shortest.to_string(), longest.to_string()]);
    let classes = match config.has(Feature::Links) {
        true => "The two classes share a link, so their cycles add up.",
        false => "The two classes move side by side.",
    };
    format!(
        "The most cycles from one packet of a port to its next, while their outputs are free and members answer \
         at once. `flitforge cosim` holds each port to them.\n{classes}\n\n{}",
        table(["of", "the shortest", "with 256 B"], rows),
    )
}
