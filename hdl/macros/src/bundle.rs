//! `#[bundle]`: both ends of a bundle from one definition, and the ways to connect them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, GenericArgument, Ident, ItemStruct, PathArguments, Type, parse_quote};

pub(crate) fn expand(item: &ItemStruct, other_end: Option<Ident>) -> syn::Result<TokenStream> {
    let name = &item.ident;
    let mut mirror = item.clone();
    let mut inputs = Vec::new();
    for field in &mut mirror.fields {
        let refusal = Error::new_spanned(&field.ty, "expected `Signal<In, _>` or `Signal<Out, _>`");
        inputs.push(turn(&mut field.ty).ok_or(refusal)?);
    }
    let fields = Vec::from_iter(item.fields.iter().map(|field| &field.ident));
    let wires = fields.iter().zip(&inputs).map(|(field, is_input)| match *is_input == inputs[0] {
        true => quote!(to.#field.next = self.#field.val();),
        false => quote!(self.#field.next = to.#field.val();),
    });
    let wires = TokenStream::from_iter(wires);
    let connection = |from: &Ident, to: &Ident| {
        quote! {
            impl ::flitforge_hdl::wiring::Connect<#to> for #from {
                #[inline]
                fn connect_to(&mut self, to: &mut #to) {
                    #wires
                }
            }
        }
    };
    let derives = quote!(#[derive(Default, LogicInterface, Pins)]);
    let Some(other) = other_end else {
        let connection = connection(name, name);
        return Ok(quote!(#derives #item #connection));
    };

    let doc = format!(" The other end of [`{name}`].");
    (mirror.ident, mirror.attrs) = (other.clone(), vec![parse_quote!(#[doc = #doc])]);
    let connections = [name, &other].map(|from| [name, &other].map(|to| connection(from, to)));
    let connections = connections.as_flattened();
    Ok(quote! {
        #derives #item
        #derives #mirror
        #(#connections)*

        impl From<#name> for #other {
            fn from(end: #name) -> Self {
                Self { #(#fields: ::flitforge_hdl::signal_like(end.#fields.next)),* }
            }
        }
    })
}

/// Gives a signal's type the other direction, and says whether it was an input.
fn turn(signal: &mut Type) -> Option<bool> {
    let Type::Path(signal) = signal else { return None };
    let PathArguments::AngleBracketed(generics) = &mut signal.path.segments.last_mut()?.arguments
    else {
        return None;
    };
    let GenericArgument::Type(Type::Path(direction)) = generics.args.first_mut()? else {
        return None;
    };
    let is_input = direction.path.is_ident("In");
    (is_input || direction.path.is_ident("Out")).then(|| {
        direction.path = format_ident!("{}", if is_input { "Out" } else { "In" }).into();
        is_input
    })
}
