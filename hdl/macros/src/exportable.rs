//! `#[exportable]`: an `update` that runs natively, and an `hdl` that tells the export the same.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, ImplItem, ItemImpl, Member, Type, parse_quote};

use crate::describe::describe;
use crate::parts::doc_comment;
use crate::shorthand::spell_out;

pub(crate) fn expand(arguments: &TokenStream, item: ItemImpl) -> syn::Result<TokenStream> {
    let misuse =
        || Error::new(item.span(), "expected `impl Logic` with one `fn update(&mut self)`");
    let ([ImplItem::Fn(update)], Type::Path(block)) = (&item.items[..], &*item.self_ty) else {
        return Err(misuse());
    };
    let me = &update.sig.receiver().ok_or_else(misuse)?.self_token;
    let is_plain = update.attrs.iter().any(|attribute| attribute.path().is_ident("hdl_gen"));
    let mut update = update.clone();
    spell_out(&mut update.block, me)?;
    let description = describe(&update.block)?;

    let name = block.path.segments.last().ok_or_else(misuse)?.ident.to_string().to_snake_case();
    let is_inline = arguments.to_string() == "inline";
    let name = match arguments.is_empty() || is_inline {
        true => quote!(#name.into()),
        false => quote!(format!("{}_{}", #name, format_args!(#arguments))),
    };
    let about = doc_comment(&item.attrs).unwrap_or(quote!(""));
    let assembly = quote!(<Self as ::flitforge_hdl::Assembly>);
    let docs = match is_plain {
        true => quote!(contract: "", field_docs: &[]),
        false => quote!(contract: #assembly::CONTRACT, field_docs: #assembly::FIELD_DOCS),
    };
    let (generics, _, bounds) = item.generics.split_for_impl();
    let logic = &item.trait_.as_ref().ok_or_else(misuse)?.1;

    let native = if is_plain {
        ForHdlGen.visit_block_mut(&mut update.block);
        quote!(#update)
    } else {
        update.block.stmts.insert(0, parse_quote!(#assembly::clock_parts(#me);));
        quote! {
            #update

            fn connect(&mut self) {
                #assembly::claim_driven(self);
            }
        }
    };
    Ok(quote! { const _: () = {
        // The three functions that `#[hdl_gen]` writes.
        trait Native {
            fn update(&mut self);
            fn connect(&mut self);
            fn hdl(&self) -> ast::Verilog {
                ast::Verilog::Empty
            }
        }

        // Hardware has no range test, and its loops count the copies of a circuit.
        #[allow(
            unused_parens,
            clippy::assign_op_pattern,
            clippy::collapsible_match,
            clippy::manual_range_contains,
            clippy::needless_range_loop,
            clippy::single_match
        )]
        impl #generics Native for #block #bounds {
            #native
        }

        impl #generics #logic for #block #bounds {
            #[inline]
            fn update(&mut self) {
                Native::update(self);
            }

            fn connect(&mut self) {
                Native::connect(self);
            }

            #[allow(unused, clippy::all)]
            fn hdl(&#me) -> ast::Verilog {
                use ::flitforge_hdl::lower::{self as __lower, Reach as _};
                let source = __lower::Source {
                    block: #name,
                    file: file!(),
                    package: env!("CARGO_MANIFEST_DIR"),
                    about: #about,
                    #docs,
                    is_inline: #is_inline,
                    is_plain: #is_plain,
                };
                __lower::describe(source, &|__builder| #description)
                    .unwrap_or_else(|| Native::hdl(#me))
            }
        }
    }; })
}

/// Respells what `#[hdl_gen]` would stumble over.
struct ForHdlGen;

impl VisitMut for ForHdlGen {
    // It appends `.into()` to each bound, which would bind to the `1` of `n - 1`.
    fn visit_expr_range_mut(&mut self, range: &mut syn::ExprRange) {
        for bound in range.start.iter_mut().chain(&mut range.end) {
            **bound = parse_quote!((#bound));
        }
    }

    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        match expression {
            // It refuses to read `next`, but takes this for a name.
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
