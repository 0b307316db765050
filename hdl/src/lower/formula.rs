//! A Rust expression that comes as text, over the names of a finished module.

use num_bigint::BigInt;
use quote::ToTokens;
use syn::{BinOp, Expr, Lit, RangeLimits, Stmt, UnOp};

use super::lowering::{Lowered, Lowering, Typed};
use super::operator::{Operator, Unary};
use crate::netlist::{Module, NodeId};

type Lookup = fn(&Module, &str) -> Option<NodeId>;

/// Adds the expression to the module's graph, with zeros above it up to `width`, if one is given.
pub(crate) fn formula(
    module: &mut Module,
    text: &str,
    width: Option<usize>,
    lookup: Lookup,
) -> Lowered<NodeId> {
    let expression = syn::parse_str(text).map_err(|error| format!("`{text}`: {error}"))?;
    let mut reader = Reader { lowering: Lowering::of(std::mem::take(module)), lookup };
    let value = reader.value(&expression).and_then(|value| match (value, width) {
        (value, None) => Ok(value.bits()?.0),
        (Typed::Bits { node, .. }, Some(width))
            if reader.lowering.module.graph.width(node) < width =>
        {
            Ok(reader.lowering.module.graph.resize(node, width))
        }
        (value, Some(width)) => reader.lowering.sized(value, width, false),
    });
    *module = reader.lowering.module;
    value
}

struct Reader {
    lowering: Lowering,
    lookup: Lookup,
}

impl Reader {
    fn value(&mut self, expression: &Expr) -> Lowered<Typed> {
        let text: String = expression.to_token_stream().to_string().split_whitespace().collect();
        if let Some(node) = (self.lookup)(&self.lowering.module, &text) {
            return Ok(Typed::unsigned(node));
        }
        let unknown =
            || format!("`{text}` is not a name that the module reads, or an expression of such");
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(truth), .. }) => {
                Ok(self.lowering.truth(truth.value))
            }
            Expr::Lit(_) => {
                Ok(Typed::Integer(integer(expression).ok_or_else(unknown)?, String::new()))
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                self.unary(Unary::Not, expr)
            }
            Expr::MethodCall(call) if call.method == "any" => {
                self.unary(Unary::Any, &call.receiver)
            }
            Expr::MethodCall(call) if call.method == "all" => {
                self.unary(Unary::All, &call.receiver)
            }
            Expr::Binary(binary) => {
                let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
                self.lowering.binary(left, operator(binary.op).ok_or_else(unknown)?, right)
            }
            Expr::Index(part) => {
                let (whole, (from, to)) =
                    (self.value(&part.expr)?.bits()?.0, span(&part.index).ok_or_else(unknown)?);
                let graph = &mut self.lowering.module.graph;
                let is_inside = from < to && to <= graph.width(whole);
                is_inside
                    .then(|| Typed::unsigned(graph.slice(whole, from, to - from)))
                    .ok_or_else(unknown)
            }
            Expr::If(syn::ExprIf {
                cond, then_branch, else_branch: Some((_, otherwise)), ..
            }) => {
                let [Stmt::Expr(then, None)] = &then_branch.stmts[..] else {
                    return Err(unknown());
                };
                let (condition, then, otherwise) =
                    (self.value(cond)?, self.value(then)?, self.value(otherwise)?);
                let condition = self.lowering.sized(condition, 1, false)?;
                self.lowering.either(condition, then, otherwise)
            }
            Expr::Block(inner) => match &inner.block.stmts[..] {
                [Stmt::Expr(only, None)] => self.value(only),
                _ => Err(unknown()),
            },
            _ => Err(unknown()),
        }
    }

    fn unary(&mut self, op: Unary, operand: &Expr) -> Lowered<Typed> {
        let operand = self.value(operand)?;
        self.lowering.unary(op, operand)
    }
}

fn integer(literal: &Expr) -> Option<BigInt> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) = literal else { return None };
    number.base10_parse().ok()
}

/// The bits that `[3]` or `[3..8]` names.
fn span(index: &Expr) -> Option<(usize, usize)> {
    let position = |literal: &Expr| usize::try_from(integer(literal)?).ok();
    match index {
        Expr::Range(syn::ExprRange { start, limits: RangeLimits::HalfOpen(_), end, .. }) => {
            position(start.as_ref()?).zip(position(end.as_ref()?))
        }
        _ => position(index).and_then(|bit| Some((bit, bit.checked_add(1)?))),
    }
}

fn operator(op: BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Add(_) => Operator::Add,
        BinOp::Sub(_) => Operator::Sub,
        BinOp::BitAnd(_) | BinOp::And(_) => Operator::And,
        BinOp::BitOr(_) | BinOp::Or(_) => Operator::Or,
        BinOp::BitXor(_) => Operator::Xor,
        BinOp::Shl(_) => Operator::Shl,
        BinOp::Shr(_) => Operator::Shr,
        BinOp::Eq(_) => Operator::Eq,
        BinOp::Ne(_) => Operator::Ne,
        BinOp::Lt(_) => Operator::Lt,
        BinOp::Le(_) => Operator::Le,
        BinOp::Gt(_) => Operator::Gt,
        BinOp::Ge(_) => Operator::Ge,
        _ => return None,
    })
}
