//! Each primitive's Verilog does what its native twin does.

use flitforge_hdl::export;
use flitforge_hdl::prelude::*;

use crate::first_difference;
use flitforge_sim::testing::{Dut, assert_accepted};

/// Every primitive at one size. What was never written is masked, since it is random on both sides.
#[derive(Default, LogicBlock, Simulate)]
struct Twins {
    pub clock: Signal<In, ClockReset>,
    pub data: Signal<In, Word>,
    pub write: Signal<In, Bit>,
    pub write_address: Signal<In, Word>,
    pub read: Signal<In, Bit>,
    pub read_address: Signal<In, Word>,
    pub entries: Vec<Signal<In, Word>>,
    pub read_data: Signal<Out, Word>,
    pub selected: Vec<Signal<Out, Word>>,
    pub with_reset: Signal<Out, Word>,
    pub without_reset: Signal<Out, Word>,
    ram: Ram<Word>,
    written: Reg<Word>,
    read_is_known: Reg<Bit>,
    selector: Selector<Word>,
    resetting: Reg<Word>,
    plain: Reg<Word>,
    _depth: usize,
    _width: usize,
}

impl Twins {
    fn new(depth: usize, width: usize) -> Self {
        let address = Word::index_width(depth);
        Self {
            data: word(width),
            write_address: word(address),
            read_address: word(address),
            entries: many(depth, || word(width)),
            read_data: word(width),
            selected: many(2, || word(width)),
            with_reset: word(width),
            without_reset: word(width),
            ram: Ram::new(depth, Word::zero(width)),
            written: Reg::zeroed(depth),
            selector: Selector::new(depth, 2, Word::zero(width)),
            resetting: Reg::new(Word::new(0x5a5a_5a5a_5a5a_5a5b, width)),
            plain: Reg::data(width),
            _depth: depth,
            _width: width,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Twins {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, read_is_known, resetting, plain);
        clock!(self, clock, ram);
        self.ram.write.next = self.write.val() & (self.write_address.val() < self._depth);
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.data.val();
        self.ram.read.next = self.read.val();
        self.ram.read_address.next = self.read_address.val();
        if self.write.val() {
            self.written.d.next =
                self.written.q.val().replace_bit(self.write_address.val().index(), true);
        }
        if self.read.val() {
            self.read_is_known.d.next =
                self.written.q.val().get_bit(self.read_address.val().index());
        }
        self.read_data.next = bit_cast_to(0, self._width);
        if self.read_is_known.q.val() {
            self.read_data.next = self.ram.read_data.val();
        }

        for entry in 0..self._depth {
            self.selector.entries[entry].next = self.entries[entry].val();
        }
        self.selector.index[0].next = self.read_address.val();
        self.selector.index[1].next = self.write_address.val();
        self.selected[0].next = self.selector.selected[0].val();
        self.selected[1].next = self.selector.selected[1].val();

        self.resetting.d.next = self.data.val();
        self.plain.d.next = self.data.val();
        self.with_reset.next = self.resetting.q.val();
        self.without_reset.next = self.plain.q.val();
    }
}

#[test]
fn twins_agree() {
    for (depth, width) in [(1, 1), (2, 9), (5, 33), (16, 130)] {
        let design = export(&Twins::new(depth, width), "t_").unwrap();
        assert_accepted(&design);
        assert_eq!(
            first_difference(Twins::new(depth, width), &design, 3000),
            None,
            "{depth} x {width}"
        );
    }
}

#[test]
fn the_comparison_catches_a_ram_that_reads_when_not_asked() {
    let mut design = export(&Twins::new(2, 9), "t_").unwrap();
    design
        .files
        .iter_mut()
        .for_each(|file| file.text = file.text.replace("if (read) read_data", "read_data"));
    let difference = first_difference(Twins::new(2, 9), &design, 3000);
    assert_eq!(difference.map(|(port, _)| port).as_deref(), Some("read_data"));
}

#[test]
fn registers_and_rams_power_up_random() {
    let design = export(&Twins::new(5, 33), "t_").unwrap();
    for mut dut in [Dut::native(|| Twins::new(5, 33)), Dut::verilated(&design)] {
        dut.reset();
        assert_ne!(dut.get("with_reset"), dut.get("without_reset"));
    }
    let word_at_power_up = |seed| {
        let mut ram = flitforge_hdl::power_up(seed, || Ram::new(4, Word::zero(64)));
        ram.read.next = true;
        ram.clock.next = ClockReset::new(true, false);
        assert!(simulate(&mut ram, 10));
        ram.read_data.val()
    };
    assert_eq!(word_at_power_up(1), word_at_power_up(1));
    assert_ne!(word_at_power_up(1), word_at_power_up(2));
}
