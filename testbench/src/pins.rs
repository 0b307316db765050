//! The pins of the switch's top module, by the names in `docs/integration.md`, and their values.
//!
//! A pin with a bit for each port is a `u128`, and so is any other set of ports.

use flitforge_hdl::PortDirection::{self, Input, Output};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, FLIT_BITS, Flit};
use flitforge_spec::registers::ADDRESS_BITS;

use crate::Error;
use crate::sim::Simulator;
use crate::stream::{input_name, output_name};

/// A simulator's index for a pin.
pub type Pin = usize;

const WORDS_PER_FLIT: usize = FLIT_BITS / 32;

/// Where a simulator has the switch's pins.
#[derive(Clone, Copy)]
pub struct Pins {
    /// `ready`.
    pub ready: Pin,
    /// In a chip with supervision.
    pub irq: Option<Pin>,
    /// The inputs and the outputs, each by class. A chip has these or else `links`.
    streams: Option<[[StreamPins; 2]; 2]>,
    /// In a chip with links.
    pub links: Option<LinkPins>,
    /// In a chip with `link_skips`.
    pub skips: Option<SkipPins>,
    /// The management port.
    pub apb: ApbPins,
}

/// The links of every port.
#[derive(Clone, Copy)]
pub struct LinkPins {
    /// `link_tx_valid`.
    pub tx_valid: Pin,
    /// `link_tx_data`.
    pub tx_data: Pin,
    /// `link_rx_valid`.
    pub rx_valid: Pin,
    /// `link_rx_data`.
    pub rx_data: Pin,
}

/// What every link has for a clock crossing.
#[derive(Clone, Copy)]
pub struct SkipPins {
    /// `skip_wanted`.
    pub wanted: Pin,
    /// `skip_tx`.
    pub tx: Pin,
    /// `skip_rx`.
    pub rx: Pin,
}

/// One AXI4-Stream interface of every port.
#[derive(Clone, Copy)]
pub struct StreamPins {
    /// `tvalid`.
    pub valid: Pin,
    /// `tready`.
    pub ready: Pin,
    /// `tdata`.
    pub data: Pin,
    /// `tlast`.
    pub last: Pin,
    /// `tuser`.
    pub user: Pin,
}

/// The management port.
#[derive(Clone, Copy)]
pub struct ApbPins {
    /// `psel`.
    pub select: Pin,
    /// `penable`.
    pub enable: Pin,
    /// `pwrite`.
    pub write: Pin,
    /// `paddr`.
    pub address: Pin,
    /// `pwdata`.
    pub write_data: Pin,
    /// `pstrb`.
    pub strobes: Pin,
    /// `pprot`.
    pub protection: Pin,
    /// `pready`.
    pub ready: Pin,
    /// `prdata`.
    pub read_data: Pin,
    /// `pslverr`.
    pub error: Pin,
}

impl Pins {
    /// Finds those that a chip of this configuration must have.
    pub fn find(simulator: &dyn Simulator, config: &Config) -> Result<Self, Error> {
        let ports = config.ports();
        let pin = |name: &str, direction: PortDirection, width: usize| {
            (simulator.ports().iter())
                .position(|pin| {
                    pin.name == name && pin.direction == direction && pin.width == width
                })
                .ok_or_else(|| Error::MissingPin { name: name.to_owned(), width })
        };
        let stream = |name: &str, forward, backward| {
            Ok::<_, Error>(StreamPins {
                valid: pin(&format!("{name}_tvalid"), forward, ports)?,
                ready: pin(&format!("{name}_tready"), backward, ports)?,
                data: pin(&format!("{name}_tdata"), forward, ports * FLIT_BITS)?,
                last: pin(&format!("{name}_tlast"), forward, ports)?,
                user: pin(&format!("{name}_tuser"), forward, ports)?,
            })
        };
        let input = |class| stream(input_name(class), Input, Output);
        let output = |class| stream(output_name(class), Output, Input);
        let streams = || {
            let inputs = [input(Class::Request)?, input(Class::Response)?];
            Ok::<_, Error>([inputs, [output(Class::Request)?, output(Class::Response)?]])
        };
        let links = || {
            Ok::<_, Error>(LinkPins {
                tx_valid: pin("link_tx_valid", Output, ports)?,
                tx_data: pin("link_tx_data", Output, ports * FLIT_BITS)?,
                rx_valid: pin("link_rx_valid", Input, ports)?,
                rx_data: pin("link_rx_data", Input, ports * FLIT_BITS)?,
            })
        };
        let skips = || {
            Ok::<_, Error>(SkipPins {
                wanted: pin("skip_wanted", Input, ports)?,
                tx: pin("skip_tx", Output, ports)?,
                rx: pin("skip_rx", Input, ports)?,
            })
        };
        let has_links = config.has(Feature::Links);
        Ok(Self {
            ready: pin("ready", Output, 1)?,
            irq: config.has(Feature::Supervision).then(|| pin("irq", Output, 1)).transpose()?,
            streams: (!has_links).then(streams).transpose()?,
            links: has_links.then(links).transpose()?,
            skips: config.has(Feature::Skips).then(skips).transpose()?,
            apb: ApbPins {
                select: pin("apb_psel", Input, 1)?,
                enable: pin("apb_penable", Input, 1)?,
                write: pin("apb_pwrite", Input, 1)?,
                address: pin("apb_paddr", Input, ADDRESS_BITS)?,
                write_data: pin("apb_pwdata", Input, 32)?,
                strobes: pin("apb_pstrb", Input, 4)?,
                protection: pin("apb_pprot", Input, 3)?,
                ready: pin("apb_pready", Output, 1)?,
                read_data: pin("apb_prdata", Output, 32)?,
                error: pin("apb_pslverr", Output, 1)?,
            },
        })
    }

    /// The inputs of `class`, in a chip with streams.
    pub fn input(&self, class: Class) -> StreamPins {
        self.streams.expect("the chip has streams")[0][class as usize]
    }

    /// Its outputs of `class`.
    pub fn output(&self, class: Class) -> StreamPins {
        self.streams.expect("the chip has streams")[1][class as usize]
    }
}

/// The value of a pin of up to 128 bits: a flit, or one bit for each port.
pub fn load(words: &[u32]) -> u128 {
    words.iter().rev().fold(0, |value, &word| value << 32 | u128::from(word))
}

/// Gives such a pin a value.
pub fn store(words: &mut [u32], value: u128) {
    for (index, word) in words.iter_mut().enumerate() {
        *word = (value >> (32 * index)) as u32;
    }
}

/// `port`'s flit, of a pin that has one for each port.
pub fn load_flit(data: &[u32], port: usize) -> Flit {
    load(&data.as_chunks::<WORDS_PER_FLIT>().0[port])
}

/// Sets that flit.
pub fn store_flit(data: &mut [u32], port: usize, flit: Flit) {
    store(&mut data.as_chunks_mut::<WORDS_PER_FLIT>().0[port], flit);
}

/// Whether `port` is in the set `bits`.
pub fn has_bit(bits: u128, port: usize) -> bool {
    bits >> port & 1 == 1
}

/// The ports whose bits are set, lowest first.
pub fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let port = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(port)
    })
}

/// What a stream carries while `tvalid` is high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Beat {
    /// `tdata`.
    pub data: Flit,
    /// `tlast`.
    pub last: bool,
    /// `tuser`.
    pub user: bool,
}

impl std::fmt::Display for Beat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (last, user) = (u8::from(self.last), u8::from(self.user));
        write!(f, "tdata={:#034x} tlast={last} tuser={user}", self.data)
    }
}
