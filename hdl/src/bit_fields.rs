//! Named fields of plain bit vectors, such as those of a header.

/// Defines a trait that gives `Bits` a method `field()` and a method `set_field(value)` for each
/// `FIELD`, a constant of a module that has an `offset` and a `width`. `as` puts a prefix before
/// each name.
///
/// ```
/// use flitforge_hdl::prelude::*;
///
/// mod header {
///     pub const KIND: flitforge_hdl::Place = flitforge_hdl::Place { name: "", offset: 4, width: 3 };
/// }
/// bit_fields!(HeaderFields from header: KIND);
///
/// assert_eq!(bits::<8>(0x50).kind(), 5);
/// ```
#[macro_export]
macro_rules! bit_fields {
    ($name:ident from $module:path: $($field:ident)*) => {
        $crate::bit_fields!($name from $module: $($field)*; as "");
    };
    ($name:ident from $module:path: $($field:ident)*; as $prefix:tt) => {
        $crate::paste! {
            // Most fields are only ever read.
            #[allow(dead_code, missing_docs)]
            pub trait $name: $crate::Value {$(
                #[inline]
                fn [<$prefix $field:lower>](self) -> Bits<{ $module::$field.width }> {
                    self.bits_at($module::$field.offset, $module::$field.width).get_bits(0)
                }

                #[inline]
                fn [<set_ $prefix $field:lower>](&mut self, value: Bits<{ $module::$field.width }>) {
                    *self = self.with_bits_at($module::$field.offset, value.to_word());
                }

                #[doc(hidden)]
                fn [<exportable_ $prefix $field:lower>](
                    self,
                    builder: &$crate::lower::Builder,
                    vector: $crate::lower::Term,
                ) -> $crate::lower::Term {
                    builder.field(vector, self.[<place_of_ $prefix $field:lower>]())
                }

                #[doc(hidden)]
                fn [<place_of_ $prefix $field:lower>](self) -> $crate::Place {
                    $crate::Place {
                        name: stringify!([<$prefix $field:lower>]),
                        offset: $module::$field.offset,
                        width: $module::$field.width,
                    }
                }
            )*}
        }

        impl<const N: usize> $name for Bits<N> {}
    };
}
