//! Random expression trees, which reach the netlist's simplifications in ways that no list does.
//!
//! Each is run through `Word`'s operators, and told to the export as `#[exportable]` would tell it.
//! Icarus runs the Verilog: it would show an X, and Verilator gets a few such trees wrong.

use flitforge_hdl::export;
use flitforge_hdl::lower::Operator::{self, *};
use flitforge_hdl::lower::{Builder, Fixed, Source, Term, Unary, describe};
use flitforge_hdl::prelude::*;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::density;
use flitforge_sim::testing::{random, run_in_icarus};

const EXPRESSIONS: usize = 400;
const VECTORS: usize = 500;
const DEPTH: usize = 4;
/// Each has two inputs.
const WIDTHS: [usize; 9] = [1, 2, 3, 7, 8, 32, 33, 64, 72];

#[derive(Debug)]
enum Tree {
    Constant(Word),
    Input(usize),
    Cast(Box<Tree>, usize),
    Slice { of: Box<Tree>, offset: usize, width: usize },
    Unary(Unary, Box<Tree>),
    Binary(Box<Tree>, Operator, Box<Tree>),
    Shift(Box<Tree>, Operator, usize),
    Bit { of: Box<Tree>, at: Box<Tree> },
    Replace { of: Box<Tree>, at: Box<Tree>, bit: Box<Tree> },
    OnlyIf(Box<Tree>, Box<Tree>),
}

impl Tree {
    fn random(random: &mut ChaCha8Rng, width: usize, depth: usize) -> Self {
        let other = *WIDTHS.choose(random).unwrap();
        let choice = random.random_range(if depth == 0 { 0..4 } else { 3..19 });
        let constant = *[0, 1, u64::MAX, random.random()].choose(random).unwrap();
        let (pick, distance) = (random.random_range(0..360), random.random_range(0..width + 2));
        let shift = [Shl, Shr][pick % 2];
        let mut operand = |width| Box::new(Self::random(random, width, depth - 1));
        let tree = match choice {
            0 => Self::Constant(Word::new(constant.into(), width)),
            1..4 => Self::Input(2 * WIDTHS.iter().position(|&it| it >= width).unwrap() + pick % 2),
            4..8 => {
                Self::Binary(operand(width), [Add, Sub, And, Xor, Or, Or][pick % 6], operand(width))
            }
            8 | 9 => Self::Shift(operand(width), shift, distance),
            10 => Self::Binary(operand(width), shift, operand(other.min(33))),
            11 => Self::Unary(Unary::Not, operand(width)),
            12 => Self::Slice { of: operand(other), offset: pick % other, width },
            13 => Self::Replace { of: operand(width), at: operand(other.min(7)), bit: operand(1) },
            14 => Self::Binary(operand(width), Mul, operand(other)),
            15 => Self::Binary(operand(other), [Eq, Ne, Lt, Le, Gt, Ge][pick % 6], operand(other)),
            16 => Self::Unary([Unary::All, Unary::Any, Unary::Xor][pick % 3], operand(other)),
            17 => Self::Bit { of: operand(other), at: operand(3) },
            _ => Self::OnlyIf(operand(width), operand(1)),
        };
        Self::Cast(tree.into(), width)
    }

    fn value(&self, inputs: &[Word]) -> Word {
        let value = |tree: &Self| tree.value(inputs);
        let bit = |truth: bool| bit_cast_to(truth, 1);
        match self {
            Self::Constant(constant) => *constant,
            Self::Input(number) => inputs[*number],
            Self::Cast(a, width) => bit_cast_to(value(a), *width),
            Self::Slice { of, offset, width } => bit_cast_to(value(of) >> *offset, *width),
            Self::Unary(Unary::All, a) => bit(value(a).all()),
            Self::Unary(Unary::Any, a) => bit(value(a).any()),
            Self::Unary(Unary::Xor, a) => bit(value(a).xor()),
            Self::Unary(_, a) => !value(a),
            Self::Shift(a, Shl, distance) => value(a) << *distance,
            Self::Shift(a, _, distance) => value(a) >> *distance,
            Self::Bit { of, at } => bit(value(of).get_bit(value(at).index())),
            Self::Replace { of, at, bit } => {
                value(of).replace_bit(value(at).index(), value(bit).any())
            }
            Self::OnlyIf(a, condition) => value(a).only_if(value(condition).any()),
            Self::Binary(a, operator, b) => match (value(a), operator, value(b)) {
                (a, Add, b) => a + b,
                (a, Sub, b) => a - b,
                (a, Mul, b) => a * b,
                (a, And, b) => a & b,
                (a, Or, b) => a | b,
                (a, Xor, b) => a ^ b,
                (a, Shl, b) => a << b,
                (a, Shr, b) => a >> b,
                (a, Eq, b) => bit(a == b),
                (a, Ne, b) => bit(a != b),
                (a, Lt, b) => bit(a < b),
                (a, Le, b) => bit(a <= b),
                (a, Gt, b) => bit(a > b),
                (a, Ge, b) => bit(a >= b),
                (_, Div | Rem, _) => unreachable!("only integers divide"),
            },
        }
    }

