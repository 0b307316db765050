//! The attributes and derives of `flitforge-hdl`, which re-exports them.

mod bundle;
mod describe;
mod exportable;
mod methods;
mod parts;
mod shorthand;
mod value;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

/// Makes an `impl Logic` fit for export, or refuses what could not be exported rightly.
///
/// The impl's doc comment becomes the Verilog module's. The arguments, if any, are those of a
/// `format!` that ends the module's name, as in `#[exportable("{}", self._depth)]`, or `inline`, for
/// a block that is printed as part of the module around it.
///
/// With `#[hdl_gen]` on its `update`, the block is plain rust-hdl. Without, it must derive
/// `Simulate`: its clock then reaches its parts, its registers hold, and it may use `let`, `if` as a
/// value, `share!`, `gather!` and `connect!`.
///
/// On an `impl` without a trait, it lets hardware call the methods: those of a value take `self`,
/// and those of a bundle or a block a reference.
#[proc_macro_attribute]
pub fn exportable(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::ItemImpl);
    let expansion = match item.trait_ {
        Some(_) => exportable::expand(&arguments.into(), item),
        None => methods::expand(item),
    };
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a struct of signals a bundle that `connect!` can join. Its first signal runs from the left
/// side of `connect!` to the right.
///
/// `#[bundle(Other)]` also defines the other end, with every direction turned, and `From` for it.
#[proc_macro_attribute]
pub fn bundle(other_end: TokenStream, item: TokenStream) -> TokenStream {
    let other_end = parse_macro_input!(other_end as Option<syn::Ident>);
    let item = parse_macro_input!(item as syn::ItemStruct);
    bundle::expand(&item, other_end).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets a `LogicBlock` run natively, and hand its clock to its parts. As the top, its pins are the
/// fields that are not private.
#[proc_macro_derive(Simulate)]
pub fn derive_simulate(item: TokenStream) -> TokenStream {
    parts::expand_block(&parse_macro_input!(item as syn::ItemStruct)).into()
}

/// Lets a `LogicInterface` be a port of a block that runs natively.
#[proc_macro_derive(Pins)]
pub fn derive_pins(item: TokenStream) -> TokenStream {
    parts::expand_bundle(&parse_macro_input!(item as syn::ItemStruct)).into()
}

/// Lets a register, a RAM or a pin hold a `LogicState` enum or a `LogicStruct`.
#[proc_macro_derive(Value)]
pub fn derive_value(item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as syn::DeriveInput);
    value::expand(&item).unwrap_or_else(Error::into_compile_error).into()
}
