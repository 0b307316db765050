//! `#[derive(Value)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error};

pub(crate) fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let (to_word, with_bits) = match &item.data {
        Data::Enum(states) => {
            let variants = states.variants.iter().map(|variant| &variant.ident);
            let with_bits = quote! {
                let code = ::flitforge_hdl::bit_cast_to(word, Self::BITS).index();
                [#(Self::#variants),*].get(code).copied().unwrap_or_default()
            };
            (quote!(Word::new(self as u128, Self::BITS)), with_bits)
        }
        Data::Struct(record) => {
            let fields: Vec<_> = record.fields.iter().map(|field| &field.ident).collect();
            let to_word = quote! {
                [#(self.#fields.to_word()),*].into_iter().rev().fold(Word::zero(Self::BITS), |above, field| {
                    above << field.width() | field
                })
            };
            let offsets = (0..fields.len()).map(|at| {
                let below = &fields[..at];
                quote!([#(Synth::bits(self.#below)),*].iter().sum::<usize>())
            });
            (to_word, quote!(Self { #(#fields: self.#fields.with_bits(word >> #offsets)),* }))
        }
        Data::Union(_) => {
            return Err(Error::new_spanned(item, "expected a `LogicState` or a `LogicStruct`"));
        }
    };
    let name = &item.ident;
    Ok(quote! {
        impl ::flitforge_hdl::Value for #name {
            fn to_word(self) -> Word {
                #to_word
            }

            fn with_bits(self, word: Word) -> Self {
                #with_bits
            }
        }

        impl From<Word> for #name {
            fn from(word: Word) -> Self {
                ::flitforge_hdl::Value::with_bits(Self::default(), word)
            }
        }
    })
}
