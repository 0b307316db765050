//! The cycles without a word, on the links of a chip with `link_skips`.

use rand::Rng;

use super::Bench;
use crate::FailureKind::BrokenLink;
use crate::failure::Place;
use crate::pins::set_bits;
use crate::verdict::Checked;

impl Bench<'_> {
    pub(super) fn drive_skips(&mut self) {
        let Some(pins) = self.pins.skips else { return };
        let [wanted, arriving] = [(); 2].map(|()| {
            let lines = self.lines.iter().enumerate().filter(|(_, line)| line.skip_rate > 0.0);
            let skipping =
                lines.filter(|(_, line)| self.random.random_bool(line.skip_rate.min(1.0)));
            skipping.map(|(port, _)| 1 << port).sum()
        });
        let [last, earlier, _] = self.wanted_skips;
        (self.wanted_skips, self.arriving_skips) = ([wanted, last, earlier], arriving);
        self.drive(pins.wanted, wanted);
        self.drive(pins.rx, arriving);
    }

    /// The ports that send a skip in this cycle, and so no valid word.
    pub(super) fn sample_skips(&self, tx_valid: u128) -> Checked<u128> {
        let (due, skips) =
            (self.wanted_skips[2], self.pins.skips.map_or(0, |pins| self.pin(pins.tx)));
        set_bits(due ^ skips | due & tx_valid).next().map_or(Ok(skips), |port| {
            let expected = "skip_tx=1 and tx_valid=0 just in the second cycle after skip_wanted=1";
            let actual = format!("skip_tx={} tx_valid={}", skips >> port & 1, tx_valid >> port & 1);
            Err(self.fail(BrokenLink, Place::Link(port), expected, actual))
        })
    }
}
