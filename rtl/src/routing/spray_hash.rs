use crate::prelude::*;
use crate::registers::Seed;

pub const HASH_BITS: usize = 12;
const KEY_BITS: usize = header::SOURCE.width + header::LINE.width;

/// The hash that picks one of a route's ports, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct SprayHash {
    pub header: Signal<In, Flit>,
    pub seed: Signal<In, Seed>,
    pub hash: Signal<Out, Word>,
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
    fn update(&mut self) {
        let header = self.header.val();
        let flow = if self._for_requests {
            bit_cast_to(header.line(), KEY_BITS)
        } else {
            bit_cast_to(header.tag(), KEY_BITS)
        };
        let key = (flow << header::SOURCE.width) | bit_cast_to(header.source(), KEY_BITS);
        self.hash.next = Word::zero(HASH_BITS);
        for j in 0..HASH_BITS {
            let window = bit_cast_to(self.seed.val() >> j as u64, KEY_BITS);
            self.hash.next = self.hash.val().replace_bit(j, (key & window).xor());
        }
    }
}
