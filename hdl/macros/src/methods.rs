//! `#[exportable]` on an inherent `impl`: methods of a value or a bundle that hardware can call.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, FnArg, ImplItem, ItemImpl, Pat};

use crate::describe::{describe_method, describer_of, term_of};
use crate::shorthand::spell_out;

pub(crate) fn expand(mut item: ItemImpl) -> syn::Result<TokenStream> {
    let mut describers = Vec::new();
    for method in &mut item.items {
        let misuse = Error::new_spanned(&method, "expected a method with plain arguments");
        let ImplItem::Fn(method) = method else { return Err(misuse) };
        let receiver = method.sig.receiver().ok_or(misuse.clone())?;
        let (me, is_value) = (receiver.self_token, receiver.reference.is_none());
        let (mut names, mut stand_ins) = (Vec::from_iter(is_value.then(|| me.into())), Vec::new());
        for argument in &method.sig.inputs {
            let FnArg::Typed(argument) = argument else { continue };
            let Pat::Ident(name) = &*argument.pat else { return Err(misuse) };
            names.push(name.ident.clone());
            stand_ins.push(quote!(let #argument = Default::default();));
        }
        spell_out(&mut method.block, &me)?;
        let (body, terms) = (describe_method(&method.block, &names)?, names.iter().map(term_of));
        let (visibility, describer) = (&method.vis, describer_of(&method.sig.ident));
        let borrow = (!is_value).then(|| quote!(&));
        describers.push(quote! {
            #[doc(hidden)]
            #[allow(unused, clippy::all)]
            #visibility fn #describer(
                #borrow #me,
                __builder: &::flitforge_hdl::lower::Builder,
                #(#terms: ::flitforge_hdl::lower::Term),*
            ) -> ::flitforge_hdl::lower::Term {
                use ::flitforge_hdl::lower::{self as __lower, Reach as _};
                #(#stand_ins)*
                #body
            }
        });
    }
    item.items.extend(describers.into_iter().map(ImplItem::Verbatim));
    Ok(quote!(#[allow(unused_parens, clippy::assign_op_pattern)] #item))
}
