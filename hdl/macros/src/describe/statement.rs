//! Statements and branches, each as Rust that gives a `Term`, which may be nothing.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Arm, BinOp, Error, Expr, Local, Macro, Member, Pat, Stmt, Token, parse_quote_spanned};

use super::expression::{
    accessor_place, found, member_place, no_hardware, stand_in, text_of, wire_of,
};
use super::scope::{Scope, Variable, is_member, shared, wiring_function};

type Described = syn::Result<TokenStream>;

pub(crate) fn describe(body: &syn::Block) -> Described {
    refuse_conditional_code(body)?;
    Scope::of(body.brace_token.span.join()).block(body)
}

pub(crate) fn describe_method(body: &syn::Block, arguments: &[syn::Ident]) -> Described {
    refuse_conditional_code(body)?;
    Scope::of_method(arguments).block(body)
}

/// A macro sees the code that a `cfg` removes, and cannot tell that it does.
fn refuse_conditional_code(body: &syn::Block) -> syn::Result<()> {
    struct Search(syn::Result<()>);
    impl Visit<'_> for Search {
        fn visit_attribute(&mut self, attribute: &syn::Attribute) {
            if attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr") {
                let problem = "the export cannot follow a `cfg`; test a `const` with `if`";
                self.0 = Err(Error::new_spanned(attribute, problem));
            }
        }
    }
    let mut search = Search(Ok(()));
    search.visit_block(body);
    search.0
}

fn nothing() -> TokenStream {
    quote!(__lower::Term::NOTHING)
}

