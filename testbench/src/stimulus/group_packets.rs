//! Random group requests, and answers to their copies. As in [`packets`], every bit that a switch
//! ignores is random.

use flitforge_models::{Packet, Reduction, answer_to};
use flitforge_spec::packet::header::{
    DESTINATION, GROUP, LENGTH, LINE, OPERATION, SOURCE, STATUS, TYPE,
};
use flitforge_spec::packet::{Class, DataType, FLIT_BITS, Flit, Header, Kind, Status};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};

use super::packets;
use crate::random::Random;

/// A request of any kind and length that every chip with groups serves, sometimes poisoned.
pub fn any(random: &mut Random, group: usize) -> Packet {
    let stamp = random.random_range(0..=DESTINATION.max()) as usize;
    let packet = packets::for_group(random, Class::Request, stamp);
    let header = served(random, packet.header(), group);
    Packet::new(header, packet.body().to_vec()).with_poison(packet.is_poisoned())
}

/// An unmasked request that every chip with groups serves.
pub fn sized(random: &mut Random, kind: Kind, group: usize, length: usize) -> Packet {
    let header = packets::header(random, kind, 0, length);
    let header = served(random, header, group);
    packets::announced_by(random, header)
}

/// A load-reduce of `length` flits.
pub fn load_reduce(random: &mut Random, what: Reduction, group: usize, length: usize) -> Packet {
    let header = sized(random, Kind::LoadReduce, group, length).header();
    Packet::new(asking_for(header, what), Vec::new())
}

/// A switch does not look at the operation and the type of a multicast.
fn served(random: &mut Random, header: Header, group: usize) -> Header {
    let header = header.with(GROUP, group as u64);
    if header.kind() != Some(Kind::LoadReduce) {
        return header;
    }
    let common = Reduction::all().filter(|reduction| !reduction.needs_fp8());
    asking_for(header, common.choose(random).expect("there are reductions"))
}

fn asking_for(header: Header, reduction: Reduction) -> Header {
    header.with(OPERATION, reduction.operation().code()).with(TYPE, reduction.data_type().code())
}

/// The data flits of a good answer to `copy`.
pub fn asked_length(copy: Header) -> usize {
    if copy.kind() == Some(Kind::LoadReduce) { copy.get(LENGTH) as usize } else { 0 }
}

/// An `ok` answer to `copy`, with corner values for its data.
pub fn good_answer(random: &mut Random, copy: Header) -> Packet {
    answer(random, copy, Status::Ok.code(), asked_length(copy))
}

/// An answer that spoils the response if it is merged.
pub fn spoiler(random: &mut Random, copy: Header) -> Packet {
    answer(random, copy, Status::TargetError.code(), asked_length(copy))
}

/// An answer with any status code, and `length` flits of corner values.
pub fn answer(random: &mut Random, copy: Header, status: u64, length: usize) -> Packet {
    let data_type = DataType::from_code(copy.get(TYPE)).unwrap_or(DataType::U8);
    // Among many members one would always give a NaN, so half of the requests get no extremes.
    let is_tame = copy.get(LINE).is_multiple_of(2);
    let data: Vec<_> = (0..length).map(|_| operands(random, data_type, is_tame)).collect();
    let header = answer_to(copy, Status::Ok, Vec::new()).header();
    let header = (header.with(STATUS, status).with(LENGTH, length as u64))
        .with(DESTINATION, random.random())
        .with(SOURCE, random.random());
    Packet::new(header, data)
}

/// A good answer that differs from the other members' only in signs, and in any number of low bits.
pub fn kindred_answer(random: &mut Random, copy: Header) -> Packet {
    let data_type = DataType::from_code(copy.get(TYPE)).unwrap_or(DataType::U8);
    let (bits, mut shared) = (data_type.bits(), Random::seed_from_u64(copy.get(LINE)));
    let mut flit = || {
        (0..FLIT_BITS).step_by(bits).fold(operands(&mut shared, data_type, false), |flit, at| {
            let low_bits = random.random::<Flit>() & ((1 << random.random_range(0..bits)) - 1);
            flit ^ (Flit::from(random.random::<bool>()) << (bits - 1) | low_bits) << at
        })
    };
    answer_to(copy, Status::Ok, (0..asked_length(copy)).map(|_| flit()).collect())
}

fn operands(random: &mut Random, data_type: DataType, is_tame: bool) -> Flit {
    (0..FLIT_BITS)
        .step_by(data_type.bits())
        .fold(0, |flit, at| flit | Flit::from(element(random, data_type, is_tame)) << at)
}

/// A sign, an exponent and a fraction, each often at an end of its range. That gives a float's
/// zeros, subnormals, ties, infinities and NaNs, and an integer's 0, 1, -1 and extremes.
fn element(random: &mut Random, data_type: DataType, is_tame: bool) -> u64 {
    let exponent_bits = match data_type {
        DataType::F16 | DataType::E5m2 => 5,
        DataType::Bf16 | DataType::F32 => 8,
        DataType::F64 => 11,
        _ => 4,
    };
    let fraction_bits = data_type.bits() - 1 - exponent_bits;
    let (top, ones): (u64, u64) = ((1 << exponent_bits) - 1, (1 << fraction_bits) - 1);
    let any: u64 = random.random();
    let near_one = top / 2 - 3 + any % 7;
    // From there, a sum that cancels becomes subnormal.
    let near_zero = (any % (fraction_bits as u64 + 2)) & top;
    let exponents = [0, 0, 1, near_zero, top - 1, top, near_one, near_one, any & top];
    let exponent = if is_tame { near_one } else { *exponents.choose(random).expect("it has some") };
    let (long, shift) = (any >> 11 & ones, random.random_range(0..fraction_bits));
    let fractions = [0, 1, ones, ones / 2 + 1, 1 << shift, long >> shift, long, long];
    let fraction = fractions.choose(random).expect("it has some");
    (any >> 63 << exponent_bits | exponent) << fraction_bits | fraction
}
