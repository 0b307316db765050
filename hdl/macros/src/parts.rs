//! `#[derive(Pins)]` and `#[derive(Simulate)]`: what is done to each field of a bundle or a block.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Field, Ident, ItemStruct, Visibility};

pub(crate) fn expand_bundle(item: &ItemStruct) -> TokenStream {
    let fields = Vec::from_iter(hardware(item).map(|(name, _)| name));
    expand(
        item,
        &quote! {
            fn take_inputs(&mut self) -> bool {
                false #(| self.#fields.take_inputs())*
            }

            fn give_outputs(&mut self) -> bool {
                false #(| self.#fields.give_outputs())*
            }

            fn claim(&mut self, from_inside: bool) {
                #(self.#fields.claim(from_inside);)*
            }
        },
    )
}

pub(crate) fn expand_block(item: &ItemStruct) -> TokenStream {
    let fields = Vec::from_iter(hardware(item).map(|(name, _)| name));
    let (clocks, others): (Vec<&Ident>, Vec<_>) = fields.iter().partition(|&&name| name == "clock");
    // Every part gets a clock edge before any part's new outputs are passed on.
    let as_part = expand(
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

            #(
                #[inline]
                fn take_clock(&mut self, clock: ::flitforge_hdl::ClockReset) {
                    self.#clocks.next = clock;
                }
            )*

            fn claim(&mut self, from_inside: bool) {
                if from_inside {
                    #(self.#fields.claim(false);)*
                }
            }
        },
    );

    let pass_clock = clocks.first().map(|clock| {
        quote! {
            let clock = self.#clock.val();
            #(::flitforge_hdl::Settle::take_clock(&mut self.#others, clock);)*
        }
    });
    let docs = hardware(item).filter_map(|(name, field)| {
        let (name, doc) = (name.to_string(), doc_comment(&field.attrs)?);
        Some(quote!((#name, #doc)))
    });
    let contract = doc_comment(&item.attrs).unwrap_or(quote!(""));
    let (name, (generics, arguments, bounds)) = (&item.ident, item.generics.split_for_impl());
    quote! {
        #as_part

        impl #generics ::flitforge_hdl::Assembly for #name #arguments #bounds {
            const CONTRACT: &'static str = #contract;
            const FIELD_DOCS: &'static [(&'static str, &'static str)] = &[#(#docs),*];

            #[inline]
            fn clock_parts(&mut self) {
                #pass_clock
            }

            fn claim_driven(&mut self) {
                #(::flitforge_hdl::Settle::claim(&mut self.#fields, true);)*
            }
        }
    }
}

/// An expression for the text of the doc comment, if there is one.
pub(crate) fn doc_comment(attributes: &[Attribute]) -> Option<TokenStream> {
    let docs = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines =
        Vec::from_iter(docs.filter_map(|doc| Some(&doc.meta.require_name_value().ok()?.value)));
    (!lines.is_empty()).then(|| quote!(concat!(#(#lines, "\n"),*)))
}

/// As in rust-hdl's own derives, a field that starts with `_` is no hardware.
fn hardware(item: &ItemStruct) -> impl Iterator<Item = (&Ident, &Field)> {
    let named = item.fields.iter().filter_map(|field| Some((field.ident.as_ref()?, field)));
    named.filter(|(name, _)| !name.to_string().starts_with('_'))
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

        impl #generics ::flitforge_hdl::wiring::Single for #name #arguments #bounds {}
    }
}
