//! Names, which rust-hdl's tree holds as source text: `port[i+1]$valid` for `self.port[i + 1].valid`.

use num_bigint::BigInt;
use rust_hdl::core::ast::VerilogOp;
use syn::{BinOp, Expr, Lit, Member};

use super::expression::Typed;
use super::{Lowered, Lowering, Symbol, integer};
use crate::netlist::{Net, Op, Path, Role};

impl Lowering {
    pub(super) fn read(&mut self, text: &str) -> Lowered<Typed> {
        if let Some(pass) = self.loop_variable(text) {
            return Ok(Typed::Integer(pass.into()));
        }
        // This is how `#[exportable]` gets a read of `.next` past `#[hdl_gen]`.
        let pending = text.strip_prefix('[').and_then(|text| text.strip_suffix("$next][0]"));
        let (net, signed) = match self.symbol(&self.resolve(pending.unwrap_or(text))?)? {
            Symbol::Net { net, signed } => (net, signed),
            Symbol::Fixed(value) => return Ok(value),
            Symbol::PartClock { .. } => return Ok(Typed::Clock),
        };
        let Net { ref path, width, role, .. } = self.nets[net];
        // In rust-hdl, `.val()` of a block's own output or local is its `.next` too.
        let node = if pending.is_some() || matches!(role, Role::Output | Role::Local) {
            self.assigned[net].ok_or_else(|| format!("`{path}` is read before it is written"))?
        } else {
            self.graph.node(Op::Net(net), width)
        };
        Ok(Typed::Bits { node, signed })
    }

    pub(super) fn symbol(&self, name: &str) -> Lowered<Symbol> {
        self.symbols.get(name).cloned().ok_or_else(|| {
            let path = Path(name.into());
            format!(
                "`{path}` is not a signal or constant of this block, or a port of one of its parts"
            )
        })
    }

    /// The name with each index worked out.
    pub(super) fn resolve(&self, text: &str) -> Lowered<String> {
        let text: String = text.split_whitespace().collect();
        let mut rest = text.strip_prefix("self$").unwrap_or(&text);
        let mut name = String::new();
        while let Some((fields, after)) = rest.split_once('[') {
            let (index, after) = after.split_once(']').ok_or_else(|| unreadable(after))?;
            let index = match self.loop_variable(index) {
                Some(pass) => pass.into(),
                None => {
                    let source = index.replace("self$", "").replace('$', ".");
                    self.evaluate(&syn::parse_str(&source).map_err(|_| unreadable(index))?)?
                }
            };
            name += &format!("{fields}${index}");
            rest = after;
        }
        Ok(name + rest)
    }

    pub(super) fn pattern(&mut self, text: &str) -> Lowered<Typed> {
        match syn::parse_str(text) {
            Ok(Lit::Bool(truth)) => Ok(self.truth(truth.value)),
            Ok(Lit::Int(number)) => {
                Ok(Typed::Integer(number.base10_parse().map_err(|_| unreadable(text))?))
            }
            _ => self.read(text),
        }
    }

    fn loop_variable(&self, name: &str) -> Option<usize> {
        self.loop_variables.iter().rev().find(|(known, _)| known == name).map(|&(_, pass)| pass)
    }

    fn evaluate(&self, index: &Expr) -> Lowered<BigInt> {
        match index {
            Expr::Paren(inner) => self.evaluate(&inner.expr),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => {
                number.base10_parse().map_err(|_| unreadable(number.base10_digits()))
            }
            Expr::Binary(binary) => {
                let (a, b) = (self.evaluate(&binary.left)?, self.evaluate(&binary.right)?);
                let op = match binary.op {
                    BinOp::Div(_) | BinOp::Rem(_) if b == BigInt::ZERO => {
                        return Err("an index divides by zero".into());
                    }
                    BinOp::Div(_) => return Ok(a / b),
                    BinOp::Rem(_) => return Ok(a % b),
                    BinOp::Add(_) => VerilogOp::Add,
                    BinOp::Sub(_) => VerilogOp::Sub,
                    BinOp::Mul(_) => VerilogOp::Mul,
                    BinOp::Shl(_) => VerilogOp::Shl,
                    BinOp::Shr(_) => VerilogOp::Shr,
                    BinOp::BitAnd(_) => VerilogOp::BitAnd,
                    BinOp::BitOr(_) => VerilogOp::BitOr,
                    BinOp::BitXor(_) => VerilogOp::BitXor,
                    _ => return Err(NOT_AN_INDEX.into()),
                };
                integer::compute(&a, &op, &b)
            }
            _ => {
                let name = spelling(index).ok_or(NOT_AN_INDEX)?;
                match (self.loop_variable(&name), self.symbols.get(&name)) {
                    (Some(pass), _) => Ok(pass.into()),
                    (_, Some(Symbol::Fixed(Typed::Integer(value)))) => Ok(value.clone()),
                    _ => Err(NOT_AN_INDEX.into()),
                }
            }
        }
    }
}

const NOT_AN_INDEX: &str = "an index must be arithmetic on loop variables and integer constants";

fn unreadable(text: &str) -> String {
    format!("the export cannot work out `{text}`")
}

/// A variable or constant as rust-hdl spells it.
fn spelling(name: &Expr) -> Option<String> {
    match name {
        Expr::Path(path) => Some(path.path.get_ident()?.to_string()),
        Expr::Field(syn::ExprField { base, member: Member::Named(member), .. }) => {
            Some(format!("{}${member}", spelling(base)?))
        }
        _ => None,
    }
}
