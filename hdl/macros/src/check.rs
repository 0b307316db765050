//! Refuses source whose meaning is lost on the way into rust-hdl's syntax tree.

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Error, Expr, Ident, Pat, RangeLimits};

/// The functions that the tree records faithfully. It takes any `bits*` function for a cast.
const FUNCTIONS: [&str; 7] =
    ["bit_cast", "bit_cast_to", "bits", "signed_cast", "unsigned_cast", "join", "link"];

pub(crate) fn check(body: &syn::Block) -> syn::Result<()> {
    let mut checker = Checker(None);
    checker.visit_block(body);
    checker.0.map_or(Ok(()), Err)
}

pub(crate) fn is_constant_name(name: &Ident) -> bool {
    !name.to_string().contains(char::is_lowercase)
}

struct Checker(Option<Error>);

impl Checker {
    fn refuse(&mut self, source: &impl Spanned, problem: &str) {
        let error = Error::new(source.span(), problem);
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }

    /// Visits an expression in a place where an outermost call of `method` is harmless.
    fn visit_allowing(&mut self, method: &str, expression: &Expr) {
        match expression {
            Expr::Paren(inner) => self.visit_allowing(method, &inner.expr),
            Expr::MethodCall(call) if call.method == method => self.visit_expr(&call.receiver),
            _ => self.visit_expr(expression),
        }
    }
}

impl Visit<'_> for Checker {
    fn visit_expr_for_loop(&mut self, for_loop: &syn::ExprForLoop) {
        if let Expr::Range(range) = &*for_loop.expr
            && let RangeLimits::Closed(_) = range.limits
        {
            self.refuse(range, "rust-hdl drops the last pass of `a..=b`; write `a..b + 1`");
        }
        self.visit_block(&for_loop.body);
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.visit_allowing("index", &choice.expr);
        for arm in &choice.arms {
            if let Some((_, guard)) = &arm.guard {
                self.refuse(guard, "rust-hdl drops a match guard; put an `if` inside the arm");
            }
            if let Pat::Ident(name) = &arm.pat
                && (name.subpat.is_some() || !is_constant_name(&name.ident))
            {
                self.refuse(
                    name,
                    "a pattern must be a literal, a CONSTANT, `Enum::Variant` or `_`",
                );
            }
            self.visit_expr(&arm.body);
        }
    }

    fn visit_expr_assign(&mut self, assignment: &syn::ExprAssign) {
        self.visit_expr(&assignment.left);
        self.visit_allowing("to_bits", &assignment.right);
    }

    fn visit_expr_binary(&mut self, binary: &syn::ExprBinary) {
        use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
        if let Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) = binary.op {
            self.visit_allowing("index", &binary.left);
            self.visit_allowing("index", &binary.right);
        } else {
            visit::visit_expr_binary(self, binary);
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        match call.method.to_string().as_str() {
            "index" => self.refuse(
                &call.method,
                "`.index()` widens to `usize`, which the export cannot see; use it only as a bit \
                 position, in a `match` or in a comparison, and widen with `bit_cast` to compute",
            ),
            "to_bits" | "to_signed_bits" => self.refuse(
                &call.method,
                "the export cannot see this width; write `bits::<N>(..)`, inside `signed_cast` if signed",
            ),
            _ => {}
        }
        self.visit_expr(&call.receiver);
        call.args.iter().for_each(|argument| self.visit_allowing("index", argument));
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        let Expr::Path(function) = &*call.func else { return };
        let names: Vec<_> = function.path.segments.iter().map(|s| s.ident.to_string()).collect();
        let name = names.last().map_or("", String::as_str);
        if name == "signed_bit_cast" {
            self.refuse(
                function,
                "rust-hdl drops the width of `signed_bit_cast`; widen the unsigned bits with \
                 `bit_cast` and fill in the sign",
            );
        } else if !FUNCTIONS.contains(&name) && names != ["Bits", "from"] {
            self.refuse(function, "hardware cannot call this function; make it a block");
        }
        // The width of `bit_cast_to` is plain Rust, which rust-hdl evaluates.
        let hardware = if name == "bit_cast_to" { 1 } else { call.args.len() };
        call.args.iter().take(hardware).for_each(|argument| self.visit_expr(argument));
    }

    fn visit_expr_index(&mut self, element: &syn::ExprIndex) {
        struct ReadsSignal(bool);
        impl Visit<'_> for ReadsSignal {
            fn visit_ident(&mut self, name: &Ident) {
                self.0 |= name == "val" || name == "next";
            }
        }
        let mut reads_signal = ReadsSignal(false);
        reads_signal.visit_expr(&element.index);
        if reads_signal.0 {
            self.refuse(&element.index, "a signal cannot index an array; use a `Selector`");
        }
        self.visit_expr(&element.expr);
    }

    fn visit_lit_int(&mut self, literal: &syn::LitInt) {
        if !["", "u64", "i64", "usize"].contains(&literal.suffix()) {
            self.refuse(literal, "the export computes with 64-bit integers; drop the suffix");
        }
    }
}

#[cfg(test)]
mod tests {
    /// The source text from each refusal's place on, and its message.
    fn refusals(statement: &str) -> Vec<(String, String)> {
        let source = format!("{{ {statement} }}");
        let errors = super::check(&syn::parse_str(&source).unwrap()).err().into_iter().flatten();
        errors
            .map(|error| (source[error.span().start().column..].into(), error.to_string()))
            .collect()
    }

    #[test]
    fn what_the_tree_would_lose_is_refused_at_its_place() {
        let cases = [
            ("for i in 0..=3 {}", "0..=3", "last pass"),
            ("y.next = unsigned_cast(signed_bit_cast::<8, 4>(s.val()));", "signed_bit", "width"),
            ("y.next = a.val().get_bit(x.val().index() + 1);", "index() + 1", "usize"),
            ("y.next = a.val().get_bits::<8>(8 * s.val().index());", "index())", "usize"),
            ("y.next = (s.val().index() << 1) == 4;", "index() <<", "usize"),
            ("y.next = s.val().index().to_bits();", "index().to", "usize"),
            ("y.next = (N.to_bits::<4>() + 1) >> 1;", "to_bits", "width"),
            ("y.next = self.x[self.s.val().index()].val();", "self.s.val()", "Selector"),
            ("self.x[self.s.val().index()].next = true;", "self.s.val()", "Selector"),
            ("match a.val() { true if b.val() => {} _ => {} }", "b.val()", "guard"),
            ("match a.val().index() { other => {} }", "other", "pattern"),
            ("y.next = bits_reversed(a.val());", "bits_reversed", "cannot call"),
            ("y.next = bits((200u8 << 1).into());", "200u8", "suffix"),
        ];
        for (statement, place, message) in cases {
            let found = refusals(statement);
            let [(at, text)] = &found[..] else { panic!("{statement} gave {found:?}") };
            assert!(at.starts_with(place) && text.contains(message), "{statement} gave {found:?}");
        }
    }

    #[test]
    fn harmless_uses_pass() {
        let statements = "
            for i in 0..n + 1 { self.x[i / 2].next = i.to_bits(); }
            match s.val().index() { 0x3 => {} LIMIT => {} State::Idle => {} _ => {} }
            y.next = a.val().get_bit(s.val().index()) & (s.val().index() == 2);
            y.next = Bits::<4>::from(1);";
        assert_eq!(refusals(statements), []);
    }
}
