//! What is to be measured, and for how long.

use flitforge_spec::packet::{Class, FLIT_BYTES, LINE_FLITS};
use flitforge_spec::{Config, latency};
use flitforge_testbench::Error;
use flitforge_testbench::run::Setup;

use super::traffic::Traffic;
use crate::collectives::Algorithm;

const LINE_BYTES: usize = LINE_FLITS * FLIT_BYTES;

const DEFAULT_CYCLES: u64 = 20_000;

/// A sender's share of a hotspot is known to one packet in this many.
const HOTSPOT_ROUNDS: u64 = 128;

/// The rounds of a collective, a chunk from each member, to settle and again to measure.
const COLLECTIVE_ROUNDS: u64 = 24;

/// What to measure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate.
    pub setup: Setup,
    /// Who sends to whom. Uniform by default.
    pub traffic: Traffic,
    /// Data in each packet, from 0 (a lone header) to the default of 256, rounded up to whole flits.
    pub bytes: usize,
    /// What is offered, in the units of throughput: above 0, and at most the default of 1.
    pub load: f64,
    /// Cycles before the measurement. By default, enough for the buffers to reach a steady level.
    pub warmup: Option<u64>,
    /// Cycles to measure. By default 20,000, or more where many ports need it.
    pub cycles: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        let (setup, traffic, warmup, cycles) = Default::default();
        Self { setup, traffic, bytes: LINE_BYTES, load: 1.0, warmup, cycles }
    }
}

/// [`Options`] that have been checked, with the defaults filled in.
pub(super) struct Plan {
    pub traffic: Traffic,
    pub packet_flits: usize,
    pub load: f64,
    pub warmup: u64,
    pub cycles: u64,
    /// What a packet spends in the chip's FEC decoder, before the bench takes it as come in.
    pub decoding_cycles: u64,
}

impl Plan {
    pub fn new(config: &Config, options: &Options) -> Result<Self, Error> {
        let &Options { traffic, bytes, load, warmup, cycles, .. } = options;
        if bytes > LINE_BYTES {
            return Err(Error::bad_option("bytes", bytes, format!("from 0 to {LINE_BYTES}")));
        }
        if !(load > 0.0 && load <= 1.0) {
            return Err(Error::bad_option("load", load, "above 0 and at most 1"));
        }
        if cycles == Some(0) {
            return Err(Error::bad_option("cycles", 0, "at least 1"));
        }
        if config.groups() == 0 && traffic.collective().is_some_and(Algorithm::needs_groups) {
            let allowed = format!("above 0 for {traffic} traffic; try --set groups=128");
            return Err(Error::bad_option("groups", 0, allowed));
        }
        if bytes == 0 && counts_only_data(traffic) {
            return Err(Error::bad_option("bytes", 0, format!("at least 1 for {traffic} traffic")));
        }

        let packet_flits = 1 + bytes.div_ceil(FLIT_BYTES);
        let ports = config.ports() as u64;
        let buffer =
            (config.input_buffer_flits(Class::Request) + config.output_buffer_flits()) as u64;
        let round = ports * packet_flits as u64;
        // Under uniform traffic an input fills only by the few percent that the crossbar falls
        // short, and throughput rises until it is full. At a hotspot, latency rises until one
        // output has emptied every input once.
        let (settling, least_cycles) = match traffic {
            Traffic::Uniform | Traffic::Mixed => (32 * buffer, 0),
            Traffic::Permutation | Traffic::Broadcast => (0, 0),
            Traffic::Hotspot => ((ports + 1) * buffer, HOTSPOT_ROUNDS * round),
            _ => (COLLECTIVE_ROUNDS * round, COLLECTIVE_ROUNDS * round),
        };
        let warmup = warmup.unwrap_or(1000 + settling + 4 * options.setup.cable.delay as u64);
        let cycles = cycles.unwrap_or(DEFAULT_CYCLES.max(least_cycles));
        let decoding_cycles = if options.setup.cable.fec { latency::FEC } else { 0 };
        Ok(Self { traffic, packet_flits, load, warmup, cycles, decoding_cycles })
    }

    pub fn mean_flits(&self) -> f64 {
        let longest = self.packet_flits as f64;
        if self.traffic == Traffic::Mixed { longest.midpoint(1.0) } else { longest }
    }

    /// Those of them that count as throughput.
    pub fn counted_flits(&self) -> f64 {
        self.mean_flits() - f64::from(counts_only_data(self.traffic))
    }
}

/// Whether throughput is that of a buffer, and not of the packets that carry it.
fn counts_only_data(traffic: Traffic) -> bool {
    traffic.collective().is_some_and(|algorithm| algorithm != Algorithm::Broadcast)
}
