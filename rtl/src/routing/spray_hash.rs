use flitforge_hdl::prelude::*;
use flitforge_spec::packet::{Class, header};

use crate::fields::{Flit, HeaderFields};
use crate::management::Seed;

pub const HASH_BITS: usize = 12;
const KEY_BITS: usize = header::SOURCE.width + header::LINE.width;

/// The hash that picks one of a route's ports, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct SprayHash {
    pub header: Signal<In, Flit>,
    pub seed: Signal<In, Seed>,
    pub hash: Signal<Out, Word>,
    key: Signal<Local, Word>,
    window: Signal<Local, Word>,
    _for_requests: bool,
}

impl SprayHash {
    pub fn new(class: Class) -> Self {
        Self { hash: word(HASH_BITS), _for_requests: class == Class::Request, ..Self::default() }
    }
}

/// A Toeplitz hash of a packet's source and its line, or its tag if it is a response.
#[exportable("{}", if self._for_requests { "requests" } else { "responses" })]
impl Logic for SprayHash {
    #[hdl_gen]
    fn update(&mut self) {
        if self._for_requests {
            self.key.next = bit_cast_to(self.header.val().get_value_line(), KEY_BITS);
        } else {
            self.key.next = bit_cast_to(self.header.val().get_value_tag(), KEY_BITS);
        }
        self.key.next = (self.key.val() << header::SOURCE.width)
            | bit_cast_to(self.header.val().get_value_source(), KEY_BITS);

        self.window.next = bit_cast_to(self.seed.val(), KEY_BITS + HASH_BITS - 1);
        self.hash.next = bit_cast_to(0, HASH_BITS);
        for j in 0..HASH_BITS {
            self.hash.next = self
                .hash
                .val()
                .replace_bit(j, (self.key.val() & bit_cast_to(self.window.val(), KEY_BITS)).xor());
            self.window.next = self.window.val() >> 1;
        }
    }
}