    fn term(&self, to: &Builder, inputs: &[Signal<In, Word>]) -> Term {
        let term = |tree: &Self| tree.term(to, inputs);
        let integer = |number: &usize| to.integer(*number as u64);
        match self {
            Self::Constant(constant) => to.constant(Fixed::of(*constant), ""),
            Self::Input(number) => to.read(to.signal(Some(&inputs[*number]), "")),
            Self::Cast(a, width) => to.cast(term(a), *width),
            Self::Slice { of, offset, width } => to.slice(term(of), integer(offset), *width),
            Self::Unary(operator, a) => to.unary(*operator, term(a)),
            Self::Binary(a, operator, b) => to.binary(term(a), *operator, term(b)),
            Self::Shift(a, operator, distance) => to.binary(term(a), *operator, integer(distance)),
            Self::Bit { of, at } => to.bit(term(of), term(at)),
            Self::Replace { of, at, bit } => to.replace_bit(term(of), term(at), term(bit)),
            Self::OnlyIf(a, condition) => to.only_if(term(a), term(condition)),
        }
    }
}

#[derive(LogicBlock)]
struct Expressions {
    pub inputs: Vec<Signal<In, Word>>,
    pub outputs: Vec<Signal<Out, Word>>,
    _expressions: Vec<Tree>,
}

impl Logic for Expressions {
    // The test evaluates the expressions itself.
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let source = Source { block: "expressions".into(), ..Source::default() };
        let update = |to: &Builder| {
            for (tree, output) in self._expressions.iter().zip(&self.outputs) {
                to.assign(tree.term(to, &self.inputs), to.signal(Some(output), ""), &[]);
            }
            Term::NOTHING
        };
        describe(source, &update).expect("it is the export that asks")
    }
}

#[test]
fn random_expressions_agree() {
    let mut random = random();
    let widths: Vec<usize> = (0..EXPRESSIONS).map(|at| WIDTHS[at % WIDTHS.len()]).collect();
    let block = Expressions {
        inputs: WIDTHS.iter().flat_map(|&width| [word(width), word(width)]).collect(),
        outputs: widths.iter().map(|&width| word(width)).collect(),
        _expressions: widths.iter().map(|&width| Tree::random(&mut random, width, DEPTH)).collect(),
    };
    let vectors = Vec::from_iter((0..VECTORS).map(|_| {
        let input = |input: &Signal<In, Word>| {
            let (ones, width) = (density(&mut random), input.val().width());
            (0..width).fold(Word::zero(width), |word, bit| {
                word.replace_bit(bit, random.random_bool(ones))
            })
        };
        Vec::from_iter(block.inputs.iter().map(input))
    }));

    let design = export(&block, "t_").unwrap();
    let [inputs, outputs] = [0, 1].map(|port| design.ports[port].width);
    let steps = vectors
        .iter()
        .map(|vector| format!("i = {inputs}'b{}; #1 $displayb(o);\n", binary(vector)));
    let bench = format!(
        "module bench; reg [{inputs} - 1:0] i; wire [{outputs} - 1:0] o; t_expressions u (i, o);
        initial begin {} end endmodule",
        String::from_iter(steps)
    );
    let printed = run_in_icarus(&design, &bench);
    assert_eq!(printed.lines().count(), VECTORS);
    for (vector, mut line) in vectors.iter().zip(printed.lines()) {
        for tree in &block._expressions {
            let expected = binary(&[tree.value(vector)]);
            let (rest, actual) = line.split_at(line.len() - expected.len());
            line = rest;
            assert_eq!(actual, expected, "{tree:?} of {vector:?}");
        }
    }
}

/// The words side by side, the first one lowest.
fn binary(words: &[Word]) -> String {
    words.iter().rev().map(|word| format!("{:01$b}", word.to_u128(), word.width())).collect()
}
