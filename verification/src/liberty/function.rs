//! Boolean functions, and Liberty's notation for them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::refusal::Refusal;

/// One bit of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    pub port: usize,
    /// Bit 0 is the one at `bit_to`.
    pub bit: usize,
}

const MOST_BRACKETS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Constant(bool),
    /// An input or a power pin.
    Pin(Pin),
    /// One of the cell's stores. Its second variable is the inverse, unless cleared and preset at once.
    Store {
        index: usize,
        second: bool,
    },
    Not(Box<Function>),
    And(Box<[Function; 2]>),
    Or(Box<[Function; 2]>),
    Xor(Box<[Function; 2]>),
}

impl Not for Function {
    type Output = Self;
    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl BitAnd for Function {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self::And(Box::new([self, other]))
    }
}

impl BitOr for Function {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self::Or(Box::new([self, other]))
    }
}

impl BitXor for Function {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        Self::Xor(Box::new([self, other]))
    }
}

type Parsed = Result<Function, Refusal>;

/// `meaning` is asked for each name, with its index or range if it has one.
pub fn parse(text: &str, meaning: &mut dyn FnMut(&str) -> Parsed) -> Parsed {
    let mut parser = Parser { text, rest: text, brackets: 0, meaning };
    let function = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(function) } else { Err(parser.malformed()) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    brackets: usize,
    meaning: &'a mut dyn FnMut(&str) -> Parsed,
}

impl Parser<'_> {
    fn sum(&mut self) -> Parsed {
        self.chain(Self::product, |it| it.takes("+|"), Function::bitor)
    }

    fn product(&mut self) -> Parsed {
        // Two operands side by side are a product too.
        let starts_operand = |it| it == '(' || it == '!' || is_in_name(it);
        let goes_on = |it: &mut Self| it.takes("*&") || it.rest.starts_with(starts_operand);
        self.chain(Self::parity, goes_on, Function::bitand)
    }

    /// Unlike Verilog's, Liberty's XOR binds more tightly than AND.
    fn parity(&mut self) -> Parsed {
        self.chain(Self::inversion, |it| it.takes("^"), Function::bitxor)
    }

    fn inversion(&mut self) -> Parsed {
        let mut is_inverted = false;
        while self.takes("!") {
            is_inverted ^= true;
        }
        let operand = self.operand()?;
        while self.takes("'") {
            is_inverted ^= true;
        }
        Ok(if is_inverted { !operand } else { operand })
    }

    fn operand(&mut self) -> Parsed {
        if self.takes("(") {
            self.brackets += 1;
            if self.brackets > MOST_BRACKETS {
                return Err(format!("a function with brackets over {MOST_BRACKETS} deep"));
            }
            let inside = self.sum()?;
            self.brackets -= 1;
            return if self.takes(")") { Ok(inside) } else { Err(self.malformed()) };
        }
        let name;
        let length = self.rest.find(|it| !is_in_name(it)).unwrap_or(self.rest.len());
        (name, self.rest) = self.rest.split_at(length);
        match name {
            "" => Err(self.malformed()),
            "0" | "1" => Ok(Function::Constant(name == "1")),
            _ => (self.meaning)(name),
        }
    }

    /// A balanced tree, so that a long chain cannot overflow the stack of whatever walks it.
    fn chain(
        &mut self,
        operand: fn(&mut Self) -> Parsed,
        goes_on: impl Fn(&mut Self) -> bool,
        join: fn(Function, Function) -> Function,
    ) -> Parsed {
        let mut operands = vec![operand(self)?];
        while goes_on(self) {
            operands.push(operand(self)?);
        }
        Ok(balanced(operands, join))
    }

    fn takes(&mut self, marks: &str) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(|it| marks.contains(it));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn malformed(&self) -> Refusal {
        format!("the malformed function `{}`", self.text)
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$.[]:-".contains(letter)
}

fn balanced(mut operands: Vec<Function>, join: fn(Function, Function) -> Function) -> Function {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let right = operands.split_off(operands.len().div_ceil(2));
    join(balanced(operands, join), balanced(right, join))
}
