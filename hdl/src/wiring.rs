//! What `share!`, `gather!` and `connect!` do natively. The export does the same.
//!
//! Each use has an iterator type of its own, for which these are compiled anew. So they use plain loops:
//! adaptors and closures would make a chip much slower to compile.

use rust_hdl::core::prelude::*;

use crate::value::Value;

/// A signal, a bundle or a block, as against an `Option` or a `Vec` of them.
pub trait Single {}

impl<D: Direction, T: Synth> Single for Signal<D, T> {}

/// A field that holds one part, none or many.
pub trait Parts {
    type Part;

    fn parts(&self) -> &[Self::Part];

    fn parts_mut(&mut self) -> &mut [Self::Part];
}

macro_rules! parts {
    ($($holder:ty: $as_slice:expr, $as_mut_slice:expr;)*) => {$(
        impl<P: Single> Parts for $holder {
            type Part = P;

            #[inline]
            fn parts(&self) -> &[P] {
                $as_slice(self)
            }

            #[inline]
            fn parts_mut(&mut self) -> &mut [P] {
                $as_mut_slice(self)
            }
        }
    )*};
}

parts! {
    P: std::slice::from_ref, std::slice::from_mut;
    Option<P>: Option::as_slice, Option::as_mut_slice;
    Vec<P>: Vec::as_slice, Vec::as_mut_slice;
}

#[inline]
pub fn each<P: Parts>(field: &P) -> std::slice::Iter<'_, P::Part> {
    field.parts().iter()
}

#[inline]
pub fn each_mut<P: Parts>(field: &mut P) -> std::slice::IterMut<'_, P::Part> {
    field.parts_mut().iter_mut()
}

/// A signal of any direction that has a `val`.
pub trait Readable<T> {
    fn read(&self) -> T;
}

macro_rules! readable {
    ($($direction:ty)*) => {$(
        impl<T: Synth> Readable<T> for Signal<$direction, T> {
            #[inline]
            fn read(&self) -> T {
                self.val()
            }
        }
    )*};
}

readable!(In Out Local);

/// Gives `hub` to the parts' ports if they are inputs, or else gives it the OR of them.
#[inline]
pub fn share<'a, D: Direction, E: Direction + 'a, T: Value + 'a>(
    hub: &mut Signal<D, T>,
    ports: impl Iterator<Item = &'a mut Signal<E, T>>,
) where
    Signal<D, T>: Readable<T>,
{
    if E::KIND == AtomKind::InputParameter {
        for port in ports {
            port.next = hub.read();
        }
    } else {
        let mut merged = None;
        for port in ports {
            merge(&mut merged, port.next);
        }
        hub.next = or_zero(merged, hub.next);
    }
}

/// The OR of the signals; zero if there are none.
#[inline]
pub fn gather<'a, D: Direction + 'a, T: Value + 'a>(
    signals: impl Iterator<Item = &'a Signal<D, T>>,
) -> T
where
    Signal<D, T>: Readable<T>,
{
    let mut merged = None;
    for signal in signals {
        merge(&mut merged, signal.read());
    }
    or_zero(merged, T::default())
}

#[inline]
fn merge<T: Value>(merged: &mut Option<T>, value: T) {
    *merged = Some(merged.map_or(value, |earlier| earlier.or(value)));
}

#[inline]
fn or_zero<T: Value>(merged: Option<T>, shape: T) -> T {
    merged.unwrap_or_else(|| shape.only_if(false))
}

/// One end of a bundle that can stand on the left of `connect!`, with `To` on the right.
pub trait Connect<To> {
    fn connect_to(&mut self, to: &mut To);
}

impl<D: Direction, E: Direction, T: Synth> Connect<Signal<E, T>> for Signal<D, T>
where
    Self: Readable<T>,
{
    #[inline]
    fn connect_to(&mut self, to: &mut Signal<E, T>) {
        to.next = self.read();
    }
}

/// Connects each of `from` to the same one of `to`.
#[inline]
pub fn connect<From: Parts<Part: Connect<To::Part>>, To: Parts>(from: &mut From, to: &mut To) {
    each_mut(from).zip(each_mut(to)).for_each(|(from, to)| from.connect_to(to));
}
