//! Spells out `share!`, `gather!`, `connect!` and `a |= b` as Rust, which then both runs and is exported.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Error, Expr, Ident, Macro, Stmt, Token, parse_quote_spanned};

pub(crate) fn spell_out(body: &mut syn::Block, me: &Token![self]) -> syn::Result<()> {
    let mut speller = Speller { me, error: None };
    speller.visit_block_mut(body);
    speller.error.map_or(Ok(()), Err)
}

/// `port`, `part.port` or `port = value`.
enum Shared {
    Port { hub: Option<Ident>, port: Ident },
    Value { port: Ident, value: Box<Expr> },
}

impl Parse for Shared {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let first = input.parse()?;
        Ok(if input.parse::<Option<Token![.]>>()?.is_some() {
            Self::Port { hub: Some(first), port: input.parse()? }
        } else if input.peek(Token![=]) && !input.peek(Token![=>]) {
            input.parse::<Token![=]>()?;
            Self::Value { port: first, value: input.parse()? }
        } else {
            Self::Port { hub: None, port: first }
        })
    }
}

struct Speller<'a> {
    /// The function's own `self`, for hygiene.
    me: &'a Token![self],
    error: Option<Error>,
}

impl Speller<'_> {
    fn expand(&mut self, call: &Macro) -> Option<Expr> {
        let expansion = match call.path.get_ident()?.to_string().as_str() {
            "share" => call.parse_body_with(|input: ParseStream| self.share(input)),
            "gather" => call.parse_body_with(|input: ParseStream| self.gather(input)),
            "connect" => call.parse_body_with(connect),
            _ => return None,
        };
        expansion.and_then(syn::parse2).map_err(|error| self.error = Some(error)).ok()
    }

    fn share(&self, input: ParseStream) -> syn::Result<TokenStream> {
        let (me, span) = (self.me, input.span());
        let signals = Punctuated::<Shared, Token![,]>::parse_separated_nonempty(input)?;
        input.parse::<Token![=>]>()?;
        let parts = Vec::from_iter(Punctuated::<Ident, Token![,]>::parse_terminated(input)?);
        let statements = signals.iter().map(|signal| match signal {
            Shared::Port { hub, port } => {
                let (hub, span) = (hub.iter(), port.span());
                let ends = chained(parts.iter().map(|part| {
                    quote_spanned!(span=> each_mut(&mut #me.#part).map(|part| &mut part.#port))
                }));
                quote_spanned!(span=> ::flitforge_hdl::wiring::share(&mut #me #(.#hub)*.#port, #ends);)
            }
            Shared::Value { port, value } => quote_spanned! {port.span()=> #(
                for _part in ::flitforge_hdl::wiring::each_mut(&mut #me.#parts) {
                    _part.#port.next = #value;
                }
            )*},
        });
        Ok(quote_spanned!(span=> { #(#statements)* }))
    }

    fn gather(&self, input: ParseStream) -> syn::Result<TokenStream> {
        let (me, span) = (self.me, input.span());
        let signals = Punctuated::<Shared, Token![,]>::parse_separated_nonempty(input)?;
        let ends = signals.iter().map(|signal| match signal {
            Shared::Port { hub: Some(part), port } => {
                Ok(quote_spanned!(port.span()=> each(&#me.#part).map(|part| &part.#port)))
            }
            Shared::Port { hub: None, port } => Ok(quote_spanned!(port.span()=> each(&#me.#port))),
            Shared::Value { .. } => Err(Error::new(span, "expected `gather!(part.port, ..)`")),
        });
        let ends = chained(ends.collect::<syn::Result<Vec<_>>>()?);
        Ok(quote_spanned!(span=> ::flitforge_hdl::wiring::gather(#ends)))
    }
}

fn connect(input: ParseStream) -> syn::Result<TokenStream> {
    let span = input.span();
    let (from, _, to): (Expr, Token![=>], Expr) = (input.parse()?, input.parse()?, input.parse()?);
    Ok(quote_spanned!(span=> ::flitforge_hdl::wiring::connect(&mut #from, &mut #to)))
}

/// Calls of functions of `wiring` that give iterators, as one iterator.
fn chained(calls: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let calls = calls.into_iter().map(|call| quote!(::flitforge_hdl::wiring::#call));
    calls.reduce(|earlier, call| quote!(#earlier.chain(#call))).unwrap_or_default()
}

impl VisitMut for Speller<'_> {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && let Some(expansion) = self.expand(&call.mac)
        {
            *statement = Stmt::Expr(expansion, call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let replacement = match &*expression {
            Expr::Macro(call) => self.expand(&call.mac),
            // rust-hdl's `Bits` have no such operators.
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => plain_operator(op)
                .map(|plain| parse_quote_spanned!(op.span()=> #left = #left #plain (#right))),
            _ => None,
        };
        if let Some(replacement) = replacement {
            *expression = replacement;
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}

fn plain_operator(assigning: &BinOp) -> Option<TokenStream> {
    Some(match assigning {
        BinOp::AddAssign(_) => quote!(+),
        BinOp::SubAssign(_) => quote!(-),
        BinOp::BitAndAssign(_) => quote!(&),
        BinOp::BitOrAssign(_) => quote!(|),
        BinOp::BitXorAssign(_) => quote!(^),
        BinOp::ShlAssign(_) => quote!(<<),
        BinOp::ShrAssign(_) => quote!(>>),
        _ => return None,
    })
}
