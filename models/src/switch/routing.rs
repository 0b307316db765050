//! From a header to an output port.

use flitforge_spec::packet::header::{DESTINATION, LINE, SOURCE, TAG};
use flitforge_spec::packet::{Header, Kind};
use flitforge_spec::registers::fields::{COUNT, FIRST, PORT, VALID};
use flitforge_spec::registers::{HASH_SEED_HIGH, HASH_SEED_LOW, PORT_LIST, ROUTE, Register};

use super::registers::Registers;

const HASH_BITS: u32 = 12;

/// The port by which `header` leaves, if the tables of port `input` have a route for it.
pub(super) fn output(registers: &Registers, input: usize, header: Header) -> Option<usize> {
    pick(registers, input, &ROUTE, header.get(DESTINATION), header)
}

/// The port that `header` picks from those of entry `index` of `ROUTE` or `MEMBER`.
pub(super) fn pick(
    registers: &Registers,
    input: usize,
    table: &Register,
    index: u64,
    header: Header,
) -> Option<usize> {
    let place = place(registers, registers.entry(input, table, index)?, header)?;
    let entry = registers.entry(input, &PORT_LIST, place)?.into();
    let port = PORT.get(entry) as usize;
    (VALID.get(entry) == 1 && port < registers.ports()).then_some(port)
}

/// The place in `PORT_LIST` that `header` picks by `route`.
pub(super) fn place(registers: &Registers, route: u32, header: Header) -> Option<u64> {
    let (first, count) = (FIRST.get(route.into()), COUNT.get(route.into()));
    match count {
        0 => None,
        1 => Some(first),
        _ => Some(first + ((hash(key(header), seed(registers)) * count) >> HASH_BITS)),
    }
}

fn seed(registers: &Registers) -> u64 {
    u64::from(registers.chip(&HASH_SEED_HIGH)) << 32 | u64::from(registers.chip(&HASH_SEED_LOW))
}

fn key(header: Header) -> u64 {
    let flow = if header.kind() == Some(Kind::Response) { TAG } else { LINE };
    header.get(flow) << SOURCE.width | header.get(SOURCE)
}

/// The Toeplitz hash: bit `j` is the parity of `key & (seed >> j)`.
fn hash(key: u64, seed: u64) -> u64 {
    (0..HASH_BITS).map(|j| u64::from((key & (seed >> j)).count_ones() % 2) << j).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEED: u64 = 0x9e37_79b9_7f4a_7c15;

    // Key bit i alone gives seed bits i + 11 to i, and the hash is linear, so these values can be
    // read off the seed's hexadecimal digits.
    #[test]
    fn hash_is_the_xor_of_the_seed_windows_that_the_key_selects() {
        assert_eq!(hash(0, SEED), 0);
        assert_eq!(hash(1, SEED), 0xc15);
        assert_eq!(hash(1 << 4, SEED), 0x7c1);
        assert_eq!(hash(1 << 28, SEED), 0xb97);
        assert_eq!(hash(1 << 40, SEED), 0x779);
        assert_eq!(hash(1 << 40 | 1 << 4 | 1, SEED), 0xcad);
        assert_eq!(hash(0b11, SEED), 0x21f);
    }

    #[test]
    fn key_is_the_source_under_the_line_or_the_tag() {
        let fields = |kind| Header::new(kind).with(SOURCE, 3).with(TAG, 7).with(LINE, 0x4000_0001);
        assert_eq!(key(fields(Kind::Write)), 0x100_0000_0403);
        assert_eq!(key(fields(Kind::Response)), 0x1c03);
    }
}
