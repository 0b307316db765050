use super::staged::Staged;
use crate::prelude::*;

/// The cycles from a read to its word.
pub const TABLE_CYCLES: usize = 2;

/// A RAM that is seldom written. A read sees a write on the same edge, whatever the macro inside would give.
///
/// Its entries last long enough to gather a second error. So one that was corrected is written back, in
/// the next cycle without a read.
#[derive(Default, LogicBlock, Simulate)]
pub struct Table {
    pub clock: Signal<In, ClockReset>,
    /// Not in the cycle after a write that has met a read.
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, Word>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    // In the cycle that is [`TABLE_CYCLES`] after a read:
    pub read_data: Signal<Out, Word>,
    pub in_use: Signal<In, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    words: Staged<Word>,
    has_read: Reg<Bit>,
    read_at: DataReg<Word>,
    loaded_from: DataReg<Word>,
    /// For each of the last cycles: it had a write.
    has_written: Reg<Bits<TABLE_CYCLES>>,
    collided: DataReg<Bit>,
    /// The last word that was written, or else the one that is to be written back.
    latest: DataReg<Word>,
    latest_at: DataReg<Word>,
    must_scrub: Reg<Bit>,
}

impl Table {
    pub fn new(depth: usize, width: usize, protection: Protection) -> Self {
        let address = Word::index_width(depth);
        Self {
            write_address: word(address),
            write_data: word(width),
            read_address: word(address),
            read_data: word(width),
            words: Staged::new(depth, Word::zero(width), protection),
            read_at: DataReg::data(address),
            loaded_from: DataReg::data(address),
            latest: DataReg::data(width),
            latest_at: DataReg::data(address),
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl Logic for Table {
    fn update(&mut self) {
        share!(upset, health, failed, read, read_address => words);
        let write = self.write.val();
        let has_written = self.has_written.q.val();
        let must_scrub = self.must_scrub.q.val();
        if write {
            self.words.write_if(true, self.write_address.val(), self.write_data.val());
        } else {
            let scrubs = must_scrub & !self.read.val();
            self.words.write_if(scrubs, self.latest_at.q.val(), self.latest.q.val());
        }
        self.has_written.d.next = (has_written << 1).replace_bit(0, write);
        self.has_read.d.next = self.read.val();
        if self.read.val() {
            self.read_at.d.next = self.read_address.val();
        }

        self.words.load_if(self.has_read.q.val());
        self.loaded_from.d.next = self.read_at.q.val();
        self.collided.d.next =
            has_written.get_bit(0) & (self.latest_at.q.val() == self.read_at.q.val());

        let collided = self.collided.q.val();
        self.words.in_use.next = self.in_use.val() & !collided;
        self.read_data.next =
            if collided { self.latest.q.val() } else { self.words.read_data.val() };
        // A write since the read may have been to the same entry.
        let mends = self.words.corrected.val() & !must_scrub & !has_written.any();
        self.must_scrub.d.next = !write & (mends | (must_scrub & self.read.val()));
        if write {
            self.latest.d.next = self.write_data.val();
            self.latest_at.d.next = self.write_address.val();
        } else if mends {
            self.latest.d.next = self.words.read_data.val();
            self.latest_at.d.next = self.loaded_from.q.val();
        }

        self.read_at.matters_if(self.has_read.q.val());
        self.loaded_from.matters_if(self.in_use.val());
        self.collided.matters_if(self.in_use.val());
        self.latest.matters_if(has_written.any() | must_scrub);
        self.latest_at.matters_if(has_written.any() | must_scrub);
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    #[test]
    fn a_read_sees_the_write_of_its_own_edge() {
        on_both_simulators(
            || Table::new(3, 16, Protection::NONE),
            |dut| {
                let (mut random, mut words) = (random(), [None; 3]);
                let (mut expected, mut have_met, mut checked) = ([None; TABLE_CYCLES], false, 0);
                for cycle in 0..1000_u16 {
                    let [write, read] = [(); 2]
                        .map(|()| random.random_bool(0.5).then(|| random.random_range(0..3_u8)));
                    let write = write.filter(|_| !have_met);
                    have_met = write.is_some() && read.is_some();
                    dut.set("write", write.is_some());
                    dut.set("write_address", write.unwrap_or(0));
                    dut.set("write_data", cycle);
                    dut.set("read", read.is_some());
                    dut.set("read_address", read.unwrap_or(0));
                    dut.step();
                    if let Some(expected) = expected[0] {
                        assert_eq!(dut.get("read_data"), u128::from(expected));
                        checked += 1;
                    }
                    write.into_iter().for_each(|address| words[usize::from(address)] = Some(cycle));
                    expected = [expected[1], read.and_then(|address| words[usize::from(address)])];
                }
                assert!(checked > 400);
            },
        );
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_table_fails() {
        fails_with(a_read_sees_the_write_of_its_own_edge, ["table", "collided.d", "false"]);
    }
}
