//! Every form that a block can be written in, among them all that rust-hdl's own export gets wrong.

use flitforge_hdl::export;
use flitforge_hdl::prelude::*;

use crate::first_difference;
use flitforge_sim::testing::assert_accepted;

const LIMIT: u64 = 200;
const THREE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Colour {
    Red,
    Green,
    Blue,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Record {
    flag: Bit,
    byte: Bits<8>,
    nibble: Bits<4>,
}

#[derive(Default, LogicBlock, Simulate)]
struct Operators {
    pub a: Signal<In, Bits<8>>,
    pub b: Signal<In, Bits<8>>,
    pub c: Signal<In, Bits<8>>,
    pub s: Signal<In, Bits<3>>,
    pub p: Signal<In, Bit>,
    pub q: Signal<In, Bit>,
    pub x: Signal<In, Bits<70>>,
    pub y: Signal<In, Bits<70>>,
    pub i: Signal<In, Signed<8>>,
    pub j: Signal<In, Signed<8>>,
    pub m: Signal<In, Signed<16>>,
    pub record: Signal<In, Record>,
    pub flags: Vec<Signal<Out, Bit>>,
    pub bytes: Vec<Signal<Out, Bits<8>>>,
    pub wide: Vec<Signal<Out, Bits<16>>>,
    pub longs: Vec<Signal<Out, Bits<70>>>,
    pub signed_byte: Vec<Signal<Out, Signed<8>>>,
    pub product: Signal<Out, Signed<32>>,
    pub unsigned_product: Signal<Out, Bits<32>>,
}

impl Operators {
    fn new() -> Self {
        Self {
            flags: many(30, Signal::default),
            bytes: many(22, Signal::default),
            wide: many(7, Signal::default),
            longs: many(7, Signal::default),
            signed_byte: many(5, Signal::default),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Operators {
    #[allow(clippy::erasing_op, clippy::nonminimal_bool, clippy::precedence)]
    #[hdl_gen]
    fn update(&mut self) {
        // Precedence, which differs between the languages.
        self.flags[0].next = self.a.val() & self.b.val() == self.c.val();
        self.flags[1].next = self.a.val() | self.b.val() < self.c.val();
        self.flags[2].next = self.p.val() ^ self.q.val() == self.p.val() & self.q.val();
        self.flags[3].next = self.p.val() || self.q.val() && !self.a.val().any();
        self.bytes[0].next = self.a.val() ^ self.b.val() & self.c.val() | self.a.val() >> 1;
        self.bytes[1].next = self.a.val() - (self.b.val() - self.c.val()) - self.a.val();

        // A literal must not widen the expression.
        self.flags[4].next = (self.a.val() + 1) == self.b.val();
        self.flags[5].next = !self.a.val() == 0;
        self.flags[6].next = self.a.val() - 1 > 254;
        self.flags[7].next = (self.a.val() << 1) <= self.b.val();
        self.bytes[2].next = (self.a.val() + 1) >> 1;
        self.bytes[3].next = 3 - self.a.val();
        self.bytes[4].next = !self.a.val() >> self.s.val();
        self.bytes[5].next = (self.a.val() << self.b.val()) >> 2;

        // A widening cast must not bring back what Rust dropped.
        self.wide[0].next = bit_cast::<16, 8>(self.a.val() + self.b.val());
        self.wide[1].next = bit_cast::<16, 8>(self.a.val() << self.s.val());
        self.wide[2].next = bit_cast::<16, 8>(!self.a.val());
        self.wide[3].next = bit_cast::<16, 8>(self.a.val() - self.b.val()) + 1;
        self.wide[4].next = bit_cast::<16, 8>(self.a.val()) + bit_cast::<16, 8>(self.b.val());
        self.wide[5].next =
            (bit_cast::<16, 8>(self.a.val()) << 8) | bit_cast::<16, 3>(self.s.val());
        self.wide[6].next = bit_cast::<16, 8>(unsigned_cast(self.i.val() - self.j.val()));

        // A narrowing cast must narrow.
        self.flags[8].next = bit_cast::<4, 8>(self.a.val()).all();
        self.flags[9].next = !bit_cast::<4, 8>(self.a.val()) == 0;
        self.flags[10].next = bit_cast::<3, 8>(self.a.val()) >= self.s.val();
        self.flags[11].next = bit_cast::<5, 70>(self.x.val()).xor();
        self.bytes[6].next = bit_cast::<8, 4>(!bit_cast::<4, 8>(self.a.val()));

        // One bit must stay one bit.
        self.bytes[7].next = self.a.val().replace_bit(THREE, !self.p.val());
        self.bytes[8].next = self.a.val().replace_bit(self.s.val().index(), !self.p.val());
        self.bytes[9].next = bit_cast::<8, 1>((!self.p.val()).into());
        self.bytes[10].next = bit_cast::<8, 1>(Bits::<1>::from(self.a.val() < self.b.val())) + 254;

        // Slices of anything.
        self.flags[12].next = (self.a.val() + self.b.val()).get_bit(7);
        self.flags[13].next = (self.a.val() ^ self.b.val()).get_bit(self.s.val().index());
        self.flags[14].next = self.x.val().get_bits::<8>(60).get_bit(self.s.val().index());
        self.flags[15].next = self.record.val().byte.get_bit(2) & self.record.val().flag;
        self.flags[16].next = bits::<8>(0x96).get_bit(self.s.val().index());
        self.bytes[11].next = self.x.val().get_bits::<16>(50).get_bits::<8>(4);
        self.bytes[12].next = self.x.val().get_bits::<8>(66);
        self.bytes[13].next = self.a.val().get_bits::<8>(self.s.val().index());
        self.bytes[14].next = bit_cast::<8, 2>(self.record.val().nibble.get_bits::<2>(1));
        self.bytes[15].next = (self.x.val() - self.y.val()).get_bits::<8>(62);

        // Signed numbers.
        self.flags[17].next = self.i.val() < 0.into();
        self.flags[18].next = self.i.val() >= (-3).into();
        self.flags[19].next = self.i.val() <= self.j.val();
        self.flags[20].next = self.i.val() + self.j.val() > signed_cast(self.a.val());
        self.flags[21].next = unsigned_cast(self.i.val()) < self.a.val();
        self.flags[22].next = self.m.val().get_bits::<8>(4) < self.i.val();
        self.signed_byte[0].next = -self.i.val();
        self.signed_byte[1].next = self.i.val() - self.j.val();
        self.signed_byte[2].next = (-128).into();
        self.signed_byte[3].next = signed_cast(self.a.val() >> 1) + self.i.val();
        self.signed_byte[4].next = self.m.val().get_bits::<8>(12);
        self.product.next = self.m.val() * signed_cast(self.x.val().get_bits::<16>(0));
        self.unsigned_product.next = unsigned_cast(self.m.val()) * self.x.val().get_bits::<16>(0);

        // Beyond 32 and 64 bits, where rust-hdl and Verilator change their representation.
        self.longs[0].next = self.x.val() + self.y.val();
        self.longs[1].next = self.x.val() - 1;
        self.longs[2].next = self.x.val() << self.s.val();
        self.longs[3].next = !self.x.val() >> self.s.val();
        self.longs[4].next = self.x.val() & 0xffff_ffff_ffff_u64;
        self.longs[5].next = bit_cast::<70, 64>(1 << self.a.val().get_bits::<6>(0));
        self.longs[6].next = self.y.val().replace_bit(69, self.p.val());
        self.flags[23].next = self.x.val() < self.y.val();
        self.flags[24].next = (self.x.val() | self.y.val()).all();

        // Constants, and comparisons that they decide.
        self.flags[25].next = self.a.val() > LIMIT;
        self.flags[26].next = self.s.val().index() < 8;
        self.flags[27].next = self.a.val() >= 0;
        self.flags[28].next = 255 < self.a.val();
        self.flags[29].next = self.s.val().index() == THREE + 2;
        self.bytes[16].next = LIMIT.into();
        self.bytes[17].next = (LIMIT - 1 >> 1).into();
        self.bytes[18].next = bits::<8>(LIMIT) + bits::<8>(LIMIT);
        self.bytes[19].next = self.a.val() << 8;
        self.bytes[20].next = (self.a.val() & 0) | (self.b.val() | 0xff) & self.c.val();
        self.bytes[21].next = THREE.to_bits();
    }
}

#[derive(Default, LogicInterface, Pins)]
#[join = "Answering"]
struct Asking {
    pub question: Signal<Out, Bits<8>>,
    pub answer: Signal<In, Bits<8>>,
}

#[derive(Default, LogicInterface, Pins)]
#[join = "Asking"]
struct Answering {
    pub question: Signal<In, Bits<8>>,
    pub answer: Signal<Out, Bits<8>>,
}

#[derive(Default, LogicBlock, Simulate)]
struct Row {
    pub valid: Vec<Signal<In, Bit>>,
    pub bus: Answering,
    pub onward: Asking,
    offset: Vec<Constant<Bits<8>>>,
}

#[exportable]
impl Logic for Row {
    #[hdl_gen]
    fn update(&mut self) {
        self.onward.question.next = self.bus.question.val();
        for i in 0..THREE {
            if self.valid[i].val() {
                self.onward.question.next = self.onward.question.next + self.offset[i].val();
            }
        }
        self.bus.answer.next = !self.onward.answer.val();
    }
}

#[derive(Default, LogicBlock, Simulate)]
struct Statements {
    pub clock: Signal<In, ClockReset>,
    pub a: Signal<In, Bits<8>>,
    pub s: Signal<In, Bits<3>>,
    pub p: Signal<In, Bit>,
    pub bus: Answering,
    pub onward: Asking,
    pub matched: Signal<Out, Bits<8>>,
    pub early: Signal<Out, Bits<8>>,
    pub ones: Signal<Out, Word>,
    pub record: Signal<Out, Record>,
    pub colour: Signal<Out, Colour>,
    pub chain: Vec<Signal<Out, Bit>>,
    rows: Vec<Row>,
    middle: Row,
    state: Reg<Colour>,
    stored: Reg<Record>,
    delayed: Reg<Bits<8>>,
    overwritten: Signal<Local, Bits<8>>,
    /// A keyword in SystemVerilog.
    logic: Signal<Local, Word>,
    _rows: usize,
}

impl Statements {
    fn new() -> Self {
        let row = |first: u64| Row {
            valid: many(THREE, Signal::default),
            offset: (first..first + 3).map(|offset| Constant::new(bits(offset))).collect(),
            ..Row::default()
        };
        Self {
            ones: word(4),
            chain: many(3, Signal::default),
            rows: vec![row(1), row(10)],
            middle: row(1),
            stored: Reg::new(Record { flag: true, byte: bits(0xa5), nibble: bits(6) }),
            _rows: 2,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Statements {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, state, stored, delayed);
        match self.s.val().index() {
            0x1 => self.matched.next = self.a.val(),
            0b10 => self.matched.next = !self.a.val(),
            THREE => {
                self.matched.next = 7.into();
                match self.p.val() {
                    true => self.matched.next = 9.into(),
                    false => {}
                }
            }
            300 => self.matched.next = 1.into(),
            _ => self.matched.next = 0.into(),
        }

        // `.val()` is a local's value so far, but the settled value of a part's input.
        self.overwritten.next = self.a.val();
        self.delayed.d.next = !self.a.val();
        self.early.next =
            (self.overwritten.val() + self.delayed.d.val()) ^ (self.delayed.d.next >> 1);
        self.overwritten.next = self.matched.val();
        self.delayed.d.next = self.overwritten.val() - self.delayed.q.val();

        self.logic.next = bit_cast_to(0, 4);
        for i in 0..8 {
            self.logic.next = self.logic.next + self.a.val().get_bit(i);
        }
        self.ones.next = !self.logic.val();

        self.chain[0].next = self.p.val();
        for i in 1..self._rows + 1 {
            self.chain[i].next = self.chain[i - 1].val() ^ self.a.val().get_bit(2 * i);
        }

        for row in 0..self._rows {
            for i in 0..THREE {
                self.rows[row].valid[(i + row) % THREE].next = self.a.val().get_bit(row + i);
            }
            if row > 0 && self.chain[row - 1].val() {
                self.rows[row].valid[0].next = true;
            }
        }
        Answering::link(&mut self.bus, &mut self.rows[0].bus);
        Asking::join(&mut self.rows[0].onward, &mut self.middle.bus);
        Answering::join(&mut self.rows[self._rows - 1].bus, &mut self.middle.onward);
        Asking::link(&mut self.onward, &mut self.rows[self._rows - 1].onward);
        for i in 0..THREE {
            self.middle.valid[i].next = self.s.val().get_bit(i);
        }

        match self.state.q.val() {
            Colour::Red => {
                if self.p.val() {
                    self.state.d.next = Colour::Green;
                    self.stored.d.next.byte = self.a.val();
                }
            }
            Colour::Green => self.state.d.next = Colour::Blue,
            Colour::Blue => {
                if self.s.val() > 4 {
                    self.state.d.next = Colour::Red;
                } else if self.p.val() {
                    self.stored.d.next.nibble = self.stored.q.val().nibble + 1;
                }
            }
        }
        self.colour.next = self.state.q.val();
        self.record.next.flag = self.stored.q.val().flag;
        if self.p.val() {
            self.record.next.byte = self.stored.q.val().byte;
        } else {
            self.record.next.byte = self.a.val();
        }
        self.record.next.nibble = self.stored.q.val().nibble;
    }
}

#[test]
fn operators_agree() {
    let design = export(&Operators::new(), "t_").unwrap();
    assert_accepted(&design);
    assert_eq!(first_difference(Operators::new(), &design, 5000), None);
}

#[test]
fn statements_agree() {
    let design = export(&Statements::new(), "t_").unwrap();
    assert_accepted(&design);
    assert_eq!(first_difference(Statements::new(), &design, 5000), None);
    let modules: Vec<_> = design.files.iter().map(|file| &file.name).collect();
    assert_eq!(modules, ["t_row.v", "t_statements.v"], "the rows differ only in constants");
}

#[test]
fn the_comparison_catches_a_literal_that_widens() {
    let mut design = export(&Operators::new(), "t_").unwrap();
    let text = &mut design.files[0].text;
    let widened = text.replacen("= a + 8'd1;", "= a + 8'd1; wire [8:0] wider = a + 9'd1;", 1);
    let sum = text
        .lines()
        .find_map(|line| line.strip_suffix(" = a + 8'd1;")?.rsplit(' ').next())
        .unwrap();
    *text = widened.replace(&format!("{sum} == b"), "wider == b");
    assert_eq!(first_difference(Operators::new(), &design, 5000), Some(("flags".into(), 4)));
}

#[test]
fn a_block_of_constants_is_not_x_in_icarus() {
    #[derive(Default, LogicBlock, Simulate)]
    struct Fixed {
        pub y: Signal<Out, Bits<8>>,
    }
    #[exportable]
    impl Logic for Fixed {
        #[hdl_gen]
        fn update(&mut self) {
            self.y.next = LIMIT.into();
        }
    }
    let bench = "module bench; wire [7:0] y; t_fixed u (.y(y)); initial #1 $display(y); endmodule";
    assert_eq!(
        flitforge_sim::testing::run_in_icarus(&export(&Fixed::default(), "t_").unwrap(), bench)
            .trim(),
        "200"
    );
}
