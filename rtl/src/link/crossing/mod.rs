//! The clock crossing between one end of a link and its PHY.

mod emptier;
mod filler;
mod synchroniser;
mod word;

use flitforge_spec::link::SKIP_PERIOD;

use self::emptier::Emptier;
use self::filler::Filler;
use self::synchroniser::Synchroniser;
use self::word::{WordsIn, WordsOut};
use crate::prelude::*;

/// An elastic buffer each way, between the chip's clock and the PHY's two. `docs/link.md` has its ports.
#[derive(Default, LogicBlock, Simulate)]
pub struct Crossing {
    pub clock: Signal<In, ClockReset>,
    pub skip_wanted: Signal<Out, Bit>,
    pub link_tx: WordsIn,
    pub link_rx: WordsOut,
    pub phy_tx_clk: Signal<In, Bit>,
    pub phy_tx: WordsOut,
    pub phy_rx_clk: Signal<In, Bit>,
    pub phy_rx: WordsIn,

    cycle: Reg<Bits<{ clog2(SKIP_PERIOD) }>>,
    wants_skip: Reg<Bit>,
    /// The reset, for long enough to reach the other clocks.
    restarting: Reg<Bit>,
    tx_reset: Synchroniser,
    tx_filler: Filler,
    tx_emptier: Emptier,
    rx_reset: Synchroniser,
    rx_filler: Filler,
    rx_emptier: Emptier,
}

impl Crossing {
    pub fn new() -> Self {
        Self {
            restarting: Reg::new(true),
            tx_filler: Filler::new(),
            tx_emptier: Emptier::new(),
            rx_filler: Filler::new(),
            rx_emptier: Emptier::new(),
            ..Self::default()
        }
    }
}

/// Brings a link's words into the PHY's clock, and the PHY's into the chip's. Each buffer drops the skips
/// that come in, and gives one whenever it is empty.
#[exportable]
impl Logic for Crossing {
    fn update(&mut self) {
        let cycle = self.cycle.q.val();
        let restarting = self.restarting.q.val();
        self.cycle.d.next = cycle + 1;
        self.restarting.d.next = restarting & !cycle.get_bit(4);
        self.wants_skip.d.next = cycle.all();
        self.skip_wanted.next = self.wants_skip.q.val();

        self.tx_reset.clock.next = self.clock.val().with_clock(self.phy_tx_clk.val());
        self.rx_reset.clock.next = self.clock.val().with_clock(self.phy_rx_clk.val());
        share!(level = restarting => tx_reset, rx_reset);
        self.tx_emptier.clock.next = self
            .clock
            .val()
            .with_clock(self.phy_tx_clk.val())
            .with_reset(self.tx_reset.own_level.val());
        self.rx_filler.clock.next = self
            .clock
            .val()
            .with_clock(self.phy_rx_clk.val())
            .with_reset(self.rx_reset.own_level.val());
        share!(restart = false => tx_emptier, rx_filler);
        share!(restart = restarting => tx_filler, rx_emptier);

        connect!(self.link_tx => self.tx_filler.words);
        connect!(self.tx_filler.places => self.tx_emptier.places);
        connect!(self.tx_filler.pointer => self.tx_emptier.pointer);
        connect!(self.tx_emptier.words => self.phy_tx);

        connect!(self.phy_rx => self.rx_filler.words);
        connect!(self.rx_filler.places => self.rx_emptier.places);
        connect!(self.rx_filler.pointer => self.rx_emptier.pointer);
        connect!(self.rx_emptier.words => self.link_rx);
    }
}
