//! Random expression trees, which reach the netlist's simplifications in ways that no list does.
//!
//! Each is run through `Word`'s operators, and handed to the export as `#[hdl_gen]` would record it.
//! Icarus runs the Verilog: it would show an X, and Verilator gets a few such trees wrong.

use flitforge_hdl::annotation::Annotation;
use flitforge_hdl::export;
use flitforge_hdl::prelude::ast::{
    VerilogExpression as Tree, VerilogOp as Op, VerilogOpUnary as Unary, VerilogStatement,
};
use flitforge_hdl::prelude::*;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::density;
use crate::support::{random, run_in_icarus};

const EXPRESSIONS: usize = 400;
const VECTORS: usize = 500;
const DEPTH: usize = 4;
const WIDTHS: [usize; 9] = [1, 2, 3, 7, 8, 32, 33, 64, 72];

type Operator = fn(Word, Word) -> Word;
/// Each width has two inputs.
type Evaluate = Box<dyn Fn(&[Word]) -> Word>;

fn expression(random: &mut ChaCha8Rng, width: usize, depth: usize) -> (Tree, Evaluate) {
    let other_width = *WIDTHS.choose(random).unwrap();
    let position = random.random_range(0..width + 2);
    let choice = if depth == 0 { random.random_range(0..4) } else { random.random_range(3..18) };
    let (constant, pick) = (
        [0, 1, u64::MAX, random.random()].choose(random).copied().unwrap(),
        random.random::<u8>() as usize,
    );
    let mut operand = |width| {
        let (tree, value) = expression(random, width, depth - 1);
        (Box::new(tree), value)
    };
    let number = |value: usize| Box::new(Tree::Literal(value.into()));
    match choice {
        0 => {
            let value = Word::new(constant.into(), width);
            (Tree::Cast(number(value.index()), width), Box::new(move |_| value))
        }
        1..4 => {
            let input = 2 * WIDTHS.iter().position(|&known| known >= width).unwrap_or(0) + pick % 2;
            let signal = Box::new(Tree::Signal(format!("inputs[{input}]")));
            (Tree::Cast(signal, width), Box::new(move |inputs| bit_cast_to(inputs[input], width)))
        }
        4..8 => {
            let operators: [(Op, Operator); 6] = [
                (Op::Add, |a, b| a + b),
                (Op::Sub, |a, b| a - b),
                (Op::BitAnd, |a, b| a & b),
                (Op::BitXor, |a, b| a ^ b),
                (Op::BitOr, |a, b| a | b),
                (Op::BitOr, |a, b| a | b),
            ];
            let ((op, apply), (left, a), (right, b)) =
                (operators[pick % 6].clone(), operand(width), operand(width));
            (Tree::Binary(left, op, right), Box::new(move |inputs| apply(a(inputs), b(inputs))))
        }
        8 | 9 => {
            let ((tree, a), up) = (operand(width), choice == 8);
            let shift = move |a: Word| if up { a << position } else { a >> position };
            let tree = Tree::Binary(tree, if up { Op::Shl } else { Op::Shr }, number(position));
            (tree, Box::new(move |inputs| shift(a(inputs))))
        }
        10 => {
            let ((left, a), (right, b), up) =
                (operand(width), operand(other_width.min(33)), pick % 2 == 0);
            let shift = move |a: Word, b: Word| if up { a << b } else { a >> b };
            let tree = Tree::Binary(left, if up { Op::Shl } else { Op::Shr }, right);
            (tree, Box::new(move |inputs| shift(a(inputs), b(inputs))))
        }
        11 => {
            let (tree, a) = operand(width);
            (Tree::Unary(Unary::Not, tree), Box::new(move |inputs| !a(inputs)))
        }
        12 => {
            let ((tree, a), offset) = (operand(other_width), pick % other_width);
            (
                Tree::Slice(tree, width, number(offset)),
                Box::new(move |inputs| bit_cast_to(a(inputs) >> offset, width)),
            )
        }
        13 => {
            let ((vector, a), (index, at), (bit, b)) =
                (operand(width), operand(other_width.min(7)), operand(1));
            let replace =
                move |inputs: &[Word]| a(inputs).replace_bit(at(inputs).index(), b(inputs).any());
            (Tree::IndexReplace(vector, index, bit), Box::new(replace))
        }
        14 => {
            let ((left, a), (right, b)) = (operand(width), operand(other_width));
            let tree = Tree::Cast(Box::new(Tree::Binary(left, Op::Mul, right)), width);
            (tree, Box::new(move |inputs| bit_cast_to(a(inputs) * b(inputs), width)))
        }
        _ => {
            let ((left, a), (right, b)) =
                (operand(other_width), operand(if choice == 15 { other_width } else { 3 }));
            let (tree, test): (Tree, fn(Word, Word) -> bool) = match (choice, pick % 6) {
                (15, 0) => (Tree::Binary(left, Op::Eq, right), |a, b| a == b),
                (15, 1) => (Tree::Binary(left, Op::Ne, right), |a, b| a != b),
                (15, 2) => (Tree::Binary(left, Op::Lt, right), |a, b| a < b),
                (15, 3) => (Tree::Binary(left, Op::Le, right), |a, b| a <= b),
                (15, 4) => (Tree::Binary(left, Op::Gt, right), |a, b| a > b),
                (15, _) => (Tree::Binary(left, Op::Ge, right), |a, b| a >= b),
                (16, 0 | 1) => (Tree::Unary(Unary::All, left), |a, _| a.all()),
                (16, 2 | 3) => (Tree::Unary(Unary::Any, left), |a, _| a.any()),
                (16, _) => (Tree::Unary(Unary::Xor, left), |a, _| a.xor()),
                _ => (Tree::Index(left, right), |a, b| a.get_bit(b.index())),
            };
            let value = move |inputs: &[Word]| bit_cast_to(test(a(inputs), b(inputs)), width);
            (Tree::Cast(Box::new(tree), width), Box::new(value))
        }
    }
}

#[derive(LogicBlock)]
struct Expressions {
    pub inputs: Vec<Signal<In, Word>>,
    pub outputs: Vec<Signal<Out, Word>>,
    _expressions: Vec<(Tree, Evaluate)>,
}

impl Logic for Expressions {
    // The test evaluates the expressions itself.
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let assignments = self._expressions.iter().enumerate().map(|(at, (tree, _))| {
            VerilogStatement::Assignment(Tree::Signal(format!("outputs[{at}]$next")), tree.clone())
        });
        let (block, file) = ("expressions".into(), file!().into());
        let annotation = Annotation {
            source: Default::default(),
            block,
            file,
            about: String::new(),
            constants: Vec::new(),
            sizes: Vec::new(),
        };
        annotation.attach(Verilog::Combinatorial(assignments.collect()))
    }
}

#[test]
fn random_expressions_agree() {
    let mut random = random();
    let widths: Vec<usize> = (0..EXPRESSIONS).map(|at| WIDTHS[at % WIDTHS.len()]).collect();
    let block = Expressions {
        inputs: WIDTHS.iter().flat_map(|&width| [word(width), word(width)]).collect(),
        outputs: widths.iter().map(|&width| word(width)).collect(),
        _expressions: widths.iter().map(|&width| expression(&mut random, width, DEPTH)).collect(),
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
        for (tree, evaluate) in &block._expressions {
            let expected = binary(&[evaluate(vector)]);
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
