//! `#[derive(Pins)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemStruct, Visibility};

pub(crate) fn expand(item: &ItemStruct) -> TokenStream {
    let name = &item.ident;
    let (generics, arguments, bounds) = item.generics.split_for_impl();
    let visible = item.fields.iter().filter(|field| !matches!(field.vis, Visibility::Inherited));
    let fields = visible.map(|field| &field.ident);
    quote! {
        impl #generics ::flitforge_hdl::Pins for #name #arguments #bounds {
            fn visit_pins(&mut self, visit: &mut dyn FnMut(&mut dyn ::flitforge_hdl::Pin)) {
                #(::flitforge_hdl::Pins::visit_pins(&mut self.#fields, visit);)*
            }
        }
    }
}
