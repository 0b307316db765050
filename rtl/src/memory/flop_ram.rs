use crate::prelude::*;

/// What a [`Ram`] does, built of flip-flops. Like a macro it stores its inputs first, so they may come as late.
#[derive(Default, LogicBlock, Simulate)]
pub struct FlopRam {
    pub clock: Signal<In, ClockReset>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub write_data: Signal<In, Word>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub read_data: Signal<Out, Word>,

    writing: DataReg<Bit>,
    write_at: DataReg<Word>,
    written: DataReg<Word>,
    words: Vec<DataReg<Word>>,
    reading: DataReg<Bit>,
    read_at: DataReg<Word>,
    selector: Selector<Word>,
    last_read: DataReg<Word>,
}

impl FlopRam {
    pub fn new(depth: usize, width: usize) -> Self {
        let address = Word::index_width(depth);
        Self {
            write_address: word(address),
            write_data: word(width),
            read_address: word(address),
            read_data: word(width),
            write_at: DataReg::data(address),
            written: DataReg::data(width),
            words: many(depth, || DataReg::data(width)),
            read_at: DataReg::data(address),
            selector: Selector::new(depth, 1, Word::zero(width)),
            last_read: DataReg::data(width),
            ..Self::default()
        }
    }
}

/// A memory that is too small for a macro. A word is written a cycle late, which is when a read first sees it.
#[exportable("{}_of_{}", self.words.len(), self.read_data.width())]
impl Logic for FlopRam {
    fn update(&mut self) {
        self.writing.d.next = self.write.val();
        if self.write.val() {
            self.write_at.d.next = self.write_address.val();
            self.written.d.next = self.write_data.val();
        }
        for (at, stored) in self.words.iter_mut().enumerate() {
            if self.writing.q.val() & (self.write_at.q.val() == at) {
                stored.d.next = self.written.q.val();
            }
            self.selector.entries[at].next = stored.q.val();
            // The words have a code of their own.
            stored.matters_if(false);
        }

        self.reading.d.next = self.read.val();
        if self.read.val() {
            self.read_at.d.next = self.read_address.val();
        }
        self.selector.index[0].next = self.read_at.q.val();
        if self.reading.q.val() {
            self.last_read.d.next = self.selector.selected[0].val();
        }
        self.read_data.next = self.last_read.d.next;

        self.writing.matters_if(true);
        self.write_at.matters_if(self.writing.q.val());
        self.written.matters_if(false);
        self.reading.matters_if(true);
        self.read_at.matters_if(self.reading.q.val());
        self.last_read.matters_if(false);
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    #[test]
    fn it_keeps_the_contract_of_a_ram() {
        const DEPTH: usize = 5;
        on_both_simulators(
            || FlopRam::new(DEPTH, 16),
            |dut| {
                let (mut random, mut words, mut shown) = (random(), [None; DEPTH], None);
                for _ in 0..2000 {
                    let [write, read]: [bool; 2] = random.random();
                    let [to, from] = [(); 2].map(|()| random.random_range(0..DEPTH));
                    let word: u16 = random.random();
                    dut.set("write", write);
                    dut.set("write_address", to as u8);
                    dut.set("write_data", word);
                    dut.set("read", read);
                    dut.set("read_address", from as u8);
                    dut.step();
                    assert!(shown.is_none_or(|word: u16| dut.get("read_data") == u128::from(word)));
                    shown = if read { words[from] } else { shown };
                    words[to] = if write { Some(word) } else { words[to] };
                }
            },
        );
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_word_that_does_not_stay_is_caught() {
        fails_with(it_keeps_the_contract_of_a_ram, ["flop_ram", "reading", "true"]);
    }
}
