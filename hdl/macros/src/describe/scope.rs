//! Tells what depends on a signal from what is fixed by the time of an export.
//!
//! What is fixed is computed once, by Rust. So it must have no way to a signal: that would export
//! the value that the signal happens to have.

use std::rc::Rc;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Ident, Member, Pat, UnOp, parse_quote_spanned};

use super::comments::Comments;

/// Methods of parts and signals whose results no cycle changes.
const SHAPES: [&str; 5] = ["len", "is_empty", "is_some", "is_none", "width"];

/// Methods that only choose among parts.
const ADAPTORS: [&str; 19] = [
    "iter",
    "iter_mut",
    "as_ref",
    "as_mut",
    "enumerate",
    "zip",
    "chain",
    "rev",
    "skip",
    "take",
    "step_by",
    "first",
    "first_mut",
    "last",
    "last_mut",
    "get",
    "get_mut",
    "chunks",
    "chunks_mut",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variable {
    /// Holds a value that depends on a signal.
    Wire,
    /// The same, as the argument of a method.
    Argument,
    /// May refer to a part or a signal, or be a count that came with one.
    Alias,
    /// A loop's count.
    Count,
    Fixed,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    variables: Vec<(Ident, Variable)>,
    /// None in a method, whose lines are of another file than the block's.
    pub comments: Option<Rc<Comments>>,
}

impl Scope {
    pub fn of(body: Span) -> Self {
        Self { variables: Vec::new(), comments: Some(Rc::new(Comments::within(body))) }
    }

    pub fn of_method(arguments: &[Ident]) -> Self {
        let variables = arguments.iter().map(|name| (name.clone(), Variable::Argument));
        Self { variables: variables.collect(), comments: None }
    }

    pub fn bind(&mut self, pattern: &Pat, variable: Variable) -> syn::Result<()> {
        struct Names(Vec<Ident>, Option<Span>);
        impl Visit<'_> for Names {
            fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
                self.0.push(name.ident.clone());
                visit::visit_pat_ident(self, name);
            }

            fn visit_pat_struct(&mut self, pattern: &syn::PatStruct) {
                self.1 = Some(pattern.span());
                visit::visit_pat_struct(self, pattern);
            }
        }
        let mut names = Names(Vec::new(), None);
        names.visit_pat(pattern);
        if let (Some(span), Variable::Alias) = (names.1, variable) {
            return Err(Error::new(span, "a pattern cannot take a part or a signal apart"));
        }
        self.variables.extend(names.0.into_iter().map(|name| (name, variable)));
        Ok(())
    }

    pub fn variable(&self, expression: &Expr) -> Option<Variable> {
        let Expr::Path(path) = expression else { return None };
        let name = path.path.get_ident()?;
        self.variables.iter().rev().find(|(known, _)| known == name).map(|&(_, kind)| kind)
    }

    pub fn depends_on_signal(&self, expression: &Expr) -> bool {
        struct Search<'a>(&'a Scope, bool);
        impl Visit<'_> for Search<'_> {
            fn visit_expr(&mut self, expression: &Expr) {
                match expression {
                    _ if signal_of_width(expression).is_some() => return,
                    Expr::MethodCall(call) => {
                        self.1 |= call.method == "val" || self.0.is_on_part(call)
                    }
                    Expr::Field(field) => self.1 |= is_member(field, "next"),
                    Expr::Call(call) => self.1 |= wiring_function(call) == Some("gather".into()),
                    _ => {
                        self.1 |= matches!(
                            self.0.variable(expression),
                            Some(Variable::Wire | Variable::Argument)
                        )
                    }
                }
                visit::visit_expr(self, expression);
            }
        }
        let mut search = Search(self, false);
        search.visit_expr(expression);
        search.1
    }

    /// Whether it calls an `#[exportable]` method of a bundle or a block.
    pub fn is_on_part(&self, call: &syn::ExprMethodCall) -> bool {
        let mut others = SHAPES.iter().chain(&ADAPTORS).chain(&["val", "into", "to_bits"]);
        self.leads_to_hardware(&call.receiver) && others.all(|name| call.method != name)
    }

    /// The expression, if nothing in it can reach a signal.
    pub fn fixed(&self, expression: &Expr) -> syn::Result<Expr> {
        if self.depends_on_signal(expression) {
            return Err(Error::new_spanned(expression, "this cannot depend on a signal"));
        }
        let (mut guard, mut expression) = (Guard { scope: self, error: None }, expression.clone());
        guard.visit_expr_mut(&mut expression);
        guard.error.map_or(Ok(expression), Err)
    }

    /// The way to a signal or a part, with each of its indices [fixed](Self::fixed).
    pub fn place(&self, place: &Expr) -> syn::Result<Expr> {
        let mut place = place.clone();
        let outer = match &mut place {
            Expr::Index(element) if self.depends_on_signal(&element.index) => {
                let problem = "a signal cannot index an array; use a `Selector`";
                return Err(Error::new_spanned(&element.index, problem));
            }
            Expr::Index(element) => {
                *element.index = self.fixed(&element.index)?;
                &mut element.expr
            }
            Expr::Field(field) if is_member(field, "changed") || is_member(field, "next") => {
                return Err(Error::new_spanned(field, "expected a signal or a part"));
            }
            Expr::Field(field) => &mut field.base,
            Expr::Paren(inner) => &mut inner.expr,
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => expr,
            Expr::Path(_) => return Ok(place),
            other => return Err(Error::new_spanned(other, "expected a signal or a part")),
        };
        **outer = self.place(outer)?;
        Ok(place)
    }

    /// What a loop runs over or a pattern meets, only borrowed, and what the pattern's names are.
    pub fn source(&self, source: &Expr) -> syn::Result<(Expr, Variable)> {
        let mut has_parts = false;
        let source = self.choose_parts(source, &mut has_parts)?;
        Ok((source, if has_parts { Variable::Alias } else { Variable::Fixed }))
    }

    fn choose_parts(&self, source: &Expr, has_parts: &mut bool) -> syn::Result<Expr> {
        let mut source = source.clone();
        let inner: Vec<&mut Expr> = match &mut source {
            Expr::Reference(reference) => vec![&mut reference.expr],
            Expr::Tuple(tuple) => tuple.elems.iter_mut().collect(),
            Expr::Array(array) => array.elems.iter_mut().collect(),
            Expr::MethodCall(call) if ADAPTORS.iter().any(|name| call.method == name) => {
                call.args.iter_mut().chain([&mut *call.receiver]).collect()
            }
            Expr::Call(call) if wiring_function(call) == Some("each_mut".into()) => {
                call.args.iter_mut().collect()
            }
            other if self.leads_to_hardware(other) && !self.depends_on_signal(other) => {
                *has_parts = true;
                return self.place(other);
            }
            other => return self.fixed(other),
        };
        for expression in inner {
            *expression = self.choose_parts(expression, has_parts)?;
        }
        Ok(shared(&source))
    }

    /// Whether this is a way from `self` or an alias that passes no `_setting` and no `next`.
    fn leads_to_hardware(&self, place: &Expr) -> bool {
        match place {
            Expr::Field(syn::ExprField { member: Member::Named(name), .. })
                if name == "next" || name.to_string().starts_with('_') =>
            {
                false
            }
            Expr::Field(syn::ExprField { base, .. }) => self.leads_to_hardware(base),
            Expr::Index(element) => self.leads_to_hardware(&element.expr),
            Expr::Paren(inner) => self.leads_to_hardware(&inner.expr),
            Expr::Path(path) => match self.variable(place) {
                Some(variable) => variable == Variable::Alias,
                None => path.path.is_ident("self"),
            },
            _ => false,
        }
    }
}