impl Scope {
    fn block(&self, block: &syn::Block) -> Described {
        let (mut scope, mut described, mut last) = (self.clone(), Vec::new(), nothing());
        for (at, statement) in block.stmts.iter().enumerate() {
            let effect = match statement {
                Stmt::Local(local) => scope.local(local)?,
                Stmt::Macro(call) => scope.macro_call(&call.mac)?,
                Stmt::Expr(value, None) if at + 1 == block.stmts.len() => {
                    last = quote!(__last);
                    scope.outcome(value).map(|value| quote!(let __last = #value;))?
                }
                Stmt::Expr(effect, _) => scope.outcome(effect).map(|effect| quote!(#effect;))?,
                Stmt::Item(item) => return Err(no_hardware(item)),
            };
            described.push(self.located(statement, &effect));
        }
        Ok(quote!({ #(#described)* #last }))
    }

    /// The effect, with the line of its source and the comment above that.
    fn located(&self, source: &impl Spanned, effect: &TokenStream) -> TokenStream {
        let Some(comments) = &self.comments else { return effect.clone() };
        let line = source.span().start().line;
        match comments.above(line).as_str() {
            "" => quote!(__builder.at(#line); #effect),
            text => {
                quote!(__builder.at(#line); __builder.comment(#text); #effect __builder.comment("");)
            }
        }
    }

    /// An expression that may have an effect in place of a value.
    fn outcome(&self, expression: &Expr) -> Described {
        match expression {
            Expr::Assign(assignment) => self.assign(&assignment.left, None, &assignment.right),
            Expr::MethodCall(call)
                if call.method.to_string().starts_with("set_")
                    && call.args.len() == 1
                    && !self.is_on_part(call) =>
            {
                let place = accessor_place(&call.receiver, &call.method, "set_");
                self.assign(&call.receiver, Some(place), &call.args[0])
            }
            Expr::ForLoop(each) => {
                let (mut inside, pattern, nothing) = (self.clone(), &each.pat, nothing());
                let (source, variable) = self.source(&each.expr)?;
                inside.bind(
                    pattern,
                    if variable == Variable::Alias { variable } else { Variable::Count },
                )?;
                let body = inside.block(&each.body)?;
                Ok(quote!({
                    __builder.begin_loop();
                    for #pattern in #source { #body; __builder.end_pass(); }
                    __builder.end_loop();
                    #nothing
                }))
            }
            Expr::Call(call) => self.wiring(call)?.map_or_else(|| self.result(expression), Ok),
            Expr::Macro(call) => {
                let (effect, nothing) = (self.macro_call(&call.mac)?, nothing());
                Ok(quote!({ #effect #nothing }))
            }
            Expr::Tuple(unit) if unit.elems.is_empty() => Ok(nothing()),
            _ => self.result(expression),
        }
    }

    /// `if`, `match` or a block.
    pub fn control(&self, expression: &Expr) -> Described {
        match expression {
            Expr::Block(inner) if inner.label.is_none() => self.block(&inner.block),
            Expr::If(choice) => {
                let otherwise = match &choice.else_branch {
                    Some((_, otherwise)) => self.control(otherwise)?,
                    None => nothing(),
                };
                let guarded = self.guarded(&conjuncts(&choice.cond), &choice.then_branch)?;
                Ok(quote!({ let __otherwise = || #otherwise; #guarded }))
            }
            Expr::Match(choice) if self.depends_on_signal(&choice.expr) => {
                let (subject, arms) = (self.position(&choice.expr)?, self.arms(&choice.arms)?);
                Ok(quote!({ let __subject = #subject; #arms }))
            }
            Expr::Match(choice) => {
                let (source, variable) = self.source(&choice.expr)?;
                let arms = choice.arms.iter().map(|arm| {
                    let (mut inside, pattern) = (self.clone(), unguarded(arm)?);
                    inside.bind(pattern, variable)?;
                    let body = inside.arm_body(arm)?;
                    Ok(quote!(#pattern => #body,))
                });
                let arms = arms.collect::<Described>()?;
                Ok(quote!(match #source { #arms }))
            }
            _ => Err(no_hardware(expression)),
        }
    }

    /// `then` if all the conditions hold, or else `__otherwise`. Rust decides those that are fixed.
    fn guarded(&self, conditions: &[&Expr], then: &syn::Block) -> Described {
        let mut inside = self.clone();
        let (test, rest) = match conditions {
            [] => return self.block(then),
            [Expr::Let(binding), rest @ ..] => {
                let (pattern, (source, variable)) = (&binding.pat, self.source(&binding.expr)?);
                inside.bind(pattern, variable)?;
                (quote!(let #pattern = #source), rest)
            }
            [first, rest @ ..] if !self.depends_on_signal(first) => {
                (self.fixed(first)?.into_token_stream(), rest)
            }
            [first, rest @ ..] => {
                let all = rest.iter().try_fold(self.value(first)?, |earlier, next| {
                    self.value(next).map(|next| quote!(__builder.lazy(#earlier, false, &|| #next)))
                });
                let (all, then) = (all?, self.block(then)?);
                return Ok(quote!(__builder.branch(#all, &|| #then, &__otherwise)));
            }
        };
        let rest = inside.guarded(rest, then)?;
        Ok(quote!(if #test { #rest } else { __otherwise() }))
    }

    /// The arms of a `match` on the signal `__subject`. rustc checks that they cover everything.
    fn arms(&self, arms: &[Arm]) -> Described {
        let Some((arm, rest)) = arms.split_first() else { return Ok(nothing()) };
        let (matches, body) = (self.matches(unguarded(arm)?)?, self.arm_body(arm)?);
        let Some(matches) = matches.filter(|_| !rest.is_empty()) else { return Ok(body) };
        let rest = self.arms(rest)?;
        Ok(quote!(__builder.branch(#matches, &|| #body, &|| #rest)))
    }

    fn arm_body(&self, arm: &Arm) -> Described {
        let body = self.outcome(&arm.body)?;
        let body = self.located(arm, &quote!(let __last = #body;));
        Ok(quote!({ #body __last }))
    }

    /// Whether `__subject` matches, unless it always does.
    fn matches(&self, pattern: &Pat) -> syn::Result<Option<TokenStream>> {
        let value = match pattern {
            Pat::Wild(_) => return Ok(None),
            Pat::Or(any) => {
                let cases = any.cases.iter().map(|case| self.matches(case));
                let cases: Option<Vec<_>> = cases.collect::<syn::Result<_>>()?;
                let either = |a, b| quote!(__builder.binary(#a, __lower::Operator::Or, #b));
                return Ok(cases.and_then(|cases| cases.into_iter().reduce(either)));
            }
            Pat::Lit(_) | Pat::Path(_) => pattern.to_token_stream(),
            Pat::Ident(name)
                if !name.to_token_stream().to_string().contains(char::is_lowercase) =>
            {
                name.to_token_stream()
            }
            _ => {
                let problem = "a pattern must be a literal, a CONSTANT, `Enum::Variant` or `_`";
                return Err(Error::new_spanned(pattern, problem));
            }
        };
        let value = self.value(&syn::parse2(value)?)?;
        Ok(Some(quote!(__builder.binary(__subject, __lower::Operator::Eq, #value))))
    }

    fn local(&mut self, local: &Local) -> Described {
        let (pattern, span) = (&local.pat, local.span());
        let Some(syn::LocalInit { expr: value, diverge: None, .. }) = &local.init else {
            return Err(Error::new(span, "a `let` needs its value at once, and has no `else`"));
        };
        let untyped = if let Pat::Type(typed) = pattern { &*typed.pat } else { pattern };
        let name = match untyped {
            Pat::Ident(name) if name.mutability.is_some() || self.depends_on_signal(value) => {
                &name.ident
            }
            _ if self.depends_on_signal(value) => {
                return Err(Error::new_spanned(
                    pattern,
                    "a signal's value needs a `let` of its own",
                ));
            }
            _ => {
                let (source, variable) = self.source(value)?;
                self.bind(pattern, variable)?;
                return Ok(quote!(let #pattern = #source;));
            }
        };
        let (term, stand_in) = (self.result(value)?, stand_in(value));
        let (wire, text) = (wire_of(name), name.unraw().to_string());
        self.bind(untyped, Variable::Wire)?;
        Ok(quote_spanned! {span=>
            let __value = #term;
            let #pattern = #stand_in;
            let #wire = __builder.declare(#text, #name, __value);
        })
    }

    /// `place` is a field within the target.
    fn assign(&self, mut target: &Expr, place: Option<TokenStream>, value: &Expr) -> Described {
        let mut places = Vec::from_iter(place);
        let whole = loop {
            match target {
                Expr::Field(field) if is_member(field, "next") => {
                    break self.signal(&field.base)?;
                }
                Expr::Field(syn::ExprField { base, member: Member::Named(name), .. }) => {
                    places.push(member_place(&stand_in(base), name));
                    target = base;
                }
                Expr::Path(name) if self.variable(target) == Some(Variable::Wire) => {
                    break wire_of(name.path.require_ident()?).into_token_stream();
                }
                _ => {
                    let problem = "only a signal's `next` and a `let mut` can be assigned";
                    return Err(Error::new_spanned(target, problem));
                }
            }
        };
        let value = self.result(value)?;
        Ok(quote!(__builder.assign(#value, #whole, &[#(#places),*])))
    }

    /// `share!` and `connect!` as they were spelt out, and rust-hdl's `link` and `join`.
    fn wiring(&self, call: &syn::ExprCall) -> syn::Result<Option<TokenStream>> {
        let (function, arguments) = (text_of(&call.func), Vec::from_iter(&call.args));
        let [Expr::Reference(first), second] = arguments[..] else { return Ok(None) };
        let method = match wiring_function(call).as_deref() {
            Some("share") => {
                let (hub, ends) = (self.signal(&first.expr)?, shared(second));
                return Ok(Some(quote!(__builder.share(#hub, #ends))));
            }
            Some("connect") => quote!(connect),
            _ if function.ends_with("::link") => quote!(link),
            _ if function.ends_with("::join") => quote!(join),
            _ => return Ok(None),
        };
        let Expr::Reference(second) = second else { return Ok(None) };
        let ends = [&first.expr, &second.expr].map(|end| {
            let (found, text) = (found(&self.place(end)?), text_of(end));
            Ok(quote!((#found, #text),))
        });
        let ends = ends.into_iter().collect::<Described>()?;
        Ok(Some(quote!(__builder.#method(#ends))))
    }

    fn macro_call(&self, call: &Macro) -> Described {
        let name = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
        if name == "println" || name == "assert" {
            return Ok(TokenStream::new());
        }
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let arguments = Vec::from_iter(arguments.unwrap_or_default());
        let ("clock" | "dff_setup", [me, clock, parts @ ..]) = (name.as_str(), &arguments[..])
        else {
            return Err(Error::new_spanned(call, "hardware has no such macro"));
        };
        let statements = parts.iter().flat_map(|part| {
            let clocks =
                parse_quote_spanned!(call.span()=> #me.#part.clock.next = #me.#clock.val());
            let holds = parse_quote_spanned!(call.span()=> #me.#part.d.next = #me.#part.q.val());
            [Some(clocks), (name == "dff_setup").then_some(holds)]
        });
        statements.flatten().map(|each| self.outcome(&each).map(|each| quote!(#each;))).collect()
    }
}

fn unguarded(arm: &Arm) -> syn::Result<&Pat> {
    match &arm.guard {
        Some((_, guard)) => Err(Error::new_spanned(
            guard,
            "hardware has no match guard; put an `if` inside the arm",
        )),
        None => Ok(&arm.pat),
    }
}

/// `a && b && c` as a list.
fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        _ => vec![condition],
    }
}
