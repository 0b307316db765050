//! Expressions, each as Rust that gives a `Term`.

use heck::ToShoutySnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Error, Expr, Ident, Lit, Member, UnOp};

use super::scope::{Scope, Variable, is_member, shared, wiring_function};

type Described = syn::Result<TokenStream>;

impl Scope {
    /// An expression whose type comes from what it is given to, so that `to_bits` needs none.
    pub fn result(&self, expression: &Expr) -> Described {
        match expression {
            Expr::Paren(inner) => self.result(&inner.expr),
            Expr::MethodCall(call) if call.method == "to_bits" && call.turbofish.is_none() => {
                self.value(&call.receiver)
            }
            _ => self.value(expression),
        }
    }

    /// An expression in a place where the width of `.index()` cannot matter.
    pub fn position(&self, expression: &Expr) -> Described {
        match expression {
            Expr::Paren(inner) => self.position(&inner.expr),
            Expr::MethodCall(call) if call.method == "index" || call.method == "to_u64" => {
                self.value(&call.receiver)
            }
            _ => self.value(expression),
        }
    }

    pub fn value(&self, expression: &Expr) -> Described {
        let is_fixed = !self.depends_on_signal(expression);
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Group(inner) => self.value(&inner.expr),
            Expr::Lit(literal) => literal_term(&literal.lit),
            Expr::If(_) | Expr::Match(_) | Expr::Block(_) => self.control(expression),
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
                let operand = self.value(&unary.expr)?;
                let op = if let UnOp::Not(_) = unary.op { quote!(Not) } else { quote!(Neg) };
                Ok(quote!(__builder.unary(__lower::Unary::#op, #operand)))
            }
            Expr::Binary(binary) => self.binary(binary, is_fixed),
            Expr::Call(call) => self.call(call, is_fixed),
            Expr::MethodCall(call) => self.method(call, is_fixed),
            Expr::Struct(record) => self.record(record),
            _ if is_fixed => self.constant(expression),
            Expr::Path(name) if self.variable(expression) == Some(Variable::Argument) => {
                Ok(term_of(name.path.require_ident()?).into_token_stream())
            }
            Expr::Path(variable) => {
                let wire = wire_of(variable.path.require_ident()?);
                Ok(quote!(__builder.so_far(#wire)))
            }
            Expr::Field(field) if is_member(field, "next") => {
                let signal = self.signal(&field.base)?;
                Ok(quote!(__builder.so_far(#signal)))
            }
            Expr::Field(syn::ExprField { base, member: Member::Named(name), .. }) => {
                let (whole, place) = (self.value(base)?, member_place(&stand_in(base), name));
                Ok(quote!(__builder.field(#whole, #place)))
            }
            Expr::Index(element) => self.place(expression).and(Err(no_hardware(element))),
            _ => Err(no_hardware(expression)),
        }
    }

    /// The `Target` for a signal.
    pub fn signal(&self, place: &Expr) -> Described {
        let (found, text) = (found(&self.place(place)?), text_of(place));
        Ok(quote_spanned!(place.span()=> __builder.signal(#found, #text)))
    }

    fn constant(&self, expression: &Expr) -> Described {
        let (value, span) = (self.fixed(expression)?, expression.span());
        let name = match self.variable(expression) {
            Some(Variable::Count | Variable::Alias) => String::new(),
            _ => constant_name(expression).unwrap_or_default(),
        };
        let is_variant = matches!(expression, Expr::Path(path)
            if path.path.segments.last().is_some_and(|last| is_camel_case(&last.ident)));
        let convert = if is_variant { quote!(variant) } else { quote!(of) };
        let value = quote_spanned!(span=> __lower::Fixed::#convert(#value));
        Ok(quote!(__builder.constant(#value, #name)))
    }

    fn binary(&self, binary: &syn::ExprBinary, is_fixed: bool) -> Described {
        let (op, is_comparison) = match binary.op {
            BinOp::Add(_) => (quote!(Add), false),
            BinOp::Sub(_) => (quote!(Sub), false),
            BinOp::Mul(_) => (quote!(Mul), false),
            BinOp::Div(_) if is_fixed => (quote!(Div), false),
            BinOp::Rem(_) if is_fixed => (quote!(Rem), false),
            BinOp::BitAnd(_) => (quote!(And), false),
            BinOp::BitOr(_) => (quote!(Or), false),
            BinOp::BitXor(_) => (quote!(Xor), false),
            BinOp::Shl(_) => (quote!(Shl), false),
            BinOp::Shr(_) => (quote!(Shr), false),
            _ if is_fixed => return self.constant(&binary.clone().into()),
            BinOp::Eq(_) => (quote!(Eq), true),
            BinOp::Ne(_) => (quote!(Ne), true),
            BinOp::Lt(_) => (quote!(Lt), true),
            BinOp::Le(_) => (quote!(Le), true),
            BinOp::Gt(_) => (quote!(Gt), true),
            BinOp::Ge(_) => (quote!(Ge), true),
            BinOp::And(_) | BinOp::Or(_) => {
                let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
                let is_or = matches!(binary.op, BinOp::Or(_));
                return Ok(quote!(__builder.lazy(#left, #is_or, &|| #right)));
            }
            _ => return Err(Error::new_spanned(binary.op, "hardware has no such operator")),
        };
        let operand = if is_comparison { Self::position } else { Self::value };
        let (left, right) = (operand(self, &binary.left)?, operand(self, &binary.right)?);
        Ok(quote!(__builder.binary(#left, __lower::Operator::#op, #right)))
    }

    fn call(&self, call: &syn::ExprCall, is_fixed: bool) -> Described {
        let whole = Expr::from(call.clone());
        let Expr::Path(function) = &*call.func else { return Err(no_hardware(call)) };
        let names = function.path.segments.iter().map(|step| step.ident.to_string());
        let names = Vec::from_iter(names);
        let name = if names == ["Bits", "from"] { "bits" } else { &names[names.len() - 1] };
        match (name, Vec::from_iter(&call.args).as_slice()) {
            ("gather", [signals]) if wiring_function(call).is_some() => {
                Ok(quote!(__builder.gather(#signals)))
            }
            ("bits" | "bit_cast", [value]) => {
                let (value, result) = (self.value(value)?, stand_in(&whole));
                Ok(quote!(__builder.cast(#value, Synth::bits(#result))))
            }
            ("bit_cast_to", [value, width]) => {
                let (value, width) = (self.value(value)?, self.fixed(width)?);
                Ok(quote!(__builder.cast(#value, #width)))
            }
            ("signed_cast" | "unsigned_cast", [value]) => {
                let (value, signed) = (self.value(value)?, name == "signed_cast");
                Ok(quote!(__builder.with_sign(#value, #signed)))
            }
            ("signed_bit_cast", _) => Err(Error::new_spanned(
                function,
                "rust-hdl's `signed_bit_cast` fails at the least value; widen the unsigned bits \
                 with `bit_cast` and fill in the sign",
            )),
            _ if is_fixed => self.constant(&whole),
            _ => Err(Error::new_spanned(
                function,
                "hardware cannot call this function; make it a block",
            )),
        }
    }

    fn method(&self, call: &syn::ExprMethodCall, is_fixed: bool) -> Described {
        let (whole, receiver) = (Expr::from(call.clone()), || self.value(&call.receiver));
        let (method, name) = (&call.method, call.method.unraw().to_string());
        match (name.as_str(), Vec::from_iter(&call.args).as_slice()) {
            ("val", []) => {
                let signal = self.signal(&call.receiver)?;
                Ok(quote!(__builder.read(#signal)))
            }
            _ if self.is_on_part(call) => {
                let (part, text) = (found(&self.place(&call.receiver)?), text_of(&call.receiver));
                let (describer, arguments) = (describer_of(method), self.arguments(call)?);
                let known = quote!(__builder.existing(#part, #text));
                Ok(
                    quote!(#known.map_or(__lower::Term::NOTHING, |it| it.#describer(__builder, #arguments))),
                )
            }
            ("into", []) => receiver(),
            ("all" | "any" | "xor", []) => {
                let (op, operand) = (name[..1].to_uppercase() + &name[1..], receiver()?);
                let op = format_ident!("{op}");
                Ok(quote!(__builder.unary(__lower::Unary::#op, #operand)))
            }
            ("get_bit", [position]) => {
                let (vector, position) = (receiver()?, self.position(position)?);
                Ok(quote!(__builder.bit(#vector, #position)))
            }
            ("get_bits", [offset]) => {
                let (vector, offset, part) =
                    (receiver()?, self.position(offset)?, stand_in(&whole));
                Ok(quote!(__builder.slice(#vector, #offset, Synth::bits(#part))))
            }
            ("replace_bit", [position, bit]) => {
                let (vector, position, bit) =
                    (receiver()?, self.position(position)?, self.value(bit)?);
                Ok(quote!(__builder.replace_bit(#vector, #position, #bit)))
            }
            ("only_if", [condition]) => {
                let (value, condition) = (receiver()?, self.value(condition)?);
                Ok(quote!(__builder.only_if(#value, #condition)))
            }
            ("to_bits" | "to_signed_bits", []) if !is_fixed || call.turbofish.is_none() => {
                Err(Error::new_spanned(
                    method,
                    "the export cannot see this width; write `bits::<N>(..)`, inside \
                     `signed_cast` if signed",
                ))
            }
            _ if is_fixed => self.constant(&whole),
            ("index" | "to_u64", []) => Err(Error::new_spanned(
                method,
                "this widens to a `usize` or `u64`, which the export cannot see; use it only as a bit \
                 position, in a `match` or in a comparison, and widen with `bit_cast` to compute",
            )),
            (_, []) if name.starts_with("get_value_") => {
                let (vector, place) = (receiver()?, accessor_place(&call.receiver, method, "get_"));
                Ok(quote!(__builder.field(#vector, #place)))
            }
            _ => {
                let (value, stand_in) = (receiver()?, stand_in(&call.receiver));
                let (describer, arguments) = (describer_of(method), self.arguments(call)?);
                Ok(quote!(#stand_in.#describer(__builder, #value, #arguments)))
            }
        }
    }

    fn arguments(&self, call: &syn::ExprMethodCall) -> Described {
        call.args.iter().map(|it| self.result(it).map(|argument| quote!(#argument,))).collect()
    }

    fn record(&self, record: &syn::ExprStruct) -> Described {
        let path = &record.path;
        let blank = quote!(<#path as Default>::default());
        let mut whole = match &record.rest {
            Some(rest) if is_default(rest) => {
                quote!(__builder.constant(__lower::Fixed::variant(#blank), ""))
            }
            Some(rest) => self.value(rest)?,
            None => quote!(__builder.cast(__builder.integer(0), <#path as Synth>::BITS)),
        };
        // Rust works the fields out before the rest.
        let mut values = Vec::new();
        for field in &record.fields {
            let Member::Named(name) = &field.member else { return Err(no_hardware(field)) };
            let (place, value) = (member_place(&blank, name), self.result(&field.expr)?);
            let name = format_ident!("__field_{}", name);
            whole = quote!(__builder.with_field(#whole, #place, #name));
            values.push(quote!(let #name = #value;));
        }
        Ok(quote!({ #(#values)* #whole }))
    }
}

fn is_default(expression: &Expr) -> bool {
    matches!(expression, Expr::Call(call) if text_of(&call.func) == "Default::default")
}

fn literal_term(literal: &Lit) -> Described {
    match literal {
        Lit::Bool(_) => Ok(quote!(__builder.constant(__lower::Fixed::of(#literal), ""))),
        Lit::Int(number) if ["", "u64", "i64", "usize"].contains(&number.suffix()) => {
            let number: u64 = number.base10_parse()?;
            Ok(quote!(__builder.integer(#number)))
        }
        _ => Err(Error::new_spanned(
            literal,
            "the export computes with 64-bit integers; drop the suffix",
        )),
    }
}

pub(super) fn no_hardware(source: &impl ToTokens) -> Error {
    Error::new_spanned(source, "hardware has no such expression")
}

/// The `Target` of a `let`. The variable itself holds a stand-in.
pub(super) fn wire_of(variable: &Ident) -> Ident {
    format_ident!("__wire_{}", variable, span = variable.span())
}

/// The `Term` of a method's argument. The argument itself is a stand-in.
pub(crate) fn term_of(argument: &Ident) -> Ident {
    format_ident!("__term_{}", argument, span = argument.span())
}

/// The method that tells the export what this one does. rustc names it if it is missing.
pub(crate) fn describer_of(method: &Ident) -> Ident {
    format_ident!("exportable_{}", method, span = method.span())
}

/// A value of the expression's type, without running it.
pub(super) fn stand_in(expression: &Expr) -> TokenStream {
    let expression = shared(expression);
    quote_spanned!(expression.span()=> __lower::stand_in(|| #expression))
}

/// The `Place` of a field of a `LogicStruct`.
pub(super) fn member_place(record: &TokenStream, member: &Ident) -> TokenStream {
    let name = member.unraw().to_string();
    let [offset, width] =
        ["offset", "width"].map(|what| format_ident!("get_my_{what}_{name}", span = member.span()));
    quote!({
        let record = #record;
        ::flitforge_hdl::Place { name: #name, offset: record.#offset(), width: record.#width() }
    })
}

/// The `Place` of the field that a method of `bit_fields!`, or one in rust-hdl's style, reaches.
pub(super) fn accessor_place(vector: &Expr, method: &Ident, verb: &str) -> TokenStream {
    let (vector, name) = (stand_in(vector), method.unraw().to_string());
    if let Some(member) = name.strip_prefix(&format!("{verb}value_")) {
        return member_place(&vector, &Ident::new(member, method.span()));
    }
    let field = name.strip_prefix(verb).unwrap_or(&name);
    let place_of = format_ident!("place_of_{field}", span = method.span());
    quote!(#vector.#place_of())
}

/// `Some(&place)`, or `None` if an index is beyond its array.
pub(super) fn found(place: &Expr) -> TokenStream {
    fn careful(place: &Expr, has_index: &mut bool) -> TokenStream {
        match place {
            Expr::Field(syn::ExprField { base, member, .. }) => {
                let base = careful(base, has_index);
                quote!(#base.#member)
            }
            Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                *has_index = true;
                let array = careful(expr, has_index);
                quote!((*#array.get::<usize>(#index)?))
            }
            _ => quote!((#place)),
        }
    }
    let mut has_index = false;
    let place = careful(place, &mut has_index);
    let found = quote!(Some(#place.reach()));
    if has_index { quote!((|| #found)()) } else { found }
}

pub(super) fn text_of(source: &Expr) -> String {
    let text: String = source.to_token_stream().to_string().split_whitespace().collect();
    text.trim_start_matches("self.").to_owned()
}

/// `State::Idle` is `STATE_IDLE`, and `self._size.ports` is `SIZE_PORTS`.
fn constant_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Path(path) => {
            let last_two = path.path.segments.iter().rev().take(2).rev();
            let steps = last_two.map(|step| step.ident.unraw().to_string().to_shouty_snake_case());
            Some(Vec::from_iter(steps.filter(|step| step != "SELF")).join("_"))
        }
        Expr::Field(syn::ExprField { base, member: Member::Named(member), .. }) => {
            let member = member.unraw().to_string().to_shouty_snake_case();
            Some(format!("{}_{member}", constant_name(base)?).trim_start_matches('_').to_owned())
        }
        _ => None,
    }
}

pub(super) fn is_camel_case(name: &Ident) -> bool {
    let name = name.to_string();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
