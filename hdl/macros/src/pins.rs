//! `#[derive(Pins)]` and `#[derive(Simulate)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ItemStruct, Visibility};

pub(crate) fn expand_bundle(item: &ItemStruct) -> TokenStream {
    let fields = hardware(item);
    expand(
        item,
        &quote! {
            fn take_inputs(&mut self) -> bool {
                false #(| self.#fields.take_inputs())*
            }

            fn give_outputs(&mut self) -> bool {
                false #(| self.#fields.give_outputs())*
            }
        },
    )
}

pub(crate) fn expand_block(item: &ItemStruct) -> TokenStream {
    let fields = hardware(item);
    let (clocks, others): (Vec<&Ident>, Vec<_>) = fields.iter().partition(|&&name| name == "clock");
    // Every part gets a clock edge before any part's new outputs are passed on.
    expand(
        item,
        &quote! {
            fn settle(&mut self, force: bool) -> Result<bool, ::flitforge_hdl::Unsettled> {
                let has_news = force #(| self.#others.take_inputs())*;
                if !(has_news #(| self.#clocks.take_inputs())*) {
                    return Ok(false);
                }
                ::flitforge_hdl::until_settled(|is_first| {
                    Logic::update(self);
                    Ok(false #(| self.#fields.settle(force && is_first)?)*)
                })?;
                Ok(has_news #(| self.#fields.give_outputs())*)
            }
        },
    )
}

/// As in rust-hdl's own derives, a field that starts with `_` is no hardware.
fn hardware(item: &ItemStruct) -> Vec<&Ident> {
    let names = item.fields.iter().filter_map(|field| field.ident.as_ref());
    names.filter(|name| !name.to_string().starts_with('_')).collect()
}

fn expand(item: &ItemStruct, settle: &TokenStream) -> TokenStream {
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

        impl #generics ::flitforge_hdl::Settle for #name #arguments #bounds {
            #settle
        }
    }
}
