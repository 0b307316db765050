//! `flitforge fabric all-reduce`.

use std::path::PathBuf;

use flitforge_fabric::{self as fabric, AllReduce, FabricError, doubling_sizes, parse_size};
use flitforge_files::Writer;

use super::system::System;
use crate::output::{Outcome, Output};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Algorithm {
    Ring,
    Sharp,
    Auto,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge fabric all-reduce dgx-h100 --algorithm sharp --bytes 256MiB
  flitforge fabric all-reduce nvl72 --gpus 36 --bytes 1MiB..8GiB --svg sweep.svg")]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    /// `auto` takes the faster for each size
    #[arg(long, default_value = "auto", ignore_case = true)]
    algorithm: Algorithm,
    /// The size of each GPU's buffer, or FIRST..LAST for a sweep that doubles it
    #[arg(long, value_name = "B", default_value = "1KiB..8GiB", value_parser = sizes, allow_negative_numbers = true)]
    bytes: [u64; 2],
    /// Take only the first N GPUs
    #[arg(long, value_name = "N")]
    gpus: Option<usize>,
    /// These parts have failed, as in switch3 or the link switch3:12; may be repeated
    #[arg(long, value_name = "PARTS")]
    fail: Vec<String>,
    /// The buffers are in host memory
    #[arg(long)]
    host_memory: bool,
    /// Plot the bus bandwidth against the size
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

fn sizes(text: &str) -> Result<[u64; 2], FabricError> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Ok([parse_size(first)?, parse_size(last)?])
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome<()> {
    let Arguments { system, bytes: [first, last], fail, svg, .. } = arguments;
    if first > last {
        return Err(
            format!("--bytes goes down from {first} to {last}; give the smaller first").into()
        );
    }

    let mut all_reduce = AllReduce::default();
    all_reduce.algorithm = match arguments.algorithm {
        Algorithm::Ring => fabric::Algorithm::Ring,
        Algorithm::Sharp => fabric::Algorithm::Sharp,
        Algorithm::Auto => fabric::Algorithm::Auto,
    };
    all_reduce.gpus = arguments.gpus;
    all_reduce.failed = (!fail.is_empty()).then(|| fail.join(","));
    all_reduce.is_in_host_memory = arguments.host_memory;
    let svg = Writer::sparing([system.file()]).claim_if_given(svg)?;
    let sweep = all_reduce.sweep(&system.open()?, &doubling_sizes(*first, *last))?;
    svg.iter().try_for_each(|file| file.write(sweep.plot()))?;
    output.print(&sweep)
}
