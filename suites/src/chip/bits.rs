//! Values that differ in exactly one bit.

use flitforge_models::Packet;
use flitforge_spec::Field;
use flitforge_testbench::Random;
use rand::Rng;

/// `packet` with each bit of `field` flipped in turn.
pub fn with_each_bit_flipped(
    packet: &Packet,
    field: Field,
) -> impl Iterator<Item = Packet> + use<> {
    let (packet, header) = (packet.clone(), packet.header());
    (0..field.width).map(move |bit| {
        packet.clone().with_header(header.with(field, header.get(field) ^ 1 << bit))
    })
}

/// For each bit that numbers below `limit` can differ in, two that differ in no other, in either order.
pub fn near_pairs(random: &mut Random, limit: usize) -> Vec<[usize; 2]> {
    let pair = |bit: usize| {
        let low = random.random_range(0..limit - bit) & !bit;
        if random.random() { [low, low | bit] } else { [low | bit, low] }
    };
    (0..usize::BITS).map(|place| 1 << place).take_while(|&bit| bit < limit).map(pair).collect()
}
