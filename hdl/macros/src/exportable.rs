//! `#[exportable]`: hands the checked source to `#[hdl_gen]`, and annotates the tree it returns.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ImplItem, ItemImpl, Member, Stmt, Type, parse_quote};

use crate::check::{check, is_constant_name};

pub(crate) fn expand(variant: &TokenStream, item: ItemImpl) -> syn::Result<TokenStream> {
    let misuse =
        || Error::new(item.span(), "expected `impl Logic` with one `#[hdl_gen] fn update`");
    let ([ImplItem::Fn(update)], Type::Path(block)) = (&item.items[..], &*item.self_ty) else {
        return Err(misuse());
    };
    if !update.attrs.iter().any(|attribute| attribute.path().is_ident("hdl_gen")) {
        return Err(misuse());
    }
    check(&update.block)?;

    let mut constants = Constants::default();
    constants.visit_block(&update.block);
    let Constants { named, sizes } = constants;
    let (names, values): (Vec<_>, Vec<_>) = named.into_iter().unzip();
    let mut update = update.clone();
    HideNextReads.visit_block_mut(&mut update.block);
    MarkLines.visit_block_mut(&mut update.block);

    let name = block.path.segments.last().ok_or_else(misuse)?.ident.to_string().to_snake_case();
    let name = match variant.is_empty() {
        true => quote!(#name.into()),
        false => quote!(format!("{}_{}", #name, format_args!(#variant))),
    };
    let docs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let docs = docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value));
    let (generics, _, bounds) = item.generics.split_for_impl();
    let logic = &item.trait_.as_ref().ok_or_else(misuse)?.1;
    Ok(quote! {
        const _: () = {
            // `#[hdl_gen]` keeps a macro of this name in its tree, as a comment.
            macro_rules! comment { ($line:literal) => {}; }

            trait Generated {
                fn update(&mut self);
                fn connect(&mut self);
                fn hdl(&self) -> ast::Verilog;
            }

            // The hardware subset has no `let`, `+=`, `?:`, iterator or range test to offer instead.
            #[allow(
                unused_parens,
                clippy::assign_op_pattern,
                clippy::collapsible_match,
                clippy::manual_range_contains,
                clippy::needless_range_loop,
                clippy::single_match
            )]
            impl #generics Generated for #block #bounds {
                #update
            }

            impl #generics #logic for #block #bounds {
                fn update(&mut self) {
                    Generated::update(self);
                }

                fn connect(&mut self) {
                    Generated::connect(self);
                }

                fn hdl(&self) -> ast::Verilog {
                    static SOURCE: u8 = 0;
                    ::flitforge_hdl::annotation::Annotation {
                        source: (&raw const SOURCE as usize, ::std::any::type_name::<Self>().into()),
                        block: #name,
                        file: file!().into(),
                        about: concat!(#(#docs, "\n"),*).into(),
                        constants: vec![#((#names.into(), #values)),*],
                        sizes: vec![#(#sizes),*],
                    }
                    .attach(Generated::hdl(self))
                }
            }
        };
    })
}

/// Writes each read of `x.next` as `[x.next][0]`. That means the same, and `#[hdl_gen]`, which
/// refuses the first, records the second as a name.
struct HideNextReads;

impl VisitMut for HideNextReads {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            Expr::Field(field) if matches!(&field.member, Member::Named(name) if name == "next") => {
                *expression = parse_quote!([#field][0]);
            }
            Expr::Assign(assignment) => self.visit_expr_mut(&mut assignment.right),
            Expr::MethodCall(call) if call.method.to_string().starts_with("set_") => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            _ => visit_mut::visit_expr_mut(self, expression),
        }
    }
}

/// Puts a `comment!(LINE)` before each statement, so that an export error can name its line.
struct MarkLines;

impl VisitMut for MarkLines {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let marked = std::mem::take(&mut block.stmts).into_iter().flat_map(|mut statement| {
            let line = statement.span().start().line;
            self.visit_stmt_mut(&mut statement);
            let mark: Stmt = parse_quote!(comment!(#line););
            [mark, statement]
        });
        block.stmts = marked.collect();
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        let body = &arm.body;
        if !matches!(**body, Expr::Block(_)) {
            *arm.body = parse_quote!({ #body; });
        }
        self.visit_expr_mut(&mut arm.body);
    }

    fn visit_expr_for_loop_mut(&mut self, for_loop: &mut syn::ExprForLoop) {
        // `#[hdl_gen]` appends `.into()` to each bound, which would bind to the `1` of `n - 1`.
        if let Expr::Range(range) = &mut *for_loop.expr {
            for bound in range.start.iter_mut().chain(&mut range.end) {
                **bound = parse_quote!((#bound));
            }
        }
        self.visit_block_mut(&mut for_loop.body);
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        // Any other block is a const generic argument.
        if let Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::Block(_) = expression {
            visit_mut::visit_expr_mut(self, expression);
        }
    }
}

/// What the source names that is fixed by the time of an export, by its name in rust-hdl's tree.
#[derive(Default)]
struct Constants {
    named: BTreeMap<String, TokenStream>,
    /// Loop bounds and the widths of casts, which rust-hdl itself evaluates.
    sizes: Vec<Expr>,
}

impl Constants {
    fn add(&mut self, source: &impl ToTokens, is_variant: bool) {
        let text: String = source.to_token_stream().to_string().split_whitespace().collect();
        let name = text.trim_start_matches("self.").replace("::", "$").replace('.', "$");
        let value = match is_variant {
            true => quote!(::flitforge_hdl::annotation::Fixed::variant(#source)),
            false => {
                quote_spanned!(source.span()=> ::flitforge_hdl::annotation::Fixed::from(#source))
            }
        };
        self.named.insert(name, value);
    }
}

impl Visit<'_> for Constants {
    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        let Some(last) = path.path.segments.last() else { return };
        if last.ident.to_string().starts_with(char::is_uppercase) {
            self.add(path, !is_constant_name(&last.ident));
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        if is_constant_name(&pattern.ident) {
            self.add(&pattern.ident, false);
        }
    }

    fn visit_expr_field(&mut self, field: &syn::ExprField) {
        match is_fixed(field) {
            true => self.add(field, false),
            false => visit::visit_expr_field(self, field),
        }
    }

    fn visit_expr_for_loop(&mut self, for_loop: &syn::ExprForLoop) {
        if let Expr::Range(range) = &*for_loop.expr {
            self.sizes.extend(range.start.iter().chain(&range.end).map(|bound| (**bound).clone()));
        }
        self.visit_block(&for_loop.body);
    }

    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        let is_join = |argument: &&Expr| matches!(argument, Expr::Reference(_));
        let mut arguments = call.args.iter();
        let first = arguments.next();
        let (joined, widths): (Vec<_>, Vec<_>) = arguments.partition(is_join);
        self.sizes.extend(widths.into_iter().cloned());
        first.into_iter().chain(joined).for_each(|kept| self.visit_expr(kept));
    }
}

/// Whether this is `self._setting` or `CONSTANT.member`, or a member of one.
fn is_fixed(field: &syn::ExprField) -> bool {
    match (&*field.base, &field.member) {
        (Expr::Field(base), _) => is_fixed(base),
        (Expr::Path(base), Member::Named(name)) if base.path.is_ident("self") => {
            name.to_string().starts_with('_')
        }
        (Expr::Path(base), _) => {
            base.path.segments.last().is_some_and(|last| is_constant_name(&last.ident))
        }
        _ => false,
    }
}