struct Guard<'a> {
    scope: &'a Scope,
    error: Option<Error>,
}

impl Guard<'_> {
    fn visit_place(&mut self, place: &mut Expr) {
        match self.scope.place(place) {
            Ok(checked) => *place = checked,
            Err(error) => self.error = Some(error),
        }
    }

    fn refuse(&mut self, source: &Expr, problem: &str) {
        self.error = Some(Error::new_spanned(source, problem));
    }
}

impl VisitMut for Guard<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let scope = self.scope;
        match expression {
            _ if signal_of_width(expression).is_some() => {
                let signal = signal_of_width(expression).expect("it was just found");
                *expression = parse_quote_spanned!(expression.span()=> #signal.width());
                self.visit_expr_mut(expression);
            }
            Expr::MethodCall(call)
                if SHAPES.iter().any(|name| call.method == name)
                    && scope.leads_to_hardware(&call.receiver) =>
            {
                self.visit_place(&mut call.receiver);
            }
            // Only its type can tell a count from a part.
            Expr::Path(_) if scope.variable(expression) == Some(Variable::Alias) => {
                let span = expression.span();
                *expression = parse_quote_spanned!(span=> __lower::count(#expression));
            }
            _ if scope.leads_to_hardware(expression) => self.refuse(
                expression,
                "hardware cannot call a function on this; read a signal with `.val()`, and make \
                 a function a block",
            ),
            Expr::Field(_)
                if root(expression).is_some_and(|root| scope.leads_to_hardware(root)) =>
            {
                self.visit_place(expression);
            }
            Expr::Macro(_)
            | Expr::Assign(_)
            | Expr::Return(_)
            | Expr::Break(_)
            | Expr::Continue(_) => {
                self.refuse(expression, "hardware has no such expression");
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}

fn root(place: &Expr) -> Option<&Expr> {
    match place {
        Expr::Field(field) => root(&field.base),
        Expr::Index(element) => root(&element.expr),
        Expr::Path(_) => Some(place),
        _ => None,
    }
}

/// The `signal` of `signal.val().width()`.
fn signal_of_width(expression: &Expr) -> Option<&Expr> {
    let Expr::MethodCall(width) = expression else { return None };
    let Expr::MethodCall(read) = &*width.receiver else { return None };
    (read.method == "val" && (width.method == "width" || width.method == "bits"))
        .then_some(&read.receiver)
}

pub(super) fn is_member(field: &syn::ExprField, name: &str) -> bool {
    matches!(&field.member, Member::Named(member) if member == name)
}

/// The name of the function, if it is one that a shorthand was spelt out with.
pub(super) fn wiring_function(call: &syn::ExprCall) -> Option<String> {
    let Expr::Path(function) = &*call.func else { return None };
    let names = Vec::from_iter(function.path.segments.iter().map(|step| step.ident.to_string()));
    match &names[..] {
        [library, module, name] if library == "flitforge_hdl" && module == "wiring" => {
            Some(name.clone())
        }
        _ => None,
    }
}

/// The expression with every borrow shared, since the export only has `&self`.
pub(super) fn shared(expression: &Expr) -> Expr {
    struct Share;
    impl VisitMut for Share {
        fn visit_expr_mut(&mut self, expression: &mut Expr) {
            let without_mut = |name: &mut Ident| {
                let shared = match name.to_string().as_str() {
                    "as_mut" => "as_ref".to_owned(),
                    other => other.trim_end_matches("_mut").to_owned(),
                };
                *name = Ident::new(&shared, name.span());
            };
            match expression {
                Expr::Reference(reference) => reference.mutability = None,
                Expr::MethodCall(call) if ADAPTORS.iter().any(|name| call.method == name) => {
                    without_mut(&mut call.method);
                }
                Expr::Call(call) if wiring_function(call).is_some() => {
                    if let Expr::Path(function) = &mut *call.func {
                        without_mut(&mut function.path.segments[2].ident);
                    }
                }
                _ => {}
            }
            visit_mut::visit_expr_mut(self, expression);
        }
    }
    let mut expression = expression.clone();
    Share.visit_expr_mut(&mut expression);
    expression
}
