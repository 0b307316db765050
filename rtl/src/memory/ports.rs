//! How a block uses a RAM or a table.

use super::protected::Protected;
use super::table::Table;
use crate::prelude::*;

macro_rules! ports_of {
    ($($memory:ident)*) => {$(
        #[exportable]
        impl<T: Value + From<Word>> $memory<T> {
            pub fn write_if(&mut self, condition: Bit, address: Word, data: T) {
                self.write.next = condition;
                self.write_address.next = address;
                self.write_data.next = data;
            }

            pub fn read_if(&mut self, condition: Bit, address: Word) {
                self.read.next = condition;
                self.read_address.next = address;
            }

            /// For a condition that comes early in the cycle.
            pub fn use_if(&mut self, condition: Bit) {
                self.needed.next = condition;
                self.in_use.next = condition;
            }
        }
    )*};
}

ports_of!(Protected Table);
