use super::protected::Protected;
use crate::prelude::*;

/// A [`Protected`] RAM whose read sees a write on the same edge, whatever the macro inside would give.
#[derive(Default, LogicBlock, Simulate)]
pub struct Table<T: Value + From<Word>> {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, T>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, T>,
    pub needed: Signal<In, Bit>,
    pub in_use: Signal<In, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    words: Protected<T>,
    collided: DataReg<Bit>,
    written: DataReg<T>,
    /// For a table that software fills, whose entries last long enough to gather a second error: a
    /// corrected one is written back in the cycle after its read.
    just_read: Option<Reg<Bit>>,
    read_at: Option<DataReg<Word>>,
}

impl<T: Value + From<Word>> Table<T> {
    pub fn new(depth: usize, shape: T, protection: Protection) -> Self {
        let scrubs = protection.memory == Some(Memory::Tables);
        Self {
            write_address: word(Word::index_width(depth)),
            write_data: signal_like(shape),
            read_address: word(Word::index_width(depth)),
            read_data: signal_like(shape),
            words: Protected::new(depth, shape, protection),
            written: DataReg::without_reset(shape),
            just_read: scrubs.then(Reg::default),
            read_at: scrubs.then(|| DataReg::data(Word::index_width(depth))),
            ..Self::default()
        }
    }
}

/// A RAM with a bypass, so that a read sees a write on the same edge.
#[exportable(inline)]
impl<T: Value + From<Word>> Logic for Table<T> {
    fn update(&mut self) {
        share!(upset, health, write, write_address, write_data, read, read_address => words);
        share!(needed, failed => words);
        self.words.in_use.next = self.in_use.val() & !self.collided.q.val();
        if let (Some(just_read), Some(read_at)) = (&mut self.just_read, &mut self.read_at) {
            just_read.d.next = self.read.val();
            read_at.d.next = self.read_address.val();
            let scrubs = just_read.q.val() & self.words.corrected.val() & !self.write.val();
            if scrubs {
                self.words.write.next = true;
                self.words.write_address.next = read_at.q.val();
                self.words.write_data.next = self.words.read_data.val();
            }
        }
        if self.read.val() {
            self.collided.d.next =
                self.words.write.next & (self.words.write_address.next == self.read_address.val());
            self.written.d.next = self.words.write_data.next;
        }
        self.read_data.next =
            if self.collided.q.val() { self.written.q.val() } else { self.words.read_data.val() };
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    #[test]
    fn a_read_sees_the_write_of_its_own_edge_and_is_held() {
        on_both_simulators(
            || Table::new(3, Word::zero(16), Protection::NONE),
            |dut| {
                let (mut random, mut words, mut expected) = (random(), [None; 3], None);
                let mut checked = 0;
                for cycle in 0..1000_u16 {
                    let [write, read] = [(); 2]
                        .map(|()| random.random_bool(0.5).then(|| random.random_range(0..3_u8)));
                    dut.set("write", write.is_some());
                    dut.set("write_address", write.unwrap_or(0));
                    dut.set("write_data", cycle);
                    dut.set("read", read.is_some());
                    dut.set("read_address", read.unwrap_or(0));
                    dut.step();
                    if let Some(expected) = expected {
                        assert_eq!(dut.get("read_data"), u128::from(expected));
                        checked += 1;
                    }
                    write.into_iter().for_each(|address| words[usize::from(address)] = Some(cycle));
                    read.into_iter().for_each(|address| expected = words[usize::from(address)]);
                }
                assert!(checked > 900);
            },
        );
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_table_fails() {
        fails_with(
            a_read_sees_the_write_of_its_own_edge_and_is_held,
            ["table", "collided.d", "false"],
        );
    }
}
