//! Source checks and derives for `flitforge-hdl`, which re-exports them.

mod check;
mod exportable;
mod pins;
mod value;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes an `impl Logic` with a `#[hdl_gen]` update function fit for export.
///
/// rust-hdl's syntax tree drops things that change what Rust computes. This attribute refuses
/// those at compile time, and adds what the tree lacks: the block's name, the line of each
/// statement, and the values of constants and of `self._fields`. The impl's doc comment becomes
/// the Verilog module's. Arguments, if any, are those of a `format!` that ends the module's name:
/// `#[exportable("{}", self._depth)]`.
#[proc_macro_attribute]
pub fn exportable(variant: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::ItemImpl);
    exportable::expand(&variant.into(), item).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a `LogicBlock` run natively. As the top, its pins are the fields that are not private.
#[proc_macro_derive(Simulate)]
pub fn derive_simulate(item: TokenStream) -> TokenStream {
    pins::expand_block(&parse_macro_input!(item as syn::ItemStruct)).into()
}

/// Lets a `LogicInterface` be a port of a block that runs natively.
#[proc_macro_derive(Pins)]
pub fn derive_pins(item: TokenStream) -> TokenStream {
    pins::expand_bundle(&parse_macro_input!(item as syn::ItemStruct)).into()
}

/// Lets a register, a RAM or a pin hold a `LogicState` enum or a `LogicStruct`.
#[proc_macro_derive(Value)]
pub fn derive_value(item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::DeriveInput);
    value::expand(&item).unwrap_or_else(syn::Error::into_compile_error).into()
}
